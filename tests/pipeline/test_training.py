"""Reward, sham, blinding, what a session stores of them, and learning."""

import json
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sessions import ScriptedBoard, query, stored_trits

from neurobisim import data
from neurobisim.devices.store.reader import read_feedback
from neurobisim.pipeline import LiveSession, NeurobisimError, export, group, inspect, simulate, trits
from neurobisim.pipeline.inputs.allocation import Allocation
from neurobisim.pipeline.study.learning import difference, learning, mean_of
from neurobisim.pipeline.study.members import Member
from neurobisim.pipeline.study.summary import training_means

V1 = Path(__file__).parents[1] / "frozen" / "v1"
KINDS = ("feedback", "cell", "phase", "marker", "notice")


pytestmark = pytest.mark.usefixtures("elsewhere")


def live(path, course, **options):
    """The session, and all its events."""
    source = (
        {"board": "simulator", "course": course} if isinstance(course, str) else {"board": "replay", "file": "in.fif"}
    )
    if not isinstance(course, str):
        export(course, "in.fif", overwrite=True)
    session = LiveSession(output=path, speed=0, **source, **options)
    events = session.subscribe(*KINDS)
    return session.run(), list(events)


def shown(events, key="value"):
    return np.array([event[key] for event in events if event["type"] == "feedback" and event["on"]])


def test_muscle_adds_no_reward_and_the_person_is_told_why():
    _, calm = live("a.nbs", "neutral:170", baseline_seconds=60)
    _, tense = live("b.nbs", "neutral:60,neutral+15uV@20-100:110", baseline_seconds=60)
    _, free = live(
        "c.nbs", "neutral:60,neutral+15uV@20-100:110", baseline_seconds=60, inhibit="none", metric="beta-alpha"
    )
    assert (
        shown(tense, "rewarded").mean() <= shown(calm, "rewarded").mean() + 0.05 < shown(free, "rewarded").mean() - 0.3
    )
    assert trits("b.nbs").trits == stored_trits("b.nbs")
    assert "+" not in stored_trits("b.nbs")
    assert "." not in stored_trits("a.nbs")
    assert set(shown(tense, "withheld")) == {"muscle"}
    assert sum("Loosen your jaw" in event.get("text", "") for event in tense) == 4


def test_strong_muscle_is_not_rewarded_even_without_a_baseline():
    _, events = live("a.nbs", "high+20uV@20-100:20", baseline_seconds=0)
    assert (shown(events, "rewarded").mean() < 0.05, trits("a.nbs").trits) == (True, "+" * 20)


@pytest.mark.parametrize("rate", [0.3, 0.8])
def test_adaptive_reward_holds_its_rate_as_the_person_changes_and_leaves_the_cells(rate):
    course, options = "neutral:30,neutral:200,neutral+3uV@12-15:200", {"metric": "smr", "channels": "C3"}
    rewarded = shown(live("a.nbs", course, reward_rate=rate, **options)[1], "rewarded")
    assert [rewarded[300:1000].mean(), rewarded[1400:].mean()] == pytest.approx([rate, rate], abs=0.05)
    live("b.nbs", course, **options)
    assert stored_trits("a.nbs") == stored_trits("b.nbs")


def test_the_threshold_is_carried_to_the_same_person_s_next_session():
    options = {"course": "neutral:30,neutral+4uV@12-15:90", "metric": "smr", "reward_rate": 0.5}
    for path, person in (("a.nbs", "P1"), ("b.nbs", "p1"), ("c.nbs", "p2")):
        live(path, person=person, **options)
    a, b, c = (read_feedback(Path(f"{name}.nbs")).threshold for name in "abc")
    assert (a[-1] > 0.8, b[0], c[0]) == (True, pytest.approx(a[-1]), pytest.approx(0.66))


def test_a_session_stores_what_was_shown_and_a_replay_in_other_chunks_shows_the_same():
    protocol = data.folder / "smr.toml"
    _, events = live("a.nbs", "neutral:60,neutral+2uV@12-15+1uV@4-7:210", protocol=protocol, person="p1")
    kept, facts = read_feedback(Path("a.nbs")), inspect("a.nbs")["shown"]
    assert kept.value[kept.is_on].tolist() == shown(events).tolist()
    assert "theta" in kept.withheld
    assert (facts["protocol"], facts["inhibit"], facts["arm"]) == (
        protocol.read_text(),
        ["theta", "22-30", "muscle"],
        None,
    )
    assert [phase["name"] for phase in facts["phases"]] == ["baseline", *["train", "pause"] * 3]
    assert query("a.nbs", "PRAGMA user_version") == [(4,)]
    recording = trits("a.nbs").recording
    board = ScriptedBoard(recording, range(37, recording.n_samples, 37))
    with LiveSession(board, "b.nbs", clock=board.clock, protocol=protocol) as again:
        while again.step():
            pass
    np.testing.assert_allclose(read_feedback(Path("b.nbs")).value, kept.value, atol=1e-9)


def test_a_sham_shows_the_donor_but_for_the_wearer_s_own_artifacts_and_saves_their_own_cells():
    _, donor = live("donor.nbs", "low:10,high:10,low:10", baseline_seconds=0)
    own = simulate("neutral:29", seed=5)
    samples = own.samples.copy()
    samples[3000:3100] += 900
    _, events = live(
        "a.nbs", replace(own, samples=samples, gaps=np.array([[5000, 250]])), sham="donor.nbs", baseline_seconds=0
    )
    is_shown = shown(events, "cell") != "."
    assert shown(events)[is_shown].tolist() == shown(donor)[is_shown].tolist()
    assert np.flatnonzero(~is_shown).tolist() == [*range(56, 65), *range(96, 105)]
    assert stored_trits("a.nbs") == trits("a.nbs").trits == "0" * 12 + "." + "0" * 7 + "." + "0" * 9
    assert inspect("a.nbs")["shown"]["arm"] == "sham"


def test_the_donor_s_own_artifacts_do_not_show_and_any_recording_can_be_one():
    live("donor.nbs", simulate("high:60", dropouts=10), baseline_seconds=0)
    assert np.isnan(read_feedback(Path("donor.nbs")).value).any()
    assert set(shown(live("a.nbs", "low:50", sham="donor.nbs", baseline_seconds=0)[1], "cell")) == {"+"}
    assert {"+", "-"} <= set(shown(live("b.nbs", "neutral:14", sham=V1 / "session.nbs", baseline_seconds=0)[1], "cell"))


def allocate(write, count=4, seed=7):
    people = [f"p{number}" for number in range(count)]
    return write("allocation.toml", f'seed = {seed}\ndonors = ["donor.nbs"]\npeople = {json.dumps(people)}')


def test_an_allocation_is_balanced_seeded_and_stays_as_people_are_added(write):
    def arms(count, seed):
        allocation = Allocation.read(allocate(write, count, seed))
        return [allocation.arm(person) for person in allocation.people]

    assert arms(8, 2718) == ["sham", "real", "real", "sham", "sham", "real", "sham", "real"]
    assert arms(12, 7)[:5] == arms(5, 7)
    assert len({tuple(arms(4, seed)) for seed in range(60)}) == 6


def test_nothing_that_a_double_blind_session_shows_gives_the_arm_away(cli, write, monkeypatch):
    """The real arm on some signal must look exactly like the sham arm whose donor had that signal."""
    allocation = Allocation.read(allocate(write))
    monkeypatch.setattr(Allocation, "start", lambda *_: 0)
    by_arm = {allocation.arm(person): person for person in allocation.people}
    options, theirs = {"baseline_seconds": 0, "reward_rate": 0.5}, "low:10,high:10"
    live("donor.nbs", theirs, **options)
    seen = []
    for arm, course in (("real", theirs), ("sham", "high:10,neutral:10")):
        Path(arm[::-1]).mkdir()
        path = f"{arm[::-1]}/a.nbs"
        session, events = live(path, course, sham="allocation.toml", person=by_arm[arm], **options)
        facts = inspect(path)["shown"] | {"person": None}
        seen.append(
            json.dumps(
                [
                    events,
                    session.state() | {"id": 0, "summary": session.state()["summary"] | {"path": 0}},
                    session.signal(),
                    session.notes,
                    facts,
                ]
            )
        )
        assert trits(path).table()["feedback"].is_null().all()
        assert trits(path).table(unblind=True)["feedback"].is_not_null().all()
        assert f"arm      {arm}" in cli("inspect", path, "--unblind").out
    assert seen[0] == seen[1]
    assert not re.search(
        "sham|real(?! sittings)", seen[0] + json.dumps(group(".", cache=False).to_json()).replace("real_less_sham", "")
    )
    assert stored_trits("mahs/a.nbs") == "+" * 10 + "0" * 10


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sham": "donor.nbs", "course": "low:60"}, "too short to be the donor.*has 19 s.*needs 60 s"),
        *(({"sham": "allocation.toml", "person": f"p{n}", "course": "low:60"}, "too short") for n in range(4)),
        ({"sham": "allocation.toml", "person": "p9"}, "one of its people: p0, p1"),
        ({"sham": "allocation.toml"}, "give --person"),
        ({"sham": "allocation.toml", "person": "p0", "feedback_hz": 2}, r"another way \(feedback_hz"),
        ({"sham": "absent.nbs"}, "no such file"),
        ({"sham": "donor.nbs", "reference": "donor.nbs"}, "give the arm away"),
        ({"sham": "donor.nbs", "outlets": "eeg"}, "give the arm away"),
        ({"metric": "power:100-200/4-7"}, "Nyquist"),
        ({"channels": "Cz"}, "no EEG channel Cz"),
        ({"rereference": "Cz"}, "no EEG channel Cz"),
        ({"osc": "9000:host"}, "HOST:PORT"),
        ({"protocol": "p.toml"}, "unknown option 'metrik'"),
    ],
)
def test_a_design_that_cannot_work_is_refused_before_recording(write, options, cause):
    live("donor.nbs", "low:20", baseline_seconds=0)
    allocate(write), write("p.toml", '[settings]\nmetrik = "smr"\n[[phase]]\nname = "a"\nseconds = 1')
    with pytest.raises(NeurobisimError, match=cause):
        LiveSession("simulator", "a.nbs", **{"course": "low:5", "baseline_seconds": 0, **options})
    assert not Path("a.nbs").exists()


def test_a_study_has_tables_slopes_and_methods(write):
    phases = 'phase = [{name="rest", seconds=30, baseline=true}, {name="go", seconds=40}, '
    phases += '{name="off", seconds=5, feedback=false}]'
    write("p.toml", phases + '\n[settings]\nmetric = "smr"\nchannels = ["C3"]\nrereference = "average"')
    Path("study").mkdir()
    for person, session in np.ndindex(2, 3):
        size = 4 * 2**session
        course = f"neutral:30,neutral+{size / 2}uV@12-15:20,neutral+{size}uV@12-15:20,neutral:5"
        live(f"study/{person}x{session}.nbs", course, protocol="p.toml", person=f"n{person}", seed=3 * person + session)
    grouping = group("study", table="study/t.csv", report="study.html", cache=False, max_ptp=1000)
    windows, by_phase = pl.read_csv("study/t.csv"), pl.read_csv("study/t-phases.csv")
    assert (len(windows), by_phase["phase"].to_list()) == (6 * 45, ["go", "off"] * 6)
    means = windows.filter("training").group_by("subject", "session", maintain_order=True).agg(pl.mean("feature"))
    assert by_phase.filter("training")["feature"].to_list() == pytest.approx(means["feature"].to_list())
    first = grouping.learning["people"][0]
    expected = stats_line(means["session"][:3], means["feature"][:3])
    assert (first["subject"], first["feature"]["across"]) == ("n0", pytest.approx(expected))
    assert first["feature"]["within"]["low"] > 0
    assert len(group("study", cache=False).to_json()["sessions"]) == 6
    page = Path("study.html").read_text()
    facts = (
        "power at 12 to 15 Hz",
        "5 times a second",
        "go (40 s, with feedback)",
        "re-referenced to the average",
        "no blinding",
        "rejected as muscle",
    )
    assert [fact for fact in facts if fact not in page] == []


def stats_line(x, y):

    found = stats.linregress(x, y)
    half = stats.t.ppf(0.975, len(x) - 2) * found.stderr
    return {"slope": found.slope, "low": found.slope - half, "high": found.slope + half, "n": len(x)}


@pytest.mark.parametrize(("slope", "least", "most"), [(0, 0, 10), (0.4, 85, 100)])
def test_slopes_respect_dependence_between_windows_and_between_sessions(slope, least, most):
    from scipy.signal import lfilter

    rng, found, bare = np.random.default_rng(1), Counter(), trits(V1 / "cells.trits")
    for _ in range(100):
        members = []
        for person, session in np.ndindex(8, 4):
            arm, noise = ("real", "sham")[person % 2], lfilter([0.3], [1, -0.9], rng.normal(size=400))
            feature = person + rng.normal(0, 0.2) + noise + slope * session * (arm == "real")
            columns = {
                "feature": feature,
                "cell": np.where(noise > 0, "+", "0"),
                "training": np.ones(400, bool),
                "seconds": np.arange(400.0),
            }
            members.append(Member(f"{person}-{session}", str(person), arm=arm, means=training_means(bare, columns)))
        result = learning(members)
        estimates = {
            "arm": result["arms"][0]["feature"]["across"],
            "difference": result["real_less_sham"]["feature"]["across"],
            "within": result["people"][0]["feature"]["within"],
            "session": result["people"][0]["sessions"][0]["feature"]["within"],
        }
        found.update(name for name, one in estimates.items() if one["low"] > 0 or one["high"] < 0)
    assert least <= found["arm"] <= most
    assert least <= found["difference"] <= most
    assert max(found["within"], found["session"]) <= 10


def test_two_shams_of_one_donor_do_not_look_alike(write):
    allocation = Allocation.read(allocate(write))
    live("donor.nbs", "low:10,high:10", baseline_seconds=0)
    shams = [person for person in allocation.people if allocation.arm(person) == "sham"]
    first, second = (
        shown(live(f"{p}.nbs", "low:20", sham="allocation.toml", person=p, baseline_seconds=0)[1]) for p in shams
    )
    assert (first[0] != second[0], sorted(first)) == (True, sorted(second))


def test_learning_leaves_out_a_broken_off_session_and_a_feature_that_nobody_trained():
    for number, (size, seconds) in enumerate(((2, 40), (4, 40), (8, 40), (0, 3))):
        live(
            f"a{number}.nbs",
            f"neutral:30,neutral+{size}uV@12-15:{seconds}",
            metric="smr",
            person="a",
            baseline_seconds=30,
        )
    (person,) = group(".", cache=False).learning["people"]
    assert (person["too_short"], person["feature"]["across"]["n"]) == (["a3.nbs"], 3)
    live("b.nbs", "neutral:60", metric="alpha", person="b")
    mixed = group(".", cache=False)
    assert [one["subject"] for one in mixed.learning["people"]] == ["a"]
    assert {"path": "b.nbs", "reason": "trained another metric"} in mixed.learning["left_out"]


def test_a_twitch_withholds_reward_without_a_notice():
    _, events = live("a.nbs", "neutral:70,neutral+15uV@20-100:0.3,neutral:10", baseline_seconds=60)
    assert "muscle" in set(shown(events, "withheld"))
    assert not any("Loosen your jaw" in event.get("text", "") for event in events)


def test_withheld_updates_leave_the_threshold_of_reward_where_it_is():
    live("a.nbs", "neutral:60,neutral+12uV@4-7:40", metric="smr", inhibit="theta", reward_rate=0.5)
    updates = read_feedback(Path("a.nbs"))
    moves, is_withheld = np.diff(updates.threshold) != 0, updates.withheld[:-1] == "theta"
    assert (is_withheld.sum() > 150, moves[is_withheld].any(), moves[~is_withheld].sum() > 100) == (True, False, True)


def test_no_threshold_is_carried_from_one_metric_to_another():
    options = {"course": "neutral:30,neutral+4uV@12-15:60", "reward_rate": 0.5, "person": "p1"}
    for name, metric in (("a", "smr"), ("b", "theta"), ("c", "smr")):
        live(f"{name}.nbs", metric=metric, **options)
    a, b, c = (read_feedback(Path(f"{name}.nbs")).threshold for name in "abc")
    assert (a[-1] > 0.8, b[0], c[0]) == (True, pytest.approx(0.66), pytest.approx(a[-1]))


def test_the_intervals_of_an_arm_and_of_a_difference_are_students_and_welchs(rng):
    a, b = rng.normal(1, 1, 5).tolist(), rng.normal(0, 3, 8).tolist()
    first, second = ([{"slope": slope} for slope in own] for own in (a, b))
    found = mean_of(first), difference(first, second)
    for own, test in zip(found, (stats.ttest_1samp(a, 0), stats.ttest_ind(a, b, equal_var=False)), strict=True):
        assert (own["low"], own["high"]) == pytest.approx(test.confidence_interval())

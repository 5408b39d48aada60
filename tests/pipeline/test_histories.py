"""A person's sessions: how they come in, what is said of them, and what stays out."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import formats
import numpy as np
import pytest
from apps import LAPSE, STEADY, headset, saved, small
from scipy import stats

from neurobisim.devices import read_recording
from neurobisim.pipeline import Entry, LiveSession, NeurobisimError, compare, export, history, people, simulate
from neurobisim.pipeline.person.history.entry import OwnerFacts, Summary
from neurobisim.pipeline.person.history.questions import answers
from neurobisim.pipeline.person.history.settling import tell
from neurobisim.pipeline.person.history.teachers import Teachers
from neurobisim.pipeline.person.history.trend import trend
from neurobisim.pipeline.person.learning import Practice, learning_slope

TURNS, CHECK = ",".join(["neutral:20,high:20"] * 3), "neutral:20,high:20,neutral:20"
REST = "0:00-0:40"
pytestmark = pytest.mark.usefixtures("elsewhere")


def live(course, output=None, seed=0, **options):
    return LiveSession(headset(course, seed), output, **{"person": "Ada", "feedback_hz": 1, **options}).run()


def test_live_sessions_join_the_history_and_the_last_or_the_best_can_be_matched(cli):
    first = live(f"{TURNS},high:210", "first.nbs")
    assert np.array_equal(read_recording("first.nbs").samples, first.entry.recording().samples)
    Path("first.nbs").unlink()
    second = live(f"{CHECK},high:70,low:70,high:70", seed=1, reference="last")
    third = live(f"{CHECK},high:150", seed=2, reference="best")
    assert [one.result.verdict for one in (second, third)] == ["not-bisimilar", "bisimilar"]
    assert "The reference is session 1" in " ".join(third.notes)
    listed = cli("history", "ADA", "--json").json
    assert [(one["number"], one["seconds"], len(one["parts"])) for one in listed["sessions"]] == [
        (1, 330, 1),
        (2, 270, 3),
        (3, 210, 1),
    ]
    assert listed["sessions"][1]["in_target"] == pytest.approx(2 / 3, abs=0.05)
    last, best = (listed["answers"][name] for name in ("last", "best"))
    assert [(one["verdict"], one["sessions"]) for one in (last, best)] == [
        ("not-bisimilar", [3, 2]),
        ("bisimilar", [3, 1]),
    ]
    assert [(one["headset"], one["quality"]) for one in listed["calibrations"]] == [("muse-2", "good")]
    assert (people(), listed["person"], cli("history").out) == (["Ada"], "Ada", "Ada\n")
    assert "Like last time? Different." in cli("history", "ada").out
    assert "The people are: Ada" in cli("history", "eve").err


def test_the_simulator_and_a_replay_stay_out_of_a_real_history_and_its_calibration(cli):
    line = ("live", "--board", "simulator", "--speed", 0, "--feedback-hz", 1, "--person", "Ada", "--course")
    assert cli(*line, f"{TURNS},high:30", "-o", "a.nbs").code == 0
    assert cli(*line, f"{CHECK},high:30", "--seed", 1, "--reference", "last", "-o", "b.nbs").code == 0
    LiveSession("replay", file="a.nbs", speed=0, person="Ada", metric="alpha", seconds=45).run()
    assert (len(history("ada").sessions), len(history("ada", practice=True).sessions)) == (0, 3)
    real = LiveSession(headset(TURNS), person="Ada")
    assert [phase.role for phase in real.phases] == ["baseline", "target"] * 3
    with pytest.raises(NeurobisimError, match="Ada has no earlier session"):
        LiveSession(headset(TURNS), person="Ada", reference="last")
    export("b.nbs", "b.edf")
    for name in ("a.nbs", "b.edf"):
        with pytest.raises(NeurobisimError, match="belongs among the practice sessions"):
            history("Eve").add(name)


def test_a_session_that_may_be_a_sham_is_in_no_history():
    options = {"metric": "alpha", "baseline_seconds": 30}
    live("neutral:70", "donor.nbs", person=None, **options)
    assert live("neutral:60", "sham.nbs", sham="donor.nbs", **options).entry is None
    assert history("ada").sessions == []
    with pytest.raises(NeurobisimError, match="could give the arm away"):
        history("ada").add("sham.nbs")
    assert {file.stem.partition(".")[0] for file in history("ada").store.folder.iterdir()} == {"history"}


def test_the_word_last_needs_a_person_and_yields_to_a_file_of_that_name():
    with pytest.raises(NeurobisimError, match="needs --person"):
        LiveSession("simulator", "a.nbs", reference="last")
    Path("last").write_text("+++")
    assert LiveSession("simulator", "a.nbs", reference="last", course="high:3", speed=0).run().result


def test_a_history_that_cannot_be_written_costs_no_recording(people_folder, caplog):
    (people_folder / "ada.history").mkdir(parents=True)
    (people_folder / "ada.history" / "history.db").write_text("not a database" * 99)
    session = live("neutral:45", "a.nbs", metric="alpha")
    assert (read_recording("a.nbs").duration, session.entry) == (45, None)
    assert "is saved, but not added to the history" in caplog.text


def test_imports_keep_their_dates_and_compare_as_their_files_do(tmp_path):
    own = history("Ada")
    late = own.add(saved("late.edf", LAPSE, 1, day=9))
    early = own.add(saved("early.edf", day=2), rest=REST)
    assert (late.summary.lacks, late.summary.course, own.answers()["latest"]) == ((), "", late.number)
    tell(own.store, late.number, OwnerFacts("span", REST))
    assert [(one.imported, one.started) for one in own.sessions] == [
        ("early.edf", "2024-03-02T09:30:00"),
        ("late.edf", "2024-03-09T09:30:00"),
    ]
    direct = compare("late.edf", "early.edf", baseline=REST)
    assert own.compare(late.number, early.number).parts == direct.parts
    assert own.answers()["last"]["verdict"] == direct.verdict == "not-bisimilar"
    assert early.path.read_bytes() == Path("early.edf").read_bytes()


def test_a_rest_in_another_recording_outlives_that_one_and_is_no_session():
    own = history("Ada")
    rest = own.add(saved("rest.edf", "neutral:40", 5, day=2))
    with pytest.raises(NeurobisimError, match="must be of the same sitting"):
        own.add(saved("far.edf", "high:90", 7, day=9), rest=rest.number)
    task = own.add(saved("task.edf", "high:90", 6, day=2), rest=rest.number)
    assert (own.store.entry(rest.number).told.rest, own.answers()["latest"]) == ("all", task.number)
    own.store.erase(rest)
    assert tell(own.store, task.number, task.told).summary.course == "focused throughout"


def test_what_a_file_lacks_is_asked_for_and_a_wrong_answer_changes_nothing(write):
    rows = "\n".join(f"{a:.2f},{b:.2f}" for a, b in small("high:60,neutral:40").samples)
    own = history("Ada")
    entry = own.add(write("bare.csv", f"Fp1,Fp2\n{rows}\n"))
    assert (entry.summary.lacks, entry.summary.unjudged[:9]) == (("sfreq",), "bare.csv:")
    assert tell(own.store, 1, OwnerFacts(sfreq=128)).summary.lacks == ("date",)
    told = OwnerFacts("span", "1:00-1:40", started="2024-03-05T08:00", sfreq=128)
    assert tell(own.store, 1, told).summary.parts[0]["spans"] == [[0, 60]]
    for change, cause in [
        ({"span": "0:00-0:10"}, "lasts 10 s"),
        ({"span": "0:00-9:00"}, "leaves nothing of its 1:40"),
        ({"span": "eyes closed"}, "no marker"),
        ({"started": "tomorrow"}, "cannot read the date"),
        ({"sfreq": 20}, "too low"),
        ({"rest": "other", "other": 1}, "its own rest"),
    ]:
        with pytest.raises(NeurobisimError, match=cause):
            tell(own.store, 1, OwnerFacts(**{name: getattr(told, name) for name in told.__struct_fields__} | change))
        assert own.sessions[0].told == told


def test_a_headsets_own_text_has_its_date_and_a_second_copy_or_junk_is_not_kept(write):
    own, signal = history("Ada"), simulate("neutral:35,high:20", n_channels=4, sfreq=256).samples
    entry = own.add(write("muse.csv", formats.mind_monitor(signal)), rest="0:00-0:35")
    assert (entry.started, entry.summary.headset, entry.summary.course) == (
        "2023-11-14T22:13:20",
        "a Muse",
        "focused throughout",
    )
    own.store.edit(1, deleted=True)
    export("muse.csv", "again.edf")
    with pytest.raises(NeurobisimError, match=r"again\.edf: is already here, as session 1 among the deleted"):
        own.add("again.edf")
    with pytest.raises(NeurobisimError, match=r"^notes\.pdf: is binary data"):
        own.add(write("notes.pdf", bytes(range(256)) * 9))
    assert {file.name.partition(".")[0] for file in own.store.folder.iterdir()} == {"history", entry.path.stem}


def test_a_brainvision_header_is_read_only_with_the_files_that_came_with_it(tmp_path):
    export(small(STEADY), "bids", subject="1")
    header = next(tmp_path.rglob("*.vhdr"))
    entry = history("Ada").add(header, rest=REST, started="2024-03-05T08:00")
    shutil.rmtree("bids")
    assert entry.summary.course == "focused throughout"
    assert f"DataFile={entry.path.stem}.eeg" in entry.path.read_text()
    assert entry.recording().duration == 250


def test_sessions_without_a_rest_or_a_shared_electrode_get_no_verdict():
    own = history("Ada")
    own.add(saved("a.edf", day=1), rest=REST)
    own.add(saved("b.edf", seed=1, day=2), rest="none")
    export(replace(small(STEADY, 2), channels=("O1", "O2")), "c.edf")
    own.add("c.edf", rest=REST, started="2024-01-01T10:00")
    last = own.answers()["last"]
    assert (last["verdict"], last["text"]) == (None, "A verdict takes 5 more days, from which your usual is learned.")
    for other, cause in (
        (2, "takes 5 more days"),
        (3, "from different headsets"),
        (1, "two different"),
        (9, "no session 9"),
    ):
        with pytest.raises(NeurobisimError, match=cause):
            own.compare(1, other)


def test_a_lost_list_is_made_anew_and_a_newer_or_damaged_one_is_refused():
    own = history("Ada")
    live("neutral:30,high:20", metric="beta")
    own.add(saved("a.edf", day=1), rest=REST)
    file = own.store.folder / "history.db"
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(NeurobisimError, match="Upgrade neurobisim"):
        own.answers()
    file.write_text("torn" * 999)
    with pytest.raises(NeurobisimError, match="Delete it"):
        own.answers()
    file.unlink()
    assert [(one.summary.seconds, one.summary.lacks) for one in own.sessions] == [(250, ()), (50, ())]


def entries(shares, **changes):
    """``changes`` has, for a field of the summary, its values by place."""
    own = [{name: values[at] for name, values in changes.items() if at in values} for at in range(len(shares))]
    summaries = [
        Summary(**{"in_target": share, "trained_seconds": 600} | more) for share, more in zip(shares, own, strict=True)
    ]
    return [Entry(number, Path("x.nbs"), "2024-03-01", summary=one) for number, one in enumerate(summaries, 1)]


RISING = [0.30, 0.36, 0.39, 0.46, 0.50, 0.57, 0.60]


@pytest.mark.parametrize(
    ("sessions", "verdict"),
    [
        (entries(RISING), "improving"),
        (entries(RISING[::-1]), "worsening"),
        (entries(RISING[:4]), "too-few"),
        (entries([0.3, 0.6, 0.2, 0.5, 0.4, 0.7]), "no-clear-change"),
        (entries([1.0] * 6), "no-clear-change"),
        (entries([0.500, 0.501, 0.502, 0.503, 0.504]), "no-clear-change"),
        (entries([*RISING, 0.0], trained_seconds={7: 90}), "improving"),
        (entries(RISING, aim=dict.fromkeys(range(3), "smr")), "too-few"),
        (entries(RISING, unjudged=dict.fromkeys(range(3), "No signal.")), "too-few"),
        (entries([0.3] * 12 + [0.6] * 12), "improving"),
        (entries([0.3] * 12 + [0.6] * 12, has_own_target={0: True, 12: True}), "no-clear-change"),
    ],
)
def test_a_trend_needs_enough_whole_sessions_on_one_scale(sessions, verdict):
    assert trend(sessions)["verdict"] == verdict


def test_the_slope_is_that_of_least_squares_and_chance_seldom_passes_for_one(rng):
    fit = stats.linregress(range(7), RISING)
    assert learning_slope([Practice(*one) for one in enumerate(RISING)], 0.995) == pytest.approx(
        (fit.slope, fit.stderr * stats.t.ppf(0.9975, 5))
    )
    lives = [entries(rng.uniform(0.2, 0.7, 20)) for _ in range(100)]
    ever = [any(trend(own[:count])["verdict"] in ("improving", "worsening") for count in range(5, 21)) for own in lives]
    assert np.mean(ever) < 0.1


def test_the_best_is_the_latest_with_a_star_or_else_the_most_time_in_target():
    def asked(sessions):
        found = answers(Teachers(sessions), lambda a, b: {"sessions": [a.number, b.number], "text": ""})
        return found["last"]["sessions"], found["best"]["sessions"]

    sessions = entries([0.4, 0.7, 0.9, 0.5, 0.99, 0.6], trained_seconds={2: 70}, aim={4: "smr"})
    assert asked(sessions) == ([6, 4], [6, 2])
    assert asked([replace(one, starred=one.number in (1, 5, 6)) for one in sessions]) == ([6, 4], [6, 1])
    assert asked([replace(one, starred=one.number in (1, 3)) for one in sessions]) == ([6, 4], [6, 3])


def test_a_best_stands_out_on_the_scale_of_the_latest():
    for sessions in (entries([0.02, 0.04, 0.0]), entries([0.9, 0.5], metric={0: "guarded"})):
        assert (
            answers(Teachers(sessions), lambda a, b: {"text": "", "sessions": [a.number, b.number]})["best"]["sessions"]
            is None
        )


def test_a_rise_across_a_new_calibration_is_not_told_by_its_ends():
    found = trend(entries([0.70, 0.74, 0.78, 0.82, 0.30, 0.34, 0.38, 0.42], has_own_target={4: True}))
    assert (found["verdict"], found["slope"], "42%" in found["text"]) == ("improving", pytest.approx(0.04), False)


def test_the_last_is_of_the_same_kind_and_may_have_trained_a_plain_band():
    session = LiveSession(headset("neutral:122,high:100", seed=3), person="Ada", feedback_hz=1)
    with session:
        while session.step():
            if session.state()["offer"]:
                session.choose("band")
    live("neutral:30,high:70", metric="alpha")
    with pytest.raises(NeurobisimError, match="session 1: has no target of its own"):
        live(TURNS, reference="last")
    live(TURNS, seed=2)
    assert (
        live(f"{CHECK},high:100", seed=1, reference="last").result.answer() == "The same. Both were focused throughout."
    )
    last = history("ada").answers()["last"]
    assert (last["sessions"], last["verdict"], "rest alone" in last["text"]) == ([4, 1], "bisimilar", True)


def test_a_note_that_another_tab_has_changed_is_kept_too():
    store = history("Ada").store
    number = history("Ada").add(saved("a.edf")).number
    store.edit(number, note="Tired.", was="")
    store.edit(number, note="Loud room.", was="")
    assert store.entry(number).note == "Tired.\nLoud room."
    store.edit(number, note="", was="Tired.\nLoud room.")
    assert store.entry(number).note == ""


def test_a_recording_that_differs_only_in_its_second_half_is_no_second_copy():
    own = history("Ada")
    assert [own.add(saved(f"{at}.edf", course)).number for at, course in enumerate((STEADY, LAPSE))] == [1, 2]


def test_times_are_the_persons_word_and_two_that_stay_at_rest_are_told_as_that():
    own = history("Ada")
    a, b = (own.add(saved(f"{day}.edf", "neutral:200", day, day), rest=REST) for day in (1, 2))
    last = own.answers()["last"]
    assert (compare(a.recording(), b.recording()).verdict, last["verdict"], last["is_at_rest"]) == (
        "bisimilar",
        "bisimilar",
        True,
    )
    assert last["text"].startswith("Each stayed at the level of its own rest. That does not show")

"""Live sessions that train toward a target."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sessions import ScriptedBoard, query, stored_trits
from spoilers import SPOILERS

from neurobisim.devices import read_recording
from neurobisim.devices.stored import Stored
from neurobisim.pipeline import Calibration, LiveSession, NeurobisimError, calibrate, compare, group, simulate, trits
from neurobisim.pipeline.inputs.channels import Header
from neurobisim.pipeline.inputs.options.settings import DEFAULTS
from neurobisim.pipeline.person.person import Person

REST, TASK = simulate("neutral:40", seed=1), simulate("high:40", seed=2)
ME = calibrate(REST, target=TASK)
PROTOCOL = """phase = [
  {name = "sums", seconds = 30, target = true},
  {name = "calm", seconds = 30, baseline = true},
  {name = "train", seconds = 30},
]"""


@pytest.fixture
def people(people_folder):
    return people_folder


def run(path, course, cuts=50, choices=(), **options):
    """The session, its notices, and the time and feedback after each chunk. ``choices`` answer the offers."""
    recording = simulate(course, seed=3) if isinstance(course, str) else course
    board = ScriptedBoard(recording, range(cuts, recording.n_samples, cuts) if isinstance(cuts, int) else cuts)
    session, seen = LiveSession(board, path, clock=board.clock, **options), []
    choices = list(choices)
    notices = session.subscribe("notice")
    with session:
        while session.step():
            seen.append((session.state()["seconds"], session.state()["feedback"]))
            if choices and session.state()["offer"]:
                session.choose(choices.pop(0))
    return session, " ".join(event["text"] for event in notices), seen


TURNS, CHECK = "neutral:20,high:20," * 3, "neutral:20,high:20,neutral:20,"


def test_a_person_alternates_once_and_later_sessions_open_with_a_check(tmp_path, people):
    first, said, _ = run(tmp_path / "a.nbs", TURNS + "low:40,high:40", 500, person="Zoë", preset="state")
    assert said.index("Baseline") < said.index("count down") < said.index("It is confirmed") < said.index("Saved as")
    kept = Calibration.load(people / "zoë.json").separation
    assert (kept.confirmed, kept.alternations) == (True, 3)
    names = [name for _, name in read_recording(first.path).markers]
    assert names == ["baseline", "baseline end", "target", "target end"] * 3
    assert len(stored_trits(first.path)) == 80
    assert calibrate(first.path).separation == calibrate(next(people.glob("zoë.signal/*"))).separation == kept

    options = {"person": "ZOË", "preset": "state", "reference": first.path}
    second, said, _ = run(tmp_path / "b.nbs", CHECK + "low:50,high:50", 500, **options)
    assert "fits you and this headset" in said
    assert len(stored_trits(second.path)) == 100
    assert stored_trits(second.path) == trits(second.path).trits
    assert second.result.verdict == "bisimilar"
    assert Calibration.load(people / "zoë.json").separation.alternations == 4
    assert len(list(people.glob("zoë.signal/*.nbs"))) == 2
    assert compare(first.path, second.path, preset="state").settings["metric"] == ["tracking"]
    assert trits(TASK, target=first.path, baseline=REST).trits.endswith("+" * 30)
    assert trits(first.path, window=2).trits.endswith("+" * 10)


def test_a_failed_calibration_serves_nobody_and_gives_no_feedback_score_or_match(tmp_path, people):
    options = {"person": "p1", "reference": simulate("neutral:60"), "reference_baseline": ME}
    session, said, seen = run(tmp_path / "a.nbs", "neutral:160", 500, preset="state", **options)
    assert "do not separate" in said
    assert not any(feedback["on"] for _, feedback in seen)
    assert not list(people.glob("*.json"))
    assert (read_recording(session.path).duration, stored_trits(session.path)) == (160, "")
    summary = session.state()["summary"]
    assert (summary["shares"], "could not tell the task from rest" in summary["unjudged"]) == (None, True)
    assert session.result.verdict == compare(session.path, session.path).verdict == "unknown"
    assert group([session.path], cache=False).learning["people"] == []


def test_a_failed_calibration_can_be_tried_again(tmp_path, people):
    session, _, _ = run(tmp_path / "a.nbs", "neutral:120," + TURNS + "high:20", 500, ["again"], person="p1")
    assert read_recording(session.path).stored.rests == ((120, 140), (160, 180), (200, 220))
    assert stored_trits(session.path) == trits(session.path).trits
    assert stored_trits(session.path).endswith("+" * 16)
    assert Calibration.load(people / "p1.json").separation.confirmed


def test_tries_that_fail_add_up_to_a_calibration(tmp_path, people):
    def try_on(day):
        faint = simulate("neutral:20,0.56:20," * 3 + "high:15", seed=day, day=day)
        return calibrate(faint, crop="0:20,40:60,80:100", target="20:40,60:80,100:120"), faint

    said = []
    while not (people / "p1.json").exists():
        alone, recording = try_on((2, 3, 9, 11)[len(said)])
        assert not alone.separation.confirmed
        session, told, _ = run(tmp_path / f"{len(said)}.nbs", recording, 500, ["go"] * bool(said), person="p1")
        said.append(told)
    assert ("Your next try adds to this one" in said[0], "Together with your earlier tries" in said[-1]) == (True, True)
    assert Calibration.load(people / "p1.json").separation.alternations == 3 * len(said)
    assert stored_trits(session.path) == trits(session.path).trits
    assert stored_trits(session.path).endswith("+" * 8)


def test_after_some_days_of_checks_a_persons_calibration_needs_no_rest(people):
    shelf = Person("p1").shelves(Header.of(REST), "muse")[1]
    for day in range(1, 5):
        sitting = simulate("neutral:40,high:20", seed=day, day=day)
        shelf.add(replace(sitting, stored=Stored({}).with_blocks([(0, 40)], [(40, 60)])), "muse")
    kept = shelf.relearned(DEFAULTS)
    a, b = (simulate(f"{level}:90", seed=day, day=day) for day, level in ((8, "high"), (9, "neutral")))
    without, with_rest = compare(a, b, target=kept), trits(a, target=kept, baseline=simulate("neutral:40", day=8))
    assert (without.verdict, without.settings["metric"], with_rest.recipe.settings.metric) == (
        "not-bisimilar",
        ["days"],
        ("tracking",),
    )


def test_a_failed_calibration_can_give_way_to_a_plain_band(tmp_path, people):
    session, _, seen = run(tmp_path / "a.nbs", "neutral:126,high:20", 1500, ["band"], person="p1")
    assert stored_trits(session.path) == trits(session.path).trits
    assert (stored_trits(session.path)[-15:], seen[-1][1]["rewarded"]) == ("+" * 15, True)
    assert session.state()["summary"]["shares"]["+"] > 0.7
    assert not list(people.glob("*.json"))
    with pytest.raises(NeurobisimError, match="not on offer"):
        session.choose("again")


@pytest.mark.parametrize(("choices", "first_s"), [([], 140), (["go"], 120)])
def test_a_weak_calibration_pauses_for_a_choice_and_then_goes_on(tmp_path, choices, first_s):
    session, said, _ = run(tmp_path / "a.nbs", "neutral:20,0.59:20," * 3 + "high:40", 500, choices, person="p1")
    assert "separate weakly" in said
    assert (trits(session.path).start_s, trits(session.path).trits) == (first_s, stored_trits(session.path))


def test_a_calibration_that_fails_its_check_twice_is_replaced_and_set_aside(tmp_path, people):
    run(tmp_path / "a.nbs", TURNS + "high:10", 500, person="p1")
    before = (people / "p1.json").read_bytes()
    stranger = "neutral:20,low:20,neutral:20,"
    session, said, _ = run(tmp_path / "b.nbs", stranger + "high:20", 500, person="p1")
    assert "does not fit this sitting" in said
    assert "does not fit this sitting" in compare(session.path, session.path).reason
    assert ((people / "p1.json").read_bytes(), len(list(people.glob("p1.signal/*")))) == (before, 1)

    session, _, _ = run(
        tmp_path / "c.nbs", stranger * 2 + "neutral:20,low:20," * 3 + "low:20", 500, ["again"] * 2, person="p1"
    )
    assert stored_trits(session.path).endswith("+" * 16)
    assert [file.read_bytes() for file in people.glob("earlier/*/p1.json")] == [before]
    assert len(list(people.glob("earlier/*/p1.signal/*.nbs"))) == 1


def test_another_headset_gets_a_calibration_of_its_own(tmp_path, people):
    run(tmp_path / "a.nbs", TURNS + "high:10", 500, person="p1")
    before = (people / "p1.json").read_bytes()
    muse = replace(simulate(TURNS + "high:10", n_channels=4), channels=("TP9", "AF7", "AF8", "TP10"))
    _, said, _ = run(tmp_path / "b.nbs", muse, 500, person="p1")
    assert ("p1@scripted.json" in said, (people / "p1.json").read_bytes()) == (True, before)


def test_a_person_kept_without_signal_still_works_and_moves_on_after_three_checks(tmp_path, people):
    people.mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "frozen/v3/person-toward.json", people / "p1.json")
    metrics = []
    for number in range(4):
        session, said, _ = run(
            tmp_path / f"{number}.nbs", simulate(CHECK + "high:15", seed=10 + number), 1500, person="p1"
        )
        assert ("fits you" in said, stored_trits(session.path)[-5:]) == (True, "+++++")
        metrics += trits(session.path).recipe.settings.metric
    assert metrics == ["toward"] * 3 + ["tracking"]


def test_one_block_of_each_serves_the_session_and_is_not_kept(tmp_path, people, write):
    session, said, _ = run(
        tmp_path / "a.nbs", "high:30,neutral:30,high:30", 500, person="p1", protocol=write("p.toml", PROTOCOL)
    )
    assert ("unconfirmed" in said, "not kept" in said, list(people.glob("p1.[js]*"))) == (True, True, [])
    assert stored_trits(session.path).endswith("+" * 25)


def test_a_protocol_s_repeated_phases_are_pooled_until_training_begins(tmp_path, write):
    turns = '{repeat = 3, phase = [{name = "calm", seconds = 12}, {name = "sums", seconds = 12}]}'
    protocol = write("p.toml", f'phase = [{turns}, {{name = "train", seconds = 20}}, {{name = "calm", seconds = 12}}]')
    course, options = "neutral:12,high:12," * 3 + "high:20,neutral:12", {"baseline": "calm", "target": "sums"}
    session, said, _ = run(tmp_path / "a.nbs", course, 500, protocol=protocol, **options)
    assert ("confirmed over 3" in said, len(stored_trits(session.path))) == (True, 32)


@pytest.mark.parametrize("options", [{}, {"preset": "state"}, {"target": ME}])
@pytest.mark.parametrize(("kind", "notice"), [("drowsy", "drowsiness"), ("electrode", "electrode is failing")])
def test_reward_is_withheld_with_the_reason(tmp_path, options, kind, notice):
    rest, later = (simulate("neutral:40", seed=seed, n_channels=4) for seed in (5, 6))
    options = options | (
        {"target": calibrate(rest, target=simulate("high:40", n_channels=4))} if "target" in options else {}
    )
    _, said, seen = run(tmp_path / "a.nbs", SPOILERS[kind](later), 250, baseline=rest, inhibit="none", **options)
    assert notice in said
    assert np.mean([feedback["withheld"] == kind for _, feedback in seen]) > 0.7
    assert np.mean([feedback["rewarded"] for _, feedback in seen]) < 0.1


@pytest.mark.parametrize(
    "options",
    [
        {"target": ME, "baseline_seconds": 30},
        {"target": ME, "baseline_seconds": 0, "hop": 0.4, "block": 2},
        {"target": TASK, "baseline_seconds": 30},
        {"target": TASK, "baseline": REST, "metric": ["tracking", "activation"]},
        {"target": "30:60", "baseline_seconds": 30},
        {"target": "0:30", "baseline": TASK},
        {"protocol": PROTOCOL},
        {"person": "p1", "baseline_seconds": 30},
    ],
)
def test_live_cells_equal_offline_cells(tmp_path, write, rng, options):
    options = options | ({"protocol": write("p.toml", PROTOCOL)} if "protocol" in options else {})
    opening = "neutral:10,high:10," * 3 if "person" in options else "neutral:30,high:30,"
    recording = simulate(opening + "low:15,high:15", seed=4, blinks=20, mains=60, dropouts=2)
    session, _, _ = run(tmp_path / "a.nbs", recording, np.sort(rng.integers(0, recording.n_samples, 90)), **options)
    offline = trits(session.path)
    assert offline.recipe.settings.metric[0] == options.get("metric", ["tracking"])[0]
    assert stored_trits(session.path) == offline.trits
    assert len(set(offline.trits) - {"."}) > 1
    stored = np.array(query(session.path, "SELECT focus FROM cells ORDER BY number"), float)[:, 0]
    np.testing.assert_allclose(stored, offline.focus, rtol=0, atol=1e-9)


@pytest.mark.parametrize("options", [{"target": ME}, {}])
def test_feedback_glides_and_answers_within_two_seconds(tmp_path, options):
    _, _, seen = run(tmp_path / "a.nbs", "neutral:10,high:10,low:10,high:10", preset="state", baseline=REST, **options)
    for change, cell in ((10, "+"), (20, "-"), (30, "+")):
        assert {feedback["cell"] for time, feedback in seen if change + 2 <= time <= change + 10} == {cell}
    brightness = [feedback["brightness"] for _, feedback in seen]
    assert np.abs(np.diff(brightness)).max() <= 0.25
    assert len(set(brightness)) > 50


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"person": "../x"}, "takes a name"),
        ({"person": "p1", "seconds": 100}, "calibrating takes 120 s"),
        ({"target": "sums"}, "--target sums: no such file"),
        ({"target": TASK, "baseline_seconds": 0}, "needs a baseline"),
        (
            {"target": calibrate(simulate("neutral:30", n_channels=2), target=simulate("high:30")), "channels": "O1"},
            "O1|channels",
        ),
        ({"metric": "tracking"}, "needs a target"),
    ],
)
def test_what_cannot_work_is_refused_before_anyone_sits_down(tmp_path, options, complaint):
    with pytest.raises(NeurobisimError, match=complaint):
        LiveSession("simulator", tmp_path / "a.nbs", course="neutral:300", **options)


def test_a_target_for_one_session_leaves_the_person_s_own_calibration(tmp_path, people):
    people.mkdir(parents=True)
    ME.save(people / "p1.json")
    before = (people / "p1.json").read_bytes()
    run(tmp_path / "a.nbs", "low:5", person="p1", baseline=REST, target=simulate("low:40"))
    assert (people / "p1.json").read_bytes() == before


def test_a_later_session_under_other_settings_is_pointed_to_the_first(tmp_path):
    first = run(tmp_path / "a.nbs", "neutral:30,high:60", 500, baseline_seconds=30, target="30:60")[0].path
    later = run(tmp_path / "b.nbs", "neutral:30,high:30", 500, baseline_seconds=30, target=first)[0].path
    assert calibrate(later).separation == calibrate(first).separation
    with pytest.raises(NeurobisimError, match="session in which it was learned"):
        trits(later, window=2)
    assert trits(later, window=2, target=first).trits.endswith("+" * 10)


@pytest.mark.parametrize("own", [{"baseline": "0:30"}, {"baseline": REST}])
def test_a_live_verdict_is_no_false_yes(tmp_path, own):
    reference = (
        {"reference": simulate("high:60"), "reference_baseline": "0:30"}
        if own["baseline"] is REST
        else {"reference": simulate("neutral:60"), "reference_baseline": REST}
    )
    session, _, _ = run(tmp_path / "a.nbs", "neutral:70", 500, preset="state", **own, **reference)
    assert "cut from itself" in session.result.reason

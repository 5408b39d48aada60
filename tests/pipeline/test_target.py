"""Calibration on two states, and verdicts that say `unknown` where they would mislead."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from neurobisim.devices import Recording
from neurobisim.models.sessions.changes import Changes
from neurobisim.pipeline import Calibration, NeurobisimError, calibrate, compare, export, group, simulate, trits, verify


def session(course, seed, **more):
    return simulate(course, seed=seed, **{"blinks": 12, "n_channels": 4, **more})


def scaled(recording, gains):
    return replace(recording, samples=(recording.samples * gains).astype(np.float32))


def levels(encoding):
    lts = encoding.lts(Changes(dwell=20))
    return "".join(lts.labels[label] for label in lts.label)


REST, TASK, LATER_REST = session("neutral:60", 1), session("high:60", 2), session("neutral:60", 3)
RISING, FALLING = session("low:50,neutral:50,high:50", 4), session("high:50,neutral:50,low:50", 5)
ME = calibrate(REST, target=TASK, preset="state")
AIMED = {"preset": "state", "target": ME}


def test_rest_is_zero_the_target_is_plus_and_the_other_way_is_minus():
    assert levels(trits(RISING, baseline=LATER_REST, **AIMED)) == "-0+"
    calm = calibrate(REST, target=session("low:60", 6))
    assert levels(trits(RISING, preset="state", baseline=LATER_REST, target=calm)) == "+0-"


def test_every_form_of_a_target_gives_the_same_focus(tmp_path):
    ME.save(tmp_path / "me.json")
    export(TASK, tmp_path / "task.fif")
    expected = trits(RISING, baseline=REST, **AIMED)
    assert expected.recipe.settings.metric == ("tracking",)
    for options in (
        {"baseline": REST, "target": TASK},
        {"baseline": REST, "target": tmp_path / "task.fif"},
        {"baseline": REST, "target": tmp_path / "me.json"},
        {"baseline": calibrate(REST), "target": ME},
        {"baseline": tmp_path / "me.json"},
        {"target": ME},
    ):
        np.testing.assert_allclose(trits(RISING, preset="state", **options).focus, expected.focus, atol=1e-4)
    assert "same sitting only" in trits(RISING, **AIMED).notes[0]


def test_a_target_may_be_a_span_or_a_marked_phase():
    whole = session("rest=neutral:40,sums=high:40,go=low:50,high:50", 7)
    options = {"preset": "state", "crop": "80:"}
    by_marks = trits(whole, baseline="rest", target="sums", **options)
    assert levels(by_marks) == "-+"
    assert trits(whole, baseline="0:40", target=(40, 80), **options).trits == by_marks.trits
    assert trits(whole, target=calibrate(whole, target="sums"), **options).trits == by_marks.trits


def test_another_day_s_rest_takes_out_each_channel_s_gain_in_any_order_of_channels():
    def refitted(recording):
        order = [2, 0, 3, 1]
        moved = scaled(recording, [2, 0.5, 1.5, 0.7]).samples[:, order]
        return Recording(moved, recording.sfreq, tuple(recording.channels[index] for index in order))

    rest, later = session("neutral:60", 8, blinks=0), session("neutral:50,high:50", 9, blinks=0)
    expected = trits(later, baseline=rest, max_ptp=1000, **AIMED).focus
    for baseline in (refitted(rest), calibrate(refitted(rest), max_ptp=1000)):
        np.testing.assert_allclose(
            trits(refitted(later), baseline=baseline, max_ptp=1000, **AIMED).focus, expected, atol=1e-3
        )


def test_a_shared_baseline_goes_with_the_target_and_each_side_s_own_sets_its_zero():
    sides = {"preset": "state", "baseline_a": LATER_REST, "baseline_b": scaled(LATER_REST, 1.8)}
    one_call = compare(RISING, scaled(RISING, 1.8), baseline=REST, target=TASK, **sides)
    assert (one_call.verdict, one_call.notes) == ("bisimilar", [])
    assert one_call.sessions[1].trits == compare(RISING, scaled(RISING, 1.8), target=ME, **sides).sessions[1].trits
    assert "calibrate REST --target" in compare(RISING, RISING, target=TASK, **sides).notes[0]


@pytest.mark.parametrize("options", [{}, {"target": ME}])
def test_no_level_jumps_over_neutral(options):
    cells = trits(session("low:15,high:15,low:8,high:3," * 4 + "low:5", 10), preset="state", baseline=REST, **options)
    seen = cells.trits.replace(".", "")
    assert {"+", "-"} <= set(seen)
    assert "+-" not in seen
    assert "-+" not in seen


def test_the_witness_and_the_report_carry_the_target(tmp_path):
    files = {"witness": tmp_path / "w.json", "report": tmp_path / "r.html"}
    result = compare(RISING, FALLING, baseline_a=REST, baseline_b=LATER_REST, **AIMED, **files)
    assert result.verdict == verify(files["witness"], FALLING, RISING).verdict == "not-bisimilar"
    assert "Rest and the target separate well" in files["report"].read_text()


def test_calibrate_tells_what_carries_the_difference(cli, tmp_path, rng):
    hum = 12 * np.sin(
        2 * np.pi * 9 * np.arange(REST.n_samples) / REST.sfreq + rng.normal(0, 0.05, REST.n_samples).cumsum()
    )
    task = replace(LATER_REST, samples=(LATER_REST.samples + np.outer(3 * hum, [0, 0, 1, 0])).astype(np.float32))
    export(REST, tmp_path / "rest.fif"), export(task, tmp_path / "task.fif")
    command = ("calibrate", tmp_path / "rest.fif", "--target", tmp_path / "task.fif", "-o", tmp_path / "me.json")
    found = cli(*command, "--json").json["separation"]
    assert (found["separates"], found["accuracy"], found["looks_like"]) == (True, 1, ["eyelids"])
    assert found["carriers"][0] | {"share": 0} == {
        "channel": REST.channels[2], "band": "low alpha", "kind": "power", "rises": True, "share": 0
    }  # fmt: skip
    assert f"{REST.channels[2]} low alpha power up" in cli(*command).out


def test_calibrate_notices_muscle_and_blinks(rng):
    from scipy.signal import butter, sosfilt

    noise = sosfilt(
        butter(4, (20, 100), "band", fs=REST.sfreq, output="sos"), rng.normal(size=REST.samples.shape), axis=0
    )
    tense = replace(LATER_REST, samples=(LATER_REST.samples + 15 * noise / noise.std()).astype(np.float32))
    assert calibrate(REST, target=tense).separation.looks_like == ["muscle"]
    still, blinking = (session("neutral:60", 12 + rate, blinks=rate) for rate in (0, 60))
    assert calibrate(still, target=blinking, max_ptp=1000).separation.looks_like == ["blinks"]
    assert "muscle" not in ME.separation.looks_like


def test_states_that_do_not_separate_give_unknown_and_what_to_try():
    rests = [calibrate(REST, target=session("neutral:60", seed)) for seed in range(20, 40)]
    assert sum(one.separation.separates for one in rests) <= 2
    assert np.mean([one.separation.accuracy for one in rests]) == pytest.approx(0.5, abs=0.06)
    same = rests[0]
    result = compare(RISING, FALLING, preset="state", baseline=REST, target=same)
    assert (result.verdict, result.exit_code) == ("unknown", 3)
    assert "do not separate" in result.reason
    assert "harder task" in result.reason


def test_a_session_far_from_both_states_is_unknown(rng):
    noise = replace(REST, samples=rng.normal(0, 15, REST.samples.shape).astype(np.float32), name="noise")
    assert compare(TASK, noise, baseline=REST, screen="none", **AIMED).reason.startswith(
        "noise has far more power above 30 Hz"
    )
    faint = scaled(session("neutral:60", 13, blinks=0), 0.3)
    result = compare(TASK, faint, baseline=REST, **AIMED)
    assert result.verdict == "unknown"
    assert result.reason.startswith(f"{faint.name} is far from both")
    assert trits(faint, baseline=REST, **AIMED).warnings() == [result.reason]


def test_a_course_that_hangs_on_a_threshold_is_unknown():
    def reading(focus):
        return trits(session(f"{focus}:60", 14), baseline=REST, target=TASK)

    low, high = 0.5, 0.85
    for _ in range(10):
        middle = (low + high) / 2
        low, high = (low, middle) if reading(middle).trits.count("+") >= 20 else (middle, high)
    result = compare(reading(high), trits(TASK, baseline=REST, **AIMED), preset="state", model="changes")
    assert result.verdict == "unknown"
    assert "hangs on a threshold" in result.reason
    assert result.models["sequence"] == "not-bisimilar"


@pytest.mark.parametrize("options", [{}, {"metric": "activation", "model": "changes"}, {"target": ME}])
def test_two_steady_sessions_centred_on_themselves_are_not_the_same(options):
    marked = session("rest=neutral:60,go=neutral:40", 15), session("rest=high:60,go=high:40", 16)
    a, b = (replace(one, markers=()) for one in marked)
    options = {"preset": "state", **options}
    for span in ("0:30", ":60", (0, 60)):
        assert "cut from itself" in compare(a, b, baseline=span, **options).reason
    assert compare(*(trits(one, baseline="0:60", **options) for one in (a, b)), preset="state").holds is None
    assert compare(*marked, baseline="rest", **options).holds
    assert compare(a, session("neutral:60,high:50", 17), baseline="0:60", **options).holds is False


def test_the_missing_baseline_error_gives_no_advice_that_misleads():
    with pytest.raises(NeurobisimError, match="marked phase") as caught:
        trits(TASK, preset="state")
    assert "0:60" not in str(caught.value)


def test_group_takes_a_target_for_each_subject_and_agrees_with_compare(tmp_path):
    courses = {"rest": "neutral:60", "later": "high:60"}
    for number, task in enumerate(("high", "low", "neutral")):
        for seed, (name, course) in enumerate({**courses, "task": f"{task}:60"}.items()):
            export(session(course, 40 + 3 * number + seed), tmp_path / f"s{number}-{name}.edf")
    for _ in range(2):  # the second is served by the cache
        found = group(tmp_path, preset="state", baseline="*-rest*", target="*-task*", cache=tmp_path / ".cache")
        names = [sorted(Path(path).stem for path in members) for members in found.classes]
        assert sorted(names) == [["s0-later", "s0-task", "s1-task"], ["s0-rest", "s1-rest"], ["s1-later"]]
        assert ["do not separate" in one["reason"] for one in found.to_json()["unknown"]] == [True] * 3
    s2 = [tmp_path / f"s2-{name}.edf" for name in ("rest", "task", "later")]
    assert compare(s2[2], s2[2], preset="state", baseline=s2[0], target=s2[1]).verdict == "unknown"
    alone = group(s2, preset="state", baseline="0:30", cache=False)
    assert (alone.classes, len(alone.unknown)) == ([], 3)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"target": TASK}, "--target needs a baseline"),
        ({"target": TASK, "baseline": calibrate(REST)}, "calibrate REST --target TASK"),
        ({"target": calibrate(REST), "baseline": REST}, "holds only rest"),
        ({"metric": "tracking", "baseline": REST}, "needs a target"),
        ({"target": session("high:20", 1), "baseline": REST}, "the target lasts 20 s"),
        ({"target": "30:90", "baseline": "0:40"}, "overlap"),
        ({"target": REST.to_mne(), "baseline": REST.to_mne()}, "the same signal"),
        ({"target": "sums", "baseline": REST}, "--target.*no marker 'sums'"),
        ({"target": "absent.edf", "baseline": REST}, "absent.edf"),
        ({"target": ME, "baseline": REST, "window": 2}, "is for --window 1"),
    ],
)
def test_a_target_that_cannot_serve_is_refused_with_the_cause(options, complaint):
    with pytest.raises(NeurobisimError, match=complaint):
        trits(RISING, preset="state", **options)


def test_a_target_that_has_no_effect_says_so():
    assert "no effect" in trits(RISING, metric="beta-alpha", baseline=REST, target=ME).notes[0]


@pytest.mark.parametrize("key", ["step", "variance", "drifts", "separation"])
@pytest.mark.parametrize("value", [None, [1.0], "x"])
def test_a_damaged_axis_is_noticed_on_loading(write, key, value):
    document = json.loads(json.dumps(ME.to_json()))
    document["fits"]["tracking"]["axis"][key] = value
    with pytest.raises(NeurobisimError, match="damaged"):
        Calibration.load(write("me.json", json.dumps(document)))


@pytest.mark.parametrize("span", ["0:30", "0:60"])
def test_real_rest_and_arithmetic_are_not_matched_on_their_own_first_minute(shared, span):
    rests = sorted((shared / "recordings" / "eegmat").glob("*-rest.edf"))
    same = [compare(rest, str(rest).replace("-rest", "-task"), preset="state", baseline=span).holds for rest in rests]
    assert (len(same), same.count(True)) == (18, 0)


def test_the_game_gives_no_false_yes_either(cli, tmp_path):
    for name, recording in (("a.edf", REST), ("b.edf", TASK)):
        export(recording, tmp_path / name)
    outcome = cli("game", tmp_path / "a.edf", tmp_path / "b.edf", "--preset", "state", "--baseline", "0:30")
    assert (outcome.code, "cut from itself" in outcome.out) == (3, True)


def test_a_band_that_the_rate_cuts_off_is_not_learned_as_a_state():
    def slow(recording):
        return recording.to_mne().resample(70, verbose="error")

    assert not calibrate(REST, target=slow(session("neutral:60", 20))).separation.separates
    assert levels(trits(slow(RISING), baseline=REST, **AIMED)) == "-0+"


def test_a_session_without_the_channels_that_carry_the_calibration_is_unknown():
    rest, task, later = (
        simulate(course, seed=seed) for seed, course in enumerate(("neutral:60", "high:60", "high:60"))
    )
    only_fp1 = np.eye(8)[0]
    result = compare(later, scaled(later, only_fp1), preset="state", baseline=rest, target=task)
    assert "lacks most of the channels" in result.reason

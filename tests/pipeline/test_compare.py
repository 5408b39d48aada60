import json
from dataclasses import replace

import pytest

from neurobisim import data
from neurobisim.pipeline import NeurobisimError, compare, export, refines, simulate, verify
from neurobisim.pipeline.answers.witness.file import checksum

STEADY, LAPSING = simulate("high:50", seed=1), simulate("high:42,low:8", seed=2)


def test_the_reason_gives_the_time_and_both_focus_values():
    result = compare(STEADY, LAPSING.to_mne())
    a, b = (session.focus[42] for session in result.sessions)
    assert result.reason == f"At 0:42 A was focused ({a:.2f}) and B was not ({b:.2f})."
    assert (result.divergence["window"], result.divergence["seconds"], result.exit_code, bool(result)) == (
        42,
        42,
        1,
        False,
    )
    last = result.steps[-1]
    assert (last["status"], last["seconds"], last["left_focus"], last["right_focus"]) == ("VIOLATION", 42, a, b)
    assert (last["left_events"], last["right_events"], last["left_states"]) == (("+",), ("-",), ("42",))


@pytest.mark.parametrize(
    ("model", "a", "b", "reason", "window"),
    [
        ("sequence", "+0", "+0-", "At 0:02 A had ended and B was unfocused.", 2),
        ("sequence", "+.0", "+00", "At 0:01 A had no usable signal and B was neutral.", 1),
        (
            "changes",
            "++0",
            "+-",
            "After both were focused, A turned neutral at 0:02 and B turned unfocused at 0:01.",
            1,
        ),
        (
            "dynamics",
            "++++",
            "+++-+-+-",
            "B goes from focused to unfocused 3 times (first at 0:03), and A never does.",
            3,
        ),
    ],
)
def test_each_model_tells_its_own_difference(write, model, a, b, reason, window):
    result = compare(write("a.trits", a), write("b.trits", b), model=model)
    assert (result.reason, result.divergence["window"]) == (reason, window)


def test_the_shipped_sessions_visit_the_same_levels_and_answer_a_cue_differently():
    result = compare(data.folder / "cue-obeys.edf", data.folder / "cue-defies.edf", model="response")
    assert (result.models["changes"], result.verdict) == ("bisimilar", "not-bisimilar")
    assert "answered the cue 'go'" in result.reason


def test_two_flat_recordings_are_unknown(write):
    flat = replace(STEADY, samples=0 * STEADY.samples + 7)
    assert (compare(flat, flat).verdict, compare(flat, flat).exit_code) == ("unknown", 3)
    sparse = write("a.trits", "+0...")
    assert (compare(sparse, sparse).verdict, compare(sparse, sparse, min_usable=0.4).verdict) == (
        "unknown",
        "bisimilar",
    )


def test_a_saturated_scale_is_warned_of():
    assert ["saturated" in warning for warning in compare(STEADY, LAPSING).warnings] == [True]


def test_figures_beside_the_verdict(write):
    figures = compare(write("a.trits", "+++-.--+"), write("b.trits", "+")).statistics[0]
    assert (figures["usable"], figures["seconds_at"]["+"]) == (7 / 8, 4)
    assert figures["dwell"]["+"] == {"visits": 2, "mean_seconds": 2, "longest_seconds": 3}
    assert figures["transitions"]["+-"] == {"seen": 1, "by_chance": 1.2}


def test_a_verdict_that_rests_on_the_window_grid_is_shown_to():
    assert compare(STEADY, STEADY).shifted_verdict == "bisimilar"
    result = compare(simulate("low:3.3,high:3"), simulate("low:2.7,high:3.6", seed=1), min_usable=0)
    assert result.shifted_verdict != result.verdict


def test_other_channels_and_rates_meet_on_common_settings():
    other = simulate("high:50", n_channels=4, sfreq=500)
    result = compare(STEADY, replace(other, channels=("EEG c3", "Oz", "FP1", "Pz")))
    assert (result.verdict, result.settings["channels"]) == ("bisimilar", ["C3", "Fp1"])
    assert [note.split()[1] for note in result.notes] == ["channels", "rates"]
    strangers = replace(other, channels=("TP9", "AF7", "AF8", "TP10"))
    with pytest.raises(NeurobisimError, match="share no channel"):
        compare(STEADY, strangers)
    assert compare(STEADY, strangers, channels="all")


def test_each_side_may_have_its_own_baseline_but_not_one_side_alone():
    a, b = simulate("low:40,neutral:50"), simulate("neutral:40,high:50", seed=1)
    options = {"preset": "state", "crop": "40:"}
    assert compare(a, b, baseline_a="0:40", baseline_b=simulate("neutral:40", seed=2), **options)
    assert not compare(a, b, baseline=simulate("neutral:40", seed=2), **options)
    with pytest.raises(NeurobisimError, match="has no baseline"):
        compare(a, b, baseline_a="0:40")


def test_keywords_win_over_the_file_which_wins_over_the_preset(tmp_path, write):
    export(simulate("neutral:40"), tmp_path / "rest.edf")
    for text in ("", "[tool.neurobisim]\n"):
        config = write("c.toml", text + 'preset = "state"\ndwell = 5\nmax-ptp = 150\nbaseline = "rest.edf"')
        settings = compare(STEADY, STEADY, config=config, max_ptp=300).settings
        assert (settings["model"], settings["dwell"], settings["max_ptp"]) == ("parts", 5, 300)
    with pytest.raises(NeurobisimError, match=r"c\.toml: unknown option 'modle'"):
        compare(STEADY, STEADY, config=write("c.toml", 'modle = "changes"'))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"model": "dynamics", "smooth": 3, "channels": "O1,O2"},
        {"preset": "state", "baseline": simulate("neutral:30"), "crop_b": "5:"},
        {"preset": "state", "baseline": simulate("neutral:30"), "target": "0:30"},
    ],
)
@pytest.mark.parametrize("other", [STEADY, LAPSING])
def test_a_witness_carries_its_settings_and_fits_only_its_inputs(tmp_path, options, other):
    result = compare(STEADY, other, witness=tmp_path / "w.json", **options)
    assert verify(tmp_path / "w.json", STEADY, other).verdict == result.verdict
    assert verify(tmp_path / "w.json", other, STEADY).valid
    assert "other inputs" in verify(tmp_path / "w.json", STEADY, simulate("low:50")).reason


@pytest.mark.parametrize(
    ("tamper", "complaint"),
    [
        (lambda w: w.update(verdict="bisimilar"), "no blocks"),
        (lambda w: w.update(verdict="unknown"), "can prove"),
        (lambda w: w["evidence"]["formula"]["argument"].__setitem__(0, 1), "formula is"),
        (lambda w: w["evidence"]["formula"]["children"].__setitem__(3, 40), "does not follow"),
        (lambda w: w["settings"].update(window=2), "other settings"),
        (lambda w: w["settings"].update(metric=7), "malformed"),
        (
            lambda w: w["inputs"][0].update(cells="!" + w["inputs"][0]["cells"][1:]),
            "leaves the cells in the witness at 0:00",
        ),
        (lambda w: w["inputs"][0].update(calibration={"fits": 1}), "malformed"),
    ],
)
def test_a_tampered_witness_fails_even_with_its_checksum_mended(tmp_path, write, tamper, complaint):
    compare(STEADY, LAPSING, witness=tmp_path / "w.json")
    witness = json.loads((tmp_path / "w.json").read_text())
    tamper(witness)
    outcome = verify(write("w.json", json.dumps(witness | {"checksum": checksum(witness)})), STEADY, LAPSING)
    assert (outcome.valid, complaint in outcome.reason) == (False, True)


def test_an_edit_to_the_words_around_the_proof_shows_and_reformatting_does_not(tmp_path, write):
    compare(STEADY, LAPSING, witness=tmp_path / "w.json")
    witness = json.loads((tmp_path / "w.json").read_text())
    assert verify(write("w.json", json.dumps(witness, indent=2, sort_keys=True).encode("utf-16")), STEADY, LAPSING)
    witness["divergence"]["window"] = 7
    assert "edited" in verify(write("w.json", json.dumps(witness)), STEADY, LAPSING).reason


def test_witnesses_of_refinement_hiding_and_colours_verify(tmp_path):
    spec, impl, witness = (data.folder / "server-spec.aut", data.folder / "server-impl.aut", tmp_path / "w.json")
    assert not refines(spec=spec, impl=impl, witness=witness)
    assert f"implementation {impl} and spec {spec}" in verify(witness, spec, impl).reason
    assert compare(spec, impl, equivalence="weak", hide="acknowledge", witness=witness)
    assert verify(witness, spec, impl)
    assert not compare(spec, spec, colours_a="00+", colours_b="00-", witness=witness)
    assert verify(witness, spec, spec)


def test_an_output_never_replaces_an_input(write):
    path = write("a.trits", "+")
    with pytest.raises(NeurobisimError, match="is an input"):
        compare(path, path, witness=path)
    assert path.read_text() == "+"

"""The guard on a processing change."""

import itertools
import json
import subprocess
import warnings
from dataclasses import replace

import formats
import mne
import numpy as np
import pytest

from neurobisim.models.sessions.tolerance import margins_needed
from neurobisim.pipeline import NeurobisimError, export, preserves, simulate, switch, verify
from neurobisim.pipeline.answers.witness.file import checksum
from neurobisim.pipeline.focus.scoring import cells_of
from neurobisim.pipeline.testing import Golden, assert_bisimilar, assert_preserves

SESSION = simulate("neutral:60", mains=50, blinks=6)
NOISE = np.random.default_rng(0).normal(0, 20, SESSION.samples.shape)
HARMLESS = {
    "notch": lambda raw: raw.notch_filter(50),
    "high-pass": lambda raw: raw.filter(0.5, None),
    "band-pass": lambda raw: raw.filter(1, 40),
    "resampling": lambda raw: raw.resample(128),
}
HARMFUL = {
    "noise": lambda raw: raw.get_data() + np.random.default_rng(1).normal(0, 2e-5, (len(raw.ch_names), raw.n_times)),
    "low-pass": lambda raw: raw.filter(None, 14),
    "band-stop": lambda raw: raw.filter(13, 7, l_trans_bandwidth=1, h_trans_bandwidth=1),
    "shift": lambda raw: np.roll(raw.get_data(), round(2 * raw.info["sfreq"]), axis=1),
}


def changed(rows, columns, values, session=SESSION):
    samples = session.samples.copy()
    samples[rows, columns] = values
    return replace(session, samples=samples)


@pytest.mark.parametrize("name", [*HARMLESS, *HARMFUL])
def test_harmless_changes_pass_and_harmful_ones_fail_with_a_witness(name, tmp_path):
    change, path = (HARMLESS | HARMFUL)[name], tmp_path / "w.json"
    result = preserves(SESSION, change, witness=path)
    assert (result.holds, result.damage["broken"] == 0) == (name in HARMLESS,) * 2
    assert set(result.sessions[1].trits) == set("-0+")
    found = verify(path, SESSION, change)
    assert (found.verdict, "margin of 0.05" in found.conditions[0]) == (result.verdict, True)
    assert not verify(path, SESSION, HARMFUL["low-pass" if name == "noise" else "noise"])


def test_real_recordings(shared):
    for path in (*sorted(shared.glob("recordings/eegmat/s3*task.edf")), shared / "recordings/muse/muselsl-markers.csv"):
        assert [preserves(path, change).holds for change in (HARMLESS | HARMFUL).values()] == [True] * 4 + [False] * 4


def test_the_synthetic_board(synthetic_board):
    board = synthetic_board(4)
    assert preserves(board, replace(board, samples=np.resize(NOISE, board.samples.shape))).holds is False
    assert preserves(board, HARMLESS["band-pass"]).holds


@pytest.mark.parametrize("metrics", [1, 2])
def test_the_spec_allows_just_what_moving_each_focus_by_the_margin_gives(rng, metrics):
    focus = rng.uniform(0.1, 0.9, (300, metrics))
    moved = [cells_of(focus + step) for step in itertools.product((-0.08, 0, 0.08), repeat=metrics)]
    allowed = margins_needed(focus, np.zeros(300, bool)) <= 0.08
    assert [set(np.flatnonzero(row) - 1) for row in allowed] == [set(cells) for cells in np.transpose(moved)]


def test_two_equal_phases_are_two_levels():
    result = preserves(simulate("low:15,high:15"), simulate("high:15,low:15"))
    assert (result.sessions[1].trits, result.damage["share"]) == ("-" * 15 + "+" * 15, 1)


def test_the_least_margin_is_the_least():
    after = replace(SESSION, samples=SESSION.samples + 0.3 * NOISE)
    least = preserves(SESSION, after).damage["least_margin"]
    assert [preserves(SESSION, after, margin=margin).holds for margin in (least, least - 0.001)] == [True, False]


def test_a_failure_tells_where_which_way_and_why():
    hum = 40 * np.sin(2 * np.pi * 20 * np.arange(2500) / 250)
    result = preserves(SESSION, changed(slice(5000, 7500), 2, SESSION.samples[5000:7500, 2] + hum))
    found = result.damage
    assert (found["rose"], found["fell"]) == (found["broken"], 0)
    assert 20 <= found["spans"][0][0] < found["spans"][-1][1] <= 30
    assert [(one["band"], list(one["channels"])) for one in found["bands"]] == [("beta", ["C3"])]
    assert "beta rose" in str(result) and "at C3" in str(result)
    assert "is 2 s late" in str(preserves(SESSION, HARMFUL["shift"]))


@pytest.mark.parametrize(("factor", "cause"), [(1e3, "far too large"), (1e-3, "flat"), (np.nan, "NaN")])
def test_a_wrong_unit_or_nan_fails_at_any_margin(factor, cause):
    result = preserves(SESSION, replace(SESSION, samples=SESSION.samples * factor), margin=1)
    assert (result.holds, result.damage["least_margin"], cause in str(result)) == (False, None, True)


def test_a_second_at_each_end_and_beside_a_gap_is_free():
    gapped = replace(SESSION, gaps=np.array([[5000, 500]]))
    free = [bool(preserves(gapped, changed(slice(250 * s, 250 * s + 250), slice(None), 0, gapped))) for s in range(60)]
    assert np.flatnonzero(free).tolist() == [0, 19, 20, 59]


def test_a_channel_that_the_original_rejects_does_not_count():
    loud = changed(slice(None), 0, 5 * NOISE[:, 0])
    assert preserves(loud, changed(slice(None), 0, NOISE[:, 0]), margin=0).holds


@pytest.mark.parametrize(("seconds", "holds"), [(59, True), (61, True), (55, False), (65, False)])
def test_a_changed_length(seconds, holds):
    result = preserves(SESSION, replace(SESSION, samples=np.resize(SESSION.samples, (250 * seconds, 8))))
    assert (result.holds, "the changed signal is 5 s" in str(result)) == (holds, not holds)


def test_grids_that_drift_apart_are_refused():
    with pytest.raises(NeurobisimError, match="whole samples at both rates"):
        preserves(SESSION, HARMLESS["resampling"], hop=0.25)


def test_too_little_signal_is_unknown_unless_something_broke():
    mostly_flat = changed(slice(3000, None), slice(None), 0)
    assert preserves(mostly_flat, mostly_flat).verdict == "unknown"
    assert preserves(mostly_flat, HARMFUL["low-pass"]).holds is False
    assert preserves(changed(slice(None), slice(None), 0), SESSION).verdict == "unknown"


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "beta-alpha,engagement"},
        {"metric": "fisher-rao"},
        {"metric": "power:8-12", "block": 2, "crop": "10:50"},
        {"baseline": simulate("neutral:40", seed=5), "channels": "C3,C4"},
        {"preset": "state"},
    ],
    ids=str,
)
def test_the_options_of_compare(options, tmp_path):
    assert preserves(SESSION, HARMLESS["notch"], witness=tmp_path / "w.json", **options).holds
    assert verify(tmp_path / "w.json", SESSION, HARMLESS["notch"])
    assert preserves(SESSION, HARMFUL["band-stop"], **options).holds is False


def test_a_function_gets_a_copy_and_may_return_any_form():
    raw = SESSION.to_mne()
    kept = raw.get_data().copy()
    forms = (
        lambda raw: raw.filter(1, 40) and None,
        lambda raw: raw.get_data().T,
        lambda raw: (raw.resample(128).get_data(), 128),
        lambda raw: mne.make_fixed_length_epochs(raw, 2),
        lambda raw: raw.reorder_channels(raw.ch_names[::-1]),
    )
    assert all(preserves(raw, form) for form in forms)
    np.testing.assert_array_equal(raw.get_data(), kept)
    with pytest.raises(NeurobisimError, match=r"\(array, rate\)"):
        preserves(raw, lambda raw: raw.get_data()[:, ::2])


def test_focus_scores(write):
    before, near, far = (write(f"{x}.csv", f"focus\n0.1\n0.63\n{x}\n0.9\n") for x in (0.35, 0.2, 0.7))
    assert (preserves(before, near).holds, preserves(before, far).damage["least_margin"]) == (
        True,
        pytest.approx(0.31, abs=0.002),
    )
    with pytest.raises(NeurobisimError, match="no focus"):
        preserves(write("a.trits", "+++"), near)


def test_a_witness_with_another_margin_is_rejected(tmp_path):
    preserves(SESSION, SESSION, margin=0.3, witness=(path := tmp_path / "w.json"))
    forged = json.loads(path.read_text()) | {"margin": 0.01}
    path.write_text(json.dumps(forged | {"checksum": checksum(forged)}))
    assert verify(path, SESSION, SESSION).valid is False


def test_a_guard_that_cannot_fail_says_so(tmp_path):
    high, noise = simulate("high:60"), replace(SESSION, samples=NOISE)
    with pytest.warns(UserWarning, match=r"focused in 100%.*assert_preserves"):
        assert assert_bisimilar(high, simulate("high:60", seed=5)).verdict == "bisimilar"
    with pytest.raises(AssertionError, match="unknown: Both are stuck"):
        assert_bisimilar(high, noise, screen="none")
    with pytest.raises(AssertionError, match="only noise"):
        assert_bisimilar(high, noise)
    with pytest.warns(UserWarning, match="can hardly fail"):
        Golden(tmp_path, "a", update=True)(high)
    with pytest.raises(AssertionError, match="unknown: Both are stuck"):
        Golden(tmp_path, "a")(noise)
    with pytest.warns(UserWarning, match=r"focused .* throughout"):
        assert_preserves(high, noise, scale="fixed")
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("error")
        assert assert_bisimilar(high, high) and len(shown) == 1
    with pytest.raises(AssertionError, match="does-not-refine"):
        assert_preserves(high, noise)


def test_a_golden_file_with_a_margin(tmp_path):
    Golden(tmp_path, "a", update=True)(SESSION, margin=0.05)
    golden = Golden(tmp_path, "a")
    golden(HARMLESS["resampling"](SESSION.to_mne()), margin=0.05)
    with pytest.raises(AssertionError, match=r"(?s)beta fell.*--update-trits"):
        golden(HARMFUL["low-pass"](SESSION.to_mne()), margin=0.05)
    with pytest.raises(NeurobisimError, match="another --window"):
        golden(SESSION, margin=0.05, window=2)
    with pytest.raises(AssertionError, match="written with a margin"):
        golden(SESSION)
    preserves(path := tmp_path / "a.trits", SESSION, witness=tmp_path / "w.json")
    assert verify(tmp_path / "w.json", path, SESSION)
    path.write_text(path.read_text().replace('"faults"', '"gone"'))
    with pytest.raises(NeurobisimError, match="damaged"):
        golden(SESSION, margin=0.05)


def test_the_commands(cli, write, tmp_path):
    export(SESSION, before := tmp_path / "a.fif")
    code = write("mine.py", "def mild(raw):\n print('hi')\n raw.filter(1, 40)\ndef harsh(raw): raw.filter(1, 14)\n")
    witness, report = tmp_path / "w.json", tmp_path / "r.html"
    passed = cli("preserves", before, f"{code}:mild", "--json", "--witness", witness)
    assert (passed.code, passed.json["damage"]["broken"]) == (0, 0)
    assert cli("verify", witness, before, f"{code}:mild", "--json").json["valid"]
    failed = cli("preserves", before, f"{code}:harsh", "--report", report)
    assert (failed.code, "beta fell" in failed.out, "beta fell" in report.read_text("utf-8")) == (1, True, True)
    assert "has no function" in cli("preserves", before, f"{code}:none").err
    both = cli("switch", f"{code}:mild", f"{code}:harsh", before, "--json")
    assert (both.code, both.json["recordings"][0]["verdict"]) == (1, "does-not-refine")


def test_check_takes_a_margin(cli, write, tmp_path, monkeypatch, needs_git):
    monkeypatch.chdir(tmp_path)
    scores = np.random.default_rng(3).uniform(0.1, 0.9, 99)
    write("focus.csv", formats.table({"focus": scores}, 1))
    export(SESSION, "a.fif")
    for words in ("init -q", "add .", "-c user.name=a -c user.email=a@example.invalid commit -qm a"):
        subprocess.run(["git", *words.split()], check=True)
    export(HARMLESS["band-pass"](SESSION.to_mne()), "a.fif", overwrite=True)
    write("focus.csv", formats.table({"focus": scores + 0.04}, 1))
    assert (cli("check").code, cli("check", "--margin", "0.05").code) == (1, 0)
    export(HARMFUL["low-pass"](SESSION.to_mne()), "a.fif", overwrite=True)
    assert "beta fell" in cli("check", "--margin", "0.05").out


def test_two_implementations_over_a_set_of_recordings(tmp_path):
    def wasteful(raw):
        return np.repeat(raw.get_data()[None], 20, axis=0).mean(axis=0)

    def new(raw):
        if raw.n_times < 3000:
            raise ValueError("too short")
        return raw if len(raw.ch_names) == 8 else raw.filter(None, 14)

    sessions = {"good": SESSION, "short": simulate("low:5"), "missing": tmp_path / "no.edf"}
    result = switch(wasteful, new, sessions | {"narrow": simulate("neutral:30", n_channels=2)})
    assert result.table()["verdict"].to_list() == ["refines", "error", "error", "does-not-refine"]
    good, short, *_ = result.to_json()["recordings"]
    assert short["reason"] == "The new implementation failed: ValueError: too short"
    assert 20 < good["old_peak_bytes"] / SESSION.samples.size / 8 < 24 and good["new_peak_bytes"] < 10_000
    assert good["speed_up"] == good["old_seconds"] / good["new_seconds"]
    assert (bool(result), result.exit_code, "1 of 4 recordings" in str(result)) == (False, 1, True)


@pytest.mark.parametrize("factor", [np.nan, 0, 1000])
def test_one_ruined_channel_fails_and_is_named(factor):
    result = preserves(SESSION, changed(slice(None), 3, SESSION.samples[:, 3] * factor), margin=1)
    assert (result.holds, result.damage["lost_because"][:3]) == (False, "C4:")


def test_a_dropped_channel_must_be_meant():
    def fewer(raw):
        return raw.pick(["C3", "C4"])

    with pytest.raises(NeurobisimError, match="--channels"):
        preserves(SESSION, fewer)
    assert preserves(SESSION, fewer, channels="C3,C4")


def test_a_filter_may_spread_an_artifact_that_the_original_rejects():
    jolted = changed(slice(5020, 5230), 0, SESSION.samples[5020:5230, 0] + 9000 * np.hanning(210))
    assert preserves(jolted, HARMLESS["high-pass"])


def test_a_filter_may_ring_at_a_splice():
    assert preserves(changed(slice(5000, None), slice(None), SESSION.samples[5000:] + 5000), HARMLESS["band-pass"])


def test_a_function_that_seems_mistaken_gets_a_warning():
    def forgets_to_return(raw):
        raw.copy().filter(1, 8)

    assert "on a copy" in preserves(SESSION, forgets_to_return).warnings[0]
    assert "million times" in preserves(SESSION, lambda raw: raw.apply_function(lambda x: x * 1e6)).warnings[0]


def test_short_epochs_are_judged_and_keep_their_places():
    events = np.array([[at, 0, 1] for at in range(250, 14_000, 750)])
    epochs = mne.Epochs(SESSION.to_mne(), events, None, 0, 2, None, preload=True)
    assert preserves(epochs, epochs.copy().drop([0])).damage["spans"] == [[0, 2]]
    assert preserves(epochs, epochs.copy().filter(None, 14)).holds is False


def test_an_array_of_a_raw_with_other_channels():
    raw = SESSION.to_mne().set_channel_types({"Fp1": "eog"})
    assert preserves(raw, (raw.get_data(), 250)) and preserves(raw, lambda raw: raw.get_data("eeg"))

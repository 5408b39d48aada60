"""One rule says what is EEG, whatever the format."""

import formats
import mne
import numpy as np
import pytest
from scipy.io import savemat

from neurobisim.devices import read_recording, simulate
from neurobisim.pipeline import NeurobisimError, compare, inspect, trits, verify

X = simulate("low:6").samples.astype(float).round(3)
AT = np.arange(len(X))
NOISE = np.random.default_rng(1).normal(0, 20, len(X)).round(3)


def saved_as(kind, columns, write):
    values, names = np.column_stack([np.resize(column, len(X)) for column in columns.values()]), list(columns)
    if kind == "raw":
        return mne.io.RawArray(values.T * 1e-6, mne.create_info(names, 250, "eeg"), verbose="error")
    if kind == "mat":
        savemat(path := write("a.mat", "x"), {"data": values, "fs": 250, "labels": np.array(names, object)})
        return path
    if kind == "edf":
        return write("a.edf", formats.edf({name: ("uV", 250, values[:, i]) for i, name in enumerate(names)}))
    xdf = formats.xdf(("eeg", "EEG", 250, names, 100 + AT / 250, values)) if kind == "xdf" else None
    return write("a.data", xdf or formats.table(columns))


KINDS = pytest.mark.parametrize("kind", ["table", "edf", "xdf", "raw", "mat"])


@KINDS
def test_where_some_names_are_electrodes_the_others_are_no_eeg(kind, write):
    source = saved_as(kind, {"GYROX": NOISE, "F3": X[:, 0], "foo": NOISE, "O1": X[:, 1], "EXG1": NOISE}, write)
    facts = inspect(source)
    assert (facts["channels"], trits(source).trits) == (["F3", "O1"], "------")
    reasons = {one["name"]: one["reason"] for one in facts["left_out"]}
    assert "another kind" in reasons["GYROX"] and "electrodes" in reasons["foo"]
    assert any("foo, EXG1" in note for note in facts["notes"])
    assert (trits(source, channels="foo").trits, trits(source, channels="1").trits) == ("++++++", "------")


@KINDS
def test_flags_counters_clocks_and_held_scores_are_no_eeg_under_any_name(kind, write):
    others = {"a": AT % 2, "b": AT % 128, "c": AT / 7, "d": NOISE[AT // 25], "e": 0 * AT + 3}
    facts = inspect(saved_as(kind, {"left": X[:, 0], **others, "right": X[:, 1]}, write))
    reasons = [one["reason"] for one in facts["left_out"] if one["name"] in others]
    assert facts["channels"] == ["left", "right"]
    assert (
        all(map(str.__contains__, reasons, ("flag", "counter", "clock", "holds each", "never"))) and len(reasons) == 5
    )


@pytest.mark.parametrize(
    ("names", "eeg"),
    [
        ("E1 E2 E3 Cz", "E1 E2 E3 Cz"),
        ("C3M2 Ch2-Fp1 Lead EEG.Oz", "C3M2 Ch2-Fp1 EEG.Oz"),
        ("left right M1", "left right M1"),
        ("EEG d1 t1 a1 b1 b2", "EEG"),
        ("left MZC01 MEG0112", "left"),
        ("left X Y Z", "left"),
        ("eeg_left other_thing extra", "eeg_left"),
        ("A3 B1 B2 C1 D1 EXG1", "A3 B1 B2 C1 D1"),
    ],
)
def test_names_of_real_montages(read, names, eeg):
    assert read(formats.table(dict(zip(names.split(), X.T, strict=False)))).channels == tuple(eeg.split())


def test_a_dead_numbered_lead_keeps_its_place(read):
    railed = np.where(AT // 400 % 2, 187.5, -187.5)
    assert read(formats.table({"ch1": 0.0, "ch2": railed, "ch3": X[:, 0]})).channels == ("ch1", "ch2", "ch3")


def test_each_signals_own_unit_and_rate_count(read):
    signals = {"left": ("uV", 250, X[:, 0]), "slow": ("uV", 10, NOISE), "O2": ("%", 250, NOISE)}
    recording = read(formats.edf(signals | {"Snore": ("uV", 500, np.tile(NOISE, 2))}))
    assert (recording.channels, recording.sfreq, tuple(recording.left_out)) == (("left",), 250, ("slow", "O2", "Snore"))
    assert "10 Hz" in recording.left_out["slow"] and "%" in recording.left_out["O2"]


def test_electrodes_with_a_value_and_a_quality(read):
    columns = {"F7 Value": X[:, 0], "F7 Quality": NOISE, "O1 Value": X[:, 1], "O1 Quality": NOISE, "X Value": NOISE}
    assert read(formats.table(columns)).channels == ("F7", "O1")


def test_a_muses_and_a_cytons_other_columns_come_back_by_name(write):
    muse = write("a.csv", formats.muse_lsl(X[:, :4]))
    assert list(inspect(muse, channels="TP9,right aux")["quality"]) == ["TP9", "Right AUX"]
    assert list(inspect(write("b.txt", formats.gui_6(X)), channels="Other")["quality"]) == ["Other"]


def test_a_witness_on_a_channel_that_was_brought_back_verifies(write, tmp_path):
    a, b = (write(name, formats.table({"Cz": X[:, 0], "aux": x})) for name, x in (("a.csv", NOISE), ("b.csv", X[:, 1])))
    compare(a, b, channels="aux", witness=tmp_path / "w.json")
    assert verify(tmp_path / "w.json", a, b).verdict == "not-bisimilar"


def test_the_terminal_says_why(write, cli):
    out = cli("inspect", write("a.csv", formats.table({"Cz": X[:, 0], "GYROX": NOISE, "CQ_Cz": 4}))).out
    assert "GYROX, CQ_Cz: its name is that of another kind of signal" in out


def test_scores_and_band_powers_alone_are_refused_with_that_cause(read):
    with pytest.raises(NeurobisimError, match=r"no EEG channel.*attention"):
        read(formats.table({"lowAlpha": NOISE, "poorSignalLevel": 0, "attention": NOISE}, None))


def test_focus_wins_over_score(write):
    assert trits(write("a.csv", formats.table({"score": [0.5] * 4, "focus": 0.9}, 1))).trits == "++++"


@pytest.mark.parametrize("name", ["score", "focus"])
def test_eeg_beside_a_score_is_eeg(read, name):
    columns = {"left": X[:, 0], name: AT // 250}
    assert read(formats.table(columns)).channels == read(formats.table(columns, None), sfreq=250).channels == ("left",)
    with pytest.raises(NeurobisimError, match="--sfreq"):
        read(formats.table(columns, None))


@pytest.mark.parametrize("sfreq", [1, None])
def test_other_measures_beside_a_score_are_no_eeg(write, sfreq):
    scores = np.random.default_rng(2).uniform(size=900)
    assert read_recording(write("a.csv", formats.table({"mood": NOISE[:900], "focus": scores}, sfreq))).is_scores

"""Signals come at their true size and time, and markers at theirs."""

import formats
import numpy as np
import pytest
from formats import skipping

from neurobisim.devices import simulate
from neurobisim.devices.boards.catalogue import CYTON_UV_PER_COUNT
from neurobisim.pipeline import NeurobisimError, inspect, trits

X = simulate("low:8").samples.astype(float).round(3)
MUSE = simulate("low:8", n_channels=4, sfreq=256).samples
AT = np.arange(len(X))
HELD = 7 * ((AT >= 500) & (AT < 625))


def has_note(recording, words):
    return any(words in note for note in recording.notes)


def gui_bdf(counts, top=187_500, label="EEG {}", **header):
    return formats.edf({label.format(i + 1): ("uV", 250, one) for i, one in enumerate(counts.T)}, top, **header)


@pytest.mark.parametrize("top", [187_500, 15_686])
def test_the_bdf_of_gui_5_holds_microvolts_as_counts(read, top):
    recording = read(gui_bdf(X + 3000, top))
    np.testing.assert_allclose(recording.samples, X + 3000, atol=0.51)
    assert has_note(recording, "too small; that is corrected")


@pytest.mark.parametrize(
    ("signal", "header"),
    [(X, {}), (X / 40 + 9000, {}), (X / 40, {"date": "01.02.18"}), (X / 40, {"label": "C{}"})],
    ids=["true counts", "beyond the rails of whole microvolts", "older", "another writer"],
)
def test_no_other_bdf_is_rescaled(read, signal, header):
    np.testing.assert_allclose(read(gui_bdf(signal / CYTON_UV_PER_COUNT, **header)).samples, signal, atol=0.02)


def test_the_user_has_the_last_word_on_such_a_bdf(read):
    np.testing.assert_allclose(read(gui_bdf(X), unit="uV").samples, X * CYTON_UV_PER_COUNT, atol=0.02)


def test_units_differ_by_channel_and_case(read):
    units = {"Cz": ("uV", 1), "Pz": ("UV", 1), "Fz": ("MV", 1e-3), "O1": ("\xb5V", 1), "O2": ("nv", 1e3), "C3": ("", 1)}
    recording = read(formats.edf({name: (unit, 250, X[:, 0] * size) for name, (unit, size) in units.items()}))
    np.testing.assert_allclose(recording.samples, X[:, [0] * 6], atol=0.02)


def test_one_channel_of_microvolts_under_the_name_of_volts(read):
    recording = read(formats.table({"Cz (V)": X[:, 0], "Pz (uV)": X[:, 1], "Oz (uV)": X[:, 2]}))
    np.testing.assert_allclose(recording.samples, X[:, :3], atol=1e-3)


def test_an_athena_clips_at_725(write):
    x = MUSE.astype(float)
    x[:, 0] = np.minimum(x[:, 0] + 715, 724.96)
    assert inspect(write("a.csv", formats.muse_lsl(x)))["quality"]["TP9"]["railed"] == 1
    x[:, 1] += 800
    assert inspect(write("b.csv", formats.muse_lsl(x)))["quality"]["TP9"]["railed"] == 0


@pytest.mark.parametrize(("name", "size"), [("Cz", 0.02235), ("Cz (counts)", 0.5)])
def test_counts_are_refused_until_their_size_is_given(read, name, size):
    text = formats.table({name: np.round(X[:, 0] / size).astype(int)})
    with pytest.raises(NeurobisimError, match=r"raw counts.*--unit"):
        read(text)
    np.testing.assert_allclose(read(text, unit=f"{size}uV").samples[:, 0], X[:, 0], atol=size)


def test_a_neuroskys_counts_are_converted_and_read_once(read):
    counts = np.round(X[:, 0] / 0.2197).astype(int)
    columns = {
        "timestampMs": 1_700_000_000_000 + AT * 4,
        "eegRawValue": counts,
        "attention": AT // 250,
        "meditation": 9,
    }
    for more in ({}, {"eegRawValueVolts": counts * 0.2197e-6}):
        np.testing.assert_allclose(read(formats.table(columns | more, None)).samples, X[:, :1], atol=0.11)


def test_annotations_of_a_discontinuous_edf_are_in_real_time(read):
    annotations = [(2, 0, "early"), (15, 0, "late"), (17.5, 0, "last"), (16.2, 0.5, "BAD_move")]
    signals = {"Cz": ("uV", 250, X[:, 0]), "MARKER": ("uV", 250, np.roll(HELD, 750))}
    session = trits(read(formats.edf(signals, starts=[0, 1, 2, 3, 14, 15, 16, 17], annotations=annotations)))
    assert session.trits == "----" + "." * 10 + "--.-"
    assert session.cues == ((2, "early"), (15, "7"), (15, "late"), (17.5, "last"))


@pytest.mark.parametrize("writer", [formats.muse_lsl, formats.mind_monitor, formats.named_table])
@pytest.mark.parametrize("run", [600, 1536])
def test_the_rate_comes_from_the_runs_between_long_gaps(read, writer, run):
    lost = 12 * 256 * np.array([1, 58, 3, 10, 2, 30, 5, 1, 20])
    at = np.arange(10 * run) + np.repeat(np.cumsum([0, *lost]), run)
    recording = read(writer(np.resize(MUSE, (len(at), 4)), 256, at))
    assert (recording.sfreq, recording.gaps[:, 1].tolist()) == (256, lost.tolist())


@pytest.mark.parametrize("every", [1, 7])
def test_repeated_rows_do_not_raise_the_rate(read, every):
    rows = np.sort(np.concatenate([AT, AT[::every]]))
    recording = read(
        formats.table({"time": (rows / 128).round(2), **dict(zip(("F3", "F4", "O1"), X[rows].T, strict=False))})
    )
    assert (recording.sfreq, recording.n_samples, len(recording.gaps)) == (128, len(X), 0)


def test_values_that_repeat_by_chance_are_samples(read):
    assert read(formats.table({"Cz": np.round(X[:, 0] / 4) * 4})).n_samples == len(X)


@pytest.mark.parametrize(("step", "seconds"), [(60, 60), (3, 3), (300, 300), (0.25, 0.25), (250, 0.25), (1000, 1)])
def test_scores_keep_their_step_and_gaps(read, step, seconds):
    session = trits(read(formats.table({"time": step * np.array([0, 1, 4, 5, 9]), "focus": 0.9})))
    assert (session.trits, session.step_s) == ("++..++...+", pytest.approx(seconds))


def test_window_numbers_that_jump_are_gaps(read):
    assert trits(read("window,focus\n3,0.1\n4,0.1\n7,0.9\n")).trits == "--..+"


@pytest.mark.parametrize("lost", [100, 256, 400, 600])
def test_loss_at_1000_hz_counts_each_turn_of_the_counter(read, lost):
    x = np.tile(X, (3, 1))
    at = skipping(len(x), 3000, lost)
    text = formats.brainflow(x, 1000, at, stamps=formats.bursts(at, 1000, 10))
    assert read(text).gaps.tolist() == [[3000, lost]]


def test_a_marker_column_that_begins_late_and_has_no_name(read):
    head, *rows = formats.muse_lsl(MUSE, markers={700: 2}).splitlines()
    rows[:400] = [row.removesuffix(",0") for row in rows[:400]]
    assert read("\n".join([head.removesuffix(",Marker0"), *rows])).markers == ((700, "2"),)


def test_openvibe_joins_events_with_a_colon(read):
    assert read(formats.openvibe(X, markers={5: 1, 9: "769:786"})).markers == ((5, "1"), (9, "769"), (9, "786"))


def test_a_cytons_accelerometer_among_numbered_channels_gets_a_note(read):
    assert has_note(read(formats.table({f"Channel {i + 1}": X[:, i % 8] for i in range(11)})), "--channels 1,2,3")


@pytest.mark.parametrize("last", ["Total,17.5,7\n", ",17.5,7\n", "Sum,17.5,7\nMean,0.1,0.2\n\n"])
def test_a_row_of_totals_is_no_sample_and_no_marker(read, last):
    recording = read(formats.table({"Cz": X[:, 0], "marker": HELD}) + last)
    assert (recording.n_samples, recording.markers) == (len(X), ((500, "7"),))


def test_an_empty_list_is_no_marker(read):
    assert read(formats.comma_space(X)).markers == ()


def test_triggers_in_xdf(read):
    stamps = formats.EPOCH + AT / 250
    eeg = ("eeg", "EEG", 250, ["Cz"], stamps, X[:, :1])
    held = read(formats.xdf(eeg, ("cues", "Markers", 250, ["cue"], stamps, HELD[:, None])))
    within = read(formats.xdf(("eeg", "EEG", 250, ["Cz", "TRIGGER"], stamps, np.column_stack([X[:, 0], HELD]))))
    assert (held.markers, within.markers, within.channels) == (((500, "7"),), ((500, "7"),), ("Cz",))
    assert has_note(read(formats.xdf(eeg, ("cues", "Markers", 0, ["cue"], [90.0], [["go"]]))), "another clock")
    early = ("cues", "Markers", 0, ["cue"], [stamps[0] - 2, stamps[9]], [["early"], ["go"]])
    assert has_note(read(formats.xdf(eeg, early)), "1 markers lie outside")


@pytest.mark.parametrize("odd", ["", "60"])
def test_one_blank_or_repeated_time_does_not_change_the_step_of_scores(read, odd):
    recording = read(formats.table({"time": ["0", "60", odd, "180", "240", "300"], "focus": 0.9}, None))
    assert (1 / recording.sfreq, len(recording.gaps)) == (60, 0)


@pytest.mark.parametrize("period", [128, 129, 10**9])
def test_a_tables_counter_shows_its_losses(read, period):
    text = formats.table({"COUNTER": skipping(len(X), 700, 60) % period, "O1": X[:, 0]}, None)
    assert read(text, sfreq=128).gaps.tolist() == [[700, 60]]


def test_the_time_between_short_epochs_is_a_gap(read):
    recording = read(formats.named_table(X, 128, AT + AT // 128 * 1280))
    assert (recording.sfreq, recording.gaps[:, 1].tolist()) == (128, [1280] * 15)


def test_an_analog_stimulus_channel_gives_a_note_and_no_markers(read):
    recording = read(formats.edf({"Cz": ("uV", 250, X[:, 0]), "Trigger": ("", 250, 900 + 9 * X[:, 1])}))
    assert (recording.markers, has_note(recording, "changes all the time")) == ((), True)


def test_the_text_0_is_a_marker(read):
    eeg = ("eeg", "EEG", 250, ["Cz"], AT / 250, X[:, :1])
    assert read(formats.xdf(eeg, ("cues", "Markers", 0, ["cue"], [1.0], [["0"]]))).markers == ((250, "0"),)


@pytest.mark.parametrize(
    ("writer", "started"),
    [
        *((one, "2023-11-14T22:13:20+00:00") for one in ("gui_6", "brainflow", "muse_lsl", "bluemuse", "muse_player")),
        ("mind_monitor", "2023-11-14T22:13:20"),
        ("sd_card", None),
        ("named_table", None),
    ],
)
def test_a_table_keeps_the_date_of_its_stamps(read, writer, started):
    assert read(getattr(formats, writer)(MUSE if "muse" in writer or "mind" in writer else X)).started == started

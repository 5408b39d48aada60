"""One test per quirk of real files."""

import gzip

import formats
import mne
import numpy as np
import pytest
from formats import skipping

from neurobisim.devices import simulate
from neurobisim.devices.boards import catalogue
from neurobisim.pipeline import NeurobisimError, export, inspect, trits

X = simulate("high:8").samples
MUSE = simulate("high:8", n_channels=4, sfreq=256).samples
DAISY = simulate("high:16", n_channels=16, sfreq=125).samples
AT = np.arange(len(X))


@pytest.mark.parametrize("writer", [formats.gui_4, formats.gui_6, formats.brainflow, formats.named_table])
@pytest.mark.parametrize("lost", [1, 37, 255, 256, 512, 175_000])
def test_loss_is_found_from_counter_and_clock(read, writer, lost):
    assert read(writer(X, at=skipping(len(X), 1080, lost))).gaps.tolist() == [[1080, lost]]


@pytest.mark.parametrize("writer", formats.MUSE_WRITERS)
def test_a_gap_of_700_seconds_becomes_nothing_and_is_never_joined(read, writer):
    assert trits(read(writer(MUSE, at=skipping(len(MUSE), 1024, 700 * 256)))).trits == "++++" + "." * 700 + "++++"


def test_a_counter_alone_finds_small_losses(read):
    assert read(formats.sd_card(X, at=skipping(len(X), 700, 9))).gaps.tolist() == [[700, 9]]


def test_a_stall_that_delivers_late_is_no_gap(read):
    stamps = formats.EPOCH + np.where((AT > 500) & (AT < 1300), 1300, AT) / 250
    assert not len(read(formats.brainflow(X, stamps=stamps)).gaps)


def test_backward_steps_a_clock_reset_and_a_stray_stamp_are_no_gaps(read, rng):
    stamps = formats.EPOCH + AT / 250 + rng.uniform(0, 0.03, len(X)) - 3600 * (AT > 900)
    stamps[[300, 1500]] += (5000, -5000)
    assert not len(read(formats.brainflow(X, stamps=stamps)).gaps)


def test_coming_back_from_an_overshoot_is_no_gap(read):
    x = np.tile(X, (3, 1))
    at = np.arange(len(x))
    stamps = formats.EPOCH + at / 250 - np.where((at > 4000) & (at < 4200), 0.9, 0)
    assert not len(read(formats.brainflow(x, stamps=stamps)).gaps)


def test_clock_time_runs_through_midnight(read, monkeypatch):
    monkeypatch.setattr(formats, "EPOCH", 86_400 * 19_000 - 10.0)
    assert read(formats.gui_4(X, at=skipping(len(X), 960, 5120), clock_only=True)).gaps.tolist() == [[960, 5120]]


@pytest.mark.parametrize(
    "stray", ["2023-11-14 22:1F:23.984", "2023-11-14 02:13:23.000", "2023-11-15 20:13:23.000", "?"]
)
def test_a_damaged_time_of_day_is_no_midnight(read, stray):
    lines = formats.mind_monitor(MUSE).splitlines()
    for row in (900, 1500, 1501):
        lines[row] = f"{stray},{lines[row].partition(',')[2]}"
    assert read("\n".join(lines)).duration == 8


def by_time_of_day(seconds):
    times = (f"{one // 3600 % 24:02.0f}:{one // 60 % 60:02.0f}:{one % 60:06.3f}" for one in np.round(seconds, 3))
    rows = (["" if "nan" in time else time, f"{value:.2f}"] for time, value in zip(times, X[:, 0], strict=True))
    return formats.lines(["time,Cz"], rows)


def test_a_missing_time_hides_no_midnight(read):
    seconds = np.where(AT == 499, np.nan, 86_398 + skipping(len(X), 500, 750) / 250)
    assert read(by_time_of_day(seconds)).gaps.tolist() == [[500, 750]]


@pytest.mark.parametrize("rows", [1, 4, 25])
def test_rows_out_of_order_at_midnight_add_no_day(read, rows):
    order = np.concatenate([AT[: 500 - rows], AT[500 : 500 + rows], AT[500 - rows : 500], AT[500 + rows :]])
    assert read(by_time_of_day(86_398 + order / 250)).duration == 8


@pytest.mark.parametrize("rows", [1, 2, 12])
@pytest.mark.parametrize("early_s", [0.8, 500, 79_000])
@pytest.mark.parametrize("at", [300, 700, len(X) - 13])
def test_a_few_early_stamps_make_no_gap_and_change_none(read, rows, early_s, at):
    seconds = 80_000 + skipping(len(X), 700, 50) / 250
    seconds[at : at + rows] -= early_s
    assert read(by_time_of_day(seconds)).gaps.tolist() == [[700 + rows * (at == 700), 50]]


def test_a_short_tables_rate_is_not_misled_by_bursts(read):
    rows = ([f"{stamp:.3f}", f"{value:.2f}"] for stamp, value in zip(formats.bursts(AT, 250), X[:, 0], strict=True))
    assert read(formats.lines(["time,Cz"], rows)).sfreq == 250


def test_uptime_seconds_and_milliseconds(read):
    assert read(formats.muse_lsl(MUSE, start=2056.0)).sfreq == 256
    assert read(formats.lines(["time,Cz"], ([4 * i + 900, f"{v:.2f}"] for i, v in enumerate(X[:, 0])))).sfreq == 250


def test_a_daisy_is_125_hz_by_radio_and_250_on_the_card(read):
    at = skipping(len(DAISY), 600, 3)
    radio = read(formats.gui_6(DAISY, 125, at, counts=2 * at % 256))
    assert (radio.sfreq, len(radio.channels), radio.gaps.tolist()) == (125, 16, [[600, 3]])
    assert (read(formats.sd_card(DAISY)).sfreq, read(formats.sd_converted(DAISY)).sfreq) == (250, 250)


def test_a_daisys_repeated_count_is_no_loss(read):
    counts = 2 * np.arange(len(DAISY)) % 256
    counts[50] = counts[49]
    assert not len(read(formats.gui_6(DAISY, 125, counts=counts)).gaps)


@pytest.mark.parametrize("first_id", [0, 1, 100, 101])
def test_a_ganglion_has_each_id_on_two_samples(read, first_id):
    at = skipping(len(MUSE), 700, 6)
    assert read(formats.gui_6(MUSE, 200, at, counts=first_id + at // 2 % 100)).gaps.tolist() == [[700, 6]]


def test_the_old_gui_counts_a_ganglion_to_200(read):
    assert read(formats.gui_4(MUSE, 200, skipping(len(MUSE), 700, 6), period=201)).gaps.tolist() == [[700, 6]]


def test_a_muse_dropout_is_smeared_over_twelve_stamps(read):
    at = skipping(len(MUSE), 1200, 1200)
    stamps = formats.EPOCH + at / 256
    stamps[1200:1212] = np.linspace(stamps[1199], stamps[1211], 13)[1:]
    recording = read(formats.brainflow(MUSE, 256, at, width=8, counts=(65_500 + at // 12) % 65_536, stamps=stamps))
    assert (recording.channels, recording.gaps.tolist()) == (formats.MUSE, [[1200, 1200]])


@pytest.mark.parametrize("erased", [b"\0", b"\xff"])
def test_a_pause_on_the_sd_card_is_a_gap(read, erased):
    text = (
        formats.sd_card(X[:1000])
        + "%START AT\n00011000\n%STOP AT\n00012388\n"
        + formats.sd_card(X[1000:]).split("\n", 2)[2]
    )
    recording = read((text + "%START AT\n00020000\n%SamplingFreq:\n001F4\n").encode() + erased * 3_000_000)
    assert (recording.n_samples, recording.gaps.tolist()) == (len(X), [[1000, 2500]])


@pytest.mark.parametrize(("sfreq", "board"), [(125, "cyton-daisy"), (250, "synthetic"), (1000, "cyton-daisy-wifi")])
def test_the_pace_tells_boards_of_one_width_apart(read, sfreq, board):
    recording = read(formats.brainflow(DAISY, sfreq, width=32, stamps=formats.EPOCH + AT / sfreq))
    assert (recording.sfreq, f"{board} is assumed" in recording.notes[0]) == (sfreq, True)


def test_an_ambiguous_brainflow_file_asks_for_the_board(read):
    text = formats.brainflow(DAISY, width=32, stamps=np.full(len(DAISY), formats.EPOCH))
    with pytest.raises(NeurobisimError, match="--board"):
        read(text)
    assert read(text, board="cyton-daisy").sfreq == 125


def test_brainflow_files_are_read_where_its_library_cannot_load(read, monkeypatch):
    for board in (board for board in catalogue.BOARDS if board.file_layout):
        layout = catalogue.layout_of(board)
        assert (layout.rows, layout.sfreq, len(layout.eeg)) == board.file_layout

    def missing():
        raise NeurobisimError("no native library")

    monkeypatch.setattr(catalogue, "brainflow", missing)
    assert trits(read(formats.brainflow(X))).trits == "+" * 8


def test_an_all_zero_first_row_keeps_its_place_and_spoils_nothing(read):
    recording = read(formats.brainflow(np.where(AT[:, None], X + 20_000, 0)))
    assert (recording.n_samples, trits(recording).trits) == (len(X), "+" * 8)


def test_zeros_in_place_of_the_column_names_are_no_sample(read):
    rows = formats.gui_6(X).splitlines(keepends=True)
    rows[4] = ",".join(["0.0"] * 14) + "\n"
    assert read("".join(rows)).n_samples == len(X)


@pytest.mark.parametrize("writer", [*formats.CYTON_WRITERS, formats.muse_lsl])
def test_a_cut_last_line_is_left_out(read, writer):
    x = MUSE if writer is formats.muse_lsl else X
    text = writer(x).rstrip()
    recording = read(text[: text.rindex("\n") + 25])
    assert (recording.n_samples, "cut short" in recording.notes[0]) == (len(x) - 1, True)


def test_railed_flat_and_nan_channels_are_rejected_one_by_one(write):
    x = X.copy()
    x[:, 0], x[:, 1], x[10, 2], x[:, 3] = -187_500.02, 0, np.nan, 30 * x[:, 3]
    facts = inspect(write("a.txt", formats.gui_6(x)))
    worst = [max(list(shares)[1:], key=shares.get) for shares in list(facts["quality"].values())[:4]]
    assert (worst, facts["usable"]) == (["railed", "flat", "nan", "amplitude"], 1)


def test_markers_are_read_and_a_headbands_own_events_are_not(read):
    assert read(formats.gui_6(X, markers={500: 3})).markers == ((500, "3"),)
    assert read(formats.muse_lsl(MUSE, markers={10: 1, 11: 1, 700: "go"})).markers == ((10, "1"), (700, "go"))
    assert read(formats.mind_monitor(MUSE).replace("/muse/elements/blink", "/Marker/1", 1)).markers == (
        (8, "/Marker/1"),
    )


def test_microvolts_stored_as_volts():
    raw = mne.io.RawArray(X.T, mne.create_info(8, 250, "eeg"), verbose="error")
    assert (trits(raw).trits, "stored as volts" in trits(raw).notes[0]) == ("+" * 8, True)


def test_ecg_and_bad_channels_are_left_out_and_bad_spans_have_no_focus():
    names = ["EEG Fp1", "ECG ECG", "EOG left", "AUX1", "Status", "AccelX", "Cz", "Pz"]
    raw = mne.io.RawArray(X.T * 1e-6, mne.create_info(names, 250, "eeg"), verbose="error")
    raw.info["bads"] = ["Pz"]
    raw.set_annotations(mne.Annotations([2.2, 5], [0.5, 0], ["BAD_motion", "go"]))
    session = trits(raw)
    assert (session.signal.channels, session.trits, session.cues) == (("EEG Fp1", "Cz"), "++.+++++", ((5, "go"),))


@pytest.mark.parametrize(
    ("name", "factor", "unit"), [("Cz", 1e-6, None), ("Cz", 1e-3, None), ("Cz (mV)", 1e-3, None), ("Cz", 1e3, "nV")]
)
def test_a_tables_unit_is_read_assumed_or_given(read, name, factor, unit):
    recording = read(formats.lines([name], ([repr(float(v) * factor)] for v in X[:, 0])), sfreq=250, unit=unit)
    np.testing.assert_allclose(recording.samples[:, 0], X[:, 0], atol=1e-3)
    assert any("assumed" in note for note in recording.notes) == (name == "Cz" and not unit)


@pytest.mark.parametrize("cell", ["", "#N/A", "about 3"])
def test_a_dirty_cell_in_the_first_row_keeps_the_row(read, cell):
    recording = read(
        f"Subject,3\ntime,Cz\n(s),(uV)\n0,{cell}\n" + "".join(f"{i / 100},({i}.5)\n" for i in range(1, 99))
    )
    assert (recording.n_samples, np.isnan(recording.samples[0, 0]), recording.samples[1, 0]) == (99, True, -1.5)


def test_a_fif_file_whose_tags_run_in_a_circle_is_refused(tmp_path, read):
    export(simulate("high:2"), tmp_path / "a.fif")
    content = bytearray((tmp_path / "a.fif").read_bytes())
    content[68:72] = (56).to_bytes(4, "big")
    with pytest.raises(NeurobisimError, match="damaged"):
        read(bytes(content))


def test_focus_scores_pass_straight_to_the_thresholds(write):
    assert trits(write("a.csv", "time,focus\n0,0.66\n1,0.33\n2,\n3,0.9\n4,1.2\n7,0.1\n8,0.1\n")).trits == "00.+!..--"
    assert trits(write("b.csv", "Focus\n0,7\n0,1\n0,5\n")).trits == "+-0"


def test_xdf_takes_the_first_eeg_stream_and_its_markers(read):
    stamps = 100 + skipping(len(X), 1000, 500) / 250
    content = formats.xdf(
        ("motion", "Accelerometer", 250, "x", stamps, X[:, :1]),
        ("first", "EEG", 250, ["Cz", "Right AUX"], stamps, X[:, :2]),
        ("second", "EEG", 250, ["O1", "O2"], stamps, X[:, :2]),
        ("cues", "Markers", 0, ["cue"], [108.0], [["go"]]),
    )
    recording = read(content)
    assert (recording.channels, recording.gaps.tolist(), recording.markers) == (("Cz",), [[1000, 500]], ((2000, "go"),))
    assert "Several streams" in recording.notes[0]
    assert read(content, stream="second").channels == read(content, stream="3").channels == ("O1", "O2")


def test_the_pauses_of_a_discontinuous_edf_are_gaps(tmp_path, read):
    export(simulate("high:8"), tmp_path / "a.edf")
    content = (tmp_path / "a.edf").read_bytes().replace(b"EDF+C", b"EDF+D").replace(b"+7\x14\x14", b"+9\x14\x14")
    assert trits(read(content)).trits == "+++++++..+"


@pytest.mark.parametrize("suffix", [".edf", ".bdf", ".fif"])
def test_a_truncated_binary_file_is_refused_unless_allowed(tmp_path, write, suffix):
    export(simulate("high:8"), tmp_path / f"a{suffix}")
    content = (tmp_path / f"a{suffix}").read_bytes()
    cut = write(f"cut{suffix}", content[: len(content) * 6 // 10])
    with pytest.raises(NeurobisimError, match="truncated"):
        trits(cut)
    assert trits(cut, allow_truncated=True).trits == "++++"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: formats.mind_monitor(MUSE[:30], 1), "Recording Interval"),
        (lambda: formats.gui_6(X[:0]), "no samples"),
        (lambda: formats.gui_6(0 * MUSE[:7], 200, counts=201 + np.arange(7) % 5), "impedance"),
        (lambda: formats.named_table(X, 50), "too low for the beta band"),
        (lambda: "Fp1,Fp2\n" + "1.5,2.5\n" * 999, "--sfreq"),
        (lambda: "Dear diary\nnothing happened\n", "no known format"),
        (lambda: bytes(range(256)) * 9, "binary"),
        (lambda: formats.named_table(X, at=skipping(len(X), 1000, 250 * 86_400 * 30)), "limits"),
        (lambda: gzip.compress(formats.gui_6(X).encode())[:9000], "cut or damaged"),
        (lambda: gzip.compress(b"time,Cz\n" + b"0.000000,0.000000\n" * 5_000_000), "unpacks to more"),
        (lambda: "x" * 3_000_000, "line over the limit"),
    ],
)
def test_an_unusable_file_gets_its_cause(read, content, cause):
    with pytest.raises(NeurobisimError, match=cause):
        read(content())

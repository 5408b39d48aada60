"""What a file does wins over what it says."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from formats import EPOCH, MUSE, brainflow, bursts, gui_6, muse_lsl, table, xdf

from neurobisim.devices import ReadOptions, read_recording, simulate
from neurobisim.devices.boards.brainflow_stream import BrainFlowStream
from neurobisim.devices.boards.catalogue import brainflow as board_shim
from neurobisim.devices.boards.catalogue import find_board
from neurobisim.devices.boards.radio import REMEDY
from neurobisim.devices.readers.pace import steady_rate
from neurobisim.pipeline import NeurobisimError, export, group, inspect, trits

X = np.round(simulate("low:20", n_channels=8, sfreq=200).samples, 2)
FOUR, COUNT = X[:, :4], np.arange(len(X))


def stream(rows, rate, stamps, labels=None, name="amp", kind="EEG"):
    return name, kind, rate, labels or [("", "")] * rows.shape[1], stamps, rows


@pytest.mark.parametrize(
    ("stamps", "rate"),
    [
        (COUNT / 200, 200),
        (COUNT / 250, 250),
        (bursts(COUNT, 200, 20), 200),
        ((COUNT // 10 * 10 + 9) / 200 - (9 - COUNT % 10) / 256, 200),
        ((COUNT + 12 * (COUNT // 120)) / 256, None),
        ((COUNT + 600 * (COUNT > 2000)) / 256, None),
        (COUNT / 255.7, None),
        (bursts(COUNT, 256, 12), None),
    ],
)
def test_only_a_steady_disagreement_is_another_rate(stamps, rate):
    assert steady_rate(stamps + 5000, 256) == rate


@pytest.mark.parametrize(
    "content",
    [
        xdf(stream(FOUR, 256, COUNT / 200)),
        "Sampling rate: 256 Hz\n" + table(dict(zip(MUSE[::-1], FOUR.T, strict=True)), 200).replace("TP10", "Cz"),
        gui_6(X, 200).replace("Rate = 200", "Rate = 250"),
    ],
    ids=["xdf", "table", "gui"],
)
def test_the_stamps_win_over_the_stated_rate_and_the_user_over_both(read, content):
    assert (read(content).sfreq, trits(read(content)).trits, read(content, sfreq=210).sfreq) == (200, "-" * 20, 210)


def test_a_crown_at_250_hz(read):
    layout = board_shim().BoardShim.get_board_descr(board_shim().BoardIds.CROWN_BOARD)
    rows = np.zeros((len(X), layout["num_rows"]))
    rows[:, layout["eeg_channels"]], rows[:, layout["timestamp_channel"]] = X, EPOCH + COUNT / 250
    found = read("\n".join("\t".join(f"{value:.6f}" for value in row) for row in rows), board="crown")
    assert (found.sfreq, len(found.gaps)) == (250, 0)


@pytest.mark.parametrize(("suffix", "unit"), [(".edf", "mV"), (".fif", "1000V"), (".csv", "mV")])
def test_sfreq_and_unit_override_any_header(tmp_path, suffix, unit):
    recording = simulate("low:2,go=low:2", n_channels=2)
    export(recording, path := tmp_path / f"a{suffix}")
    found = read_recording(path, ReadOptions(sfreq=200, unit=unit))
    assert (found.sfreq, found.markers) == (200, recording.markers)
    assert found.samples.std() == pytest.approx(1000 * recording.samples.std(), rel=0.001)


def test_unit_overrides_a_format_that_is_in_microvolts(read):
    np.testing.assert_allclose(read(gui_6(X), unit="2uV").samples, 2 * X, rtol=1e-5)


@pytest.mark.parametrize(
    "content", [muse_lsl(FOUR, 213), xdf(stream(FOUR, 256, COUNT / 213, MUSE))], ids=["csv", "xdf"]
)
def test_a_muse_whose_stamps_were_straightened_over_a_loss(read, content):
    found = read(content)
    assert (found.sfreq, len(found.gaps), any("loss of 17%" in note for note in found.notes)) == (256, 0, True)


def test_a_muse_that_was_resampled_keeps_its_rate(read):
    assert read(muse_lsl(FOUR, 200)).sfreq == 200


def test_a_unicorn_s_unlabelled_sensors_are_no_eeg_even_while_it_moves(read, rng):
    tilt = np.array([0.05, 0.95, -0.2]) + rng.normal(0, 0.02, (len(X), 3))
    rows = np.column_stack([X, tilt, rng.normal(0, 12, (len(X), 3)), COUNT * 0 + 73.3, COUNT, COUNT * 0 + 1])
    np.testing.assert_allclose(read(xdf(stream(rows, 250, COUNT / 250))).samples, X, rtol=1e-6)


def test_band_powers_and_markers_that_are_typed_eeg(read, rng):
    powers = stream(rng.lognormal(np.log([20, 9, 12, 4, 1.5]), 0.3, (len(X), 5)), 200, COUNT / 200, name="obci_eeg1")
    with pytest.raises(NeurobisimError, match="as a band power is"):
        read(xdf(powers))
    codes = stream(3.0 * (COUNT[:, None] == 700), 200, COUNT / 200, name="obci_eeg2")
    found = read(xdf(powers, codes, stream(FOUR + 800, 200, COUNT / 200, name="obci_eeg3")))
    assert (len(found.channels), found.markers) == (4, ((700, "3"),))


@pytest.mark.parametrize(("unit", "factor"), [("0", 1), ("0", 1e-6), ("-6", 1), ("-3", 1e-3)])
def test_a_unit_that_is_a_power_of_ten(read, unit, factor):
    found = read(xdf(stream(FOUR * factor, 200, COUNT / 200, [(name, unit) for name in MUSE])))
    np.testing.assert_allclose(found.samples, FOUR, rtol=1e-5)


def test_annotations_of_mne_lsl(read):
    notes = stream(np.array([[0, -1.0], [2.5, 0]]), 0, [1.0, 3.0], ["rest", "task"], "amp-annotations", "annotations")
    assert read(xdf(stream(FOUR, 200, COUNT / 200), notes)).markers == ((200, "task"), (600, "rest"))


def test_an_athena_file_of_an_older_brainflow(read):
    def scaled(gain, **options):
        return read(brainflow(gain * (FOUR + 725), 256, width=11), **options).samples

    for found in (scaled(1), scaled(4.5526), scaled(4.5526, unit="0.219655uV")):
        np.testing.assert_allclose(found, FOUR + 725, atol=0.01)


@pytest.mark.parametrize("form", ["csv", "xdf"])
def test_packets_out_of_order_are_sorted_and_are_no_gap(read, form):
    order = COUNT.copy()
    for at in (240, 1200, 3000):
        order[at : at + 24] = np.roll(order[at : at + 24], 12)
    csv, packed = muse_lsl(FOUR[order], at=order, markers={245: 7}), xdf(stream(FOUR[order], 256, order / 256))
    found = read(csv if form == "csv" else packed)
    np.testing.assert_allclose(found.samples, FOUR, atol=1e-3)
    assert (len(found.gaps), found.markers) == (0, ((245, "7"),) * (form == "csv"))


@pytest.mark.parametrize("is_held", [False, True])
def test_a_row_of_scores_alone_is_no_sample(read, is_held):
    lines = ["time,Fp1,Fp2,attention"]
    for at, row in enumerate(X[:, :2]):
        time = at / 200 if is_held else at // 8 / 25
        lines += [
            f"{time},{row[0]},{row[1]},{'50' if is_held else 'NaN'}",
            *[f"{time + 0.001},NaN,NaN,50"] * (at % 200 == 77),
        ]
    np.testing.assert_allclose(read("\n".join(lines)).samples, X[:, :2], rtol=1e-6)


def test_the_parts_of_a_gui_session_joined_or_in_their_folder(write, tmp_path):
    parts = [gui_6(X[:750], at=np.arange(750) + first) for first in (0, 1024)]
    for at, text in enumerate(parts):
        write(f"study/OpenBCISession_1/OpenBCI-RAW-2026-01-05_09-00-0{at}.txt", text)
    for path in (write("joined.txt", "".join(parts)), tmp_path / "study/OpenBCISession_1"):
        found = read_recording(path)
        assert (found.n_samples, found.gaps.tolist(), found.markers) == (1500, [[750, 274]], ())
    assert group(tmp_path / "study", cache=False).classes == [[str(tmp_path / "study/OpenBCISession_1")]]
    write("study/OpenBCISession_1/OpenBCI-RAW-2026-01-05_10-00-00.txt", gui_6(X[:750, :4], 200))
    with pytest.raises(NeurobisimError, match="have other settings"):
        read_recording(tmp_path / "study/OpenBCISession_1")


@pytest.mark.parametrize("start", [5000, EPOCH])
def test_numbered_columns_with_the_time_last(read, start):
    columns = dict(zip("0123", FOUR.T, strict=True)) | {"timestamp": start + COUNT / 200}
    found = read(table(columns, None))
    assert (found.channels, found.sfreq, found.n_samples) == (tuple("0123"), 200, len(X))


def test_what_cannot_be_read_gets_its_cause(read, rng):
    with pytest.raises(NeurobisimError, match="a whole epoch in each row"):
        read(table({f"ch0_{4 * at}ms": X[:9, 0] for at in range(128)}, 10))
    with pytest.raises(NeurobisimError, match="undecoded packets"):
        read("\n".join(f"2026-01-05T09:00:0{at}+00:00\t273e0013\t{rng.bytes(200).hex()}" for at in range(9)))


def test_a_board_that_the_program_holds_open_is_named_so():
    stream = BrainFlowStream(find_board("synthetic"))
    stream.open()
    try:
        with pytest.raises(NeurobisimError, match="held open by another BoardShim"):
            BrainFlowStream(find_board("synthetic")).open()
    finally:
        stream.close()


def test_a_failed_bluetooth_connection_has_brainflow_s_cause_and_the_platform_s_remedy(monkeypatch):
    """Nothing is scanned for: the failure is played in place of the connection."""

    def fail(_):
        board_shim().BoardShim.log_message(board_shim().LogLevels.LEVEL_ERROR, "No BLE adapters found")
        raise board_shim().BrainFlowError("unable to prepare streaming session", 7)

    stream = BrainFlowStream(replace(find_board("muse-2")))
    monkeypatch.setattr(BrainFlowStream, "_connect", fail)
    with pytest.raises(NeurobisimError, match=f"No BLE adapters found.*{re.escape(REMEDY)}"):
        stream.open()


def test_the_inputs_that_were_misread(shared):
    folder = shared / "faults/misread"
    for entry in json.loads((folder / "expected.json").read_text()):
        path = folder / entry["file"]
        if entry["must"].startswith("be refused"):
            with pytest.raises(NeurobisimError, match=r"band power|epoch in each row|undecoded packets"):
                inspect(path)
            continue
        found = inspect(path) | {"right_cells": trits(path).trits}
        found |= {
            "markers": len(found["markers"]),
            "gaps": [{"start": g["start"], "seconds": g["seconds"]} for g in found["gaps"]],
        }
        keys = entry.keys() & found.keys()
        assert {key: found[key] for key in keys} == {key: entry[key] for key in keys}, path
        if size := entry.get("median_sd_uV"):
            assert np.median(read_recording(path).samples.std(axis=0)) == pytest.approx(size, rel=0.02), path

"""What a device says of its contact, its triggers and its clock."""

import time
from dataclasses import replace
from datetime import datetime

import edfio
import formats
import numpy as np
import polars as pl
import pytest

from neurobisim.devices import read_recording
from neurobisim.pipeline import NeurobisimError, export, group, simulate, trits

X = simulate("neutral:8", n_channels=4, sfreq=256).samples
LATER = np.arange(len(X)) >= 4 * 256
EEG = dict(zip(formats.MUSE, X.T, strict=True))
RAW = {f"RAW_{name}": 800 + values for name, values in EEG.items()}
MK2, IN_RANGE, EPOCH = 1 << 23, 1 << 20, 1 << 16


@pytest.mark.parametrize(
    ("columns", "blank"),
    [
        (RAW | {"HeadBandOn": 1 - LATER}, [0, 1, 2, 3]),
        (RAW | {"HSI_TP9": 2, "HSI_AF7": 1 + 3 * LATER, "HeadBandOn": 1}, [1]),
        (EEG | {"CQ.TP9": 1, "CQ.AF8": 4 * ~LATER, "CQ.Overall": 0}, [2]),
        (EEG | {"CQ_TP9": 4, "CQ_CMS": 4 * ~LATER}, [0, 1, 2, 3]),
        (EEG | {"CQ_TP9": 0, "CQ_AF7": 0}, []),
        ({"eegRawValue": np.round(X[:, 0] * 4), "poorSignal": 26 + 174 * LATER}, [0]),
    ],
)
def test_a_table_that_says_no_contact_is_believed(read, columns, blank):
    recording = read(formats.table(columns, 256))
    is_blank = np.isnan(recording.samples)
    assert (is_blank == np.outer(LATER, np.isin(range(is_blank.shape[1]), blank))).all()
    assert any("reports no contact" in note for note in recording.notes) == bool(blank)


def test_muse_player_has_the_fit_on_lines_of_its_own(read):
    lines = formats.muse_player(X).splitlines()
    at = [number for number, line in enumerate(lines) if "/muse/eeg," in line][4 * 256]
    lines.insert(at, f"{formats.EPOCH + 4}, /muse/elements/horseshoe, 1, 2, 4, 1")
    assert (np.isnan(read("\n".join(lines) + "\n").samples) == np.outer(LATER, [0, 0, 1, 0])).all()


def signals(kind):
    return [kind(np.float64(x), 256, label=name, physical_dimension="uV") for name, x in EEG.items()]


def test_an_emotivs_edf_has_its_contact_in_channels(tmp_path):
    rated = [edfio.EdfSignal(4.0 * on, 256, label=f"CQ_{name}") for name, on in (("TP9", ~LATER), ("AF7", LATER))]
    edfio.Edf(signals(edfio.EdfSignal) + rated).write(tmp_path / "a.edf")
    assert np.isnan(read_recording(tmp_path / "a.edf").samples[[0, -1]]).tolist() == [[0, 1, 0, 0], [1, 0, 0, 0]]


@pytest.fixture
def biosemi(tmp_path):
    def read(bits):
        whole = (-(1 << 23), (1 << 23) - 1)
        status = edfio.BdfSignal(np.float64((bits ^ MK2) - MK2), 256, label="Status", physical_range=whole)
        edfio.Bdf([*signals(edfio.BdfSignal), status]).write(tmp_path / "a.bdf")
        return read_recording(tmp_path / "a.bdf")

    return read


def pulse(code, start_s):
    return code * np.isin(np.arange(len(X)), range(start_s * 256, start_s * 256 + 8))


@pytest.mark.parametrize("idle", [0, 0xFF00, 0xF000])
def test_biosemis_idle_lines_are_no_markers(biosemi, idle):
    recording = biosemi(MK2 | IN_RANGE | idle | pulse(202, 1) | pulse(7, 5))
    assert recording.markers == ((256, "202"), (1280, "7")) and np.isfinite(recording.samples).all()


def test_biosemis_reference_out_of_range_has_no_signal(biosemi):
    assert (np.isnan(biosemi(IN_RANGE * ~LATER).samples).T == LATER).all()
    assert np.isnan(biosemi(MK2 | pulse(1, 1)).samples).all()
    assert np.isfinite(biosemi(pulse(1, 1)).samples).all()


def test_biosemis_pause_is_a_gap(biosemi):
    recording = biosemi(IN_RANGE | pulse(EPOCH, 0) | pulse(EPOCH, 4))
    assert [start for start, _ in recording.gap_spans()] == [4] and not recording.markers
    assert trits(recording).trits.index(".") == 4


@pytest.fixture
def los_angeles(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("the zone cannot be set")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "PST8PDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


def test_an_edfs_time_is_local(los_angeles, tmp_path, write):
    eeg, morning = simulate("neutral:20", n_channels=4, sfreq=256), datetime(2024, 6, 10, 11, 5)
    table = write("sub-1_b.csv", formats.muse_lsl(eeg.samples, start=morning.timestamp()))
    export(replace(eeg, channels=formats.MUSE, started="2024-06-10T15:00:00"), edf := tmp_path / "sub-1_a.edf")
    assert read_recording(edf).started == "2024-06-10T15:00:00"
    group([edf, table], jobs=1, table=tmp_path / "t.parquet")
    assert pl.read_parquet(tmp_path / "t.parquet").filter(session=1)["path"][0].endswith("b.csv")
    export(table, tmp_path / "b.edf")
    assert edfio.read_edf(tmp_path / "b.edf").starttime == morning.time()
    export(edf, tmp_path / "a_raw.fif")
    assert read_recording(tmp_path / "a_raw.fif").started == "2024-06-10T22:00:00+00:00"


def test_scores_among_faster_rows_have_their_own_rate(read):
    scores = [("0.9" if row < 300 else "0.1") if row % 10 == 0 else "" for row in range(600)]
    recording = read(formats.table({"accel": np.arange(600) % 7, "focus": scores}, 10))
    assert recording.sfreq == 1 and trits(recording).trits == "+" * 30 + "-" * 30


@pytest.mark.parametrize("sfreq", [257, 255.5, 128.25])
def test_our_csv_keeps_an_odd_rate(tmp_path, sfreq):
    export(simulate("neutral:20", sfreq=sfreq, dropouts=6), tmp_path / "a.csv")
    assert read_recording(tmp_path / "a.csv").sfreq == sfreq


@pytest.mark.parametrize("kind", ["u1", "<i2", ">i2", "<i4", "<f4"])
def test_an_unknown_binary_file_is_refused_as_that(read, kind):
    with pytest.raises(NeurobisimError, match="binary data in no known format"):
        read((X + 100).astype(kind).tobytes())

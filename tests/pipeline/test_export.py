"""An export means what its source meant, or says what it lost."""

import csv
import json
from dataclasses import replace

import mne
import numpy as np
import pytest

from neurobisim.devices import ReadOptions, read_recording
from neurobisim.devices.boards.catalogue import CYTON_RAILS
from neurobisim.devices.readers.bids import read_bids
from neurobisim.devices.recording import Marker, local_time
from neurobisim.pipeline import LiveSession, NeurobisimError, compare, export, simulate, trits

SUFFIXES = (".fif", ".edf", ".bdf", ".csv")
NAMES = (
    "bad word", "BAD_ACQ_SKIP", "boundary", "Edge", "New Segment", "None", "nan", "n/a", "0", "v1.0", "=1+1", "'=x",
    'say "hi"', "a,b;c", "caf\xe9 \u773c", "marker(nan)", "marker(x)", "#1", "go", "go end",
)  # fmt: skip
HARDER = ("x@@Fp1", "a\\1b", "neurobisim/x", "a/b", "{COLON}", "a:b", "a\tb")
RAILS = (-400.0, 400.0, *CYTON_RAILS[2:])


def copies(source, folder, kind, **options):
    """The notes, and the export as each of its readers sees it."""
    if kind != "bids":
        return export(source, folder / f"a{kind}", **options), [read_recording(folder / f"a{kind}")]
    notes = export(source, folder, subject="a", **options)
    (header,) = folder.rglob("*.vhdr")
    return notes, [read_recording(header), read_bids(header, folder, ReadOptions())]


def clipped(recording, start_s, stop_s):
    samples, part = recording.samples.copy(), slice(start_s * 250, stop_s * 250)
    samples[part] = np.minimum(samples[part] + RAILS[1] - 5, RAILS[1])
    return replace(recording, samples=samples, rails=RAILS)


@pytest.mark.parametrize("kind", [*SUFFIXES, "bids"])
@pytest.mark.parametrize("seed", range(8))
def test_an_export_is_bisimilar_to_its_source_or_says_what_it_lost(tmp_path, kind, seed):
    rng = np.random.default_rng(seed)
    source = simulate("low:8,high:8,0.66:6,low:8.3", seed=seed, n_channels=2, dropouts=8 * (seed % 2))
    places, names = np.sort(rng.integers(source.length + 1, size=6)), rng.choice([*NAMES, *HARDER], 6)
    channels = [("Fp1", "Fp2"), ("Stirn \xe4", "Stirn a"), ("x" * 20, "x" * 21), ("O1,2", "AUX")][
        rng.integers(4) * (seed > 4)
    ]
    source = replace(source, channels=channels, markers=tuple(map(Marker, places.tolist(), names.tolist())))
    source = clipped(source, 10, 12) if seed % 3 == 0 else source
    notes, found = copies(source, tmp_path, kind)
    assert not any("cannot be read back" in note for note in notes)
    for copy in found:
        verdicts = compare(source, copy, channels="all").models
        assert notes or verdicts["sequence"] == verdicts["response"] == "bisimilar"


@pytest.mark.parametrize("kind", [*SUFFIXES, "bids"])
def test_awkward_markers_gaps_rails_and_the_date_come_back(tmp_path, kind):
    source = simulate("low:10,high:15", n_channels=2)
    markers = sorted([Marker(0, "first"), *(Marker(250 * index, name) for index, name in enumerate(NAMES))])
    source = replace(source, markers=tuple(markers), gaps=np.array([[5600, 400]]), started="2026-03-04T07:06:05+02:00")
    notes, found = copies(clipped(source, 12, 14), tmp_path, kind)
    for copy in found:
        assert (copy.markers, copy.gaps.tolist()) == (source.markers, [[5600, 400]])
        if kind == ".csv":
            assert notes == [
                "Read back, 2 of 26 cells differ. It cannot say where the amplifier clips. .fif keeps the most."
            ]
        else:
            assert (notes, copy.rails, local_time(copy.started)) == ([], RAILS, local_time(source.started))
            assert trits(copy).trits[10:15] == "++..+"


def test_a_raw_keeps_a_marker_that_mne_would_reject_and_the_rails():
    source = clipped(simulate("low:3,bad word=high:5"), 5, 6)
    assert trits(source.to_mne()).trits == "---++.++"
    assert trits(source.to_mne()).cues == ((3.0, "bad word"),)


@pytest.mark.parametrize(
    ("suffix", "name", "kept"),
    [(".fif", "Schl\xe4fe", "Schlafe"), (".edf", "left frontal electrode", "left frontal ele")],
)
def test_a_channel_name_that_a_format_cannot_hold_is_told(tmp_path, suffix, name, kept):
    notes, (copy,) = copies(replace(simulate("low:3", n_channels=1), channels=(name,)), tmp_path, suffix)
    assert copy.channels == (kept,)
    assert notes == [f"This format cannot hold every channel's name. It has {name} as {kept}."]


def test_a_calibrated_session_says_that_its_calibration_stays_behind(tmp_path):
    session = LiveSession("simulator", tmp_path / "a.nbs", course="low:45", speed=0).run()
    assert ["calibration" in note for note in export(session.path, tmp_path / "a.fif")] == [True]


def test_bids_gives_phases_their_length_and_names_no_maker(tmp_path):
    source = simulate("rest=low:4,key=low:1,rest end=low:2,task=high:3", n_channels=2)
    export(replace(source, gaps=np.array([[250, 250]])), tmp_path, subject="a")
    with next(tmp_path.rglob("*_events.tsv")).open(encoding="utf-8-sig") as events:
        rows = {row["trial_type"]: float(row["duration"]) for row in csv.DictReader(events, delimiter="\t")}
    assert rows == {"rest": 5, "key": 1, "rest end": 0, "task": 4, "BAD_ACQ_SKIP": 1}
    assert json.loads(next(tmp_path.rglob("*_eeg.json")).read_text())["Manufacturer"] == "n/a"
    raw = mne.io.read_raw(next(tmp_path.rglob("*.vhdr")), verbose="error")
    assert np.isnan(raw.get_data(reject_by_annotation="NaN", verbose="error")[0]).sum() == 250


def tree(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("step", ["pybv.write_brainvision", "pathlib.Path.replace"])
def test_a_bids_export_that_fails_midway_leaves_the_earlier_one(tmp_path, monkeypatch, step):
    export(simulate("low:3,go=high:3"), tmp_path, subject="a")
    before, calls = tree(tmp_path), iter(range(99))
    works = type(tmp_path).replace

    def failing(*arguments, **more):
        if step.startswith("pybv") or next(calls) == 5:
            raise OSError(28, "No space left on device")
        return works(*arguments, **more)

    monkeypatch.setattr(step, failing)
    with pytest.raises(NeurobisimError, match=r"No space left.*as it was"):
        export(simulate("high:9,stop=low:2"), tmp_path, subject="a", overwrite=True)
    assert tree(tmp_path) == before


def test_a_bids_export_replaces_only_its_own_files_and_never_its_source(tmp_path):
    export(simulate("low:3,go=high:3"), tmp_path, subject="a")
    export(simulate("low:3"), tmp_path, subject="b")
    (tmp_path / "README").write_text("Our study")
    export(simulate("high:3"), tmp_path, subject="a", overwrite=True)
    header = next(tmp_path.glob("sub-a/eeg/*.vhdr"))
    assert (trits(header).trits, list(tmp_path.rglob("*_events.tsv"))) == ("+++", [])
    assert (tmp_path / "README").read_text() == "Our study"
    assert (tmp_path / "participants.tsv").read_text().count("sub-") == 2
    with pytest.raises(NeurobisimError, match="is an input"):
        export(header, tmp_path, subject="a", overwrite=True, crop="0:1")

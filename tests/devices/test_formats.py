"""Every format, and every way of saving it, gives the same recording."""

import gzip
import io
import json
import os
import re
import zipfile
from contextlib import suppress
from functools import cache

import formats
import mne
import numpy as np
import pytest

from neurobisim.devices import read_recording, simulate
from neurobisim.pipeline import LiveSession, NeurobisimError, compare, export, inspect, trits

WRITERS = (*formats.CYTON_WRITERS, *formats.MUSE_WRITERS)
COURSE, TRITS = "low:2,neutral:2,high:2", "--00++"


@cache
def signal_for(writer):
    return simulate(COURSE, n_channels=4, sfreq=256) if writer in formats.MUSE_WRITERS else simulate(COURSE)


@cache
def text_of(writer):
    return writer(signal_for(writer).samples)


def zipped(text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export.csv", text)
        archive.writestr("__MACOSX/._export.csv", "x")
    return buffer.getvalue()


def each_row(text, change):
    return "".join(
        line + "\n" if line.startswith("%") else change(re.split(r", ?|\t", line)) + "\n" for line in text.splitlines()
    )


def commas(cells):
    return [cell if ":" in cell else cell.replace(".", ",") for cell in cells]


SAVINGS = {
    "clean": str,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "semicolons": lambda text: each_row(text, ";".join),
    "semicolons and decimal commas": lambda text: each_row(text, lambda cells: ";".join(commas(cells))),
    "tabs and decimal commas": lambda text: each_row(text, lambda cells: "\t".join(commas(cells))),
    "decimal commas after comma and space": lambda text: each_row(text, lambda cells: ", ".join(commas(cells))),
    "quoted decimal commas": lambda text: each_row(text, lambda cells: ",".join(f'"{cell}"' for cell in commas(cells))),
    "trailing separators": lambda text: each_row(text, lambda cells: ",".join(cells) + ",,"),
    "upper case": str.upper,
    "lower case": str.lower,
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n", 9) + "\n  \n",
    "empty rows of a spreadsheet": lambda text: each_row(text, ",".join).replace("\n", "\n,,,,,,\n", 20),
    "title row": lambda text: "Session 3, caf\xe9 study\n".encode("cp1252") + text.encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zip": zipped,
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("saving", SAVINGS)
def test_text_reads_the_same_however_it_was_saved(write, writer, saving):
    original, recording = signal_for(writer), read_recording(write("data", SAVINGS[saving](text_of(writer))))
    assert (recording.sfreq, len(recording.gaps), recording.markers) == (original.sfreq, 0, ())
    np.testing.assert_allclose(
        recording.samples - 800 * (writer in (formats.mind_monitor, formats.muse_player)), original.samples, atol=0.012
    )
    assert trits(recording).trits == TRITS


@pytest.mark.parametrize("suffix", [".fif", ".edf", ".bdf", ".csv", ".vhdr", ".set", ".xdf"])
def test_one_signal_gives_the_same_trits_in_each_lab_format(tmp_path, suffix):
    recording, path = simulate(COURSE), tmp_path / f"data{suffix}"
    if suffix == ".set":
        pytest.importorskip("eeglabio")
    if suffix == ".xdf":
        stamps = 50 + np.arange(recording.n_samples) / 250
        path.write_bytes(formats.xdf(("amp", "EEG", 250, recording.channels, stamps, recording.samples)))
    elif suffix in (".vhdr", ".set"):
        mne.export.export_raw(path, recording.to_mne(), verbose="error")
    else:
        export(recording, path)
    np.testing.assert_allclose(trits(path).focus, trits(recording).focus, atol=1e-3)
    assert trits(path).trits == TRITS


@pytest.mark.parametrize("suffix", [".fif", ".edf", ".bdf", ".csv"])
def test_an_export_keeps_gaps_and_markers(tmp_path, suffix):
    recording = simulate("low:10.3,-1+1=high:10,caf\xe9 <b>=low:10.2", dropouts=12, seed=3)
    export(recording, tmp_path / f"data{suffix}")
    again = read_recording(tmp_path / f"data{suffix}")
    assert len(recording.gaps) > 2
    assert (again.gaps.tolist(), again.markers, again.channels) == (
        recording.gaps.tolist(),
        recording.markers,
        recording.channels,
    )
    assert trits(again).trits == trits(recording).trits


@pytest.mark.parametrize("suffix", [".edf", ".fif"])
def test_content_decides_and_not_the_name(tmp_path, write, suffix):
    export(simulate(COURSE), tmp_path / f"data{suffix}")
    content = (tmp_path / f"data{suffix}").read_bytes()
    assert trits(write("a.txt", content)).trits == trits(write("a.gz", gzip.compress(content))).trits == TRITS
    assert trits(write(f"text{suffix}", text_of(formats.gui_6))).trits == TRITS


def damaged(content, rng):
    data = bytearray(content)
    at = int(rng.integers(len(data)) if rng.random() < 0.5 else rng.integers(600))
    match int(rng.integers(5)):
        case 0:
            del data[at:]
        case 1:
            del data[at : at + int(rng.integers(1, 400))]
        case 2:
            data[at : at + 20] = rng.bytes(20)
        case 3:
            data[at:at] = rng.choice([b'"', b",", b"\n", b"e400", b"9" * 30, b"-", b"nan", b"\0"]).item() or b"\0"
        case _:
            for place in rng.integers(len(data), size=30):
                data[place] = int(rng.integers(32, 127))
    return bytes(data)


@pytest.mark.parametrize("kind", [*WRITERS, ".edf", ".bdf", ".fif", ".xdf", ".gz", ".zip", ".nbs", ".aut", ".trits"])
def test_a_cut_or_corrupted_file_ends_in_a_result_or_a_clear_error(tmp_path, write, rng, kind):
    recording, path = simulate(COURSE), tmp_path / f"clean{kind}"
    if callable(kind):
        content = text_of(kind).encode()
    elif kind in (".gz", ".zip"):
        content = SAVINGS["gzip" if kind == ".gz" else "zip"](text_of(formats.muse_lsl))
    elif kind == ".xdf":
        content = formats.xdf(("amp", "EEG", 250, recording.channels, np.arange(1500) / 250, recording.samples))
    else:
        if kind == ".nbs":
            LiveSession("simulator", path, speed=0, course=COURSE).run()
        else:
            export(simulate("low:200", n_channels=1) if kind in (".aut", ".trits") else recording, path)
        content = path.read_bytes()
    for _ in range(int(os.environ.get("CORRUPTIONS", 25))):
        broken = write("broken" + ("" if callable(kind) else kind), damaged(content, rng))
        try:
            assert inspect(broken)["format"]
        except NeurobisimError as error:
            assert "broken" in str(error)
            assert "\n" not in str(error)


def test_the_manifest(shared):
    for entry in json.loads((shared / "recordings/manifest.json").read_text()):
        path = shared / "recordings" / entry["file"]
        if entry["usable"]:
            facts = inspect(path)
            found = (len(facts["channels"]), facts["sfreq"], facts["n_samples"])
            assert found == (entry["n_channels"], entry["sfreq"], entry["n_samples"]), path
            assert all(gap["samples"] == 1 for gap in facts["gaps"]) or "clock-resets" in path.name, path
        elif "interval export" in entry["quirks"][0]:
            assert (inspect(path)["format"], inspect(path)["n_samples"]) == ("mind-monitor-bands", entry["n_samples"])
        else:
            with suppress(NeurobisimError):
                assert compare(path, path).verdict == "unknown", path


def test_the_small_inputs_that_failed(shared):
    folder = shared / "faults/files"
    for entry in json.loads((folder / "expected.json").read_text()):
        path = folder / entry["file"]
        if path.name in ("neurosky-attention-only.csv", "petal-no-header.csv"):
            with pytest.raises(NeurobisimError, match=r"no EEG|not look like"):
                inspect(path, board="muse-2")
            continue
        facts, session, recording = inspect(path), trits(path), read_recording(path)
        if path.name == "openvibe1-cyton-11.csv":
            assert "accelerometer" in facts["notes"][-1]
            continue
        found = facts | {"right_cells": session.trits.replace("+" * 10, "+ throughout"), "step_s": session.step_s}
        keys = {"sfreq", "n_samples", "right_cells", "step_s", *["channels"] * (not recording.is_scores)} & entry.keys()
        assert {key: found[key] for key in keys} == {key: entry[key] for key in keys}, path
        if size := entry.get("median_sd_uV"):
            assert np.median(recording.samples.std(axis=0)) == pytest.approx(size, rel=0.02), path
        if "markers" in entry:
            cues = [(time, name) for name, times in (entry["markers"] or {}).items() for time in np.ravel(times)]
            assert sorted(session.cues) == sorted(cues), path
        assert [
            (gap["start"], gap["seconds"]) for gap in entry.get("gaps", ())
        ] == recording.gap_spans() or "gaps" not in entry
        assert all(facts["quality"][name]["railed"] > 0.9 for name in entry.get("railed", ())), path

"""The table of file types serves the readers, `group` and `check` alike; and text reads however it was encoded."""

import subprocess

import edfio
import mne
import pytest

from neurobisim.devices import read_recording, simulate
from neurobisim.devices.readers.file_types import files_of
from neurobisim.models.helpers.text import read_text
from neurobisim.pipeline import check, group


def brainvision(folder, course, data):
    mne.export.export_raw(folder / "a.vhdr", simulate(course).to_mne(), overwrite=True, verbose="error")
    (folder / "a.eeg").replace(folder / data)
    (folder / "a.vhdr").write_text((folder / "a.vhdr").read_text("utf-8").replace("a.eeg", data), "utf-8")


@pytest.mark.parametrize("staged", [False, True])
@pytest.mark.parametrize("data", ["a.eeg", "a.dat", "signal.bin"])
def test_a_change_to_a_companion_is_a_change_to_the_recording(tmp_path, monkeypatch, data, staged, needs_git):
    monkeypatch.chdir(tmp_path)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    brainvision(tmp_path, "low:4", data)
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], check=True)
    (tmp_path / ".same.trits").write_text("----")
    assert len(group([".", ".same.trits"], cache=".cache").classes) == 1
    brainvision(tmp_path, "high:4", data)
    subprocess.run([*git, "add", data], check=True)
    assert [(item.path, item.status) for item in check(staged=staged)] == [("a.vhdr", "changed")]
    assert len(group([".", ".same.trits"], cache=".cache").classes) == 2


def test_the_files_of_a_recording(write):
    first, *_ = (
        write(name, "x") for name in ("a.fif", "a-1.fif", "a-2.fif", "a-4.fif", "b.set", "b.fdt", "c.vhdr", "c.eeg")
    )
    found = [[file.name for file in files_of(first.with_name(name))] for name in ("a.fif", "b.set", "c.eeg")]
    assert found == [["a.fif", "a-1.fif", "a-2.fif"], ["b.set", "b.fdt"], ["c.eeg", "c.vhdr"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_a_rare_letter_among_numbers_reads_as_it_was_written(write, encoding):
    for word in ("caf\xe9", "\xb0C", "\u20ac5", "\xb5V", "\u201cgo\u201d", "\xc5\xc4\xd6", "coding=cp1252 \xe9"):
        for text in (f"# {word}\n+0-\n", "0.004,1.25,\n" * 500 + f"1,2,{word}\n", f"1;2;{word}\n" * 40):
            assert read_text(write("a.txt", text.encode(encoding))) == text


@pytest.mark.parametrize(
    ("name", "read"),
    [(b"\xc3\x9cbung", "\xdcbung"), (b"\xdcbung", "\xdcbung"), (b"ARROW1", "ARROW1"), (b"go\x01on", "go on")],
)
def test_an_edf_annotation_reads_in_either_encoding_and_is_never_taken_for_binary(tmp_path, rng, name, read):
    path = tmp_path / "a.edf"
    signal = edfio.EdfSignal(rng.normal(0, 10, 500), 250, label="Cz", physical_dimension="uV")
    edfio.Edf([signal], annotations=[edfio.EdfAnnotation(1, None, "Q" * len(name))]).write(path)
    path.write_bytes(path.read_bytes().replace(b"Q" * len(name), name))
    assert read_recording(path).markers == ((250, read),)

"""A session's file outlives a full disk, a crash, a reader and its own deletion."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sessions import COMMAND, ScriptedBoard, step_until

from neurobisim.devices import read_recording, simulate
from neurobisim.models.helpers.files import scratch_in, write_text
from neurobisim.pipeline import LiveSession, trits

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and limits")
RECORD = [*COMMAND, "record", "--board", "simulator", "--course", "neutral:3000"]


def limited(size):
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def alone(path):
    return read_recording(shutil.copy(path, path.with_name("copy.nbs")))


@posix_only
@pytest.mark.parametrize("size", [900_000, 1_300_000])
def test_after_a_full_disk_the_file_alone_has_all_that_was_said_to_be_saved(tmp_path, size):
    path = tmp_path / "a.nbs"
    done = subprocess.run(
        [*RECORD, "--speed", "40", "-o", path], preexec_fn=limited(size), capture_output=True, text=True
    )
    assert (done.returncode, os.listdir(tmp_path)) == (2, ["a.nbs"])
    assert alone(path).duration > 30
    assert f"The first {alone(path).duration:.0f} s are saved" in done.stderr


@posix_only
def test_after_a_kill_with_a_reader_attached_the_file_alone_is_nearly_whole(tmp_path):
    path = tmp_path / "a.nbs"
    with subprocess.Popen([*RECORD, "--speed", "20", "-o", path], stderr=subprocess.DEVNULL) as recorder:
        while not Path(f"{path}-shm").exists():
            time.sleep(0.05)
        with closing(sqlite3.connect(path, isolation_level=None)) as reader:
            reader.execute("BEGIN"), reader.execute("SELECT count(*) FROM chunks").fetchall()
            time.sleep(5)
            recorder.kill(), recorder.wait()
            copy, whole = alone(path), read_recording(path)
    assert copy.duration > whole.duration - 20 > 40
    assert ["-wal file beside the original" in one.notes[0] for one in (copy, whole)] == [True, False]


@posix_only
@pytest.mark.parametrize("what", ["delete", "rename", "replace", "folder", "log"])
def test_a_file_that_goes_during_its_session_is_saved_anew(tmp_path, what):
    recording, path = simulate("high:12"), tmp_path / "own" / "a.nbs"
    board = ScriptedBoard(recording, range(250, recording.n_samples, 250))
    path.parent.mkdir()
    with LiveSession(board, path, clock=board.clock, baseline_seconds=0) as session:
        step_until(session, lambda state: state["seconds"] >= 5)
        time.sleep(0.7)
        if what == "folder":
            shutil.rmtree(path.parent)
        elif what in ("delete", "log"):
            Path(f"{path}-wal" if what == "log" else path).unlink()
        else:
            path.rename(tmp_path / "moved.nbs")
        if what == "replace":
            path.write_text("another's")
        board.silent = True
        step_until(session, lambda state: any("saved anew" in one["text"] for one in state["notices"]))
        board.silent = False
        while session.step():
            pass
    assert os.listdir(path.parent) == ["a.nbs"] or (session.path.name, path.read_text()) == ("a-2.nbs", "another's")
    assert np.array_equal(read_recording(session.path).samples, np.float32(recording.samples))


@pytest.mark.parametrize(("step_s", "has_counter"), [(300, True), (-300, True), (300, False)])
def test_a_step_of_the_computer_s_clock_is_no_loss(tmp_path, write, step_s, has_counter):
    recording = simulate("high:30")
    board = ScriptedBoard(recording, range(125, recording.n_samples, 125))
    board.info, read = replace(board.info, counter=board.info.counter if has_counter else None), board.read

    def stepped():
        chunk = read()
        return replace(chunk, stamps=chunk.stamps + step_s * (chunk.stamps > 8.2))

    board.read, protocol = stepped, write("p.toml", 'phase = [{name = "go", seconds = 27}]')
    with LiveSession(board, tmp_path / "a.nbs", clock=board.clock, baseline_seconds=0, protocol=protocol) as session:
        while session.step():
            pass
    assert trits(tmp_path / "a.nbs").trits == "+" * 27


@posix_only
def test_scratch_files_go_with_their_process(tmp_path):
    make = f"from neurobisim.models.helpers.files import *; scratch_in(Path({str(tmp_path)!r}), 'a.edf').touch()"
    subprocess.run([sys.executable, "-c", make], check=True)
    (own := scratch_in(tmp_path, "b.edf", sweep=False)).touch()
    assert len(os.listdir(tmp_path)) == 2
    write_text(tmp_path / "c.txt", "")
    assert set(os.listdir(tmp_path)) == {own.name, "c.txt"}


@posix_only
def test_an_export_that_is_ended_leaves_nothing(tmp_path):
    with subprocess.Popen([*COMMAND, "simulate", "--course", "low:9000", "-o", tmp_path / "a.csv"]) as export:
        while not os.listdir(tmp_path):
            time.sleep(0.005)
        export.send_signal(signal.SIGTERM)
    assert (export.returncode, os.listdir(tmp_path)) == (130, [])


@posix_only
def test_parquet_on_a_full_disk_is_a_plain_error(tmp_path):
    command = [*COMMAND, "trits", Path(__file__).parents[2] / "data/cue-obeys.edf", "--table", tmp_path / "t.parquet"]
    done = subprocess.run(command, preexec_fn=limited(1000), capture_output=True, text=True)
    assert (done.returncode, "t.parquet: cannot be written" in done.stderr, os.listdir(tmp_path)) == (2, True, [])

import json
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import PureWindowsPath

import numpy as np
import pytest
from sessions import COMMAND, query, step_until

from neurobisim.devices import read_recording, simulate
from neurobisim.devices.store.database import address
from neurobisim.pipeline import LiveSession, NeurobisimError, trits

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def recorder(path, *options, **popen):
    command = [*COMMAND, "record", "--board", "simulator", "--course", "high:600", "--jsonl", "-o", path, *options]
    return subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **popen
    )


@posix
def test_after_kill_9_the_file_opens_and_lacks_at_most_two_seconds(tmp_path, rng):
    sent = simulate("high:600").samples

    def killed(number, delay_s):
        with recorder(tmp_path / f"{number}.nbs", "--hop", "0.1") as process:
            first = process.stdout.readline()
            time.sleep(delay_s)
            process.kill()
            return json.loads([first, *process.stdout][-1])["seconds"] + 1

    with ThreadPoolExecutor(3) as pool:
        acquired_s = list(pool.map(killed, range(9), rng.uniform(0.3, 3.5, 9)))
    for number, seconds in enumerate(acquired_s):
        recording = read_recording(tmp_path / f"{number}.nbs")
        assert recording.duration >= seconds - 2
        assert np.array_equal(recording.samples, sent[: recording.n_samples])


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_closes_the_session(tmp_path, number):
    with recorder(tmp_path / "a.nbs") as process:
        process.stdout.readline()
        process.send_signal(number)
        assert "Saved" in process.communicate()[1]
    assert (process.returncode, trits(tmp_path / "a.nbs").trits[0]) == (0, "+")
    assert query(tmp_path / "a.nbs", "SELECT value FROM meta WHERE key = 'closed'") == [("true",)]


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_full_disk_stops_the_session_and_leaves_it_readable(tmp_path):
    import resource

    with recorder(tmp_path / "a.nbs", "--speed", "10") as process:
        process.stdout.readline()
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (400_000, 400_000))
        complaint = process.communicate()[1]
    saved = read_recording(tmp_path / "a.nbs").duration
    assert (process.returncode, saved > 5) == (2, True)
    assert f"The first {saved:.0f} s are saved" in complaint


def test_a_session_is_readable_while_it_is_written_and_a_lock_loses_nothing(tmp_path):
    path = tmp_path / "a.nbs"
    with LiveSession("simulator", path, course="high:600", speed=10, baseline_seconds=0) as session:
        step_until(session, lambda state: state["seconds"] > 20)
        early = trits(path)
        assert (set(early.trits), "still being written" in early.notes[0]) == ({"+"}, True)
        with closing(sqlite3.connect(path, isolation_level=None)) as other:
            other.execute("BEGIN")
            other.execute("SELECT * FROM meta").fetchall()
            step_until(session, lambda state: state["seconds"] > 40)
    assert read_recording(path).duration == session.state()["seconds"]


def test_a_session_is_never_overwritten_unasked(write):
    path = write("a.nbs", "precious")
    with pytest.raises(NeurobisimError, match="already exists"):
        LiveSession("simulator", path)
    assert path.read_text() == "precious"
    assert trits(LiveSession("simulator", path, course="low:2", speed=0, overwrite=True).run().path).trits == "--"


@pytest.mark.parametrize(
    ("change", "cause"),
    [("PRAGMA user_version = 5", "Upgrade"), ("PRAGMA application_id = 7", "not a neurobisim session")],
)
def test_a_newer_or_foreign_database_is_refused(tmp_path, change, cause):
    query(LiveSession("simulator", tmp_path / "a.nbs", course="low:2", speed=0).run().path, change)
    with pytest.raises(NeurobisimError, match=cause):
        read_recording(tmp_path / "a.nbs")


@contextmanager
def recorded_under(hold, path):
    """Where it was saved, while the other program still holds it."""
    session = LiveSession("simulator", path, course="high:30", speed=10, baseline_seconds=0)
    notices = session.subscribe("notice")
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as other:
        with session:
            other.execute("ATTACH ? AS session", (str(path),))
            unfinished = other.execute(hold)
            unfinished.fetchone()
            while session.step():
                time.sleep(0.005)
        yield session.path
        unfinished.close()
    assert np.array_equal(read_recording(session.path).samples, simulate("high:30").samples)
    assert query(session.path, "SELECT value FROM meta WHERE key = 'closed'") == [("true",)]
    assert any("locked" in notice["text"] for notice in notices) == hold.startswith("BEGIN")


@posix
@pytest.mark.parametrize("hold", ["SELECT * FROM meta", "BEGIN IMMEDIATE"])
def test_a_session_recorded_under_a_held_lock_is_whole_in_its_one_file(tmp_path, write, hold):
    with recorded_under(hold, tmp_path / "a.nbs") as path:
        assert [file.name for file in tmp_path.iterdir()] == [path.name] == ["a.nbs"]
        copy = write("copy.nbs", path.read_bytes())
    assert np.array_equal(read_recording(copy).samples, simulate("high:30").samples)
    assert query(copy, "SELECT value FROM meta WHERE key = 'closed'") == [("true",)]


@pytest.mark.parametrize(("hold", "name"), [("SELECT * FROM meta", "a.nbs"), ("BEGIN IMMEDIATE", "a-2.nbs")])
def test_a_held_session_is_whole_where_an_open_file_cannot_be_replaced(tmp_path, monkeypatch, hold, name):
    def replace_as_on_windows(scratch, final):
        if final.exists():
            raise PermissionError(13, "Access is denied")
        return scratch.rename(final)

    if sys.platform != "win32":
        monkeypatch.setattr("pathlib.Path.replace", replace_as_on_windows)
    with recorded_under(hold, tmp_path / "a.nbs") as path:
        assert path.name == name


@posix
def test_a_held_reader_costs_nothing_even_after_kill_9_and_a_running_session_is_not_overwritten(cli, tmp_path):
    path = tmp_path / "a.nbs"
    again = ("record", "--board", "simulator", "--course", "low:2", "--speed", 0, "-o", path, "--overwrite")
    with recorder(path, "--speed", "2") as process:
        process.stdout.readline()
        refused = cli(*again)
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as reader:
            unfinished = reader.execute("SELECT * FROM meta")
            unfinished.fetchone()
            seconds = [json.loads(process.stdout.readline()) for _ in range(10)][-1]["seconds"]
            process.kill()
            unfinished.close()
    assert (refused.code, "still being recorded" in refused.err) == (2, True)
    assert read_recording(path).duration >= seconds - 3
    assert (cli(*again).code, trits(path).trits) == (0, "--")


@pytest.mark.filterwarnings("ignore:pathlib.PurePath.as_uri")  # on Windows it is a Path
def test_a_windows_network_path_has_no_host_in_its_address():
    assert address(PureWindowsPath(r"\\server\share\a b.nbs")) == "file:////server/share/a%20b.nbs"
    assert address(PureWindowsPath(r"C:\eeg\a.nbs")) == "file:///C:/eeg/a.nbs"


@posix
def test_a_session_is_safe_after_its_own_process_has_read_it_and_when_it_is_moved(tmp_path):
    path = tmp_path / "a.nbs"
    with LiveSession("simulator", path, course="high:600", baseline_seconds=0) as session:
        step_until(session, lambda state: state["seconds"] > 1)
        path.read_bytes()
        with recorder(path, "--overwrite", "--speed", "0") as other:
            assert "still being recorded" in other.communicate()[1]
        path.rename(tmp_path / "b.nbs")
    assert read_recording(tmp_path / "b.nbs").duration == session.state()["seconds"]

"""What differs between people's computers: sleep, shells, and libraries that cannot be installed."""

import os
import subprocess
import sys
from collections import deque
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from scipy.io import savemat
from sessions import ScriptedBoard, stored_trits

from neurobisim.devices import read_recording, simulate
from neurobisim.devices.boards import brainflow_stream
from neurobisim.models.helpers.files import scratch_in
from neurobisim.pipeline import LiveSession, NeurobisimError, export
from neurobisim.pipeline.live.acquisition import link, sleep


@pytest.mark.parametrize("system_knows", [True, False])
def test_a_session_keeps_the_computer_awake_and_ends_at_its_last_sample_if_it_sleeps(
    tmp_path, monkeypatch, system_knows
):
    awake = []

    @contextmanager
    def running(**_):
        awake.append(True)
        yield
        awake.clear()

    monkeypatch.setattr("wakepy.keep.running", running)
    board = ScriptedBoard(simulate("high:20"), range(250, 5000, 250))
    with LiveSession(board, tmp_path / "a.nbs", clock=lambda: min(board.now, 12), baseline_seconds=0) as session:
        while board.now < 11.5:
            session.step()
        assert awake
        if system_knows:
            monkeypatch.setattr(link, "slept_s", lambda: sleep.slept_s() + 1800)
        else:
            board.chunks = deque(replace(one, stamps=one.stamps + 1800, restarted=True) for one in board.chunks)
        assert not session.step()
    state = session.state()
    assert (state["seconds"], state["gaps"], stored_trits(session.path), awake) == (12, 0, "+" * 12, [])
    assert "slept" in state["notices"][-1]["text"]


def test_wildcards_that_the_shell_left_are_expanded(tmp_path, cli, elsewhere):
    for name, course in (("a.edf", "high:5"), ("b.edf", "low:5"), ("[c].edf", "low:5")):
        export(simulate(course), name)
    assert "3 sessions" in cli("group", "*.edf").out
    assert "2 sessions" in cli("group", "[c].edf", "a.edf").out


def test_what_a_killed_process_left_is_swept_and_a_running_ones_is_not(tmp_path):
    leave = "import pathlib; from neurobisim.models.helpers.files import *; scratch_in(pathlib.Path(), 'up').touch()"
    (own := scratch_in(tmp_path, "own")).touch()
    subprocess.run([sys.executable, "-c", leave], cwd=tmp_path, check=True)
    assert len(os.listdir(tmp_path)) == 2
    scratch_in(tmp_path, "next")
    assert os.listdir(tmp_path) == [own.name]


def test_on_windows_brainflow_gets_no_log_whose_path_it_cannot_open(tmp_path, monkeypatch):
    (folder := tmp_path / "Zo\u00eb").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    monkeypatch.setattr(brainflow_stream.brainflow().BoardShim, "set_log_file", pytest.fail)
    monkeypatch.setattr("sys.platform", "win32")
    with brainflow_stream.logged_errors() as logged:
        assert logged() == ""


def test_only_the_newest_matlab_files_need_h5py(tmp_path, monkeypatch, rng):
    for name in ("pymatreader", "h5py"):
        monkeypatch.setitem(sys.modules, name, None)
    savemat(tmp_path / "old.mat", {"eeg": (samples := 10 * rng.normal(size=(500, 2))), "fs": 250})
    np.testing.assert_allclose(read_recording(tmp_path / "old.mat").samples, samples, rtol=1e-6)
    (tmp_path / "new.mat").write_bytes(b"MATLAB 7.3 MAT-file".ljust(1024))
    with pytest.raises(NeurobisimError, match="pip install pymatreader"):
        read_recording(tmp_path / "new.mat")

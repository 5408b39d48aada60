"""BrainFlow's real drivers: on an emulated dongle, the playback board and the synthetic board."""

import gc
import json
import sys
import threading

import formats
import numpy as np
import pytest
from sessions import step_until, stored_trits

from neurobisim.devices import EmulatedCyton, read_recording, simulate
from neurobisim.devices.boards.brainflow_stream import BrainFlowStream
from neurobisim.devices.boards.catalogue import find_board, layout_of
from neurobisim.pipeline import LiveSession, NeurobisimError, trits

needs_pty = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")


def run_for(session, seconds):
    until = session.state()["seconds"] + seconds
    step_until(session, lambda state: state["seconds"] >= until)


@needs_pty
@pytest.mark.parametrize(("board", "per_sample"), [("cyton", 1), ("cyton-daisy", 2)])
def test_dropped_frames_and_late_frames(tmp_path, board, per_sample):
    path = tmp_path / "a.nbs"
    with (
        EmulatedCyton(daisy=per_sample == 2) as dongle,
        LiveSession(board, path, serial_port=dongle.port, baseline_seconds=0) as session,
    ):
        run_for(session, 1.2)
        for count, frames in enumerate((10, 256), 1):
            dongle.drop(frames)
            step_until(session, lambda state, count=count: state["gaps"] == count)
        dongle.silence(2, deliver_late=True)
        run_for(session, 3.5)
    recording = read_recording(path)
    assert recording.gaps[:, 1].tolist() == [10 // per_sample, 256 // per_sample]
    sent = simulate("high:60", n_channels=8 * per_sample, sfreq=250 / per_sample).samples
    np.testing.assert_allclose(recording.samples[:100], sent[:100], atol=0.02)
    np.testing.assert_allclose(recording.samples[-1], sent[recording.length - 1], atol=0.02)
    assert trits(path).trits == stored_trits(path)
    assert set(stored_trits(path)) == {"+", "."}


@needs_pty
@pytest.mark.parametrize(("board", "fault"), [("cyton", "unplug"), ("cyton-daisy", "unplug"), ("cyton", "silence")])
def test_the_watchdog_reconnects_into_the_same_session(tmp_path, board, fault, monkeypatch):
    path, openings, connect = tmp_path / "a.nbs", [], BrainFlowStream._connect
    monkeypatch.setattr(BrainFlowStream, "_connect", lambda source: (openings.append(source), connect(source)))
    with (
        EmulatedCyton(daisy="daisy" in board) as dongle,
        LiveSession(board, path, serial_port=dongle.port, baseline_seconds=0) as session,
    ):
        step_until(session, lambda state: state["feedback"]["brightness"] == 1 and state["seconds"] > 2)
        dongle.unplug() if fault == "unplug" else dongle.silence(5.5)
        step_until(session, lambda state: state["alert"])
        assert (session.state()["feedback"]["cell"], session.state()["feedback"]["brightness"]) == (".", 0.5)
        dongle.plug_in()
        step_until(session, lambda state: state["gaps"] and not state["alert"] and state["cells"][-1]["cell"] == "+")
    assert 5 < sum(seconds for _, seconds in read_recording(path).gap_spans()) < 30
    assert len(openings) == 1 if fault == "silence" else len(openings) > 1
    assert trits(path).trits == stored_trits(path)
    assert stored_trits(path).startswith("++.....")


@pytest.mark.parametrize(
    ("board", "sfreq", "width", "per_packet", "period"),
    [("muse-2", 256, 8, 12, 65_536), ("muse-2016", 256, 7, 12, 65_536), ("ganglion", 200, 15, 2, 100)],
)
def test_muse_and_ganglion_layouts_through_the_playback_board(tmp_path, write, board, sfreq, width, per_packet, period):
    x = simulate("low:2,high:1", n_channels=4, sfreq=sfreq).samples
    at = np.delete(np.arange(len(x)), np.s_[264:288])
    file = write(
        "a.csv", formats.brainflow(x[at], sfreq, at, width, at // per_packet % period, formats.EPOCH + at / sfreq)
    )
    session = LiveSession("playback", tmp_path / "a.nbs", file=file, master_board=board).run()
    assert read_recording(session.path).gaps.tolist() == [[264, 24]]
    assert stored_trits(session.path) == trits(file).trits == "-.+"


def test_the_synthetic_board_streams_and_outlives_an_older_object(tmp_path):
    older = BrainFlowStream(find_board("synthetic"))
    with LiveSession("synthetic", tmp_path / "a.nbs", seconds=2) as session:
        del older
        gc.collect()
        step_until(session, lambda state: len(state["cells"]) == 1)
    assert (stored_trits(session.path), len(read_recording(session.path).channels)) == ("+", 16)


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("Muse 2", "muse-2"),
        ("38", "muse-2"),
        ("daisy", "cyton-daisy"),
        ("CYTON_DAISY_BOARD", "cyton-daisy"),
        (-1, "synthetic"),
        ("crown", "crown"),
        ("GANGLION_BOARD", "ganglion-dongle"),
    ],
)
def test_boards_go_by_friendly_name_brainflow_name_or_id(given, name):
    assert find_board(given).name == name


@pytest.mark.parametrize(
    ("board", "options", "advice"),
    [
        ("cyton", {"serial_port": "/no/such/port"}, "no port /no/such/port.*GPIO 6"),
        ("cyton-wifi", {}, "needs --ip-address"),
        ("emotibit", {}, "unknown EEG board"),
        ("playback", {}, "needs --file"),
    ],
)
def test_a_failed_connection_says_what_to_try_and_leaves_no_file(tmp_path, board, options, advice):
    with pytest.raises(NeurobisimError, match=advice):
        LiveSession(board, tmp_path / "a.nbs", **options).run()
    assert not list(tmp_path.iterdir())


def test_a_wrong_master_board_is_an_error_and_not_silence(tmp_path, write):
    file = write("a.csv", formats.brainflow(simulate("low:1").samples))
    with pytest.raises(NeurobisimError, match="24 columns, but muse-2 has 8"):
        LiveSession("playback", tmp_path / "a.nbs", file=file, master_board="muse-2")


@pytest.mark.parametrize("board", ["ganglion", "ganglion-dongle"])
def test_brainflow_is_asked_to_detect_a_ganglions_firmware(board):
    source = BrainFlowStream(find_board(board), serial_port="none")  # never opened, so nothing scans
    assert json.loads(source._shim.input_json)["other_info"] == "fw:auto"


def test_a_dongle_that_could_join_another_headset_is_not_reconnected():
    anyone, mine = (
        BrainFlowStream(find_board("ganglion-dongle"), serial_port="none", mac_address=address)
        for address in ("", "d2:b4:11:81:48:ad")
    )
    anyone.reconnect()
    assert ("--mac-address" in anyone.info.why_no_return, anyone.is_reconnecting) == (True, False)
    assert not mine.info.why_no_return


def test_a_macs_port_is_opened_by_the_name_that_does_not_hang(monkeypatch):
    layout_of(find_board("cyton"))  # so that BrainFlow has loaded this platform's library
    monkeypatch.setattr("sys.platform", "darwin")
    source = BrainFlowStream(find_board("cyton"), serial_port="/dev/tty.usbserial-DM01")
    assert json.loads(source._shim.input_json)["serial_port"] == "/dev/cu.usbserial-DM01"


def test_stopping_works_while_a_port_hangs(tmp_path, monkeypatch):
    hanging, freed, released = threading.Event(), threading.Event(), threading.Event()
    monkeypatch.setattr(BrainFlowStream, "_connect", lambda _: (hanging.set(), freed.wait()))
    monkeypatch.setattr(BrainFlowStream, "_release", lambda _: released.set())
    monkeypatch.setattr("neurobisim.devices.boards.brainflow_stream._CLOSE_WAIT_S", 0.1)
    session = LiveSession("cyton", tmp_path / "a.nbs", serial_port="hangs")
    threading.Thread(target=lambda: (hanging.wait(), session.stop())).start()
    with pytest.raises(NeurobisimError, match="cancelled"):
        session.run()
    with pytest.raises(NeurobisimError, match="still hangs"):
        LiveSession("cyton", tmp_path / "a.nbs", serial_port="another").run()
    freed.set()
    assert released.wait(10) and not list(tmp_path.iterdir())

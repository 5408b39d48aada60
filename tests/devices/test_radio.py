"""BrainFlow's real Bluetooth drivers, on the stand-in radio. Each scene is a process, and all run side by side."""

import os
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from apps import call
from stand_in_radio import Air, Athena, Ganglion, Muse, build, why_not

from neurobisim.devices import read_recording
from neurobisim.devices.boards import radio
from neurobisim.devices.boards.packet_order import PacketOrder
from neurobisim.devices.boards.stream import Chunk
from neurobisim.devices.loss import PacketCounter
from neurobisim.devices.recording import positions_of
from neurobisim.pipeline import App, LiveSession, NeurobisimError, history, simulate, trits

KINDS = {
    "muse-2": (Muse, "Muse-"),
    "muse-s": (Muse, "MuseS-"),
    "muse-athena": (Athena, "MuseS-"),
    "ganglion": (Ganglion, "Ganglion-"),
}


def until(has_happened):
    deadline = time.monotonic() + 60
    while not (found := has_happened()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def sent_at(saved, headset):
    """For each saved sample, the index of the one that was sent. They are found by their values alone."""
    from scipy.spatial import KDTree

    distance, index = KDTree(np.hstack([headset.samples[:-1], headset.samples[1:]])).query(
        np.hstack([saved.samples[:-1], saved.samples[1:]])
    )
    is_found = distance < 3 * headset.step
    assert (~is_found).sum() <= len(saved.gaps) + 2
    return index[is_found], positions_of(np.flatnonzero(is_found), saved.gaps)


def through_the_app(copy, board):
    kind, start = KINDS[board]
    signal = simulate("neutral:64,low:30,high:45", sfreq=kind.sfreq, n_channels=4).samples
    second = kind.sfreq // kind.size
    own = kind(f"{start}1A2B", signal, speed=30, lost=[20 * second, 80 * second], swapped=[70 * second], refusals=1)
    other, own.until = kind(f"{start}9F00"), 2 * second
    Air(copy, other, own)
    with App(port=0) as app:
        api, plan = f"{app.address}api/", {"board": board.replace("athena", "s"), "protocol": "calm", "minutes": 1}
        call(f"{api}people", "POST", {"name": "ada"})
        assert [one["name"] for one in call(f"{api}nearby", "POST")[1]["headsets"]] == [f"{start}1A2B", f"{start}9F00"]
        call(f"{api}person/ada/start", "POST", plan)
        assert "several headsets" in until(lambda: call(f"{api}run")[1]["error"])
        call(f"{api}person/ada/start", "POST", plan | {"serial_number": f"{start}1A2B"})
        until(lambda: call(f"{api}run")[1]["status"] != "connecting")
        state = call(f"{app.address}live/api/state")[1]
        assert (state["headset"], state["board"]) == (f"{start}1A2B", board)
        until(lambda: own.sent == own.until)
        call(f"{app.address}live/api/start", "POST")
        until(lambda: call(f"{app.address}live/api/state")[1]["status"] == "running")
        own.until = np.inf
        until(lambda: call(f"{api}run")[1]["status"] == "over")
    saved = read_recording(history("ada").sessions[0].path)
    sent, places = sent_at(saved, own)
    assert len(set(sent - places)) == 1 and saved.gaps[:, 1].tolist() == [kind.size] * 2
    as_sent = replace(saved, samples=signal[sent[0] + positions_of(np.arange(saved.n_samples), saved.gaps)])
    cells = trits(saved).trits
    assert sum(a != b for a, b in zip(cells, trits(as_sent).trits, strict=True)) <= 1
    assert cells[5:28].count("+") > 18 and cells[37:].count("-") > 18, cells
    assert (other.connections, history("ada").usual_headset(board)) == (0, f"{start}1A2B")


def through_a_dropout(copy, board):
    kind, start = KINDS[board]
    signal, second = np.random.default_rng(0).uniform(-40, 40, (150 * kind.sfreq, 4)), kind.sfreq // kind.size
    own, other = kind(f"{start}1A2B", signal, stalled=range(second, 2 * second)), kind(f"{start}9F00")
    other.is_in_range = False
    air = Air(copy, other, own)
    session = LiveSession(board, "a.nbs", baseline_seconds=0)
    (running := threading.Thread(target=session.run)).start()
    until(lambda: own.sent > 3 * second)
    own.leave()
    other.is_in_range = True
    scans = air.scans
    until(lambda: air.scans > scans)
    time.sleep(1)
    own.is_in_range = True
    back = until(lambda: own.is_streaming and own.sent)
    until(lambda: own.sent > back + 3 * second)
    session.stop()
    running.join()
    saved = read_recording("a.nbs")
    sent, places = sent_at(saved, own)
    assert (len(saved.gaps), other.connections) == (1, 0) and np.ptp(sent - places) < 0.15 * kind.sfreq, (
        saved.gaps,
        set(sent - places),
    )


def refusing(copy, _):
    athena, stubborn, other = Athena("MuseS-1A2B"), Muse("Muse-7C7C", refusals=9), Muse("Muse-9F00")
    Air(copy, athena, stubborn, other)
    history("ada").remember_headset("muse-2", "Muse-0001")
    for board, options, words in [
        ("muse-s", {}, "MuseS-1A2B is no muse-s. Use --board muse-athena"),
        ("muse-2", {"mac_address": stubborn.address.decode().lower()}, "cannot connect to muse-2"),
        ("muse-2", {"person": "ada"}, "Muse-0001, which was used last time, is not in range.* Muse-7C7C, Muse-9F00"),
    ]:
        with pytest.raises(NeurobisimError, match=words):
            LiveSession(board, "a.nbs", **options).run()
    assert not other.connections and not os.path.exists("a.nbs")


@pytest.mark.skipif(bool(why_not()), reason=str(why_not()))
def test_each_driver_gives_what_was_sent_and_takes_no_other_headset(tmp_path):
    scenes = [(scene, board) for scene in ("through_a_dropout", "through_the_app") for board in KINDS]
    copy, started = build(tmp_path), {}
    for scene in [*scenes, ("refusing", "")]:
        (folder := tmp_path / "-".join(scene)).mkdir()
        env = os.environ | {"XDG_DATA_HOME": str(folder), "PYTHONPATH": str(Path(__file__).parents[1])}
        command = [sys.executable, "-X", "faulthandler", __file__, copy, *scene]
        started[scene] = subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.PIPE, text=True)
    said = {scene: process.communicate()[1] for scene, process in started.items()}
    assert not (failed := [f"{scene}: {said[scene]}" for scene, one in started.items() if one.returncode]), "".join(
        failed
    )


def test_packets_are_put_in_order_and_one_that_is_too_late_stays_lost():
    order, found = PacketOrder(PacketCounter(100, samples=2), 200), []
    numbers = [96, 97, 99, 100, 98, *range(102, 126), 101, 126]
    for arrival, number in enumerate(numbers):
        packet = Chunk(np.full((2, 1), number, np.float32), np.full(2, float(arrival)), np.full(2, 100 + number % 100))
        found += filter(None, [order.ordered(packet)])
    assert np.concatenate([one.samples[::2, 0] for one in found]).tolist() == [*range(96, 101), *range(102, 127)]
    assert (np.diff(np.concatenate([one.stamps for one in found])) >= 0).all()


if __name__ == "__main__":
    radio.LISTEN_S = 0.5
    try:
        globals()[sys.argv[2]](Path(sys.argv[1]), sys.argv[3])
    except BaseException:
        sys.excepthook(*sys.exc_info())
        os._exit(1)
    os._exit(0)  # BrainFlow's destructors would call the stand-in after Python has gone

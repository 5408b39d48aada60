"""The live loop on 16 channels: delays from a window's last sample, and memory over 8 hours.

python benchmarks/live.py
"""

from __future__ import annotations

import multiprocessing
import socket
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from measure import describe_machine, require, table

from neurobisim.devices.boards.lsl import pylsl
from neurobisim.devices.boards.replay import ReplayStream
from neurobisim.devices.boards.stream import Chunk
from neurobisim.devices.simulator import Simulator
from neurobisim.pipeline import LiveSession, calibrate, simulate

SFREQ, CHANNELS = 250, 16
LATENCY_WINDOWS, LATENCY_SPEED = 600, 10
SENT_S, SENT_SPEED, FEEDBACK_HZ = 480, 4, 5

TRAINING: dict[str, Any] = {"metric": "smr", "inhibit": "theta", "rereference": "average", "reward_rate": 0.6}


class TimedStream(ReplayStream):
    """Notes the moment at which each window's last sample is read."""

    def open(self) -> None:
        super().open()
        self.read_at: list[float] = []
        self.feedback_at: list[float] = []

    def read(self) -> Chunk | None:
        chunk = super().read()
        if chunk is not None:
            self.read_at += [time.perf_counter()] * ((int(chunk.counts[-1]) + 1) // SFREQ - len(self.read_at))
            windows = (int(chunk.counts[-1]) + 1 - SFREQ) // (SFREQ // FEEDBACK_HZ) + 1
            self.feedback_at += [time.perf_counter()] * (windows - len(self.feedback_at))
        return chunk


def delays_ms(path: Path, **options: Any) -> np.ndarray:
    """Up to the moment that a subscriber in another thread has the cell, with the store and feedback running."""
    source = TimedStream(
        Simulator(f"neutral:{LATENCY_WINDOWS}", n_channels=CHANNELS, blinks=12, mains=50), LATENCY_SPEED
    )
    session = LiveSession(source, path, baseline_seconds=0, overwrite=True, **options)
    cells, published = session.subscribe(), []
    reader = threading.Thread(target=lambda: published.extend(time.perf_counter() for _ in cells))
    reader.start()
    session.run()
    reader.join()
    require(len(published) == LATENCY_WINDOWS, "cells are missing")
    return 1000 * (np.array(published) - source.read_at)


def _receive(kind: str, pipe: Any) -> None:
    """In a process of its own: the time at which each feedback message arrives, until they stop."""
    arrived = []
    if kind == "OSC":
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener, suppress(TimeoutError):
            listener.bind(("127.0.0.1", 0))
            listener.settimeout(5)
            pipe.send(listener.getsockname()[1])
            while message := listener.recv(1000):
                arrived += [time.perf_counter()] * message.startswith(b"/neurobisim/feedback")
    else:
        lsl = pylsl(network=False)
        pipe.send(None)
        inlet = lsl.StreamInlet(lsl.resolve_byprop("name", "neurobisim-feedback")[0])
        inlet.open_stream()
        pipe.send(None)
        while inlet.pull_sample(5)[0]:
            arrived.append(time.perf_counter())
    pipe.send(arrived)


def sent_delays_ms(path: Path, kind: str, **options: Any) -> np.ndarray:
    """Up to the moment that another process has the feedback message."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    context.Process(target=_receive, args=(kind, theirs), daemon=True).start()
    port = ours.recv()
    source = TimedStream(Simulator(f"neutral:{SENT_S}", n_channels=CHANNELS, blinks=12, mains=50), SENT_SPEED)
    sending = {"osc": port} if port else {"outlets": "feedback", "network": True}
    with LiveSession(source, path, overwrite=True, **sending, **options) as session:
        if not port:
            ours.recv()
            source.open()  # its clock starts again, now that the receiver listens
        while session.step():
            time.sleep(0.005)
    arrived = ours.recv()
    require(len(arrived) == len(source.feedback_at), "messages are missing")
    return 1000 * (np.array(arrived) - source.feedback_at)


def bare_spectrum_ms() -> float:
    """The peer: MNE's spectrum of one such window, and nothing else."""
    from mne.time_frequency import psd_array_welch

    window, times = np.random.default_rng(0).normal(size=(CHANNELS, SFREQ)), []
    for _ in range(200):
        time.sleep(0.01)
        start = time.perf_counter()
        psd_array_welch(window, SFREQ, n_fft=SFREQ, window="hann", verbose="error")
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times))


def megabytes_by_hour(path: Path) -> list[float]:
    source = ReplayStream(Simulator("neutral:28800", n_channels=CHANNELS, blinks=12, mains=50, dropouts=0.2), 0)
    sizes: list[float] = []
    deaf = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    deaf.bind(("127.0.0.1", 0))
    sending: dict[str, Any] = {"osc": deaf.getsockname()[1], "outlets": "eeg", "network": True}
    with deaf, LiveSession(source, path, overwrite=True, **TRAINING, **sending) as session:
        while session.step():
            if session.state()["seconds"] >= 3600 * (len(sizes) + 1) - 10:
                sizes.append(psutil.Process().memory_info().rss / 1e6)
    return sizes


def main(path: Path) -> None:
    pylsl(network=False)  # the first call decides, so the outlets are announced on this machine only
    sizes = megabytes_by_hour(path)
    table(
        ["Simulated hour", *map(str, range(1, len(sizes) + 1))], [["Resident MB", *(f"{size:.0f}" for size in sizes)]]
    )
    rest = calibrate(resting := simulate("neutral:60", seed=9, n_channels=CHANNELS))
    reference = simulate(f"neutral:{LATENCY_WINDOWS}", n_channels=CHANNELS, blinks=12, mains=50)
    cases = {
        "defaults": {},
        "with a reference": {"reference": reference},
        "`--preset state`": {"preset": "state", "baseline": rest},
        "with a target": {"target": calibrate(resting, target=simulate("high:60", seed=8, n_channels=CHANNELS))},
    }
    peer, rows = bare_spectrum_ms(), []
    for name, options in cases.items():
        median, high = np.percentile(delays_ms(path, **options), (50, 99))
        rows.append([f"A cell, {name}", f"{median:.1f} ms", f"{high:.1f} ms", f"{median / peer:.1f}x"])
    training = TRAINING | {"baseline": resting}
    for kind in ("OSC", "LSL"):
        median, high = np.percentile(sent_delays_ms(path, kind, **training), (50, 99))
        rows.append([f"Feedback, by {kind}", f"{median:.1f} ms", f"{high:.1f} ms", f"{median / peer:.1f}x"])
    table(["Delay", "Median", "99th percentile", f"Median against MNE's bare spectrum ({peer:.2f} ms)"], rows)


if __name__ == "__main__":
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch, "session.nbs"))

"""A Cyton's USB dongle on a pseudo-terminal, for BrainFlow's real driver to talk to. POSIX only."""

from __future__ import annotations

import os
import select
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..simulator import Simulator
from .catalogue import CYTON_UV_PER_COUNT

_FRAMES_PER_S = 250
_TICK_S = 0.004


class EmulatedCyton:
    """Streams the simulator's ``course``, over and over, to whoever opens `port`.

    Like a real board it keeps sampling through faults. With ``daisy``, two frames make one sample.
    """

    def __init__(self, course: str = "high:60", daisy: bool = False, seed: int = 0) -> None:
        self._simulator = Simulator(course, seed, 16 if daisy else 8, 125 if daisy else 250)
        self._daisy = daisy
        self._folder = tempfile.TemporaryDirectory(prefix="cyton-")
        self.port = str(Path(self._folder.name, "dongle"))
        self._lock = threading.Lock()
        self._ends: tuple[int, int] | None = None
        self._frames = self._payloads()
        self._started: float | None = None
        self._sent = self._count = self._to_drop = 0
        self._quiet_until, self._deliver_late = 0.0, False
        self._outbox = bytearray()
        self._running = True
        self.plug_in()
        self._thread = threading.Thread(target=self._serve, name="emulated-cyton", daemon=True)
        self._thread.start()

    def __enter__(self) -> EmulatedCyton:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def drop(self, frames: int) -> None:
        """Lose the next frames on the radio."""
        with self._lock:
            self._to_drop += frames

    def silence(self, seconds: float, deliver_late: bool = False) -> None:
        """Send nothing for a while. What was sampled meanwhile is lost, or with ``deliver_late`` follows."""
        with self._lock:
            self._quiet_until, self._deliver_late = time.monotonic() + seconds, deliver_late

    def unplug(self) -> None:
        with self._lock:
            if self._ends:
                os.unlink(self.port)
                for end in self._ends:
                    os.close(end)
            self._ends = self._started = None

    def plug_in(self) -> None:
        import pty
        import tty

        with self._lock:
            if self._ends is None:
                self._ends = pty.openpty()
                tty.setraw(self._ends[1])
                os.set_blocking(self._ends[0], False)
                os.symlink(os.ttyname(self._ends[1]), self.port)
                self._outbox.clear()

    def close(self) -> None:
        self._running = False
        self._thread.join()
        self.unplug()
        self._folder.cleanup()

    def _payloads(self) -> Iterator[bytes]:
        """Eight 24-bit values a frame. A Daisy sends channels 9 to 16 first, in the even frame."""
        while True:
            for samples, _ in self._simulator.blocks():
                counts = np.round(samples / CYTON_UV_PER_COUNT).astype(">i4")
                frames = np.roll(counts, 8, axis=1) if self._daisy else counts
                yield from map(np.ndarray.tobytes, frames.view(np.uint8).reshape(-1, 8, 4)[:, :, 1:])

    def _serve(self) -> None:
        while self._running:
            with self._lock, suppress(BlockingIOError):
                if self._ends:
                    self._tick(self._ends[0])
            time.sleep(_TICK_S)

    def _tick(self, end: int) -> None:
        now = time.monotonic()
        quiet = now < self._quiet_until
        for command in os.read(end, 64) if select.select([end], [], [], 0)[0] else b"":
            if command == ord("s"):
                self._started = None
                self._outbox.clear()
            elif command == ord("b"):
                if self._daisy and self._count % 2:
                    next(self._frames)
                self._started, self._sent, self._count = now, 0, 0
            elif command in b"vd" and not quiet:
                self._outbox += b"OpenBCI V3 8-16 channel, emulated\n$$$"
        while self._started is not None and self._sent < (now - self._started) * _FRAMES_PER_S:
            frame = bytes([0xA0, self._count]) + next(self._frames) + bytes(6) + b"\xc0"
            self._sent, self._count = self._sent + 1, (self._count + 1) % 256
            if self._to_drop:
                self._to_drop -= 1
            elif self._deliver_late or not quiet:
                self._outbox += frame
        if self._outbox and not quiet:
            del self._outbox[: os.write(end, self._outbox)]

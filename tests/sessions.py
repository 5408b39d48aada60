"""Helpers for tests of live sessions."""

import os
import sqlite3
import sys
import time
from collections import deque
from contextlib import closing

import numpy as np

from neurobisim.devices.boards.catalogue import BYTE_COUNTER
from neurobisim.devices.boards.stream import Chunk, StreamInfo
from neurobisim.devices.recording import positions_of

COMMAND = [sys.executable, "-m", "neurobisim.pipeline"]


class ScriptedBoard:
    """Delivers a recording as a Cyton would, in given chunks, and is the clock too. Nothing sleeps."""

    is_reconnecting = False

    def __init__(self, recording, cuts):
        self.info = StreamInfo("scripted", recording.sfreq, recording.channels, counter=BYTE_COUNTER)
        at = positions_of(np.arange(recording.n_samples), recording.gaps)
        parts = (np.split(array, cuts) for array in (recording.samples, at / recording.sfreq, at % 256))
        self.chunks = deque(Chunk(*part) for part in zip(*parts, strict=True) if len(part[0]))
        self.now, self.silent, self.reconnections = 0.0, False, 0

    def clock(self):
        return self.now

    @property
    def finished(self):
        return not self.chunks

    def read(self):
        if self.silent:
            return None
        self.now = max(self.now, self.chunks[0].stamps[-1])
        return self.chunks.popleft()

    def reconnect(self):
        self.reconnections += 1

    def open(self): ...

    def close(self): ...


def query(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


def stored_trits(path):
    return "".join(cell for (cell,) in query(path, "SELECT cell FROM cells ORDER BY number"))


def step_until(session, condition, limit_s=40):
    deadline = time.monotonic() + limit_s
    while not condition(session.state()):
        assert time.monotonic() < deadline, session.state()
        assert session.step()
        time.sleep(0.005)


def picture(page, name):
    """A screenshot to look at, if SCREENSHOTS names a folder."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png")

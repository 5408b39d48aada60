"""The `sequence` and `changes` models."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ..cells import NOTHING, SYMBOLS, Cells, runs
from ..lts import LTS
from .track import ModelSettings, Session


def chain(cells: Cells) -> LTS:
    """One transition per cell."""
    n = len(cells)
    offsets = np.minimum(np.arange(n + 2, dtype=np.int32), n)
    return LTS(offsets, cells.astype(np.int32) + 1, np.arange(1, n + 1, dtype=np.int32), tuple(SYMBOLS))


def sequence(session: Session, settings: ModelSettings) -> LTS:
    return chain(session.cells)


class LevelTracker:
    """A new level counts once it has filled ``dwell`` cells since the last counted level was last seen."""

    def __init__(self, dwell: int) -> None:
        self._dwell, self._level = dwell, NOTHING
        self._candidates: dict[int, list[int]] = {}

    def see(self, level: int, window: int, length: int = 1) -> int | None:
        """Take a run of equal cells. If that makes its level count, return the window where it began."""
        if level == NOTHING:
            return None
        candidate = self._candidates.setdefault(level, [window, 0])
        candidate[1] += length
        if level != self._level and candidate[1] < self._dwell:
            return None
        is_new, self._level, self._candidates = level != self._level, level, {}
        return candidate[0] if is_new else None

    def leading(self) -> list[int]:
        """The first window of the commonest level so far, for a session too short for any to count."""
        return [window for window, _ in sorted(self._candidates.values(), key=lambda c: -c[1])[:1]]


def change_windows(session: Session, settings: ModelSettings) -> NDArray[np.intp]:
    """The window at which each new level begins."""
    windows = np.flatnonzero(session.cells != NOTHING)
    starts, lengths = runs(session.cells[windows])
    if (dwell := session.cells_in(settings.dwell)) == 1:
        return windows[starts]
    tracker = LevelTracker(dwell)
    seen = map(tracker.see, session.cells[windows[starts]].tolist(), windows[starts].tolist(), lengths.tolist())
    return np.array([window for window in seen if window is not None] or tracker.leading(), np.intp)


def changes(session: Session, settings: ModelSettings) -> LTS:
    return chain(session.cells[change_windows(session, settings)])

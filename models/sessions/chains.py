"""What the models share whose system is a chain of cells."""

from __future__ import annotations

from abc import abstractmethod

import numpy as np
from numpy.typing import NDArray

from ..cells import SYMBOLS, Cells
from ..lts import LTS
from .model import Model
from .track import Pair, Track


def run_of(letters: NDArray[np.integer], labels: tuple[str, ...]) -> LTS:
    """One transition per letter, which indexes ``labels``."""
    n = len(letters)
    offsets = np.minimum(np.arange(n + 2, dtype=np.int32), n)
    return LTS(offsets, letters.astype(np.int32), np.arange(1, n + 1, dtype=np.int32), labels)


def chain(cells: Cells) -> LTS:
    """One transition per cell."""
    return run_of(cells + 1, tuple(SYMBOLS))


def score_words(track: Track, window: int) -> str:
    focus = track.focus_at(window)
    return "" if focus is None else f" ({focus:.2f})"


class ChainModel(Model):
    """It picks some windows, and each one's cell is a step."""

    @abstractmethod
    def step_windows(self, track: Track) -> NDArray[np.intp]: ...

    def counted(self, track: Track) -> Cells:
        return track.cells[self.step_windows(track)]

    def lts(self, track: Track) -> LTS:
        return chain(self.counted(track))

    def answer(self, pair: Pair, holds: bool, reason: str) -> str:
        first, second = map(self.course, pair)
        return f"The same. Both were {first}." if holds else f"Different. A was {first}. B was {second}."

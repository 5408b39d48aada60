"""The `sequence` model: every cell, in order."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ..cells import NOTHING, WORDS
from ..lts import LTS
from .chains import ChainModel, score_words
from .following import ChainFollower, Follower
from .model import Parting
from .track import Mask, Pair, Track


def _state(track: Track, window: int) -> str:
    if window >= len(track.cells):
        return "had ended"
    cell = int(track.cells[window])
    return "had no usable signal" if cell == NOTHING else f"was {WORDS[cell]}{score_words(track, window)}"


class CellByCell(ChainModel):
    question = "identical cells, window by window?"
    agreement = "The sessions have the same cell in every window."
    difference = (
        "the cells in which both have a signal and their levels differ. Signal that only one has lost, and the end of "
        "a longer session, also count against sameness, but are not shaded."
    )
    counts_cells = is_exact = True

    def step_windows(self, track: Track) -> NDArray[np.intp]:
        return np.arange(len(track.cells))

    def parting(self, pair: Pair, step: int) -> Parting:
        first, second = (_state(track, step) for track in pair)
        if first.startswith("was focused") and second.startswith("was unfocused"):
            second = f"was not{score_words(pair[1], step)}"
        here, there = (track.clock_at(step) for track in pair)
        other = "B" if there == here else f"B (at its {there})"
        return Parting(f"At {here} A {first} and {other} {second}.", (step, step))

    def differing(self, pair: Pair, side: int) -> Mask:
        own, other = pair[side].cells, pair[1 - side].cells[: len(pair[side].cells)]
        other = np.pad(other, (0, len(own) - len(other)), constant_values=NOTHING)
        return (own != other) & (own != NOTHING) & (other != NOTHING)

    def answer(self, pair: Pair, holds: bool, reason: str) -> str:
        first, second = map(self.course, pair)
        shorter = min(pair, key=lambda track: len(track.cells))
        shared = len(shorter.cells)
        differ = int(np.count_nonzero(pair[0].cells[:shared] != pair[1].cells[:shared]))
        if not holds and not differ:
            return f"The same until one ends, at {shorter.clock_at(shared)}."
        if not holds and (differ <= 0.05 * shared or first == second):
            return f"Not identical: {differ:,} of {shared:,} cells differ. A was {first}, and B was {second}."
        return super().answer(pair, holds, reason)

    def follower(self, reference: LTS, step_s: float, name: str) -> Follower:
        return ChainFollower(reference, step_s, name, lambda cell, window: window)

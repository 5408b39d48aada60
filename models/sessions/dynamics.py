"""The `dynamics` model: which moves between levels a session makes, whenever it makes them."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..budget import Undecided
from ..cells import NOTHING, Cells, to_text, word_of
from ..helpers.words import plural, some
from ..lts import LTS
from .following import CountingFollower, Follower
from .model import Model, Parting
from .track import Mask, Pair, Track


def count_moves(cells: Cells, context: int) -> Counter[str]:
    """How often each spell of ``context + 1`` cells occurs. None reaches across a `nothing`."""
    if len(cells) <= context:
        return Counter()
    spells = np.lib.stride_tricks.sliding_window_view(cells, context + 1)
    spells = spells[(spells != NOTHING).all(axis=1)]
    codes = (spells + 1) @ 5 ** np.arange(context + 1)
    _, first, counts = np.unique(codes, return_index=True, return_counts=True)
    return Counter({to_text(spells[index]): int(count) for index, count in zip(first, counts, strict=True)})


@dataclass(frozen=True)
class Dynamics(Model):
    context: int
    min_count: int | None

    question = "the same moves between levels?"
    agreement = "The sessions make the same moves between levels."
    difference = "the cells of each move that counts in one session and not in the other."
    counts_cells = True

    @property
    def least(self) -> int:
        return self.min_count or 2

    def _kept(self, moves: Counter[str]) -> list[str]:
        return sorted(move for move, count in moves.items() if count >= self.least)

    def _built(self, moves: Counter[str]) -> LTS:
        kept = [(move[:-1], move[-1], move[1:]) for move in self._kept(moves)]
        if not kept:
            raise Undecided(f"makes no move {self.least} times. Record for longer, or lower --min-count.")
        contexts = sorted({state for source, _, target in kept for state in (source, target)})
        return LTS.from_triples([("start", f"at {context}", context) for context in contexts] + kept)

    def lts(self, track: Track) -> LTS:
        return self._built(count_moves(track.cells, self.context))

    def class_words(self, track: Track) -> str:
        moves = self._kept(count_moves(track.cells, self.context))
        told = (f"stays {word_of(m[0])}" if len(set(m)) == 1 else "goes " + " to ".join(map(word_of, m)) for m in moves)
        return some(told, joint="; ")

    def parting(self, pair: Pair, step: int) -> Parting:
        counts = [count_moves(track.cells, self.context) for track in pair]
        count, side, move = max(
            (count, side, move)
            for side in (0, 1)
            for move, count in counts[side].items()
            if count >= self.least > counts[1 - side][move]
        )
        window, rare = pair[side].trits.index(move) + self.context, counts[1 - side][move]
        source, target = " then ".join(map(word_of, move[:-1])), word_of(move[-1])
        verb = f"stays {target}" if len(set(move)) == 1 else f"goes from {source} to {target}"
        other = f"only {plural(rare, 'time')}, short of --min-count {self.least}" if rare else "never does"
        own = f"{'AB'[side]} {verb} {count:,} times (first at {pair[side].clock_at(window)})"
        return Parting.on_one_side(f"{own}, and {'AB'[1 - side]} {other}.", side, window)

    def differing(self, pair: Pair, side: int) -> Mask:
        own, other = (set(self._kept(count_moves(pair[at].cells, self.context))) for at in (side, 1 - side))
        found, trits = super().differing(pair, side), pair[side].trits
        for move in own - other:
            for match in re.finditer(f"(?={re.escape(move)})", trits):
                found[match.start() : match.start() + len(move)] = True
        return found

    def follower(self, reference: LTS, step_s: float, name: str) -> Follower:
        def newest(track: Track) -> Counter[str]:
            return count_moves(track.cells[-self.context - 1 :], self.context)

        return CountingFollower(reference, step_s, name, self.least, self._built, newest)

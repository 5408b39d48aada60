"""Classes in one pass from a system's ends, if it has no cycle, or none once a few of its transitions are cut.

A cut transition shows only the block of its target. Transitions are cut by kind, and bisimilar states answer each
other with transitions of one kind, so a pass never parts them. It sees to any depth between two cuts, where a round
sees one step. Passes repeat until the blocks that the cuts show are the classes that were found.
"""

from __future__ import annotations

from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..budget import Budget
from ..lts import LTS
from ..native import I32
from . import graph_kernels as kernels
from .graphs import colour_numbers

Classes = tuple[I32, int]

MAX_PASSES = 4
_CUT_ALL_AT, _MAX_TRIES = 4, 8
_RARE_SHARE, _DEEP_SHARE = 1 / 64, 2 / 3
"""How many targets the cuts may have for each transition: in any system, and in one on which rounds have given up."""
_SAMPLE, _KIND_BITS = 20_000, 16


def acyclic_classes(
    lts: LTS, tau: int, budget: Budget, engine: str, pair: tuple[int, int] | None = None
) -> Classes | None:
    """Branching classes, or strong ones if ``tau`` is -1, where every cycle has a rare label.

    None if it has other cycles, or if a pass parts ``pair``.
    """
    if engine == "numpy":
        return None
    cuts = _Cuts(lts.label, lts.target, len(lts.labels), tau, _RARE_SHARE)
    if not (cuts.is_allowed.any() or np.any(lts.offsets[1:] == lts.offsets[:-1])):  # with no end, there is a cycle
        return None
    return _in_passes(lts, tau, colour_numbers(lts), cuts, pair, budget, engine)


def deep_classes(lts: LTS, block: I32, budget: Budget, engine: str, pair: tuple[int, int] | None) -> Classes | None:
    """Branching classes from the blocks of some rounds, which tell more kinds of transition apart than labels do."""
    if engine == "numpy":
        return None
    start, end = np.repeat(block, np.diff(lts.offsets)), block[lts.target]
    mixed = start * np.int32(0x3D4D51CB) + end * np.int32(0x2C1B3C6D) + (lts.label + 1) * np.int32(0x5BD1E995)
    kind, inert = (mixed.view(np.uint32) >> 32 - _KIND_BITS).view(np.int32), 1 << _KIND_BITS
    kind[(lts.label == lts.tau) & (start == end)] = inert
    cuts = _Cuts(kind, lts.target, inert + 1, inert, _DEEP_SHARE)
    return _in_passes(lts, lts.tau, block, cuts, pair, budget, engine)


class _Cuts:
    """Which kinds of transition are cut: the rarest, but never ``kept``. Any choice is sound.

    A kind is rare if a sample shows few targets for it. So is a reset that every state has.
    """

    def __init__(self, kind: I32, target: I32, n_kinds: int, kept: int, share: float) -> None:
        sample: NDArray[np.intp] | slice = slice(None)
        if len(kind) > _SAMPLE:  # steps of the golden ratio fall in with no period
            sample = np.sort((np.arange(_SAMPLE) * (5**0.5 - 1) / 2 % 1 * len(kind)).astype(np.intp))
        moves = np.sort(kind[sample].astype(np.int64) << 32 | target[sample])
        weights = np.bincount(moves[np.diff(moves, prepend=-1) != 0] >> 32, minlength=n_kinds)
        if kept >= 0:
            weights[kept] = len(moves) + 1
        order = np.argsort(weights, kind="stable")
        self.kind, self.is_cut = kind, np.zeros(n_kinds, np.uint8)
        self._rank, self._tries, self._target, self._share = np.argsort(order), 0, target, share
        total = np.cumsum(weights[order])[self._rank]
        self.is_allowed, self._is_rare = total <= share * len(moves), total <= _RARE_SHARE * len(moves)

    def open(self, cycle: I32) -> bool:
        """Cut the rarest of these transitions, if that is allowed. After a few cycles, cut all that is rare too."""
        self._tries += 1
        kinds = self.kind[cycle]
        rarest = kinds[np.argmin(self._rank[kinds])]
        if self._tries > _MAX_TRIES or not self.is_allowed[rarest]:
            return False
        self.is_cut[rarest] = 1
        if self._tries != _CUT_ALL_AT:
            return True
        self.is_cut[self._is_rare] = 1
        # Of a large alphabet the sample misses most, and together those are not rare.
        return np.count_nonzero(np.bincount(self.targets())) <= 2 * self._share * len(self.kind)

    def targets(self) -> I32:
        return self._target[self.is_cut.view(bool)[self.kind]]


def _in_passes(
    lts: LTS, tau: int, colour: I32, cuts: _Cuts, pair: tuple[int, int] | None, budget: Budget, engine: str
) -> Classes | None:
    n, m, passes = lts.n_states, lts.n_transitions, 0
    name, slots = kernels.acyclic_classes.sized(n + m, budget, engine), 2 << n.bit_length()
    frames, keys = np.empty(2 * n, np.int32), np.empty(m, np.int64)
    while passes < MAX_PASSES:
        block = np.full(n, -2, np.int32)
        tables = (frames, np.zeros(3 * n + 6, np.int32), keys, np.zeros(slots, np.int32), slots - 1)
        (count,) = budget.run(partial(name, n, tau, *lts.arrays, colour, cuts.kind, cuts.is_cut, block, *tables))
        if count < 0:
            states, path = frames[: -2 * count].reshape(-1, 2).T
            if not cuts.open(path[np.argmax(states == lts.target[path[-1]]) :]):
                return None
        elif pair and block[pair[0]] != block[pair[1]]:
            return None
        elif not cuts.is_cut.any() or _stay_together(cuts.targets(), colour, block):
            return block, count
        else:
            colour, passes = block, passes + 1
    return None


def _stay_together(states: I32, before: I32, after: I32) -> bool:
    """Whether those of the states that shared a block still do."""
    became = np.empty(before.max() + 1, np.int32)
    became[before[states]] = after[states]
    return np.array_equal(became[before[states]], after[states])

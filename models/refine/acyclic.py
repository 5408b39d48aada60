"""Classes in one pass from a system's ends, if it has no cycle, or none once a few of its labels are cut.

A transition with a cut label shows only the block of its target. Bisimilar states answer each other with the same
label, so a pass never parts them. It sees to any depth between two cuts, where a round sees one step. Passes repeat
until the blocks that the cuts show are the classes that were found.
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
from .partition import Classes

MAX_PASSES = 4
_RARE_SHARE = 1 / 64
"""How many targets the cut labels may have, for each transition of the system."""
_SINGLE_CUTS = 3
_SAMPLE = 20_000


def acyclic_classes(
    lts: LTS, tau: int, budget: Budget, engine: str, pair: tuple[int, int] | None = None
) -> Classes | None:
    """Branching classes, or strong ones if ``tau`` is -1, where every cycle has a rare label.

    None if there are other cycles, if a few passes do not settle, or if one parts ``pair``.
    """
    n, m, passes = lts.n_states, lts.n_transitions, 0
    if engine == "numpy":
        return None
    cuts = _Cuts(lts, tau)
    if not (cuts.is_rare.any() or np.any(lts.offsets[1:] == lts.offsets[:-1])):  # with no end, there is a cycle
        return None
    name, slots = kernels.acyclic_classes.sized(n + m, budget, engine), 2 << n.bit_length()
    colour, frames, keys = colour_numbers(lts), np.empty(2 * n, np.int32), np.empty(m, np.int64)
    while passes < MAX_PASSES:
        block = np.full(n, -2, np.int32)
        tables = (frames, np.zeros(3 * n + 6, np.int32), keys, np.zeros(slots, np.int32), slots - 1)
        (count,) = budget.run(partial(name, n, tau, *lts.arrays, colour, cuts.is_cut.view(np.uint8), block, *tables))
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


class _Cuts:
    """Which labels are cut. Any choice but the hidden label is sound, and the rarest leave a pass the most to see.

    A label is rare if a sample shows few targets for it. So is a reset that every state has.
    """

    def __init__(self, lts: LTS, tau: int) -> None:
        sample: NDArray[np.integer] | slice = slice(None)
        if lts.n_transitions > _SAMPLE:  # cubes fall in with no period of the system
            sample = np.sort(np.arange(_SAMPLE, dtype=np.int64) ** 3 * 1009 % (2**31 - 1) % lts.n_transitions)
        moves = np.sort(lts.label[sample].astype(np.int64) << 32 | lts.target[sample])
        self._weights = np.bincount(moves[np.diff(moves, prepend=-1) != 0] >> 32, minlength=len(lts.labels))
        if tau >= 0:
            self._weights[tau] = len(moves) + 1
        order = np.argsort(self._weights, kind="stable")
        self._lts = lts
        self.is_rare, self.is_cut = np.zeros((2, len(order)), bool)
        self.is_rare[order] = np.cumsum(self._weights[order]) <= _RARE_SHARE * len(moves)

    def open(self, cycle: I32) -> bool:
        """Cut the rarest label of these transitions, if one is rare. After a few cycles, cut all that are."""
        labels = self._lts.label[cycle]
        labels = labels[self.is_rare[labels]]
        if not len(labels):
            return False
        if np.count_nonzero(self.is_cut) < _SINGLE_CUTS:
            self.is_cut[labels[np.argmin(self._weights[labels])]] = True
            return True
        self.is_cut[self.is_rare] = True
        # Of a large alphabet the sample misses most, and together those are not rare.
        return int(np.count_nonzero(np.bincount(self.targets()))) <= 2 * _RARE_SHARE * self._lts.n_transitions

    def targets(self) -> I32:
        return self._lts.target[self.is_cut[self._lts.label]]

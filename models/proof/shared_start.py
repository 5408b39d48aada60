"""The stretch in which two states have no choice. They are related just if the two at its end are."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..budget import Budget
from ..lts import LTS
from ..refine.graph_kernels import lockstep
from ..refine.graphs import colour_numbers
from .formula import Formula, Op
from .line import Line
from .strategy import Strategy


class SharedStart:
    """With a weak ``modality`` it ends a step early, as that would also pass the hidden steps after the last."""

    def __init__(self, lts: LTS, pair: tuple[int, int], modality: Op, budget: Budget, engine: str) -> None:
        n, is_weak = lts.n_states, modality != Op.DIAMOND
        lefts, rights = np.empty(n + 1, np.int32), np.empty(n + 1, np.int32)
        lefts[0], rights[0] = pair
        walk = lockstep.sized(n, budget, engine)
        steps = walk(n, lts.tau if is_weak else -1, *lts.arrays, colour_numbers(lts), lefts, rights)
        steps = 0 if steps == n else max(0, steps - is_weak)  # so many go round for ever
        self._lefts, self._rights, self._modality = lefts[:steps].copy(), rights[:steps].copy(), modality
        self._events, self.end = lts.label[lts.offsets[self._lefts]], (int(lefts[steps]), int(rights[steps]))

    def line(self, strategy: Strategy, budget: Budget) -> Line:
        line = strategy.line(self.end, budget)
        events, lefts, rights = (
            np.concatenate([first, np.asarray(then, np.int32)])
            for first, then in ((self._events, line.events), (self._lefts, line.lefts), (self._rights, line.rights))
        )
        return replace(line, events=events, lefts=lefts, rights=rights, forced=len(self._events))

    def formula(self, strategy: Strategy, budget: Budget) -> Formula:
        return strategy.formula(self.end, budget).under(self._modality, self._events)

"""One subset construction within a given room, and what it found."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..helpers.progress import progress
from ..proof.line import Line
from . import subset_kernels as kernels
from .finding import Question
from .invariant import Invariant
from .subset_kernels import BEFORE, LABEL, SET, STATE, WIDTH

_RANKS = 1024
"""Sets above this size count as equally large."""


class _Indexed:
    """A sequence whose items are made when they are asked for."""

    def __init__(self, item: Callable[[int], Any]) -> None:
        self._item = item

    def __getitem__(self, index: int) -> Any:
        return self._item(index)


class Search(Invariant):
    """Of a quotient, whose moves are sorted. Breadth first, it finds a shortest counterexample.

    With ``smallest_first`` it follows the traces that leave the other side the fewest states. Those are the nearest to
    failing and cover the most, so it goes far deeper in the same room.
    """

    def __init__(
        self, question: Question, tau: int, both_ways: bool, failures: bool, room: int, smallest_first: bool
    ) -> None:
        lts, budget, ranks = question.lts, question.budget, _RANKS if smallest_first else 0
        progress("Subset construction: up to %d states", room)
        self._lts, self._tau, self._totals = lts, tau, np.zeros(7, np.int64)
        slots, heads = 2 << (room + 4).bit_length(), WIDTH * (room + 4)
        nodes, self._starts = np.zeros(heads + lts.n_states, np.int32), np.zeros(room + 8, np.int32)
        nodes[0], self._members = heads, np.empty(8 * room + 2 * lts.n_states + 16, np.int64)
        task = (*question.pair, 1 + both_ways, tau, failures, ranks, room, slots - 1, *lts.arrays)
        pairs = (nodes, np.zeros(4 * ranks + 4, np.int32), np.zeros(slots, np.int64))
        sets = (self._starts, self._members, np.zeros(slots, np.int32), np.zeros(slots, np.int64))
        scratch = (np.zeros(lts.n_states, np.int32), np.zeros(len(lts.labels), np.int32), self._totals, budget.stop)
        search = kernels.search.sized(8 * room + lts.n_transitions, budget, question.engine)
        (outcome,) = budget.run(partial(search, *task, *pairs, *sets, *scratch))
        self.is_full, self.holds = outcome == kernels.FULL, outcome == kernels.INCLUDED
        self._is_refusal = outcome == kernels.REFUSAL
        self._nodes = nodes[: WIDTH * (self._totals[kernels.N_NODES] + 1)].reshape(-1, WIDTH)

    def pairs(self) -> list[list[int]]:
        nodes = self._nodes[1:]
        return list(nodes[nodes[:, BEFORE] != kernels.COVERED][:, [STATE, SET]].tolist())

    def sets(self) -> list[list[int]]:
        starts = self._starts[: self._totals[kernels.N_SETS] + 1].tolist()
        members = self._members[: starts[-1]].tolist()
        return [members[start:end] for start, end in itertools.pairwise(starts)]

    def _others(self, node: int) -> frozenset[int]:
        number = self._nodes[node, SET]
        return frozenset(self._members[self._starts[number] : self._starts[number + 1]].tolist())

    def _refused(self, node: int) -> tuple[int, ...]:
        """Labels that the node's stable state refuses, of which each stable state of the others offers one."""
        offered = {label for label, _ in self._lts.moves(int(self._nodes[node, STATE]))}
        more = ({label for label, _ in self._lts.moves(other)} - offered for other in self._others(node))
        return tuple(sorted(set().union(*(labels for labels in more if self._tau not in labels))))

    def line(self) -> Line:
        nodes, node = self._nodes.ravel().data, int(self._totals[kernels.AT_NODE])
        events, path = [], [node]
        while nodes[WIDTH * node + BEFORE]:
            event, node = nodes[WIDTH * node + LABEL], nodes[WIDTH * node + BEFORE]
            if event != self._tau:
                events.append(event)
                path.append(node)
        path.reverse()
        side, own = nodes[WIDTH * node + LABEL], self._nodes[path, STATE].tolist()
        others = _Indexed(lambda at: self._others(path[at]))
        lefts, rights = (others, own) if side else (own, others)
        if self._is_refusal:
            return Line(events[::-1], lefts, rights, "refusal", refused=self._refused(path[-1]))
        return Line(events[::-1], lefts, rights, "event", side, int(self._totals[kernels.AT_LABEL]), forced=len(events))

"""Trace and stable-failures inclusion: a breadth-first subset construction on the quotient."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from ..budget import Budget
from ..lts import LTS
from ..progress import progress
from ..proof.formula import Formula, FormulaBuilder, Op
from ..proof.line import Line
from ..proof.walker import Walker
from ..refine.coarsest import Reduction
from . import subset_kernels as kernels
from .finding import Fails, Holds, Question
from .membership import walked

_FIRST_ROOM, _GROWTH, _MOST_ROOM = 512, 8, 200_000_000


def includes(question: Question, weak: bool, both_ways: bool = False, failures: bool = False) -> Holds | Fails:
    """Whether the first state's traces (and failures) are the second's. A counterexample is a shortest."""
    lts, budget = question.lts, question.budget
    if not (both_ways or failures) and (walk := walked(question)) is not None:
        if walk.is_allowed:
            return Holds(np.arange(lts.n_states, dtype=np.int32), walk)
        done = len(walk.states) - 1
        line = Line(walk.events[:done], range(done + 1), walk.states, "event", 0, int(walk.events[done]), forced=done)
        return Fails(_formula(line, lts, weak, budget), line, Walker(lts, False, budget))
    reduction = Reduction(lts, budget, question.engine, hides=weak, keeps_divergence=failures)
    if question.is_within(reduction.block):
        return Holds(reduction.block, {"sets": [], "pairs": []})
    small = question.on(reduction.quotient(), reduction.block)
    search = _Search(small, Walker(small.lts, weak, budget), both_ways, failures)
    if search.outcome == kernels.INCLUDED:
        return Holds(reduction.block, search)
    line = search.line()
    return Fails(_formula(line, lts, weak, budget), line, search.walker, reduction.block)


def _formula(line: Line, lts: LTS, weak: bool, budget: Budget) -> Formula:
    builder = FormulaBuilder(lts.labels, budget)
    step = Op.WEAK_DIAMOND if weak else Op.DIAMOND
    if line.ending == "event":
        root = builder.add(step, line.last)
    else:
        root = builder.add(Op.WEAK_DIAMOND, lts.tau, [builder.add(Op.BOX, a) for a in (*line.refused, lts.tau)])
    formula = builder.finish(root).under(step, np.asarray(line.events, np.int32))
    return formula.under(Op.NOT, [0]) if line.side else formula


class _Indexed:
    """A sequence whose items are made when they are asked for."""

    def __init__(self, item: Callable[[int], Any]) -> None:
        self._item = item

    def __getitem__(self, index: int) -> Any:
        return self._item(index)


class _Search(Mapping[str, Any]):
    """A finished search. As a mapping it is the evidence of inclusion, which is listed only if a witness wants it."""

    def __init__(self, question: Question, walker: Walker, both_ways: bool, failures: bool) -> None:
        self.walker, lts, budget = walker, question.lts, question.budget
        room = min(budget.max_states, max(_FIRST_ROOM, 2 * lts.n_states))
        while True:
            progress("Subset construction: up to %d states", room)
            slots, self._totals = 2 << (room + 4).bit_length(), np.zeros(5, np.int64)
            self._nodes, self._starts = np.empty(4 * room + 16, np.int32), np.zeros(room + 8, np.int32)
            self._members = np.empty(8 * room + 2 * lts.n_states + 16, np.int64)
            sets = (self._starts, self._members, np.zeros(slots, np.int32), np.zeros(slots, np.int64))
            scratch = (np.zeros(lts.n_states, np.int32), np.zeros(len(lts.labels), np.int32), self._totals, budget.stop)
            task = (*question.pair, 1 + both_ways, walker.tau, failures, room, slots - 1, *lts.arrays)
            search = kernels.search.sized(8 * room + lts.n_transitions, budget, question.engine)
            (self.outcome,) = budget.run(
                partial(search, *task, self._nodes, np.zeros(slots, np.int64), *sets, *scratch)
            )
            if self.outcome != kernels.FULL:
                break
            if room == _MOST_ROOM:
                raise MemoryError
            budget.check_size(room + 1, "The subset construction")
            room = min(budget.max_states, _GROWTH * room, _MOST_ROOM)

    def __iter__(self) -> Iterator[str]:
        return iter(("sets", "pairs"))

    def __len__(self) -> int:
        return 2

    def __getitem__(self, key: str) -> list[list[int]]:
        if key == "pairs":
            return list(self._nodes.reshape(-1, 4)[: self._totals[kernels.N_NODES], :2].tolist())
        if key != "sets":
            raise KeyError(key)
        starts = self._starts[: self._totals[kernels.N_SETS] + 1].tolist()
        members = self._members[: starts[-1]].tolist()
        return [members[start:end] for start, end in itertools.pairwise(starts)]

    def _others(self, node: int) -> frozenset[int]:
        number = self._nodes[4 * node + 1]
        return frozenset(self._members[self._starts[number] : self._starts[number + 1]].tolist())

    def _refused(self, node: int) -> tuple[int, ...]:
        """Labels that the node's stable state refuses, of which each stable state of the others offers one."""
        lts = self.walker.lts
        offered = {label for label, _ in lts.moves(int(self._nodes[4 * node]))}
        more = ({label for label, _ in lts.moves(other)} - offered for other in self._others(node))
        return tuple(sorted(set().union(*(labels for labels in more if self.walker.tau not in labels))))

    def line(self) -> Line:
        nodes, node = self._nodes.data, int(self._totals[kernels.AT_NODE])
        events, path = [], [node]
        while nodes[4 * node + 2] >= 0:
            event, node = nodes[4 * node + 3], nodes[4 * node + 2]
            if event != self.walker.tau:
                events.append(event)
                path.append(node)
        path.reverse()
        side, own, others = (
            nodes[4 * node + 3],
            [nodes[4 * one] for one in path],
            _Indexed(lambda at: self._others(path[at])),
        )
        lefts, rights = (others, own) if side else (own, others)
        if self.outcome == kernels.REFUSAL:
            return Line(events[::-1], lefts, rights, "refusal", refused=self._refused(path[-1]))
        return Line(events[::-1], lefts, rights, "event", side, int(self._totals[kernels.AT_LABEL]), forced=len(events))

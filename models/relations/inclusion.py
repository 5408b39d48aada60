"""Trace and stable-failures inclusion, by searches of the quotient in ever more room."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..budget import Budget
from ..lts import LTS
from ..proof.formula import Formula, FormulaBuilder, Op
from ..proof.line import Line
from ..proof.walker import Walker
from ..refine.coarsest import Reduction
from .finding import Fails, Holds, Question
from .invariant import Singles
from .membership import walked
from .shadow import shadowed
from .subsets import Search

_FIRST_ROOM, _GROWTH, _MOST_ROOM = 512, 8, 200_000_000
_PATIENCE = 1_000_000
"""The room up to which only breadth first is tried, so that a counterexample is a shortest."""


def includes(question: Question, weak: bool, both_ways: bool = False, failures: bool = False) -> Holds | Fails:
    """Whether the first state's traces (and failures) are the second's."""
    lts, budget = question.lts, question.budget
    if not (both_ways or failures) and (walk := walked(question)) is not None:
        if walk.is_allowed:
            return Holds(np.arange(lts.n_states, dtype=np.int32), Singles(np.arange(len(walk.states)), walk.states))
        done = len(walk.states) - 1
        line = Line(walk.events[:done], range(done + 1), walk.states, "event", 0, int(walk.events[done]), forced=done)
        return Fails(partial(_formula, line, lts, weak), line, Walker(lts, False, budget))
    reduction = Reduction(lts, budget, question.engine, hides=weak, keeps_divergence=failures)
    if question.is_within(reduction.block):
        return Holds(reduction.block, {"sets": [], "pairs": []})
    small = question.on(reduction.quotient(), reduction.block)
    walker = Walker(small.lts, weak, budget)
    found = _searched(small, walker.tau, both_ways, failures)
    if isinstance(found, Singles) or found.holds:
        return Holds(reduction.block, found)
    line = found.line()
    return Fails(partial(_formula, line, lts, weak), line, walker, reduction.block)


def _searched(question: Question, tau: int, both_ways: bool, failures: bool) -> Search | Singles:
    """No one way suits all systems, so they take turns as the room grows.

    Breadth first is slowest to reach anything deep, so the others get each room before it does.
    """
    task, most = (question, tau, both_ways, failures), min(question.budget.max_states, _MOST_ROOM)
    room, tried = min(most, max(_FIRST_ROOM, 2 * question.lts.n_states)), 0
    while not (found := _finished(Search(*task, room, smallest_first=False))):
        larger = min(most, _GROWTH * room, _PATIENCE)
        if larger <= room:
            larger = most if _GROWTH * room > most else _GROWTH // 2 * room
            if larger > tried and (
                other := shadowed(*task, room) or _finished(Search(*task, larger, smallest_first=True))
            ):
                return other
            tried = larger
        if room == _MOST_ROOM:
            raise MemoryError
        question.budget.check_size(room + 1, "The subset construction")
        room = larger
    return found


def _finished(search: Search) -> Search | None:
    """A full one is let go at once, with its memory."""
    return None if search.is_full else search


def _formula(line: Line, lts: LTS, weak: bool, budget: Budget) -> Formula:
    builder = FormulaBuilder(lts.labels, budget)
    step = Op.WEAK_DIAMOND if weak else Op.DIAMOND
    if line.ending == "event":
        root = builder.add(step, line.last)
    else:
        root = builder.add(Op.WEAK_DIAMOND, lts.tau, [builder.add(Op.BOX, a) for a in (*line.refused, lts.tau)])
    formula = builder.finish(root).under(step, np.asarray(line.events, np.int32))
    return formula.under(Op.NOT, [0]) if line.side else formula

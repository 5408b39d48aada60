"""Trace inclusion where one side is a single run and the other never has a choice. The run is simply walked."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..native import I32
from ..refine.coarsest import has_hidden_steps
from .finding import Question

_MOST_ENTRIES = 20_000_000
_BATCH = 100_000


@dataclass(frozen=True, eq=False)
class Walk:
    """``states`` are the other side's, before each of the run's ``events`` and after the last that it allows."""

    events: I32
    states: list[int]

    @property
    def is_allowed(self) -> bool:
        return len(self.states) > len(self.events)


def walked(question: Question) -> Walk | None:
    """None unless the states from 0 are that run, in order."""
    lts, (first, other), width = question.lts, question.pair, len(question.lts.labels)
    degrees = np.diff(lts.offsets)
    length = int(np.argmax(degrees != 1))
    if first or degrees[length] or other <= length or has_hidden_steps(lts):
        return None
    if lts.n_states * width > _MOST_ENTRIES or not np.array_equal(lts.target[:length], np.arange(1, length + 1)):
        return None
    table = np.full(lts.n_states * width, -1, np.int32)
    places = np.repeat(np.arange(0, len(table), width), degrees) + lts.label
    table[places] = lts.target
    if not np.array_equal(table[places], lts.target):
        return None
    events, after, states, state = lts.label[:length], table.data, [other], other
    for start in range(0, length, _BATCH):
        question.budget.check()
        for event in events[start : start + _BATCH].tolist():
            if (state := after[state * width + event]) < 0:
                return Walk(events, states)
            states.append(state)
    return Walk(events, states)

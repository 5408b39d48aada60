"""Prove an inclusion without sets, where one state of the spec can shadow each state of the implementation.

That is a weak simulation. It is the usual reason why a spec includes a system much like it, and takes about one pair
for each state, however many sets the spec has. That there is none proves nothing.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from ..helpers.progress import progress
from ..lts import LTS
from ..native import I64
from . import shadow_kernels as kernels
from .finding import Question
from .invariant import Singles

_WORK_PER_ITEM = 16
"""Transitions that the search may look at, for each transition and for each pair that it has room for."""


def shadowed(question: Question, tau: int, both_ways: bool, failures: bool, room: int) -> Singles | None:
    """None if there is no such simulation, or none was found within ``room`` pairs."""
    lts, budget, slots = question.lts, question.budget, 2 << (room + 4).bit_length()
    progress("Looking for a simulation: up to %d pairs", room)
    pairs, duties = np.zeros(3 * room + 12, np.int32), np.empty(12 * room + 12, np.int32)
    work = _WORK_PER_ITEM * (room + lts.n_transitions)
    task = (*question.pair, 1 + both_ways, tau, failures, room, work, slots - 1, *lts.arrays)
    tables = (_looks(lts), pairs, duties, np.zeros(slots, np.int32), np.empty(lts.n_states, np.int32))
    scratch = (np.zeros(size, np.int64) for size in (lts.n_states, len(lts.labels), 3))
    shadow = kernels.shadow.sized(8 * room + lts.n_transitions, budget, question.engine)
    (count,) = budget.run(partial(shadow, *task, *tables, *scratch, budget.stop))
    if count < 0:
        return None
    found = pairs.reshape(-1, 3)[1 : count + 1]
    kept = found[found[:, kernels.RELYING] != kernels.LOST]
    return Singles(kept[:, kernels.STATE], kept[:, kernels.OTHER])


def _looks(lts: LTS) -> I64:
    """For each state, short hashes of its moves to depth 1, 2 and so on, from the high bits down. They only suggest."""
    looks, code = np.zeros(lts.n_states, np.int64), np.zeros(lts.n_states, np.uint64)
    events, sums = lts.label.astype(np.uint64) + np.uint64(1), np.zeros(lts.n_transitions + 1, np.uint64)
    for _ in range(kernels.LOOKS):
        moves = (code[lts.target] + events) * np.uint64(0x9E3779B97F4A7C15)
        np.cumsum(moves ^ moves >> np.uint64(29), out=sums[1:])
        code = np.diff(sums[lts.offsets]) * np.uint64(0xBF58476D1CE4E5B9)
        looks = looks << kernels.LOOK_BITS | (code >> np.uint64(64 - kernels.LOOK_BITS)).view(np.int64)
    return looks

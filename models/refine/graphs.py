"""Whole-system operations around refinement: quotients, reachability, hidden cycles and saturation."""

from __future__ import annotations

import itertools
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..budget import Budget
from ..labels import TAU
from ..lts import LTS
from ..native import I32
from . import graph_kernels as kernels
from .lanes import lane_ranges

SATURATION_FACTOR = 25
"""A saturated system may have this many transitions per unit of the state limit."""
_WORTH_THREADS = 100_000


def colour_numbers(lts: LTS) -> I32:
    """For kernels. Without colours it is all zeros, which take no memory."""
    return np.zeros(lts.n_states, np.int32) if lts.colours is None else lts.colours.astype(np.int32) + 1


def quotient(lts: LTS, block: I32, count: int, drop_inert: bool, budget: Budget, engine: str = "auto") -> LTS:
    """One state per block, each transition once. ``drop_inert`` leaves out hidden steps within a block."""
    n, m = lts.n_states, lts.n_transitions
    offsets, chains = np.zeros(count + 1, np.int32), (np.zeros(count, np.int32), np.empty(n, np.int32))
    given = (lts.tau if drop_inert else -1, *lts.arrays, block, *chains)
    kernels.list_members.sized(n + m, budget, engine)(n, *given)
    merge = kernels.merge_states.sized(n + m, budget, engine)

    def merged(low: int, high: int) -> I32:
        moves, scratch = np.empty((2, m), np.int32), (np.zeros(count, np.int64), np.empty(m, np.int64))
        return moves[:, : merge(low, high, *given, *scratch, offsets, *moves)]

    (_, middle), _ = lanes = lane_ranges(count)
    calls = [partial(merged, *lane) for lane in lanes]
    halves = budget.run(*calls) if m > _WORTH_THREADS else [call() for call in calls]
    offsets[middle + 1 :] += offsets[middle]
    label, target = (np.concatenate(rows) for rows in zip(*halves, strict=True))
    result = LTS._trusted(offsets, label, target, lts.labels, int(block[lts.initial]))
    if lts.colours is None:
        return result
    return result.coloured(lts.colours[first_members(block, count)])


def first_members(block: I32, count: int) -> I32:
    """The lowest state of each block, or -1 for a block with none."""
    members = np.full(count, -1, np.int32)
    members[block[::-1]] = np.arange(len(block) - 1, -1, -1, dtype=np.int32)
    return members


def _matrix(lts: LTS, keep: NDArray[np.bool_] | slice = slice(None)) -> Any:
    from scipy.sparse import csr_array

    target = lts.target[keep]
    shape = (lts.n_states, lts.n_states)
    return csr_array((np.ones(len(target), bool), (lts.sources()[keep], target)), shape=shape)


def reachable(lts: LTS) -> LTS:
    """The part that the initial state reaches, numbered breadth first."""
    from scipy.sparse.csgraph import breadth_first_order

    order = breadth_first_order(_matrix(lts), lts.initial, return_predecessors=False)
    number = np.full(lts.n_states, -1, np.int32)
    number[order] = np.arange(len(order))
    source = number[lts.sources()]
    keep = source >= 0
    part = LTS.from_arrays(source[keep], lts.label[keep], number[lts.target[keep]], lts.labels, len(order))
    return replace(
        part,
        colours=None if lts.colours is None else lts.colours[order],
        state_names=lts.state_names and tuple(lts.state_names[state] for state in order),
    )


def without_hidden_cycles(lts: LTS, budget: Budget, engine: str) -> tuple[LTS, I32, NDArray[np.intp]]:
    """A branching bisimilar system, the state that each state became, and those that never settle.

    A cycle of hidden steps becomes one state, and a state with nothing but a hidden step joins its target.
    A hidden step between states of one colour then always leads to a lower number.
    """
    n, label = lts.n_states, lts.label
    if lts.colours is not None:  # a step to another colour shows
        label = np.where(lts.colours[lts.sources()] == lts.colours[lts.target], label, np.int32(len(lts.labels)))
    component, diverges = np.zeros(n, np.int32), np.zeros(n, np.uint8)
    search = kernels.hidden_components.sized(n + lts.n_transitions, budget, engine)
    scratch = (np.empty(n, np.int32), np.empty(5 * n + 2 * kernels.WALKS, np.int32))
    count = search(n, lts.tau, lts.offsets, label, lts.target, component, diverges, *scratch)
    return quotient(lts, component, count, True, budget, engine), component, np.flatnonzero(diverges[:count])


def saturate(lts: LTS, budget: Budget) -> LTS:
    """The system of weak steps: ``tau`` is any number of hidden steps, ``a`` has any number around it."""
    from scipy.sparse import csr_array, eye_array

    n, labels = lts.n_states, lts.labels if lts.tau >= 0 else (*lts.labels, TAU)

    def product(left: Any, right: Any) -> Any:
        """Multiply in bands of rows, so that the limits are checked before memory is spent."""
        from scipy.sparse import vstack

        work = np.cumsum(left @ np.diff(right.indptr).astype(np.int64))
        cuts = np.unique([0, *np.searchsorted(work, np.arange(0, work[-1], 4_000_000)), len(work)])
        bands, size = [], 0
        for low, high in itertools.pairwise(cuts):
            bands.append(left[low:high] @ right)
            size += bands[-1].nnz
            budget.check_size(size // SATURATION_FACTOR, "Saturating the hidden steps")
        return vstack(bands, format="csr")

    hidden = _matrix(lts, lts.label == lts.tau)
    closure = frontier = eye_array(n, dtype=bool, format="csr")
    stride = hidden
    while frontier.nnz:  # after k turns, `closure` has the paths shorter than 2**k and `stride` those of 2**k
        frontier = product(stride, closure) > closure
        closure, stride = closure + frontier, product(stride, stride)
    # A row of `steps` is one (source, visible label) pair.
    visible = lts.label != lts.tau
    pairs, row = np.unique(
        lts.sources()[visible].astype(np.int64) * len(labels) + lts.label[visible], return_inverse=True
    )
    ends = csr_array((np.ones(len(row), bool), (row, lts.target[visible])), shape=(max(len(pairs), 1), n))
    after = product(ends, closure).tocoo()
    # A column of `steps` is one (label, target) pair. The first n stay where they are by a hidden step.
    moves, column = np.unique(pairs[after.row] % len(labels) * n + after.col, return_inverse=True)
    sources = np.append(np.arange(n), pairs[after.row] // len(labels)).astype(np.int32)
    entries = sources, np.append(np.arange(n), n + column).astype(np.int32)
    del after, column
    weak = product(closure, csr_array((np.ones(len(sources), bool), entries), shape=(n, n + len(moves))))
    label = np.append(np.full(n, labels.index(TAU)), moves // n).astype(np.int32)[weak.indices]
    target = np.append(np.arange(n), moves % n).astype(np.int32)[weak.indices]
    return LTS._trusted(weak.indptr.astype(np.int32), label, target, labels, lts.initial, lts.colours)

"""Branching bisimilarity: rounds of signatures while they pay, then single splits for the deep remainder."""

from __future__ import annotations

import numpy as np

from ..budget import Budget
from ..helpers.progress import progress
from ..lts import LTS
from ..native import I32
from . import branching_kernels as kernels
from .partition import Partition
from .rounds import settles
from .signatures import SignatureRounds
from .strong import finish_with_worklist


def refine_contracted(
    lts: LTS, budget: Budget, pair: tuple[int, int] | None, engine: str, for_formula: bool = False
) -> Partition:
    """Of a system from `without_hidden_cycles`. It ends early if a round parts ``pair``.

    ``for_formula`` takes longer, to get further by rounds. A formula for a round serves whole blocks, where one for a
    single split serves one pair of states.
    """
    partition = Partition.by_colour(lts)
    if not settles(SignatureRounds(lts, partition, budget, engine), partition, pair, budget, patient=False):
        if for_formula:
            _part_visible_blocks(lts, partition, budget, pair, engine)
        if partition.together(pair):
            _finish_with_splits(lts, partition, budget, engine)
    return partition


def _part_visible_blocks(
    lts: LTS, partition: Partition, budget: Budget, pair: tuple[int, int] | None, engine: str
) -> None:
    """Blocks without a hidden step go on in strong rounds, while the others wait."""
    sources, waits = lts.sources(), np.zeros(partition.count, bool)
    waits[partition.block[sources[lts.label == lts.tau]]] = True
    kept = ~waits[partition.block][sources]
    if not (partition.time and kept.any()):
        return
    visible = LTS.from_arrays(sources[kept], lts.label[kept], lts.target[kept], lts.labels, lts.n_states)
    finish_with_worklist(visible, partition, budget, pair, engine)
    partition.rounds = partition.time


def _finish_with_splits(lts: LTS, partition: Partition, budget: Budget, engine: str) -> None:
    n, m, tau, n_labels = lts.n_states, lts.n_transitions, lts.tau, len(lts.labels)
    index_incoming, prepare, refine = (
        entry.sized(4 * (n + m), budget, engine) for entry in (kernels.index_incoming, kernels.prepare, kernels.refine)
    )

    def ints(size: int) -> I32:
        return np.zeros(size + 2, np.int32)

    progress("Refining: following the changes")
    states, edges, blocks, slices = ints(8 * n + 8), ints(8 * m + 8), ints(8 * n + 8), ints(16 * m + 16)
    out, totals = np.concatenate([np.zeros(1, np.int32), lts.offsets + 1]), np.zeros(8, np.int64)
    tables = (states, edges, blocks, slices, ints(n), ints(n), ints(n), ints(2 * m))
    indexes = (ints(n + 1), ints(m), ints(n + 1), ints(m))
    start = (n, partition.count, tau, *lts.arrays, partition.block)
    budget.run(
        lambda: prepare(*start, *tables, ints(n_labels), ints(n_labels), ints(n_labels), totals),
        lambda: index_incoming(n, tau, *lts.arrays, *indexes),
    )
    stamps = (np.zeros(4 * n + 4, np.int64), np.zeros(2 * m + 2, np.int64))
    scratch = (ints(n), ints(n), ints(m), ints(n), ints(n), ints(n_labels), ints(n_labels))
    (count,) = budget.run(
        lambda: refine(tau, out, *indexes, *tables, totals, partition.parent, *stamps, *scratch, budget.stop)
    )
    partition.born[partition.count : count] = partition.time + np.arange(1, count - partition.count + 1)
    np.subtract(states[8 + kernels.BLOCK :: 8], 1, out=partition.block)
    partition.time, partition.count = partition.time + count - partition.count, count

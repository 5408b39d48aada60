"""Strong bisimilarity: rounds over all states while they pay, then a worklist for the deep remainder."""

from __future__ import annotations

import numpy as np

from ..budget import Budget
from ..helpers.errors import one_of
from ..helpers.progress import progress
from ..lts import LTS
from . import sweep_kernels
from . import worklist_kernels as kernels
from .partition import Partition
from .rounds import settles
from .sweep import SweepRounds
from .whole_array import WholeArrayRounds

ENGINES = ("auto", "numpy", "compiled")


def refine_strong(lts: LTS, budget: Budget, pair: tuple[int, int] | None = None, engine: str = "auto") -> Partition:
    """The coarsest strong bisimulation, or only the rounds up to the one that parts ``pair``."""
    one_of("engine", engine, ENGINES)
    partition = Partition.by_colour(lts)
    size = lts.n_states + lts.n_transitions
    is_compiled = sweep_kernels.sign.pays(size // 4, budget, engine)
    rounds = SweepRounds(lts, partition, budget) if is_compiled else WholeArrayRounds(lts, partition)
    if not settles(rounds, partition, pair, budget, patient=engine == "numpy"):
        finish_with_worklist(lts, partition, budget, pair, engine)
    return partition


def finish_with_worklist(
    lts: LTS, partition: Partition, budget: Budget, pair: tuple[int, int] | None, engine: str
) -> None:
    """Go on from a whole round."""
    index_incoming, arrange, refine = (
        entry.sized((lts.n_states + lts.n_transitions) // 2, budget, engine)
        for entry in (kernels.index_incoming, kernels.arrange, kernels.refine)
    )
    n, m, count, time = lts.n_states, lts.n_transitions, partition.count, partition.time
    block, parent, born = partition.block, partition.parent, partition.born
    newest = int(np.searchsorted(born[:count], time))

    def ints(size: int) -> np.ndarray:
        return np.zeros(size, np.int32)

    progress("Refining: following the changes")
    first, incoming, counters = ints(n + 2), ints(4 * m), ints(4 * m)
    members, states, blocks = ints(n), ints(2 * n), ints(4 * n)
    heads = np.full(len(lts.labels), -1, np.int32)
    graph = (lts.offsets, lts.label, lts.target)
    tables = (first, incoming, counters)
    used, _ = budget.run(
        lambda: index_incoming(n, time, *graph, block, parent, born, *tables, heads, ints(m), ints(n), budget.stop),
        lambda: arrange(n, count, block, members, states, blocks),
    )
    scratch = (heads, ints(len(heads)), ints(2 * n), ints(n), ints(2 * n), budget.stop)
    arrays = (*tables, members, states, blocks, parent, born, *scratch)
    (partition.count,) = budget.run(lambda: refine(newest, count, time, used, *(pair or (0, 0)), *arrays))
    partition.block[:] = states[::2]
    partition.time = int(born[partition.count - 1])

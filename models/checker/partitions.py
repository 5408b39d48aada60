"""Check that blocks of states form a bisimulation."""

from __future__ import annotations

import numpy as np

from ..budget import Budget
from .system import Ints, System, distinct, require


def is_stable(system: System, block: Ints, inert_steps: bool) -> bool:
    """Whether the blocks are a strong bisimulation, or with ``inert_steps`` a branching one.

    Hidden steps within a block end in some bottom component. Each of those must have every move of the
    block. Without such steps, every state is a bottom component.
    """
    source, label, target = system.source, system.label, system.target
    component, is_bottom = np.arange(system.n), np.ones(system.n, bool)
    inert = (label == system.hidden) & (block[source] == block[target]) & inert_steps
    if inert.any():
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        graph = coo_array((np.ones(inert.sum(), bool), (source[inert], target[inert])), (system.n, system.n))
        component = connected_components(graph, connection="strong")[1].astype(np.int64)
        is_bottom[component[source[inert & (component[source] != component[target])]]] = False
        source, label, target = source[~inert], label[~inert], target[~inert]
    own, whole = (
        np.bincount(distinct(owner[source], label, block[target])[0], minlength=system.n)
        for owner in (component, block)
    )
    return bool(np.all((own[component] == whole[block]) | ~is_bottom[component]))


def require_weakly_stable(system: System, block: Ints, budget: Budget) -> None:
    """Every move of a block must be a weak move of each of its states."""
    if is_stable(system, block, inert_steps=True):
        return
    order = np.argsort(system.target, kind="stable")
    backwards = System(system.n, system.target[order], system.label[order], system.source[order], system.hidden)
    members: dict[int, list[int]] = {}
    for state, number in enumerate(block.tolist()):
        members.setdefault(number, []).append(state)
    moves = distinct(block[system.target], system.label, block[system.source])
    last, able = None, set()
    for target, label, source in zip(*(column.tolist() for column in moves), strict=True):
        if len(members[source]) == 1:
            continue
        if (target, label) != last:
            budget.check()
            last, able = (target, label), backwards.weakly(members[target], label)
        require(able.issuperset(members[source]), f"a state of block {source} cannot match a move of another")

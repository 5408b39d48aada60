"""Check the invariants that prove a simulation, or an inclusion of traces or failures, on a quotient."""

from __future__ import annotations

from typing import Any

from ..budget import Budget
from .system import System, integers, require


def _rows(values: Any, what: str, bound: int) -> list[list[int]]:
    require(isinstance(values, list) and set(map(type, values)) <= {list}, f"{what} must be a list of lists")
    integers([number for row in values for number in row], what, 0, bound)
    return list(values)


def require_simulation(system: System, evidence: dict[str, Any], budget: Budget) -> None:
    """The pairs, with every pair of a state and itself, must hold the roots and be a simulation."""
    rows = _rows(evidence.get("pairs"), "pairs", system.n)
    require(all(len(row) == 2 for row in rows), "a pair must have two states")
    pairs = set(map(tuple, rows))
    require(system.roots in pairs or len(set(system.roots)) == 1, "the initial states are not related")
    for s, t in pairs:
        budget.check()
        for label, target in system.steps(s):
            matched = any(target == u or (target, u) in pairs for u in system.post((t,), label))
            require(matched, f"block {t} cannot match a move of block {s}")


def require_inclusion(
    system: System, evidence: dict[str, Any], both_ways: bool, failures: bool, budget: Budget
) -> None:
    """Each pair says that a set of states can do all that one state can. They must be closed under moves."""
    sets = [frozenset(row) for row in _rows(evidence.get("sets"), "sets", system.n)]
    rows = _rows(evidence.get("pairs"), "pairs", max(system.n, len(sets)))
    require(all(len(r) == 2 and r[0] < system.n and r[1] < len(sets) for r in rows), "a pair is malformed")
    pairs = {(state, sets[number]) for state, number in rows}

    def require_covered(state: int, others: Any) -> None:
        covered = state in others or (others and (state, frozenset(others)) in pairs)
        require(covered, f"a trace into block {state} is not shown to be matched")

    left, right = system.roots
    require_covered(left, system.silently([right]))
    if both_ways:
        require_covered(right, system.silently([left]))
    for state, others in pairs:
        budget.check()
        for label, target in system.steps(state):
            require_covered(target, others if label == system.hidden else system.weakly(others, label))
        offered = {label for label, _ in system.steps(state)}
        if failures and system.hidden not in offered:
            refuses_as_much = any({label for label, _ in system.steps(s)} <= offered for s in others)
            require(refuses_as_much, f"block {state} has a refusal that the spec lacks")

"""Check the invariants that prove a simulation, or an inclusion of traces or failures, on a quotient."""

from __future__ import annotations

from typing import Any

from ..budget import Budget
from .system import Rejected, System, integers, require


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
    """Each pair says that a set of states, with all that hidden steps reach from it, can do all that one state can.

    Whatever a move leads to must be covered: by a pair of that state and any subset of where the set then is.
    """
    sets = [frozenset(row) for row in _rows(evidence.get("sets"), "sets", system.n)]
    rows = _rows(evidence.get("pairs"), "pairs", max(system.n, len(sets)))
    require(all(len(r) == 2 and r[0] < system.n and r[1] < len(sets) for r in rows), "a pair is malformed")
    require(all(sets[number] for _, number in rows), "a pair has an empty set")
    pairs = {(state, sets[number]) for state, number in rows}
    smallest_first: dict[int, list[frozenset[int]]] = {}
    by_set: dict[frozenset[int], list[int]] = {}
    for state, others in sorted(pairs, key=lambda pair: len(pair[1])):
        smallest_first.setdefault(state, []).append(others)
        by_set.setdefault(others, []).append(state)

    def require_covered(state: int, others: frozenset[int]) -> None:
        if state in others or (state, others) in pairs:
            return
        claims = smallest_first.get(state, [])
        if len(claims) > len(others) and any((state, frozenset([other])) in pairs for other in others):
            return
        if not any(map(others.issuperset, claims)):
            raise Rejected(f"a trace into block {state} is not shown to be matched")

    left, right = system.roots
    require_covered(left, frozenset(system.silently([right])))
    if both_ways:
        require_covered(right, frozenset(system.silently([left])))
    for others, states in by_set.items():
        near = frozenset(system.silently(others))
        after = {system.hidden: near}
        for state in states:
            budget.check()
            for label, target in (steps := system.steps(state)):
                if label not in after:
                    after[label] = frozenset(system.silently(system.post(near, label)))
                require_covered(target, after[label])
            if failures and system.hidden not in (offered := {label for label, _ in steps}):
                refuses_as_much = any({label for label, _ in system.steps(s)} <= offered for s in near)
                require(refuses_as_much, f"block {state} has a refusal that the spec lacks")

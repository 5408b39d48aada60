"""The table of relations, and the calls that use it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..budget import Budget, Undecided, limits_as_errors
from ..helpers.errors import NeurobisimError, one_of
from ..helpers.progress import progress
from ..labels import CADP_HIDDEN, HIDDEN, TAU
from ..lts import LTS, union
from ..native import I32
from ..proof.explain import Explanation, explain
from ..proof.formula import Formula
from ..refine.graphs import first_members, quotient, reachable
from ..refine.strong import ENGINES
from . import bisimulations
from .finding import Fails, Holds, Question
from .simulation import simulates

BISIMULATIONS = ("strong", "branching", "weak")
EQUIVALENCES = (*BISIMULATIONS, "trace", "weak-trace")
PREORDERS = ("trace", "failures", "simulation")
_SHORT_FORMULA = 20_000
"""Pairs of states, beyond any start that the two share."""


@dataclass(frozen=True)
class _Relation:
    procedure: Callable[[Question], Holds | Fails]
    hides: bool
    claim: str


def _includes(question: Question, **how: bool) -> Holds | Fails:
    """Most commands ask for bisimilarity, so the searches are imported late."""
    from .inclusion import includes

    return includes(question, **how)


_RELATIONS = {
    "strong": _Relation(bisimulations.strong, False, "Each can match every move of the other, for ever."),
    "branching": _Relation(
        bisimulations.branching, True, "Hidden steps aside, each matches every move and choice of the other."
    ),
    "weak": _Relation(bisimulations.weak, True, "Hidden steps aside, each can match every move of the other."),
    "trace": _Relation(partial(_includes, weak=False, both_ways=True), False, "Both have the same traces."),
    "weak-trace": _Relation(partial(_includes, weak=True, both_ways=True), True, "Both have the same visible traces."),
    "refines-trace": _Relation(
        partial(_includes, weak=True), True, "The spec has every visible trace of the implementation."
    ),
    "refines-failures": _Relation(
        partial(_includes, weak=True, failures=True),
        True,
        "The spec has every trace and every stable refusal of the implementation.",
    ),
    "refines-simulation": _Relation(simulates, False, "The spec can match every move of the implementation."),
}


def verdict_words(relation: str) -> tuple[str, str]:
    """The verdict when the relation holds, and when it does not."""
    if relation in BISIMULATIONS:
        return "bisimilar", "not-bisimilar"
    return ("equivalent", "not-equivalent") if relation in EQUIVALENCES else ("refines", "does-not-refine")


@dataclass(frozen=True, eq=False)
class Decision:
    """``holds`` is None for `unknown`. A formula is true of the left system and false of the right."""

    relation: str
    holds: bool | None
    reason: str
    blocks: tuple[I32, I32] | None = None
    invariant: Mapping[str, Any] | None = None
    explanation: Explanation | None = None
    prove: Callable[[Budget], Formula] | None = None
    limits: Budget = field(default_factory=Budget)

    @cached_property
    def formula(self) -> Formula | None:
        """It is built now, within the same limits anew. Past those the verdict stands, and this raises."""
        with limits_as_errors():
            return self.prove and self.prove(Budget(self.limits.timeout, self.limits.max_states))

    @cached_property
    def short_formula(self) -> Formula | None:
        """The formula, unless it is too wide to wait for."""
        with suppress(Undecided):
            return self.prove and self.prove(Budget(self.limits.timeout, _SHORT_FORMULA))
        return None

    @property
    def verdict(self) -> str:
        return "unknown" if self.holds is None else verdict_words(self.relation)[not self.holds]

    def evidence(self) -> dict[str, Any]:
        """What the checker needs, as JSON values."""
        if self.formula is not None:
            return {"formula": self.formula.to_json()}
        if self.blocks is None:
            return {}
        return {"blocks": [side.tolist() for side in self.blocks], **(self.invariant or {})}


def _as_seen_by(relation: str, lts: LTS) -> LTS:
    """Under a relation that hides, ``i`` is ``tau``, and the alphabet has it."""
    if not _RELATIONS[relation].hides:
        return lts
    lts = lts.with_labels([TAU if name in HIDDEN else name for name in lts.labels])
    return lts if lts.tau >= 0 else replace(lts, labels=(*lts.labels, TAU))


def decide(
    left: LTS,
    right: LTS,
    relation: str = "strong",
    budget: Budget | None = None,
    engine: str = "auto",
    names: tuple[str, str] = ("A", "B"),
) -> Decision:
    """Decide an equivalence, or ``refines-`` and a preorder with the implementation on the left."""
    one_of("relation", relation, _RELATIONS)
    one_of("engine", engine, ENGINES)
    if relation not in BISIMULATIONS and (left.colours is not None or right.colours is not None):
        raise NeurobisimError("trits on states apply to strong, branching and weak bisimilarity only.")
    budget = budget or Budget()
    lts, (_, first) = union([_as_seen_by(relation, left), _as_seen_by(relation, right)])
    try:
        budget.check()
        question = Question(lts, (left.initial, first + right.initial), budget, engine)
        finding = _RELATIONS[relation].procedure(question)
        if isinstance(finding, Holds):
            blocks = (finding.block[:first], finding.block[first:])
            return Decision(relation, True, _RELATIONS[relation].claim, blocks, finding.extra)
        progress("Explaining")
        explanation = explain(finding.line, finding.walker, _namer(finding, left, right), names, budget)
    except Undecided as reason:
        return Decision(relation, None, str(reason))
    return Decision(relation, False, explanation.summary, explanation=explanation, prove=finding.formula, limits=budget)


def _namer(finding: Fails, left: LTS, right: LTS) -> Callable[[int, int], str]:
    """Names states as their own system does. A class goes by its first member on that side."""
    systems, first = (left, right), left.n_states
    if finding.block is None:
        return lambda side, state: systems[side].name(state - side * first)
    members = [first_members(part, finding.walker.lts.n_states) for part in np.split(finding.block, [first])]
    return lambda side, state: systems[side].name(int(members[side][state]))


def reduce(lts: LTS, equivalence: str = "strong", budget: Budget | None = None, engine: str = "auto") -> LTS:
    """The reachable quotient, numbered breadth first, with CADP's ``i`` kept. Raises `Undecided` at a limit."""
    one_of("equivalence to reduce by", equivalence, BISIMULATIONS)
    is_cadp, lts = CADP_HIDDEN in lts.labels and TAU not in lts.labels, reachable(_as_seen_by(equivalence, lts))
    budget = budget or Budget()
    block, count = bisimulations.blocks(lts, equivalence, budget, engine)
    small = quotient(lts, block, count, equivalence != "strong", budget, engine)
    if lts.state_names:
        small = replace(small, state_names=tuple(lts.name(state) for state in first_members(block, count)))
    return reachable(small).relabelled({TAU: CADP_HIDDEN} if is_cadp else {})


def classes(systems: Sequence[LTS], equivalence: str = "strong", budget: Budget | None = None) -> list[int]:
    """A class number for each system, from one refinement of their union."""
    one_of("equivalence to group by", equivalence, BISIMULATIONS)
    if not systems:
        return []
    lts, firsts = union([_as_seen_by(equivalence, system) for system in systems])
    block, _ = bisimulations.blocks(lts, equivalence, budget or Budget(), "auto")
    return [int(block[first + system.initial]) for first, system in zip(firsts, systems, strict=True)]

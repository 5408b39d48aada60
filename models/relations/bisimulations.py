"""Strong, branching and weak bisimilarity."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..budget import Budget
from ..lts import LTS
from ..native import I32
from ..proof.formula import Op
from ..proof.strategy import Strategy
from ..proof.until import UntilProver
from ..proof.walker import Walker
from ..refine.branching import refine_branching
from ..refine.graphs import quotient, saturate
from ..refine.partition import Partition
from ..refine.strong import refine_strong
from .finding import Fails, Holds, Question


def has_hidden_steps(lts: LTS) -> bool:
    return bool(np.any(lts.label == lts.tau))


def strong(question: Question, modality: Op = Op.DIAMOND) -> Holds | Fails:
    lts, pair, budget = question.lts, question.pair, question.budget
    partition = refine_strong(lts, budget, pair, question.engine)
    if partition.together(pair):
        return Holds(partition.block)
    formula, line = Strategy(lts, partition).refute(pair, budget, modality)
    return Fails(formula, line, Walker(lts, weak=modality != Op.DIAMOND))


def on_quotient(question: Question, partition: Partition, drop_inert: bool) -> Question:
    left, right = partition.block[list(question.pair)].tolist()
    lts = quotient(question.lts, partition.block, partition.count, drop_inert)
    return replace(question, lts=lts, pair=(left, right))


def _beyond_branching(question: Question, settle: Callable[[Question, Partition], Holds | Fails]) -> Holds | Fails:
    """Branching bisimilarity implies weak. Where it fails, ``settle`` goes on from its quotient."""
    if not has_hidden_steps(question.lts):
        return strong(question, Op.WEAK_DIAMOND)
    partition = refine_branching(question.lts, question.budget, question.engine)
    if partition.together(question.pair):
        return Holds(partition.block)
    small = on_quotient(question, partition, drop_inert=True)
    finding = settle(small, partition) if has_hidden_steps(small.lts) else strong(small, Op.WEAK_DIAMOND)
    if isinstance(finding, Holds):
        return Holds(finding.block[partition.block])
    return replace(finding, walker=Walker(small.lts, weak=True), block=partition.block)


def branching(question: Question) -> Holds | Fails:
    def refute(small: Question, partition: Partition) -> Fails:
        prover = UntilProver(small.lts, partition, small.budget)
        return Fails(prover.formula(small.pair), prover.line(small.pair), Walker(small.lts, weak=True))

    return _beyond_branching(question, refute)


def weak(question: Question) -> Holds | Fails:
    def on_weak_steps(small: Question, _: Partition) -> Holds | Fails:
        return strong(replace(small, lts=saturate(small.lts, small.budget)), Op.WEAK_DIAMOND)

    return _beyond_branching(question, on_weak_steps)


def blocks(lts: LTS, equivalence: str, budget: Budget, engine: str) -> tuple[I32, int]:
    """The class of every state, and the number of classes."""
    if equivalence == "strong" or not has_hidden_steps(lts):
        partition = refine_strong(lts, budget, engine=engine)
        return partition.block, partition.count
    partition = refine_branching(lts, budget, engine)
    if equivalence == "branching":
        return partition.block, partition.count
    small = quotient(lts, partition.block, partition.count, drop_inert=True)
    coarser = refine_strong(saturate(small, budget) if has_hidden_steps(small) else small, budget, engine=engine)
    return coarser.block[partition.block], coarser.count

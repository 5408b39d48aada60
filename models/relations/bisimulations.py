"""Strong, branching and weak bisimilarity."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from ..budget import Budget
from ..lts import LTS
from ..native import I32
from ..proof.formula import Op
from ..proof.shared_start import SharedStart
from ..proof.strategy import Strategy
from ..proof.walker import Walker
from ..refine.acyclic import acyclic_classes
from ..refine.branching import refine_contracted
from ..refine.coarsest import Reduction, by_shortcut, has_hidden_steps, strong_classes
from ..refine.graphs import quotient, saturate, without_hidden_cycles
from ..refine.partition import Classes, Partition
from ..refine.sketch import sketched_classes
from ..refine.strong import refine_strong
from .finding import Fails, Holds, Question

_EXPLAINED_ON_THE_QUOTIENT = 5_000
"""Up to this many transitions, branching refinement goes on to the end, for the plainest explanation."""


def strong(question: Question, modality: Op = Op.DIAMOND) -> Holds | Fails:
    lts, budget = question.lts, question.budget
    if found := by_shortcut(lts, budget, question.engine, question.pair):
        return Holds(found[0])
    prefix = SharedStart(lts, question.pair, modality, budget, question.engine)
    partition = refine_strong(lts, budget, prefix.end, question.engine)
    if partition.together(prefix.end):
        return Holds(partition.block)
    return _refuted(question, prefix, partition, modality)


def _refuted(question: Question, prefix: SharedStart, partition: Partition, modality: Op) -> Fails:
    strategy = Strategy(question.lts, partition, modality, question.engine)
    walker = Walker(question.lts, modality != Op.DIAMOND, question.budget)
    return Fails(partial(prefix.formula, strategy), prefix.line(strategy, question.budget), walker)


def _lifted(finding: Holds | Fails, lts: LTS, block: I32, budget: Budget) -> Holds | Fails:
    """From a finding on ``lts``, to whose states ``block`` leads, to one on the states that it was made from."""
    if isinstance(finding, Holds):
        return Holds(finding.block[block])
    if finding.block is not None:
        return replace(finding, block=finding.block[block])
    return replace(finding, walker=Walker(lts, weak=True, budget=budget), block=block)


def branching(question: Question) -> Holds | Fails:
    if not has_hidden_steps(question.lts):
        return strong(question, Op.WEAK_DIAMOND)
    if found := sketched_classes(question.lts, question.budget, question.engine, question.pair):
        return Holds(found[0])  # a strong bisimulation is a branching one, and far quicker to find
    lts, component, _ = without_hidden_cycles(question.lts, question.budget, question.engine)
    small = question.on(lts, component)
    return _lifted(
        _contracted(small) if has_hidden_steps(lts) else strong(small, Op.WEAK_DIAMOND), lts, component, question.budget
    )


def _contracted(question: Question) -> Holds | Fails:
    lts, budget, engine = question.lts, question.budget, question.engine
    if found := acyclic_classes(lts, lts.tau, budget, engine, question.pair):
        return Holds(found[0])
    prefix = SharedStart(lts, question.pair, Op.WEAK_DIAMOND, budget, engine)
    ends_early = engine == "compiled" or lts.n_transitions > _EXPLAINED_ON_THE_QUOTIENT
    partition = refine_contracted(lts, budget, prefix.end if ends_early else None, engine, for_formula=True)
    if partition.together(prefix.end):
        return Holds(partition.block)
    if ends_early and partition.time == partition.rounds:
        return _refuted(question, prefix, partition, Op.UNTIL)
    small = question.on(quotient(lts, partition.block, partition.count, True, budget, engine), partition.block)
    if not has_hidden_steps(small.lts):
        return _lifted(strong(small, Op.WEAK_DIAMOND), small.lts, partition.block, budget)
    prefix = SharedStart(small.lts, small.pair, Op.WEAK_DIAMOND, budget, engine)
    own = replace(partition, block=np.arange(partition.count, dtype=np.int32))
    return replace(_refuted(small, prefix, own, Op.UNTIL), block=partition.block)


def _weak_steps(lts: LTS, budget: Budget) -> LTS:
    return saturate(lts, budget) if has_hidden_steps(lts) else lts


def weak(question: Question) -> Holds | Fails:
    """Branching bisimilarity implies weak. Where it fails, the weak steps of its quotient decide."""
    if not has_hidden_steps(question.lts):
        return strong(question, Op.WEAK_DIAMOND)
    reduction = Reduction(question.lts, question.budget, question.engine, hides=True)
    if question.is_within(reduction.block):
        return Holds(reduction.block)
    small = reduction.quotient()
    finding = strong(question.on(_weak_steps(small, question.budget), reduction.block), Op.WEAK_DIAMOND)
    return _lifted(finding, small, reduction.block, question.budget)


def blocks(lts: LTS, equivalence: str, budget: Budget, engine: str) -> Classes:
    """The class of every state, and the number of classes."""
    reduction = Reduction(lts, budget, engine, hides=equivalence != "strong")
    if equivalence != "weak" or not has_hidden_steps(lts):
        return reduction.block, reduction.count
    coarser, count = strong_classes(_weak_steps(reduction.quotient(), budget), budget, engine)
    return coarser[reduction.block], count

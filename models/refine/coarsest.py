"""The classes of all states by the quickest way, where nothing needs to know how they were found."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..budget import Budget
from ..lts import LTS
from .acyclic import acyclic_classes
from .branching import refine_contracted
from .graphs import quotient, without_hidden_cycles
from .partition import Classes
from .sketch import sketched_classes
from .strong import refine_strong

_NEVER_SETTLES = "\n"
"""A label that no file can have."""


def has_hidden_steps(lts: LTS) -> bool:
    return lts.tau >= 0 and bool(np.any(lts.label == lts.tau))


def by_shortcut(lts: LTS, budget: Budget, engine: str, pair: tuple[int, int] | None = None) -> Classes | None:
    """Strong classes, where a shortcut applies and does not part ``pair``."""
    return acyclic_classes(lts, -1, budget, engine, pair) or sketched_classes(lts, budget, engine, pair)


def strong_classes(lts: LTS, budget: Budget, engine: str) -> Classes:
    if found := by_shortcut(lts, budget, engine):
        return found
    partition = refine_strong(lts, budget, engine=engine)
    return partition.block, partition.count


def _of_contracted(lts: LTS, budget: Budget, engine: str) -> Classes:
    if not has_hidden_steps(lts):
        return strong_classes(lts, budget, engine)
    if found := acyclic_classes(lts, lts.tau, budget, engine):
        return found
    partition = refine_contracted(lts, budget, None, engine)
    return partition.block, partition.count


class Reduction:
    """The class of each state under strong bisimilarity or, if it ``hides``, branching; and their quotient.

    With ``keeps_divergence`` a state that never settles stays apart from one that does, and keeps a hidden loop.
    """

    def __init__(self, lts: LTS, budget: Budget, engine: str, hides: bool, keeps_divergence: bool = False) -> None:
        self._budget, self._engine, self._labels = budget, engine, lts.labels
        self._hides = hides and has_hidden_steps(lts)
        if not self._hides:
            self._lts, (self._own, self.count) = lts, strong_classes(lts, budget, engine)
            self.block = self._own
            return
        self._lts, component, diverging = without_hidden_cycles(lts, budget, engine)
        if keeps_divergence and len(diverging):
            self._lts = _with_loops(self._lts, diverging)
        self._own, self.count = _of_contracted(self._lts, budget, engine)
        self.block = self._own[component]

    def quotient(self) -> LTS:
        small = quotient(self._lts, self._own, self.count, self._hides, self._budget, self._engine)
        if small.labels == self._labels:
            return small
        return replace(
            small, label=np.where(small.label == len(self._labels), small.tau, small.label), labels=self._labels
        )


def _with_loops(lts: LTS, states: np.ndarray) -> LTS:
    places, added = lts.offsets[states + 1], np.zeros(lts.n_states + 1, np.int32)
    added[states + 1] = 1
    label, target = np.insert(lts.label, places, len(lts.labels)), np.insert(lts.target, places, states)
    offsets = lts.offsets + np.cumsum(added, dtype=np.int32)
    return replace(lts, offsets=offsets, label=label, target=target, labels=(*lts.labels, _NEVER_SETTLES))

"""Skip the stretches in which a formula and a system both have only one way to go on.

A formula node with one child and a state with one move each spell a word. Equal stretches of length 1, 4, 16 and so
on get equal names (Karp, Miller and Rosenberg), by comparing and never by a hash. The common start of two words is
then crossed in a logarithmic number of jumps, for one node and state or for whole arrays of them.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..budget import Budget
from .system import Ints, System

_BATCH = 16_384
"""So many questions at a time stay in the processor's cache."""
_Level = tuple[NDArray[np.int32], NDArray[np.int32]]
"""For each node and then each state: the name of its stretch, or -1 if it has none so long, and where that ends."""


class Shortcuts:
    """``letters`` has the label of each node that is a modality over the one node in ``children``, or -1."""

    def __init__(self, letters: Ints, children: Ints, system: System, budget: Budget) -> None:
        self._first_state, self._budget, source = len(letters), budget, system.source
        has_hidden = np.zeros(system.n, bool)
        has_hidden[source[system.label == system.hidden]] = True
        # With no hidden step before or after a move, weak and strong modalities mean the same.
        only = (system.degrees == 1)[source] & ~has_hidden[source] & ~has_hidden[system.target]
        names, ahead = np.full((2, len(letters) + system.n + 1), -1, np.int32)
        names[: len(letters)], ahead[: len(letters)] = letters, children
        names[len(letters) + source[only]] = system.label[only]
        ahead[len(letters) + source[only]] = len(letters) + system.target[only]
        self._steps, self._step_views = (names, ahead), (names.data, ahead.data)
        self.only_labels = names[len(letters) : -1]
        """The label of each state that spells a word, or -1."""
        self._walks_left = 2 * len(letters)
        """Until the formula has been walked this far, step by step is quicker than naming the stretches."""

    @cached_property
    def _levels(self) -> list[_Level]:
        """The longest stretches first."""
        levels, level = [], self._steps
        while level[0][: self._first_state].max() >= 0:
            self._budget.check()
            levels.append(level)
            level = _doubled(_doubled(level))
        return levels[::-1]

    @cached_property
    def _level_views(self) -> list[tuple[memoryview, memoryview]]:
        return [(names.data, ahead.data) for names, ahead in self._levels]

    @cached_property
    def lengths(self) -> Ints:
        """Of each node's word."""
        found, at = np.zeros(self._first_state, np.int64), np.arange(self._first_state)
        for names, ahead in self._levels:
            moving = np.flatnonzero(names[at] >= 0)
            found *= 4
            while len(moving):
                at[moving] = ahead[at[moving]]
                found[moving] += 1
                moving = moving[names[at[moving]] >= 0]
        return found

    def after(self, node: int, state: int) -> tuple[int, int]:
        """A node and a state that have the same truth."""
        (names, ahead), place, left = self._step_views, self._first_state + state, self._walks_left
        while left and names[node] == names[place] >= 0:
            node, place, left = ahead[node], ahead[place], left - 1
        self._walks_left = left
        if names[node] == names[place] >= 0:
            for names, ahead in self._level_views:
                while names[node] == names[place] >= 0:
                    node, place = ahead[node], ahead[place]
        return node, place - self._first_state

    def after_each(self, nodes: Ints | int, states: Ints | int) -> tuple[Ints, Ints]:
        """`after`, for arrays."""
        at, places = (np.array(side, np.int64) for side in np.broadcast_arrays(nodes, states + self._first_state))
        self._walks_left = 0
        for start in range(0, len(at), _BATCH):
            self._budget.check()
            for level in self._levels:
                _advance(level, at[start : start + _BATCH], places[start : start + _BATCH])
        return at, places - self._first_state


def _advance(level: _Level, nodes: Ints, places: Ints) -> None:
    """Move both on, in place, for as long as their stretches agree."""
    names, ahead = level
    own = names.take(nodes)
    moving = np.flatnonzero((own >= 0) & (own == names.take(places)))
    node, place = nodes.take(moving), places.take(moving)
    while len(moving):
        node, place = ahead.take(node).astype(np.int64), ahead.take(place).astype(np.int64)
        nodes[moving], places[moving], own = node, place, names.take(node)
        agree = np.flatnonzero((own >= 0) & (own == names.take(place)))
        moving, node, place = moving.take(agree), node.take(agree), place.take(agree)


def _doubled(level: _Level) -> _Level:
    """Stretches keep the name of their first half if they go on as a chosen one does, so few need sorting."""
    names, ahead = level
    count, second = names.max() + 1, names[ahead]
    names = np.where(second >= 0, names, -1)
    usual = np.empty(count + 1, np.int32)
    usual[names] = second
    others = np.flatnonzero((usual[names] != second) & (names >= 0))
    names[others] = count + np.unique(names[others].astype(np.int64) << 32 | second[others], return_inverse=True)[1]
    return names, ahead[ahead]

"""Settle the many questions below a hub together: a node's children at one state, or a node's targets."""

from __future__ import annotations

import bisect
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from .shortcuts import Shortcuts
from .system import Ints, System

MANY = 128
"""Above this many questions, arrays are quicker than asking one by one."""
_GUESSES = (0, -1, 1, -2)


class Fans:
    """``signs`` is 1 for a diamond, -1 for a box and 0 for any other node. A truth is 1, -1, or 0 if open."""

    def __init__(self, signs: NDArray[np.int8], labels: Ints, arity: Ints, words: Shortcuts, system: System) -> None:
        self._signs = np.where(labels == system.hidden, np.int8(0), signs)
        self._labels, self._is_leaf, self._is_end = labels, arity == 0, system.degrees == 0
        self._words = words
        self._by_length: dict[int, tuple[Ints, Ints]] = {}

    def truths(self, nodes: Ints | int, states: Ints | int) -> NDArray[np.int8]:
        """Known where the two words part, or where one of them ends in nothing."""
        nodes, states = self._words.after_each(nodes, states)
        offered, signs = self._words.only_labels[states], self._signs[nodes]
        has_move = offered == self._labels[nodes]
        lacks_move = self._is_end[states] | ((offered >= 0) & ~has_move)
        return np.where(lacks_move, -signs, signs * ((offered >= 0) & has_move & self._is_leaf[nodes]))

    def _ranked(self, node: int, children: Sequence[int]) -> tuple[Ints, Ints]:
        """A node's children by the length of their words, and those lengths.

        Below a hub they spell starts of one word, and the one that decides about a state is as long as the state's
        own agreement with that word.
        """
        if node not in self._by_length:
            ranked = np.asarray(children)[np.argsort(self._words.lengths[children], kind="stable")]
            self._by_length[node] = ranked, self._words.lengths[ranked]
        return self._by_length[node]

    def open_targets(self, node: int, children: Sequence[int], targets: set[int], wanted: int) -> list[int]:
        """Those at which none of the likeliest children is found to lack the ``wanted`` truth."""
        (ranked, lengths), states = self._ranked(node, children), np.fromiter(targets, np.int64, len(targets))
        agreed = lengths[-1] - self._words.lengths[self._words.after_each(ranked[-1], states)[0]]
        middle = np.searchsorted(lengths, agreed)
        for guess in _GUESSES:
            is_open = self.truths(ranked[np.clip(middle + guess, 0, len(ranked) - 1)], states) != -wanted
            states, middle = states[is_open], middle[is_open]
        return list(states.tolist())

    def open_children(self, node: int, children: Sequence[int], state: int, wanted: int) -> Iterator[int]:
        """All that may lack the ``wanted`` truth at a state, the likeliest first."""
        ranked, lengths = self._ranked(node, children)
        agreed = lengths[-1] - self._words.lengths[self._words.after(int(ranked[-1]), state)[0]]
        likeliest = _outwards(ranked.data, bisect.bisect_left(lengths.data, int(agreed)))
        if len(ranked) <= MANY:
            yield from likeliest
            return
        yield from islice(likeliest, 2 * len(_GUESSES))
        truths = self.truths(ranked, state)
        yield from ranked[truths == -wanted][:1].tolist()
        if still_open := set(ranked[truths == 0].tolist()):
            yield from (child for child in likeliest if child in still_open)


def _outwards(items: Sequence[int], middle: int) -> Iterator[int]:
    for distance in range(len(items)):
        if middle + distance < len(items):
            yield items[middle + distance]
        if distance < middle:
            yield items[middle - 1 - distance]

"""The checker's own view of the two systems."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cells import NOTHING
from ..helpers.errors import NeurobisimError
from ..lts import LTS

Ints = NDArray[np.int64]
_PACKED_BITS = 62


class Rejected(NeurobisimError):
    """The evidence does not prove its verdict. The message says where it fails."""


def require(condition: Any, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)


def integers(values: Any, what: str, low: int, high: int) -> Ints:
    """A JSON list of integers from ``low`` to below ``high``."""
    require(isinstance(values, list) and set(map(type, values)) <= {int}, f"{what} must be a list of integers")
    try:
        numbers = np.fromiter(values, np.int64, len(values))
    except OverflowError:
        numbers = np.array([high])
    require(not values or low <= numbers.min() <= numbers.max() < high, f"{what} has a number out of range")
    return numbers


class System:
    """Transitions sorted by source. ``hidden`` is the number of the hidden label, or -1 if none hides."""

    def __init__(self, n: int, source: Ints, label: Ints, target: Ints, hidden: int) -> None:
        self.n, self.source, self.label, self.target, self.hidden = n, source, label, target, hidden
        self.alphabet: dict[str, int] = {}
        self.colours = np.full(n, NOTHING)
        self.roots = (0, 0)
        self.degrees = np.bincount(source, minlength=n)
        self._offsets = np.concatenate([[0], np.cumsum(self.degrees)]).data
        self._label, self._target = label.data, target.data

    @classmethod
    def side_by_side(cls, left: LTS, right: LTS, hiding: bool) -> System:
        alphabet = {"tau": 0, "i": 0} if hiding else {}
        columns, colours, shift = [], [], 0
        for lts in (left, right):
            numbers = np.array([alphabet.setdefault(name, len(alphabet)) for name in lts.labels], np.int64)
            sources = np.repeat(np.arange(lts.n_states), np.diff(lts.offsets))
            columns.append((sources + shift, numbers[lts.label], lts.target.astype(np.int64) + shift))
            colours.append(np.full(lts.n_states, NOTHING) if lts.colours is None else lts.colours)
            shift += lts.n_states
        source, label, target = (np.concatenate(parts) for parts in zip(*columns, strict=True))
        system = cls(shift, source, label, target, 0 if hiding else -1)
        system.alphabet, system.colours = alphabet, np.concatenate(colours)
        system.roots = (left.initial, left.n_states + right.initial)
        return system

    def collapsed(self, block: Ints, settles: NDArray[np.bool_] | None = None) -> System:
        """The system whose states are the blocks. One that ``settles`` has no hidden loop."""
        source, label, target = distinct(block[self.source], self.label, block[self.target])
        if settles is not None:
            kept = ~(settles[source] & (label == self.hidden) & (source == target))
            source, label, target = source[kept], label[kept], target[kept]
        system = System(self.n, source, label, target, self.hidden)
        system.roots = (int(block[self.roots[0]]), int(block[self.roots[1]]))
        return system

    def steps(self, state: int) -> list[tuple[int, int]]:
        edges = range(self._offsets[state], self._offsets[state + 1])
        return [(self._label[e], self._target[e]) for e in edges]

    def post(self, states: Iterable[int], label: int) -> set[int]:
        offsets, labels, targets = self._offsets, self._label, self._target
        return {targets[e] for s in states for e in range(offsets[s], offsets[s + 1]) if labels[e] == label}

    def silently(self, states: Iterable[int]) -> set[int]:
        """Everything that hidden steps reach, the start included."""
        reached = set(states)
        frontier = reached
        while frontier := self.post(frontier, self.hidden) - reached:
            reached |= frontier
        return reached

    def weakly(self, states: Iterable[int], label: int) -> set[int]:
        reached = self.silently(states)
        return reached if label == self.hidden else self.silently(self.post(reached, label))


def distinct(*columns: Ints) -> list[Ints]:
    """The distinct rows, sorted. Rows that fit in one number are sorted as that, which is several times as quick."""
    lows = [int(column.min(initial=0)) for column in columns]
    widths = [(int(column.max(initial=0)) - low).bit_length() for column, low in zip(columns, lows, strict=True)]
    if sum(widths) > _PACKED_BITS:
        order = np.lexsort(columns[::-1])
        ordered = [column[order] for column in columns]
        is_new = np.any([np.diff(column, prepend=column[:1] - 1) != 0 for column in ordered], axis=0)
        return [column[is_new] for column in ordered]
    shifts, packed = [sum(widths[at + 1 :]) for at in range(len(widths))], np.zeros(len(columns[0]), np.int64)
    for column, low, shift in zip(columns, lows, shifts, strict=True):
        packed |= column - low << shift
    packed.sort()
    packed = packed[np.diff(packed, prepend=-1) != 0]
    return [(packed >> shift & (1 << width) - 1) + low for low, width, shift in zip(lows, widths, shifts, strict=True)]

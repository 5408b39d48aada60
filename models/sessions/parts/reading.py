"""A session as its parts, and two sessions' parts side by side."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, product, zip_longest
from weakref import WeakKeyDictionary

import numpy as np

from ...budget import Undecided
from ...cells import NOTHING
from ..track import Measure, Track
from .conditions import condition_parts, marked_blocks, only_training
from .departure import has_departed
from .episodes import episode_readings
from .estimates import known
from .part import Part

_OF_CELLS = 0.5
"""The threshold for a session that has only cells, which then count as -1, 0 and 1."""
_READ: WeakKeyDictionary[Track, Reading] = WeakKeyDictionary()

Row = tuple[Part | None, Part | None]


@dataclass(frozen=True, eq=False)
class Reading:
    """``others`` are the parts that it would have had on a little more or less evidence."""

    parts: list[Part]
    others: list[list[Part]]
    measure: Measure

    @property
    def is_marked(self) -> bool:
        return bool(self.parts[0].condition)

    @property
    def is_neutral(self) -> bool:
        return not self.is_marked and levels_of(self.parts) == [0]

    @property
    def has_departed(self) -> bool:
        """Whether it left its rest without a change of focus."""
        return self.is_neutral and has_departed(self.measure)


def levels_of(parts: Sequence[Part]) -> list[int]:
    return [level for level, _ in groupby(part.level for part in parts)]


def pooled_measure(track: Track) -> Measure:
    """Its own, or else its cells as numbers."""
    values = np.where(track.cells < NOTHING, track.cells, np.nan)
    return track.measure or Measure(values, track.step_s, _OF_CELLS, _OF_CELLS)


def _proper(measure: Measure) -> tuple[Measure, float]:
    """Without a rest that opens or closes it, and the time at which that begins."""
    first, stop = measure.proper or (0, None)
    return replace(measure, values=measure.values[first:stop]), first * measure.step_s


def reading_of(track: Track) -> Reading:
    """Raises `Undecided`, with what follows the session's name."""
    if track not in _READ:
        measure = pooled_measure(track)
        blocks = marked_blocks(track, measure.rest_names)
        only = only_training(measure, *blocks)
        measure, start_s = only or ((measure, 0.0) if blocks[1] else _proper(measure))
        if len(known(measure.values)) < 2:
            raise Undecided("has too little usable signal to have any part.")
        marked = [] if only else condition_parts(measure, *blocks)
        parts, *others = [marked] if marked else episode_readings(measure, start_s)
        if only:
            (rounds,) = blocks[1].values()
            breaks = tuple((before[1], after[0]) for before, after in pairwise(rounds))
            parts = [replace(part, breaks=breaks) for part in parts]
        _READ[track] = Reading(parts, others, measure)
    return _READ[track]


def side_by_side(a: Reading, b: Reading) -> list[Row]:
    """Conditions by name, and episodes in order. A session of one episode stands beside each of the other's."""
    if a.is_marked or b.is_marked:
        first, second = ({part.condition or at: part for at, part in enumerate(one.parts)} for one in (a, b))
        return [(first.get(name), second.get(name)) for name in first | second]
    if min(len(a.parts), len(b.parts)) == 1:
        return list(product(a.parts, b.parts))
    return list(zip_longest(a.parts, b.parts))

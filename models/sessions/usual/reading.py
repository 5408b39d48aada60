"""A session as its parts against the usual. Most sessions have one."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from weakref import WeakKeyDictionary

import numpy as np

from ...budget import Undecided
from ..cuts import best_cuts
from ..track import Deviations, Track
from .distance import Floats, distance, spreads, whitener, without_gain

USUAL = 1.2
"""A part within this distance is as usual in every feature. About seven ordinary sessions in eight are."""
RANGE = 1.5
"""Beyond it, a feature is above or below past this many standard deviations. The furthest always is."""
MOST_PARTS, SHORTEST_S, SHORTEST_SHARE = 3, 60.0, 0.2
LEAST_STEP = 1.6
"""The distance between neighbouring parts. Ordinary sessions wander, but seldom by this much."""
_LEAST_KNOWN = 0.2
_READ: WeakKeyDictionary[Track, list[UsualPart]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class UsualPart:
    """From ``start`` to ``stop``, in seconds from the first cell."""

    start: float
    stop: float
    features: Floats
    usual: Deviations

    @property
    def noise(self) -> Floats:
        return self.usual.noise(self.stop - self.start)

    @cached_property
    def distance(self) -> float:
        return distance(self.features, self.noise, self.usual.gains)

    @property
    def changes(self) -> Floats:
        return without_gain(self.features, self.usual.gains)

    @property
    def spreads(self) -> Floats:
        return spreads(self.noise, self.usual.gains)

    @cached_property
    def trits(self) -> tuple[int, ...]:
        sizes = np.abs(self.changes) / self.spreads
        is_out = (sizes >= min(RANGE, sizes.max())) & (self.distance > USUAL)
        return tuple((np.sign(self.changes) * is_out).astype(int).tolist())

    def distance_from(self, other: UsualPart) -> float:
        """Two ordinary sessions lie about 1 apart. A gain that either may have counts for neither."""
        gains = max(self.usual.gains, other.usual.gains, key=max)
        return distance(self.features - other.features, self.noise + other.noise, gains)


def parts_of(track: Track) -> list[UsualPart]:
    """Raises `Undecided`, with what follows the session's name."""
    if track not in _READ:
        if not (track.measure and track.measure.usual):
            raise Undecided("was not measured against a usual. Give a calibration from many days as --baseline.")
        first, stop = track.measure.proper or (0, None)
        _READ[track] = _parts(track.measure.usual, slice(first, stop), track.measure.step_s)
    return _READ[track]


def _parts(usual: Deviations, proper: slice, step_s: float) -> list[UsualPart]:
    rows = usual.rows[proper]
    is_known = np.isfinite(rows)
    if len(lacking := np.flatnonzero(is_known.sum(axis=0) < max(2, _LEAST_KNOWN * len(rows)))):
        raise Undecided(f"has too little signal to tell its {usual.names[lacking[0]]}. Check the electrodes there.")

    def part(start: int, stop: int) -> UsualPart:
        own, counts = rows[start:stop], is_known[start:stop].sum(axis=0)
        means = np.where(counts, np.nansum(own, axis=0) / np.maximum(counts, 1), np.nanmean(rows, axis=0))
        return UsualPart((proper.start + start) * step_s, (proper.start + stop) * step_s, means, usual)

    whole = part(0, len(rows))
    scores = np.nan_to_num(rows - whole.features) @ whitener(whole.noise, usual.gains)
    chosen = [0, len(rows)]
    for cuts in best_cuts(scores, max(SHORTEST_S / step_s, SHORTEST_SHARE * len(rows)), MOST_PARTS):
        pieces = [part(*edges) for edges in pairwise(cuts)]
        if all(one.distance_from(other) >= LEAST_STEP for one, other in pairwise(pieces)):
            chosen = cuts
    runs = groupby(pairwise(chosen), key=lambda edges: part(*edges).trits)
    return [part(*edges) for edges in pairwise([*(next(run)[0] for _, run in runs), len(rows)])]


def side_by_side_in_time(first: list[UsualPart], second: list[UsualPart]) -> list[tuple[UsualPart, UsualPart]]:
    """In order if they are equally many. If not, those that share a tenth of their sessions' time."""
    if len(first) == len(second):
        return list(zip(first, second, strict=True))

    def shares(parts: list[UsualPart]) -> list[Floats]:
        return [(np.array([one.start, one.stop]) - parts[0].start) / (parts[-1].stop - parts[0].start) for one in parts]

    return [
        (one, other)
        for one, here in zip(first, shares(first), strict=True)
        for other, there in zip(second, shares(second), strict=True)
        if min(here[1], there[1]) - max(here[0], there[0]) > 0.1
    ]

"""A session's cells over time, which is all that a model is given."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ..cells import NOTHING, Cells, to_text
from ..helpers.words import clock

WITHIN_S = 120.0
_SAME_REST = 0.06
"""Two separate minutes of even a steady signal differ by more, as a root mean square."""


def _distance(first: Sequence[float], second: Sequence[float]) -> float:
    """NaN unless both have the same features."""
    return float(np.sqrt(np.mean(np.subtract(first, second) ** 2))) if first and len(first) == len(second) else math.nan


@dataclass(frozen=True, eq=False)
class Caveats:
    """What is known of a session, beyond its cells, that can make a verdict on it mislead."""

    doubt: str | None = None
    """The decoder's reason not to judge it: the rest of a sentence that begins with the session's name."""
    nudged: tuple[Cells, ...] = ()
    """The cells, had the thresholds lain a little to either side."""
    is_self_centred: bool = False
    """Whether its baseline was cut from itself by times, so that nobody has said that it was rest."""
    stuck: tuple[float, ...] = ()
    """If it fills one end of an uncalibrated scale: the shares of its power in a few bands, which the cells hide."""
    asides: tuple[str, ...] = ()
    """The names, in lower case, of the cues that are only a person's notes."""


@dataclass(frozen=True, eq=False)
class Deviations:
    """How far a few features lie from a person's usual, in natural logs of power. Each matrix is stored flat."""

    names: tuple[str, ...]
    gains: tuple[int, ...]
    """Features with one number may all be moved alike by the fit of the headset, so that counts for nothing."""
    values: NDArray[np.float64]
    """A row for each of the measure's values, NaN where unknown."""
    between: NDArray[np.float64]
    """Their covariance from day to day."""
    within: NDArray[np.float64]
    """And that of the means of `WITHIN_S` in one session."""
    sessions: int
    """How many the usual was learned from."""

    @property
    def rows(self) -> NDArray[np.float64]:
        return self.values.reshape(-1, len(self.names))

    def noise(self, seconds: float) -> NDArray[np.float64]:
        return noise_of(self.between, self.within, seconds).reshape(len(self.names), -1)


def noise_of(between: NDArray[np.float64], within: NDArray[np.float64], seconds: float) -> NDArray[np.float64]:
    """The covariance of a mean of this long, on a new day. Wandering is slow, so half of it never averages out."""
    return between + within * max(0.5, WITHIN_S / max(seconds, 1.0))


@dataclass(frozen=True, eq=False)
class Measure:
    """The number behind the cells, for a model that pools many windows. It is 0 at rest, and NaN where unknown."""

    values: NDArray[np.float64]
    step_s: float
    up: float
    down: float
    """A mean above ``up`` is `+`, and one below minus ``down`` is `-`."""
    rest_s: float = 0.0
    """The length of the rest that set the zero, or 0 if it is exact."""
    rest_levels: tuple[float, ...] = ()
    """That rest's log powers, by which another session can be seen to share it."""
    departure: tuple[float, ...] = ()
    """Where the values may miss a change of state: how other features moved from rest, in standard deviations."""
    departure_error: float = 0.0
    """How far from zero those would lie by chance, as a root mean square."""
    rest_names: tuple[str, ...] = ()
    """The phases that were given as rest."""
    proper: tuple[int, int] | None = None
    """The first and the stop of the values that are the session itself, if its rest lies at one end of them."""
    day_error: float = 0.0
    """If the zero comes from other days: how far a whole session's mean strays from day to day."""
    has_target: bool = False
    """If so, it lies at 1."""
    pools_rounds: bool = False
    """Whether a training's rounds are one part, as in witnesses up to version 3."""
    usual: Deviations | None = None
    """Against a person's usual, which gives no focus, these stand in place of the values."""

    def shares_rest(self, other: Measure) -> bool:
        return _distance(self.rest_levels, other.rest_levels) < _SAME_REST

    def departure_from(self, other: Measure) -> float:
        """NaN unless both have one, on the same channels."""
        return _distance(self.departure, other.departure)


@dataclass(frozen=True, eq=False)
class Track:
    """Cells ``step_s`` apart, from ``start_s`` on the recording's own clock.

    ``cues`` are (seconds after the first cell's start, name), in order. ``scores`` has each metric's focus.
    """

    cells: Cells = field(repr=False)
    step_s: float = 1.0
    cues: tuple[tuple[float, str], ...] = field(default=(), repr=False)
    name: str = ""
    start_s: float = field(default=0.0, repr=False)
    scores: NDArray[np.float64] | None = field(default=None, repr=False)
    caveats: Caveats = field(default=Caveats(), repr=False)
    measure: Measure | None = field(default=None, repr=False)

    @property
    def trits(self) -> str:
        return to_text(self.cells)

    @property
    def focus(self) -> NDArray[np.float64]:
        """The first metric's score for each cell."""
        return np.full(len(self.cells), np.nan) if self.scores is None else self.scores[:, 0]

    def focus_at(self, window: int) -> float | None:
        is_known = window < len(self.cells) and self.scores is not None and math.isfinite(self.focus[window])
        return float(self.focus[window]) if is_known else None

    def clock_at(self, window: float) -> str:
        return clock(self.start_s + window * self.step_s)

    def cells_in(self, seconds: float) -> int:
        """A duration as a number of cells, at least one."""
        return max(1, round(seconds / self.step_s))

    def beside(self, other: Track, cells: Cells) -> Cells:
        """For each of its own cells, that of the other's ``cells`` which lies as far from the start."""
        places = ((np.arange(len(self.cells)) + 0.5) * self.step_s / other.step_s).astype(int)
        return np.append(cells, np.int8(NOTHING))[np.minimum(places, len(cells))]

    def bare(self) -> Track:
        """What a `.trits` file keeps of it."""
        return Track(self.cells, self.step_s, self.cues, self.name, caveats=self.caveats, measure=self.measure)

    def cropped(self, start_s: float, end_s: float | None) -> Track:
        """Of a bare one."""
        first = round(start_s / self.step_s)
        part = slice(first, None if end_s is None else round(end_s / self.step_s))
        within = (cue for cue in self.cues if start_s <= cue[0] < (math.inf if end_s is None else end_s))
        cues = tuple((max(0.0, time - first * self.step_s), marker) for time, marker in within)
        caveats = replace(self.caveats, nudged=tuple(cells[part] for cells in self.caveats.nudged))
        if measure := self.measure:
            last = None if end_s is None else round(end_s / measure.step_s)
            rows = slice(round(first * self.step_s / measure.step_s), last)
            if len(values := measure.values[rows]) < len(measure.values):
                usual = measure.usual and replace(measure.usual, values=measure.usual.rows[rows].ravel())
                measure = replace(measure, values=values, departure=(), proper=None, usual=usual)
        return replace(self, cells=self.cells[part], cues=cues, start_s=start_s, caveats=caveats, measure=measure)


Pair = tuple[Track, Track]
Mask = NDArray[np.bool_]
"""True for some of a track's cells."""

"""Equal levels do not show that two sessions are close. For a yes, each pair of parts must lie within a margin too."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from .estimates import Z
from .part import LEAST_ERROR, Part
from .reading import Reading, side_by_side

WITH_TARGET, WITHOUT_TARGET = 2 / 3, 0.9
"""The default, in an episode's thresholds. The first is a little over a quarter of the way from rest to the target."""
IN_DOUBT = 1.2
"""Without a target lifts are rough, so a difference that may be chance is allowed this much."""
SHARE = 0.7
"""Where no target ends the scale, it is at least this share of the smaller lift."""
OF_CONDITIONS = 2.0
"""A condition has the error of its own rests too, from run to run, so its default is this many times as wide."""
DAY_ERRORS = 3.0
"""Nor is it narrower than this many standard deviations of the difference between two days of one state."""


@dataclass(frozen=True)
class Gap:
    """Between two parts that stand side by side, under the margin that was ``chosen``, if any."""

    row: tuple[Part, Part]
    readings: tuple[Reading, Reading]
    chosen: float | None

    @property
    def lead(self) -> tuple[float, float]:
        """As `Part.lead_over` gives it."""
        return self.row[0].lead_over(self.row[1], self.readings[0].measure.shares_rest(self.readings[1].measure))

    @property
    def is_clear(self) -> bool:
        return abs(self.lead[0]) > max(self.lead[1], Z * LEAST_ERROR)

    @property
    def needed(self) -> float:
        """The smallest margin that holds the whole 95% interval of their difference."""
        return abs(self.lead[0]) + self.lead[1]

    @property
    def apart(self) -> float:
        """Their sizes, with whatever lies beyond the target left out.

        With no target to end the scale, a clear difference counts at least as it is shown, in their own thresholds.
        """
        first, second = map(_capped, self.row, self.readings)
        is_shown = self.is_clear and not any(one.measure.has_target for one in self.readings)
        return max(abs(first - second), abs(self.lead[0]) * is_shown)

    @property
    def default(self) -> float:
        (a, b), least = (one.measure for one in self.readings), min(map(_least_margin, self.readings))
        is_ended = a.has_target and b.has_target and self.row[0].level >= 0
        of_size = 0.0 if is_ended else SHARE * min(abs(one.size) for one in self.row)
        of_chance = 0.0 if is_ended or self.is_clear else IN_DOUBT
        return max(least, of_size, of_chance, DAY_ERRORS * math.hypot(a.day_error / a.up, b.day_error / b.up))

    @property
    def excess(self) -> float:
        """Above 1, they are too far apart."""
        return self.apart / self.default if self.chosen is None else self.needed / self.chosen

    @property
    def is_beyond_target(self) -> bool:
        return any(_capped(part, own) < part.size for part, own in zip(self.row, self.readings, strict=True))


def _capped(part: Part, reading: Reading) -> float:
    return min(part.size, 1 / reading.measure.up) if reading.measure.has_target else part.size


def _least_margin(reading: Reading) -> float:
    return (WITH_TARGET if reading.measure.has_target else WITHOUT_TARGET) * (OF_CONDITIONS if reading.is_marked else 1)


def gaps(a: Reading, b: Reading, chosen: float | None = None) -> list[Gap]:
    return [Gap((one, other), (a, b), chosen) for one, other in side_by_side(a, b) if one and other]


def _minds_differences(reading: Reading, chosen: float | None) -> bool:
    """By default, only a steady session on the line to a target of its own sitting is measured so finely."""
    measure = reading.measure
    return bool(chosen) or (measure.has_target and not (measure.day_error or reading.is_marked or reading.parts[1:]))


def lie_within(a: Reading, b: Reading, chosen: float | None) -> bool:
    """Of two whose levels differ: whether they are as close as a yes would need, so that a no would mislead."""
    is_comparable = all(map(all, side_by_side(a, b))) and not (a.is_neutral and b.is_neutral)
    is_minded = all(_minds_differences(one, chosen) for one in (a, b))
    return is_comparable and is_minded and all(gap.excess <= 1 for gap in gaps(a, b, chosen))


def leeways(readings: Sequence[Reading], chosen: float | None) -> list[float]:
    """Of sessions with equal levels: below 1 for one of any two that are too far apart, and lowest for the outermost.

    Two that each lie within half the margin of the middle lie within the margin of each other. It is also below 1
    for one that is so near a threshold that it may `lie_within` the margin of one beyond it.
    """

    def places(reading: Reading) -> dict[object, tuple[float, float]]:
        parts = {part.condition or at: part for at, part in enumerate(reading.parts)}
        if chosen is not None:
            return {key: (part.value, _width(part)) for key, part in parts.items()}
        found: dict[object, tuple[float, float]] = {key: (_capped(part, reading), 0.0) for key, part in parts.items()}
        if not reading.measure.has_target:
            found.update(((key, "shown"), (part.value, 0.0)) for key, part in parts.items())
        return found

    each = list(map(places, readings))
    middles = {key: median(own[key][0] for own in each if key in own) for key in set().union(*each)}
    half = (chosen or min(map(_least_margin, readings))) / 2
    inner = [half / max(1e-9, *(abs(at - middles[key]) + more for key, (at, more) in own.items())) for own in each]
    edges = [min(abs(abs(part.value) - 1) for part in one.parts) / (chosen or WITH_TARGET) for one in readings]
    return [
        min(own, edge) if _minds_differences(one, chosen) else own
        for one, own, edge in zip(readings, inner, edges, strict=True)
    ]


def _width(part: Part) -> float:
    """No less than its share in the interval of any difference, on either side of rest."""
    return Z * part.error * max(part.unit_ratio, 1 / part.unit_ratio, 2.0 if not part.level else 1.0)

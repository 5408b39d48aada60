"""One part of a session, with its *lift*: its distance from rest in thresholds, so levels begin at 1 and -1."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ...cells import NOTHING, Cells
from ..track import Track
from .estimates import Z

LEAST_ERROR = 0.1
"""However long a part, a level does not hang on less than this."""

Spans = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Part:
    """``spans`` are in seconds from the first cell. ``condition`` is empty in a session without marked phases."""

    condition: str
    spans: Spans
    value: float
    own_error: float
    rest_error: float
    unit_ratio: float = 1.0
    """Times this, its figures are on one straight scale with those of a part on the other side of rest."""
    scale: float = 1.0
    """Its threshold over that of an episode. A condition has its own."""
    breaks: Spans = ()
    """Those between the rounds of a training, whose cells are not its own."""

    @classmethod
    def scaled(
        cls,
        condition: str,
        spans: Spans,
        figures: tuple[float, float, float],
        up: float,
        down: float,
        scale: float = 1.0,
    ) -> Part:
        """From its mean and the two errors, in the units of the thresholds given."""
        unit = up if figures[0] > 0 else down
        return cls(condition, spans, figures[0] / unit, figures[1] / unit, figures[2] / unit, unit / up, scale)

    @property
    def level(self) -> int:
        return int(self.value > 1) - int(self.value < -1)

    @property
    def size(self) -> float:
        """Its lift in an episode's thresholds."""
        return self.value * self.scale

    @property
    def error(self) -> float:
        return math.hypot(self.own_error, self.rest_error)

    @property
    def seconds(self) -> float:
        return sum(end - start for start, end in self.spans)

    @property
    def sureness(self) -> float:
        """How many half-widths of its interval it lies from the nearest threshold."""
        return abs(abs(self.value) - 1) / (Z * max(self.error, LEAST_ERROR))

    def cells_in(self, track: Track) -> list[Cells]:
        def within(span: tuple[float, float]) -> slice:
            return slice(round(span[0] / track.step_s), round(span[1] / track.step_s))

        cells = track.cells.copy() if self.breaks else track.cells
        for span in self.breaks:
            cells[within(span)] = NOTHING
        return [cells[within(span)] for span in self.spans]

    def lead_over(self, other: Part, shares_rest: bool) -> tuple[float, float]:
        """The difference, and the half-width of its 95% interval. The error of a shared rest cancels."""
        is_cancelled = shares_rest and not self.condition
        lead, straight = self.value - other.value, self.value * self.unit_ratio - other.value * other.unit_ratio
        error = math.hypot(*((one.own_error if is_cancelled else one.error) * one.unit_ratio for one in (self, other)))
        return lead, Z * error * (lead / straight if straight else 1 / self.unit_ratio)

    def may_equal(self, other: Part, shares_rest: bool) -> bool:
        lead, width = self.lead_over(other, shares_rest)
        return self.level == other.level or abs(lead) <= max(width, Z * LEAST_ERROR)

    def may_equal_with(self, other: Part, offset: float) -> bool:
        """In value, if their rests lay this far apart."""
        lead = self.value * self.unit_ratio - other.value * other.unit_ratio - offset
        return abs(lead) <= Z * max(math.hypot(*(one.own_error * one.unit_ratio for one in (self, other))), LEAST_ERROR)

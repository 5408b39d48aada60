"""One part of a session, on the scale that all parts share: 0 is rest, and the levels begin at 1 and -1."""

from __future__ import annotations

import math
from dataclasses import dataclass

from .estimates import Z

LEAST_ERROR = 0.1
"""However long a part, a level does not hang on less than this."""


@dataclass(frozen=True)
class Part:
    """``spans`` are in seconds from the first cell. ``condition`` is empty in a session without marked phases."""

    condition: str
    spans: tuple[tuple[float, float], ...]
    value: float
    own_error: float
    rest_error: float

    @property
    def level(self) -> int:
        return int(self.value > 1) - int(self.value < -1)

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

    def lead_over(self, other: Part, shares_rest: bool) -> tuple[float, float]:
        """The difference, and the half-width of its 95% interval. The error of a shared rest cancels."""
        is_cancelled = shares_rest and not self.condition
        errors = (one.own_error if is_cancelled else one.error for one in (self, other))
        return self.value - other.value, Z * math.hypot(*errors)

    def may_equal(self, other: Part, shares_rest: bool) -> bool:
        lead, width = self.lead_over(other, shares_rest)
        return self.level == other.level or abs(lead) <= max(width, Z * LEAST_ERROR)

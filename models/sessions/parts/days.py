"""Whether two steady sessions, measured from a person's other days, show what their levels say.

Those days showed two states, at lifts of 0 and 2. So a session well past the middle is most likely of the nearer
one, even where its interval reaches back to the other session's.
"""

from __future__ import annotations

import math

from .estimates import Z
from .part import LEAST_ERROR, Part
from .reading import Reading, levels_of

LEAST_CHANCE = 0.6
"""That both are of the states that their levels name, or neither is."""


def are_steady_across_days(a: Reading, b: Reading) -> bool:
    return all(one.measure.day_error and not one.is_marked and levels_of(one.parts) in ([0], [1]) for one in (a, b))


def _lead_of_its_state(part: Part) -> float:
    """The chance of the state that its level names, less that of the other, if each strays by its error."""
    return math.tanh(abs(part.value * part.unit_ratio - 1) / max(part.error * part.unit_ratio, LEAST_ERROR) ** 2)


def is_sure_across_days(a: Reading, b: Reading) -> bool:
    """A session may also be of a third state, between the two. So a difference must be more than its error too."""
    (one,), (other,) = a.parts, b.parts
    lead, width = one.lead_over(other, shares_rest=False)
    is_apart = one.level == other.level or abs(lead) > max(width / Z, Z * LEAST_ERROR)
    return is_apart and (1 + _lead_of_its_state(one) * _lead_of_its_state(other)) / 2 >= LEAST_CHANCE

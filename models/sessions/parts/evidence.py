"""Whether the evidence shows what the levels of two sessions say. Both are marked, or neither is."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import product

import numpy as np

from .departure import APART, has_departed, lie_apart
from .estimates import Z
from .part import LEAST_ERROR, Part
from .reading import Reading, Row, levels_of, side_by_side

_OFFSETS = np.linspace(-Z, Z, 13)
ROUGH = 1.2
"""A condition's level means little if both rest and the threshold lie within this many errors of it."""


def _can_align(first: list[Part], second: list[Part], fits: Callable[[Part, Part], bool]) -> bool:
    """Whether both can be gone through in order, so that all parts that stand together fit."""
    reached = {(-1, -1)}
    for (i, one), (j, other) in product(enumerate(first), enumerate(second)):
        if reached & {(i - 1, j), (i, j - 1), (i - 1, j - 1)} and fits(one, other):
            reached.add((i, j))
    return (len(first) - 1, len(second) - 1) in reached


def _may_run_alike(first: list[Part], second: list[Part], shares_rest: bool) -> bool:
    """An error of a rest moves all its session's parts together, so it cannot hide a step that only one takes."""
    if not _can_align(first, second, lambda one, other: one.may_equal(other, shares_rest)):
        return False
    if _can_align(first, second, lambda one, other: one.may_equal(other, shares_rest=True)):
        return True
    error = math.hypot(*(parts[0].rest_error * parts[0].unit_ratio for parts in (first, second)))
    return any(
        _can_align(first, second, lambda one, other, offset=offset: one.may_equal_with(other, offset))  # type: ignore[misc]
        for offset in (_OFFSETS * error).tolist()
    )


def may_be_alike(a: Reading, b: Reading) -> bool:
    """Of two whose systems differ."""
    shares_rest = a.measure.shares_rest(b.measure)
    if a.is_marked:
        return all(one and other and one.may_equal(other, shares_rest) for one, other in side_by_side(a, b))
    is_at_rest = any(one.is_neutral and not one.has_departed for one in (a, b))
    has_left = any(has_departed(one.measure) for one in (a, b))
    if is_at_rest and has_left and len(a.parts) == len(b.parts) and lie_apart(a.measure, b.measure, APART):
        return False
    readings = product([a.parts, *a.others], [b.parts, *b.others])
    return any(_may_run_alike(one, other, shares_rest) for one, other in readings)


def unshared_change(a: Reading, b: Reading) -> int | None:
    """Of two whose systems are equal: the one that very nearly has another course, which the other could not have."""
    shares_rest = a.measure.shares_rest(b.measure)
    for side, (own, other) in enumerate(((a, b), (b, a))):
        for parts in own.others:
            is_other_course = levels_of(parts) != levels_of(own.parts)
            if is_other_course and not any(
                _may_run_alike(parts, one, shares_rest) for one in (other.parts, *other.others)
            ):
                return side
    return None


def rough_row(a: Reading, b: Reading) -> Row | None:
    """Of two whose systems are equal: a condition in which they may agree by chance."""

    def is_rough(part: Part) -> bool:
        return max(abs(part.value), abs(abs(part.value) - 1)) < ROUGH * part.error

    def is_chance(one: Part, other: Part) -> bool:
        return abs(one.value - other.value) > Z * LEAST_ERROR and (is_rough(one) or is_rough(other))

    rows = side_by_side(a, b) if a.is_marked else ()
    return next(((one, other) for one, other in rows if one and other and is_chance(one, other)), None)

"""Parts in plain words. The sessions are A and B."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ...cells import WORDS, time_in_target
from ...helpers.words import clock, plural
from ..track import Pair, Track
from . import margin
from .part import Part
from .reading import Row, reading_of

_SHOWN_CONDITIONS, _FEW_CELLS = 6, 0.2


def listed(items: Sequence[str]) -> str:
    shown = [*items[:_SHOWN_CONDITIONS], *[f"{len(items) - _SHOWN_CONDITIONS} more"] * (len(items) > _SHOWN_CONDITIONS)]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def _when(part: Part, track: Track) -> str:
    return " to ".join(clock(round(track.start_s + time)) for time in part.spans[0])


def course_words(parts: Sequence[Part], track: Track | None = None) -> str:
    """What follows "was". With a ``track``, a course of three parts or more has its times."""
    shares = [time_in_target(np.concatenate(part.cells_in(track))) if track else None for part in parts]
    words = [level_words(part.level, share, bool(part.condition)) for part, share in zip(parts, shares, strict=True)]
    if parts[0].condition:
        return listed([f"{word} during {part.condition!r}" for word, part in zip(words, parts, strict=True)])
    if len(parts) < 3:
        return f"{words[0]} throughout" if len(parts) == 1 else f"{words[0]}, then {words[1]}"
    usual = max(words[:2] + words[2:], key=lambda word: (words.count(word), word == words[0]))
    others = [(word, part) for word, part in zip(words, parts, strict=True) if word != usual]
    if track:
        times = {word: [f"from {_when(part, track)}" for own, part in others if own == word] for word, _ in others}
        return f"{usual}, but " + ", and ".join(f"{word} {listed(own)}" for word, own in times.items())
    if len(set(words)) == 2 and words[0] == words[-1]:
        return f"{usual}, with {plural(len(others), f'{others[0][0]} stretch', f'{others[0][0]} stretches')}"
    return f"{listed(words)}, in that order"


def lead_words(row: Row, shares_rest: bool) -> str:
    """Who was more focused in a part that both have, and by how much."""
    assert row[0] and row[1]
    lead, width = row[0].lead_over(row[1], shares_rest)
    size = f"by {abs(lead):.1f} thresholds (95% interval {abs(lead) - width:.1f} to {abs(lead) + width:.1f})"
    return f"{'A' if lead > 0 else 'B'} was more focused, {size}"


def where_words(row: Row, pair: Pair) -> str:
    """Where a row lies, as the start of a sentence."""
    part, side = min(
        ((part, side) for side, part in enumerate(row) if part), key=lambda one: share_of(one[0], pair[one[1]])
    )
    if part.condition:
        return f"During {part.condition!r}"
    return "Throughout" if share_of(part, pair[side]) > 0.999 else f"From {_when(part, pair[side])} of {'AB'[side]}"


def share_of(part: Part, track: Track) -> float:
    return part.seconds / sum(one.seconds for one in reading_of(track).parts)


def lift_words(value: float, level: int) -> str:
    """With a second decimal where the first would round it onto a threshold."""
    if round(abs(value), 1) != 1:
        return f"{value:+z.1f}"
    return f"{math.copysign(max(abs(value), 1.01) if level else min(abs(value), 0.99), value):+.2f}"


def level_words(level: int, in_target: float | None, is_condition: bool) -> str:
    """A mean can be past the threshold while few single cells are, or short of it while most are past."""
    if level == 1 and in_target is not None and in_target < _FEW_CELLS:
        return "above its rests" if is_condition else "faintly focused"
    if level == 0 and in_target is not None and in_target > 1 - _FEW_CELLS:
        return "like its rests" if is_condition else "nearly focused"
    return WORDS[level]


def levels_words(row: Row) -> str:
    first, second = (f"{WORDS[part.level]} ({lift_words(part.value, part.level)})" if part else "" for part in row)
    return f"A was {first} and B {second}"


def conditions_words(rows: Sequence[Row]) -> str:
    """Which conditions only one of them has."""
    only = [[repr(part.condition) for row in rows if (part := row[side]) and not row[1 - side]] for side in (0, 1)]
    return "; ".join(f"only {name} has {listed(own)}" for name, own in zip("AB", only, strict=True) if own)


def method_words(chosen: float | None) -> str:
    close = (
        f"the whole 95% interval of each difference lay within {chosen:g} thresholds, as in two one-sided tests at 2.5%"
        if chosen
        else f"the lifts of each pair lay within a margin. With a target that was {margin.WITH_TARGET:.2f} of an "
        f"episode's threshold, and nothing beyond the target counted. Without one it was {margin.WITHOUT_TARGET:g}, "
        f"{margin.IN_DOUBT:g} for a difference whose interval held zero, or {margin.SHARE:.0%} of the smaller lift if "
        f"that was more. The least margins were {margin.OF_CONDITIONS:g} "
        f"times as wide for conditions, and across days at least {margin.DAY_ERRORS:g} standard deviations of the "
        "difference between two days"
    )
    return (
        "A session was cut into parts: one for each marked condition, pooled and set against the session's own rests, "
        "or else up to six episodes of steady level. A part's lift is its mean feature less that of rest, in "
        "thresholds, and its level is +1 above 1, \u22121 below \u22121, and otherwise 0. Its 95% interval comes from "
        "the means of batches of windows, which allows for their dependence, and includes the error of the rest. Two "
        f"sessions were the same if their parts had the same levels, as decided by bisimilarity, and {close}. They "
        "were different if a level differed by more than its error. Any other pair was unknown."
    )

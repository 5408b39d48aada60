"""A part for each marked condition, with its repeats pooled, against the session's own rests."""

from __future__ import annotations

import re
from collections.abc import Collection

import numpy as np

from ...budget import Undecided
from ...phases import END_SUFFIX, phase_ends
from ..track import Measure, Track
from .estimates import Floats, error_of_mean, error_of_rest, known
from .part import Part

SHORTEST_BLOCK_S, LEAST_S = 8.0, 10.0
"""A marker that starts a shorter block is an event. A condition needs this much usable signal in all."""
SETTLING_S = 3.0
EFFECT = 0.45
"""A condition is `+` this many standard deviations of a window above the session's rests."""
_LEAST_SHARE = 0.25
"""However steady the signal, that is no less than this share of the threshold in a session without rests."""
_COVERED = 0.9
_REST = re.compile(
    r"(rest(ing)?|baseline|pause|break|relax(ed)?|fixation)\b[\W\d_]*(state|eyes open)?|(rest|baseline)[\d_]+"
)

Blocks = list[tuple[float, float]]


def marked_blocks(track: Track, rest_names: Collection[str]) -> tuple[Blocks, dict[str, Blocks]]:
    """Those of rest, and those of each other condition. There are none unless the markers look like a design.

    That takes a rest and a condition, or two conditions that repeat or fill the session. A few key presses are none.
    """
    duration, rests, conditions = len(track.cells) * track.step_s, Blocks(), dict[str, Blocks]()
    for (start, marker), end in zip(track.cues, phase_ends(track.cues), strict=True):
        name, stop = marker.casefold(), min(end or duration, duration)
        if stop - start >= SHORTEST_BLOCK_S and not name.endswith(END_SUFFIX):
            is_rest = name in rest_names or _REST.fullmatch(name)
            (rests if is_rest else conditions.setdefault(name, [])).append((start, stop))
    covered = sum(stop - start for blocks in conditions.values() for start, stop in blocks)
    is_design = len(conditions) > 1 and (covered >= _COVERED * duration or min(map(len, conditions.values())) > 1)
    return (rests, conditions) if (rests and conditions) or is_design else ([], {})


def condition_parts(measure: Measure, rests: Blocks, conditions: dict[str, Blocks]) -> list[Part]:
    """With no usable rest among the blocks, the baseline is their zero. Raises if one has too little signal."""
    step_s = measure.step_s

    def pooled(blocks: Blocks) -> Floats:
        pieces = [measure.values[round((start + SETTLING_S) / step_s) : round(stop / step_s)] for start, stop in blocks]
        return known(np.concatenate([np.zeros(0), *pieces]))

    def is_enough(values: Floats) -> bool:
        return len(values) >= max(2, LEAST_S / step_s)

    rest, found = pooled(rests), {name: pooled(blocks) for name, blocks in conditions.items()}
    lengths = {name: sum(stop - start - SETTLING_S for start, stop in blocks) for name, blocks in conditions.items()}
    found = {name: values for name, values in found.items() if lengths[name] >= LEAST_S + step_s}
    if lacking := [name for name, values in found.items() if not is_enough(values)]:
        raise Undecided(f"has under {LEAST_S:g} s of usable signal during {lacking[0]!r}. Check the electrodes.")
    if not found:
        return []
    residuals = np.concatenate([values - values.mean() for values in (*found.values(), rest) if len(values)])
    if is_enough(rest):
        up = down = max(EFFECT * float(residuals.std()), _LEAST_SHARE * measure.up)
        zero, rest_error = float(rest.mean()), error_of_mean(rest, step_s)
    else:
        up, down, zero, rest_error = measure.up, measure.down, 0.0, error_of_rest(residuals, step_s, measure.rest_s)
    parts = []
    for name, values in found.items():
        figures = (float(values.mean()) - zero, error_of_mean(values, step_s), rest_error)
        parts.append(Part.scaled(name, tuple(conditions[name]), figures, up, down))
    return parts

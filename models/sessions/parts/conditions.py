"""A part for each marked condition, with its repeats pooled, against the session's own rests."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ...budget import Undecided
from ...helpers.phases import END_SUFFIX, phase_ends, without
from ..track import Measure, Track
from .estimates import Floats, error_of_mean, error_of_zero, known
from .part import Part

SHORTEST_BLOCK_S, LEAST_S = 8.0, 10.0
"""A marker that starts a shorter block is an event. A condition needs this much usable signal in all."""
SETTLING_S = 3.0
EFFECT = 0.45
"""A condition is `+` this many standard deviations of a window above the session's rests."""
_LEAST_SHARE = 0.5
"""However steady the signal, that is no less than this share of the threshold in a session without rests."""
_COVERED = 0.9
LONG_S = 300.0
"""A session's only condition, if it is one block of this length, is the session itself and has episodes."""
_REST = re.compile(r"(rest(ing)?|baseline|relax(ed)?|fixation)\b[\W\d_]*(state|eyes open)?|(rest|baseline)[\d_]+")
_PAUSE = re.compile(r"(pause|break)[\W\d_]*")
"""It is neither rest nor a condition: nobody is asked to let go in it, and what was gained in training may last."""

Blocks = list[tuple[float, float]]


def is_rest(name: str, rest_names: Collection[str] = ()) -> bool:
    return name in rest_names or bool(_REST.fullmatch(name))


def blocks_by_name(track: Track) -> dict[str, Blocks]:
    """What each marker that is no mere note starts, however short. Names are in lower case."""
    duration, found = len(track.cells) * track.step_s, dict[str, Blocks]()
    cues = without(track.cues, track.caveats.asides)
    for (start, marker), end in zip(cues, phase_ends(cues), strict=True):
        if not (name := marker.casefold()).endswith(END_SUFFIX):
            found.setdefault(name, []).append((start, min(end or duration, duration)))
    return found


def sorted_blocks(track: Track, rest_names: Collection[str]) -> tuple[Blocks, dict[str, Blocks], bool]:
    """Those of rest, those of each condition, and whether there are pauses."""
    rests, conditions, has_pauses = Blocks(), dict[str, Blocks](), False
    for name, every in blocks_by_name(track).items():
        if blocks := [(start, stop) for start, stop in every if stop - start >= SHORTEST_BLOCK_S]:
            if is_rest(name, rest_names):
                rests += blocks
            elif not _PAUSE.fullmatch(name):
                conditions[name] = blocks
            has_pauses |= bool(_PAUSE.fullmatch(name))
    return sorted(rests), conditions, has_pauses


def marked_blocks(track: Track, rest_names: Collection[str]) -> tuple[Blocks, dict[str, Blocks]]:
    """Those of rest, and those of each other condition. There are none unless the markers look like a design.

    That takes a condition and a rest or pause, or two conditions that repeat or fill the session. Key presses are none.
    """
    duration, (rests, conditions, has_pauses) = len(track.cells) * track.step_s, sorted_blocks(track, rest_names)
    covered = sum(stop - start for blocks in conditions.values() for start, stop in blocks)
    is_design = len(conditions) > 1 and (covered >= _COVERED * duration or min(map(len, conditions.values())) > 1)
    return (rests, conditions) if ((rests or has_pauses) and conditions) or is_design else ([], {})


def _pooled(measure: Measure, blocks: Blocks) -> Floats:
    edges = ((round((start + SETTLING_S) / measure.step_s), round(stop / measure.step_s)) for start, stop in blocks)
    return known(np.concatenate([np.zeros(0), *(measure.values[start:stop] for start, stop in edges)]))


def _without_drift(measure: Measure, kinds: list[Blocks]) -> Measure:
    """Less the straight line that the repeats of each kind of block share."""
    times = np.where(np.isfinite(measure.values), np.arange(len(measure.values)), np.nan)
    pools = [(_pooled(replace(measure, values=times), own), _pooled(measure, own)) for own in kinds if len(own) > 1]
    centred = [(when - when.mean(), values) for when, values in pools if len(when)]
    spread = sum(when @ when for when, _ in centred)
    slope = sum(when @ values for when, values in centred) / spread if spread else 0.0
    return replace(measure, values=measure.values - slope * (times - len(times) / 2))


def _is_enough(values: Floats, step_s: float) -> bool:
    return len(values) >= max(2, LEAST_S / step_s)


def has_enough(measure: Measure, blocks: Blocks) -> bool:
    return _is_enough(_pooled(measure, blocks), measure.step_s)


def only_training(measure: Measure, rests: Blocks, conditions: dict[str, Blocks]) -> tuple[Measure, float] | None:
    """Of one long block, or of rounds with no rest between, if that is all: the values against rest, and the start.

    The breaks between rounds have no values.
    """
    blocks, *others = list(conditions.values()) or [[]]
    if others or not blocks:
        return None
    start_s, stop_s = blocks[0][0], blocks[-1][1]
    is_in_rounds = not (measure.pools_rounds or any(start_s < start < stop_s for start, _ in rests))
    if not (is_in_rounds if len(blocks) > 1 else stop_s - start_s >= LONG_S):
        return None
    values = np.full(len(measure.values), np.nan)
    for start, stop in blocks:
        own = slice(round(start / measure.step_s), round(stop / measure.step_s))
        values[own] = measure.values[own]
    first, rest = round(start_s / measure.step_s), _pooled(measure, rests)
    found = replace(measure, values=values[first : round(stop_s / measure.step_s)], departure=())
    if _is_enough(rest, measure.step_s):
        found = replace(found, values=found.values - rest.mean(), rest_s=len(rest) * measure.step_s, day_error=0.0)
    return found, first * measure.step_s


def condition_parts(measure: Measure, rests: Blocks, conditions: dict[str, Blocks]) -> list[Part]:
    """With no usable rest among the blocks, the baseline is their zero. Raises if one has too little signal."""
    step_s = measure.step_s
    measure = _without_drift(measure, [rests, *conditions.values()]) if len(rests) > 1 else measure
    rest, found = _pooled(measure, rests), {name: _pooled(measure, blocks) for name, blocks in conditions.items()}
    lengths = {name: sum(stop - start - SETTLING_S for start, stop in blocks) for name, blocks in conditions.items()}
    found = {name: values for name, values in found.items() if lengths[name] >= LEAST_S + step_s}
    if lacking := [name for name, values in found.items() if not _is_enough(values, step_s)]:
        raise Undecided(f"has under {LEAST_S:g} s of usable signal during {lacking[0]!r}. Check the electrodes.")
    if not found:
        return []
    residuals = np.concatenate([values - values.mean() for values in (*found.values(), rest) if len(values)])
    if _is_enough(rest, step_s):
        up = down = max(EFFECT * float(residuals.std()), _LEAST_SHARE * measure.up)
        zero, rest_error = float(rest.mean()), error_of_mean(rest, step_s)
    else:
        up, down, zero, rest_error = measure.up, measure.down, 0.0, error_of_zero(residuals, measure)
    parts = []
    for name, values in found.items():
        figures = (float(values.mean()) - zero, error_of_mean(values, step_s), rest_error)
        parts.append(Part.scaled(name, tuple(conditions[name]), figures, up, down, up / measure.up))
    return parts

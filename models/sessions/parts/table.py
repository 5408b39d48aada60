"""The table of parts, as JSON values. Times are on each recording's own clock."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...cells import NOTHING, SYMBOLS, runs, time_in_target
from ..track import Track
from .estimates import Z
from .part import Part
from .reading import reading_of, side_by_side
from .words import level_words

LAPSE_S = 3.0
"""Cells below a part's own level for this long on end are a lapse."""
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def part_name(row: Sequence[Part | None], index: int, count: int) -> str:
    return next(part for part in row if part).condition or nth_part(index, count)


def nth_part(index: int, count: int) -> str:
    return "whole session" if count == 1 else f"{_ORDINALS[min(index, len(_ORDINALS) - 1)]} part"


def _interval(value: float, width: float) -> dict[str, float | None]:
    ends = (round(value + side * width, 3) if math.isfinite(width) else None for side in (-1, 1))
    return {"focus": round(value, 3), **dict(zip(("low", "high"), ends, strict=True))}


def described(part: Part, track: Track) -> dict[str, Any]:
    blocks = part.cells_in(track)
    share = time_in_target(np.concatenate(blocks))
    valued = [cells[cells < NOTHING] for cells in blocks]
    lapses = 0
    for cells in filter(len, valued):
        below = (cells < part.level).astype(np.int8)
        starts, lengths = runs(below)
        inside = (starts > 0) & (starts + lengths < len(cells))
        lapses += int(np.count_nonzero((below[starts] == 1) & inside & (lengths * track.step_s >= LAPSE_S)))
    return ({"condition": part.condition} if part.condition else {}) | {
        "level": SYMBOLS[part.level + 1],
        **_interval(part.value, Z * part.error),
        "spans": [[round(track.start_s + time, 3) for time in span] for span in part.spans],
        "seconds": round(part.seconds, 3),
        "in_target": share,
        "words": level_words(part.level, share, bool(part.condition)),
        "lapses": lapses,
    }


def table_of(tracks: Sequence[Track]) -> list[dict[str, Any]]:
    """For one session, a row for each part. For two, each row has ``a``, ``b`` and their ``difference``."""
    readings = list(map(reading_of, tracks))
    if len(tracks) == 1:
        parts = readings[0].parts
        return [{"part": part_name([one], at, len(parts)), **described(one, tracks[0])} for at, one in enumerate(parts)]
    rows, shares_rest = side_by_side(readings[0], readings[1]), readings[0].measure.shares_rest(readings[1].measure)
    return [
        {
            "part": part_name((a, b), index, len(rows)),
            "a": a and described(a, tracks[0]),
            "b": b and described(b, tracks[1]),
            "difference": _interval(*a.lead_over(b, shares_rest)) if a and b else None,
        }
        for index, (a, b) in enumerate(rows)
    ]

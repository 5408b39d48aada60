"""Where a figure shows that two sessions differ. No place is marked at which they agree."""

from __future__ import annotations

import numpy as np

from ...models.cells import NOTHING, SYMBOLS, Cells, runs, thinned
from ..encoding.encoded import Encoded
from ..results.comparison import Comparison

_NEAR_S = 20.0


def _at_times_of(own: Encoded, other: Encoded, cells: Cells) -> Cells:
    """The ``cells`` of the other session that are drawn beside each of this one's."""
    places = ((np.arange(len(own.cells)) + 0.5) * own.step_s / other.step_s).astype(int)
    return np.append(cells, np.int8(NOTHING))[np.minimum(places, len(cells))]


def marked_windows(result: Comparison) -> list[int | None]:
    """For each session, the window of the divergence. Parts are shaded instead."""
    windows = [None, None] if result.parts else (result.divergence or {}).get("windows", [None, None])
    if not result.pair or result.model.counts_cells or result.model.needs_markers:
        return list(windows)

    def differs(own: Encoded, other: Encoded, window: int) -> bool:
        near = slice(window, window + own.cells_in(_NEAR_S))
        mine, theirs = own.cells[near], _at_times_of(own, other, other.cells)[near]
        return bool(mine[0] != theirs[0] and mine[0] != thinned(theirs, 1)[0])

    return [
        window if window is not None and differs(result.pair[side], result.pair[1 - side], window) else None
        for side, window in enumerate(windows)
    ]


def _part_levels(result: Comparison, side: int) -> Cells:
    session = result.sessions[side]
    levels = np.full(len(session.cells), NOTHING, np.int8)
    for own in filter(None, (row["ab"[side]] for row in result.parts)):
        for span in own["spans"]:
            start, stop = (round((time - session.start_s) / session.step_s) for time in span)
            levels[start:stop] = SYMBOLS.index(own["level"]) - 1
    return levels


def shaded_spans(result: Comparison) -> list[list[tuple[float, float]]]:
    """For each session, the part in which they differ, in seconds from its first cell."""
    found: list[list[tuple[float, float]]] = [[], []]
    windows = (result.divergence or {}).get("windows", ()) if result.parts else ()
    for side, window in enumerate(windows):
        if window is None:
            continue
        own, other = result.sessions[side], result.sessions[1 - side]
        moment, parts = own.start_s + window * own.step_s, filter(None, (row["ab"[side]] for row in result.parts))
        part = next(one for one in parts if any(start <= moment < stop for start, stop in one["spans"]))
        times = own.start_s + (np.arange(len(own.cells)) + 0.5) * own.step_s
        inside = np.any([(start <= times) & (times < stop) for start, stop in part["spans"]], axis=0)
        if "condition" not in part:
            inside &= _part_levels(result, side) != _at_times_of(own, other, _part_levels(result, 1 - side))
        inside &= not inside.all()  # shading all of it would single out nothing
        stretches = zip(*runs(inside.astype(np.int8)), strict=True)
        found[side] = [
            (start * own.step_s, (start + count) * own.step_s) for start, count in stretches if inside[start]
        ]
    return found

"""The parts of two sessions side by side, each with its interval."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from ....models.cells import SYMBOLS
from ..words.plain import part_cells
from .markup import COLOURS, INK
from .sheet import Sheet, fitted

_ROW_IN = 0.55
_SIDES = (("a", -0.17, "o"), ("b", 0.17, "s"))


def parts_figure(rows: Sequence[dict[str, Any]], sheet: Sheet) -> Figure:
    """``rows`` are those of `Comparison.parts`."""
    figure, is_narrow = sheet.figure(0.8 + _ROW_IN * len(rows)), sheet.columns == 1
    axes = figure.subplots()
    drawn = [
        (at + offset, side, shape, own)
        for at, row in enumerate(rows)
        for side, offset, shape in _SIDES
        if (own := row[side])
    ]
    reach = 1.1 * max(2, *(abs(own[end] or 0) for *_, own in drawn for end in ("low", "focus", "high")))
    axes.axvspan(1, reach, color=COLOURS[1], alpha=0.1, linewidth=0)
    axes.axvspan(-reach, -1, color=COLOURS[-1], alpha=0.13, linewidth=0)
    axes.axvline(0, color=INK, linewidth=0.5)
    for height, _, shape, own in drawn:
        axes.hlines(height, *((-reach, reach) if own["low"] is None else (own["low"], own["high"])), color=INK)
        colour = COLOURS[SYMBOLS.index(own["level"]) - 1]
        axes.plot(own["focus"], height, shape, color=colour, markeredgecolor=INK, markersize=8)
    for place, word, align in ((0, "unfocused", "left"), (0.5, "neutral", "center"), (1, "focused", "right")):
        axes.text(place, 1.01, word, ha=align, va="bottom", transform=axes.transAxes)
    for at in range(1, len(rows)):
        axes.axhline(at - 0.5, color=INK, linewidth=0.3)
    axes.set(xlim=(-reach, reach), ylim=(len(rows) - 0.5, -0.5), xlabel="lift from rest, in thresholds")
    axes.set_yticks(range(len(rows)), [fitted(row["part"], 0.9 if is_narrow else 1.7) for row in rows])
    axes.tick_params(left=False)
    beside = axes.secondary_yaxis("right")
    names = [side.upper() + ("" if is_narrow else f"  {part_cells(own)[0]}") for _, side, _, own in drawn]
    beside.set_yticks([one[0] for one in drawn], names)
    beside.tick_params(right=False)
    return figure

"""Each feature of each part, beside the person's usual range."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from ....models.cells import SYMBOLS
from ..words.plain import each_part, when_of
from .markup import COLOURS, INK
from .sheet import Sheet

_ROW_IN = 0.42


def usual_figure(rows: Sequence[dict[str, Any]], sheet: Sheet) -> Figure:
    """``rows`` are those of `Comparison.parts`. The scale is logarithmic, so that half and twice lie equally far."""
    parts = each_part(rows)
    features = parts[0][1]["features"]
    figure, heights = sheet.figure(1.3 + _ROW_IN * len(features)), np.arange(len(features))
    axes = figure.subplots()
    low, high = (np.log1p([one[end] for one in features]) for end in ("low", "high"))
    axes.barh(heights, high - low, 0.8, low, color=INK, alpha=0.1, linewidth=0, label="usual range")
    axes.axvline(0, color=INK, linewidth=0.5)
    for (side, own), offset in zip(parts, np.linspace(-0.2, 0.2, len(parts)), strict=True):
        changes = np.log1p([one["change"] for one in own["features"]])
        colours = [COLOURS[SYMBOLS.index(one["level"]) - 1] for one in own["features"]]
        shape = "o" if side == "A" else "s"
        axes.scatter(changes, heights + offset, 55, colours, marker=shape, edgecolors=INK, zorder=3)
        axes.scatter([], [], 55, "white", marker=shape, edgecolors=INK, label=f"{side} {when_of(own)}")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda log, _: f"{np.expm1(log):+.0%}"))
    axes.locator_params(axis="x", nbins=sheet.ticks)
    names = [one["name"].replace(" ", "\n", sheet.columns == 1) for one in features]
    axes.set(ylim=(len(features) - 0.5, -0.5), xlabel="power against the usual", yticks=heights, yticklabels=names)
    axes.use_sticky_edges = False
    axes.tick_params(left=False)
    figure.legend(loc="outside upper center", ncols=sheet.columns + 1)
    return figure

"""The mean course of focus around each kind of marker."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ....models.cells import HIGH, LOW
from .markup import COLOURS, INK
from .sheet import Sheet, fitted

_MOST_PANELS, _ROW_IN = 9, 1.9
_STYLES = ((INK, "-"), (COLOURS[1], "--"), ("#009E73", ":"))


def course_figure(courses: Mapping[str, Sequence[dict[str, Any]]], sheet: Sheet) -> Figure:
    """A panel for each marker, and in it a line for each session or arm, with its interval."""
    markers = list(dict.fromkeys(row["marker"] for rows in courses.values() for row in rows))[:_MOST_PANELS]
    count = -(-len(markers) // sheet.columns)
    figure = sheet.figure(0.4 + _ROW_IN * count)
    panels, keys = figure.subplots(count, min(sheet.columns, len(markers)), squeeze=False).ravel(), {}
    for axes, marker in zip(panels, markers, strict=False):
        axes.axhspan(HIGH, 1, color=COLOURS[1], alpha=0.07, linewidth=0)
        axes.axhspan(0, LOW, color=COLOURS[-1], alpha=0.1, linewidth=0)
        axes.axvline(0, color=INK, linewidth=0.5, linestyle=":")
        for (name, rows), (colour, line) in zip(courses.items(), cycle(_STYLES)):
            own = [[row[key] for key in ("seconds", "focus", "low", "high")] for row in rows if row["marker"] == marker]
            if own:
                seconds, focus, low, high = np.array(own, float).T
                axes.fill_between(seconds, low, high, color=colour, alpha=0.15, linewidth=0)
                (keys[name],) = axes.plot(seconds, focus, line, color=colour, linewidth=1.3)
        axes.set(ylim=(0, 1), yticks=(0, LOW, HIGH, 1), title=fitted(marker, 2.5, 10), xlabel="seconds from the marker")
    for axes in panels[len(markers) :]:
        axes.set_axis_off()
    panels[0].set_ylabel("focus")
    if len(keys) > 1:
        figure.legend(keys.values(), keys, loc="outside lower center", ncols=min(len(keys), sheet.columns + 1))
    return figure

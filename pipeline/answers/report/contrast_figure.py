"""One condition against another: each person with their interval, and the group below them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from .markup import COLOURS, INK
from .sheet import Sheet, fitted

_MOST_PANELS, _MOST_NAMED = 6, 24


def contrast_figure(contrasts: Sequence[dict[str, Any]], sheet: Sheet) -> Figure:
    """They are the rows of `Grouping.contrasts`."""
    contrasts = contrasts[:_MOST_PANELS]
    columns, people = min(sheet.columns, len(contrasts)), max(row["people"] for row in contrasts)
    count = -(-len(contrasts) // columns)
    figure = sheet.figure(count * (1.2 + 0.17 * min(people, _MOST_NAMED)))
    panels = figure.subplots(count, columns, sharex=True, squeeze=False).ravel()
    for axes, contrast in zip(panels, contrasts, strict=False):
        rows = [*contrast["each"], contrast | {"subject": "group"}]
        axes.axvline(0, color=INK, linewidth=0.5)
        for at, row in enumerate(rows):
            colour, shape = (COLOURS[1], "D") if row is rows[-1] else (INK, "o")
            if row["low"] is not None:
                axes.hlines(at, row["low"], row["high"], color=colour, linewidth=1)
            axes.plot(row["difference"], at, shape, color=colour, markersize=4)
        named = range(len(rows)) if people <= _MOST_NAMED else [len(rows) - 1]
        axes.set_yticks(named, [fitted(rows[at]["subject"], 0.8) for at in named])
        title = f"{contrast['condition']} less {contrast['less']}" + f" ({contrast['arm']})" * bool(contrast["arm"])
        axes.set(ylim=(len(rows) - 0.4, -0.6), title=fitted(title, 2.4, 10), xlabel="difference, in thresholds")
        axes.tick_params(left=False, labelbottom=True)
    for axes in panels[len(contrasts) :]:
        axes.set_axis_off()
    return figure

"""Learning curves: each person's sessions, and the mean of each arm."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .sheet import Sheet

_COLOURS = {"real": "#0072B2", "sham": "#E69F00"}
_OTHER = "#5C6570"


def learning_figure(learning: dict[str, Any], titles: dict[str, str], sheet: Sheet) -> Figure:
    """A panel for each measure in ``titles``."""
    columns = min(sheet.columns, len(titles))
    rows = len(titles) // columns
    figure = sheet.figure(0.9 + 2.2 * rows)
    for axes, (name, title) in zip(figure.subplots(rows, columns, squeeze=False).ravel(), titles.items(), strict=True):
        for row in learning["arms"]:
            arm, colour = row["arm"], _COLOURS.get(row["arm"], _OTHER)
            for person in (one for one in learning["people"] if one["arm"] == arm):
                points = [(one["session"], one[name]["mean"]) for one in person["sessions"]]
                axes.plot(*np.array(points, float).reshape(-1, 2).T, color=colour, alpha=0.3, linewidth=1)
            course, style = np.reshape(row[name]["course"], (-1, 2)).T, "s--" if arm == "sham" else "o-"
            axes.plot(*course, style, color=colour, linewidth=2, label=arm or "no arm")
        axes.set(title=title, xlabel="Session")
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
        if name == "time_in_target":
            axes.set_ylim(0, 1.03)
            axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.axes[0].legend()
    return figure

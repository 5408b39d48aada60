"""Learning curves: each person's sessions, and the mean of each arm."""

from __future__ import annotations

from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .figures import STYLE

_COLOURS = {"real": "#0072B2", "sham": "#E69F00"}
_OTHER = "#5C6570"


def learning_figure(learning: dict[str, Any], titles: dict[str, str]) -> Figure:
    """A panel for each measure in ``titles``."""
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=(9.6, 3.1), layout="constrained")
        for axes, (name, title) in zip(figure.subplots(1, len(titles), squeeze=False)[0], titles.items(), strict=True):
            for row in learning["arms"]:
                arm, colour = row["arm"], _COLOURS.get(row["arm"], _OTHER)
                for person in (one for one in learning["people"] if one["arm"] == arm):
                    points = [(one["session"], one[name]["mean"]) for one in person["sessions"]]
                    axes.plot(*np.array(points, float).reshape(-1, 2).T, color=colour, alpha=0.3, linewidth=1)
                course, style = np.reshape(row[name]["course"], (-1, 2)).T, "s--" if arm == "sham" else "o-"
                axes.plot(*course, style, color=colour, linewidth=2, label=arm or "no arm")
            axes.set(title=title, xlabel="Session")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            if name == "time_in_target":
                axes.set_ylim(0, 1.03)
                axes.yaxis.set_major_formatter(PercentFormatter(1))
        figure.axes[0].legend()
        figure.draw_without_rendering()
    return figure

"""The table of focus metrics. A new one is a file in `focus` and a line here, or an entry point of another package."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any

from ..focus.bands import NAMED_BANDS

METRICS = {
    "beta-alpha": "ratios.BetaAlpha",
    "engagement": "ratios.Engagement",
    "theta-beta": "ratios.ThetaBeta",
    "fisher-rao": "fisher_rao.FisherRao",
    "shift": "shift.Shift",
    "departure": "departure.Departure",
    "toward": "toward.Toward",
}
"""The name of each, and its class within `focus.decoders`."""

TOWARD = "toward"
"""The one that learns from a target as well as from rest."""
FORMS = (*METRICS, *NAMED_BANDS, "power:LOW-HIGH", "power:BAND/BAND")
"""What `--metric` lists."""
ENTRY_POINTS = "neurobisim.metrics"

MUSCLE = "muscle"
"""The inhibit that rejects a window, where a band only keeps it from being `+`."""


@cache
def added_metrics() -> dict[str, Any]:
    """The entry point of each metric that another package adds. None can take the name of one of ours."""
    from importlib.metadata import entry_points

    points = entry_points(group=ENTRY_POINTS)
    return {point.name: point for point in points if not is_built_in(point.name)}


def is_built_in(name: str) -> bool:
    return name in METRICS or name.partition(":")[0] in ("power", *NAMED_BANDS)


def providers(names: Iterable[str]) -> dict[str, str]:
    """For each of these metrics that another package adds, that package and its version."""
    points = {name: added_metrics().get(name) for name in names if not is_built_in(name)}
    return {name: f"{point.dist.name} {point.dist.version}" for name, point in points.items() if point}

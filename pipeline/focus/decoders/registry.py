"""The table of decoders. A new one is a file here and a line in `DECODERS`, or an entry point of another package."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any

from ..bands import ASYMMETRY, COHERENCE, KINDS, NAMED_BANDS, POWER, BandForm
from .activation import Activation
from .added import added_class
from .days import Days
from .decoder import Decoder
from .fisher_rao import FisherRao
from .guarded import Guarded
from .pair import Asymmetry, Coherence
from .power import Power
from .ratios import BetaAlpha, Engagement, ThetaBeta
from .retired.departure import Departure
from .retired.shift import Shift
from .retired.toward import Toward
from .tracking import Tracking
from .usual import Usual

DECODERS: dict[str, type[Decoder]] = {
    "beta-alpha": BetaAlpha,
    "engagement": Engagement,
    "theta-beta": ThetaBeta,
    "fisher-rao": FisherRao,
    "guarded": Guarded,
    "activation": Activation,
    "tracking": Tracking,
    "days": Days,
    "usual": Usual,
}
"""By the name that `--metric` takes."""

RETIRED: dict[str, type[Decoder]] = {"toward": Toward, "departure": Departure, "shift": Shift}
"""By the names that stored files have."""
BUILT_IN = DECODERS | RETIRED
FORMS = (*DECODERS, *NAMED_BANDS, "power:LOW-HIGH", "power:BAND/BAND", "asymmetry:BAND", "coherence:BAND")
"""What `--metric` lists."""
ENTRY_POINTS = "neurobisim.metrics"


def is_built_in(name: str) -> bool:
    return name in BUILT_IN or name.partition(":")[0] in (*KINDS, *NAMED_BANDS)


@cache
def added_metrics() -> dict[str, Any]:
    """The entry point of each metric that another package adds. None can take the name of one of ours."""
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=ENTRY_POINTS) if not is_built_in(point.name)}


def providers(names: Iterable[str]) -> dict[str, str]:
    """For each of these metrics that another package adds, that package and its version."""
    points = {name: added_metrics().get(name) for name in names if not is_built_in(name)}
    return {name: f"{point.dist.name} {point.dist.version}" for name, point in points.items() if point}


@cache
def decoder_class(name: str) -> type[Decoder]:
    if form := BandForm.parse(name):
        return {POWER: Power.of, ASYMMETRY: Asymmetry.of, COHERENCE: Coherence.of}[form.kind](form)
    return BUILT_IN.get(name) or added_class(added_metrics()[name], f"the metric {name} of {providers([name])[name]}")


def needs_target(name: str) -> bool:
    return name in BUILT_IN and BUILT_IN[name].needs_target


def trains_band(metrics: Iterable[str]) -> bool:
    """Whether `+` means more or less of a band, and so need not be focus."""
    return any(map(BandForm.parse, metrics))

"""From samples to focus. A new metric is one file and one line in `METRICS`."""

from __future__ import annotations

from .fisher_rao import FisherRao
from .metric import Metric
from .ratios import BetaAlpha, Engagement, ThetaBeta
from .shift import Shift

METRICS: dict[str, type[Metric]] = {
    "beta-alpha": BetaAlpha,
    "engagement": Engagement,
    "theta-beta": ThetaBeta,
    "fisher-rao": FisherRao,
    "shift": Shift,
}

"""What a focus metric is, and the arithmetic that metrics share."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from ...config.settings import Settings
from ..spectra import Floats, Spectra

Fit = dict[str, Any]
"""What a metric learned from a baseline, as JSON values."""

PERSONAL_SLOPE = 0.7
"""About one robust standard deviation from the baseline then reaches a threshold."""
PERSONAL_TEXT = (
    f"Focus = 1 / (1 + exp(-{PERSONAL_SLOPE} z)), where z is the z-score of x against the baseline's median and its "
    "median absolute deviation, scaled to a standard deviation."
)
_MAD_TO_SD, _SDS_IN_90 = 1.4826, 3.29
_LEAST_SPREAD = 0.05


class Metric(ABC):
    """Two pure steps: features of each window alone, then focus from a window and those before it."""

    needs_baseline = False
    uses_band = False
    """Whether what it learns depends on ``--band``."""
    uses_scale = False
    bands: tuple[tuple[float, float], ...] = ()
    """Those of which a window must hold a frequency."""
    brings: tuple[str, ...] = ()
    """Other metrics that a calibration for this one serves too."""
    memory = 0
    """How many earlier windows' features `focus` uses."""

    def __init__(self, settings: Settings, fit: Fit | None) -> None:
        self.settings, self.fit = settings, fit or {}

    @classmethod
    @abstractmethod
    def learn(cls, baseline: Spectra, settings: Settings) -> Fit:
        """Summarise a resting baseline."""

    @abstractmethod
    def features(self, spectra: Spectra) -> Floats:
        """A value or a row of values per window, NaN where there is none."""

    @abstractmethod
    def focus(self, features: Floats) -> Floats:
        """A score from 0 to 1, or NaN, for each of consecutive windows."""

    def remarks(self) -> list[str]:
        """What the user should know of what it learned."""
        return []

    def definition(self) -> str:
        """For a methods text: the formula that it really uses, with these settings and this fit."""
        return " ".join((inspect.getdoc(type(self)) or "").split())


def first_column(features: Floats) -> Floats:
    """The one number that stands for a window in tables."""
    return features if features.ndim == 1 else features[:, 0]


def logistic(x: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(x / 2)


def running_means(features: Floats, span: int) -> tuple[Floats, Floats]:
    """For each window, the mean and the count of what is known in it and the ``span - 1`` before it."""
    known = np.isfinite(features)
    values, totals, counts = np.where(known, features, 0), np.zeros(features.shape), np.zeros(features.shape)
    for lag in range(min(span, len(features))):
        totals[lag:] += values[: len(values) - lag]
        counts[lag:] += known[: len(values) - lag]
    return totals / np.maximum(counts, 1), counts


def centre_and_spread(values: Floats) -> Fit:
    """The median, and the median absolute deviation scaled to a normal standard deviation."""
    known = values[np.isfinite(values)]
    centre = float(np.median(known))
    return {"centre": centre, "spread": max(_MAD_TO_SD * float(np.median(np.abs(known - centre))), _LEAST_SPREAD)}


def narrowed(metric: Metric, spectra: Spectra) -> Fit:
    """Its fit, with a spread no wider than the middle 90% of the features implies.

    Two states of equal length lie just one median deviation from the centre, and would both be neutral.
    """
    if not isinstance(metric.fit.get("spread"), float):
        return metric.fit
    features = metric.features(spectra)
    low, high = np.quantile(features[np.isfinite(features)], (0.05, 0.95))
    return metric.fit | {"spread": min(metric.fit["spread"], max(float(high - low) / _SDS_IN_90, _LEAST_SPREAD))}


def personal_focus(values: Floats, fit: Fit) -> Floats:
    return logistic(PERSONAL_SLOPE * (values - fit["centre"]) / fit["spread"])

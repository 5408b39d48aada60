"""Focus as a sustained, signed shift away from the person's own rest.

A single window's distance from rest is mostly noise. Averaging the windows' tangent vectors first, and
measuring afterwards, lets that noise cancel while a change of state does not.
"""

from __future__ import annotations

import math

import numpy as np

from .....models.cells import HIGH, LOW
from ...settings import Settings
from ...spectra import Floats, Spectra
from ..covariance import learn_reference, tangent_logs
from ..decoder import FeatureDecoder, Fit, logistic, running_means
from ..ratios import BetaAlpha

SPAN_S = 20.0
PATTERN_LIMIT = 0.4
"""The shift of the spatial pattern that leaves rest, in units of the baseline's own scatter."""
RATIO_LIMITS = (math.log(2) / 2, math.log(2))
"""So does a change of log beta over alpha by twice the baseline's scatter, kept within these bounds."""


class Shift(FeatureDecoder):
    """The shift from rest over the last 20 s: of the mean covariance's pattern, or of log beta over alpha.

    The larger of the two gives the size, and beta over alpha gives the sign.
    """

    needs_baseline = uses_band = is_quadratic = True

    def __init__(self, settings: Settings, fit: Fit | None) -> None:
        super().__init__(settings, fit)
        self.memory = settings.windows_in(SPAN_S) - 1

    @classmethod
    def learn_zero(cls, baseline: Spectra, settings: Settings) -> Fit:
        fit = learn_reference(baseline, settings.band)
        features = cls(settings, fit).features(baseline)
        ratio, pattern = features[:, 0], features[:, 1:]
        return fit | {
            "log_ratio": float(np.nanmean(ratio)),
            "ratio_limit": float(np.clip(2 * np.nanstd(ratio), *RATIO_LIMITS)),
            "variance": max(float(np.nanmean(pattern**2)), 1e-4),
            "windows": float(np.isfinite(ratio).sum() * independence(settings)),
        }

    def features(self, spectra: Spectra) -> Floats:
        """The log ratio, then the tangent matrix less its trace, so that overall gain counts for nothing."""
        size = len(self.fit["channels"])
        pattern = np.full((len(spectra.faults), size, size), np.nan)
        for rows, places, logs in tangent_logs(spectra, self.settings.band, self.fit):
            gain = np.trace(logs, axis1=1, axis2=2)[:, None, None] / len(places)
            pattern[np.ix_(rows, places, places)] = logs - gain * np.eye(len(places))
        return np.column_stack([BetaAlpha(self.settings, None).features(spectra), pattern.reshape(-1, size * size)])

    def focus(self, features: Floats) -> Floats:
        """logistic(size * logit(threshold)), so that a size of 1 lies on the threshold of the ratio's side."""
        means, counts = running_means(features, self.memory + 1)
        ratio = means[:, 0] - self.fit["log_ratio"]
        pattern = excess_size(means[:, 1:], counts[:, 1:], self.fit["variance"], self.fit["windows"], self.settings)
        size = np.maximum(pattern / PATTERN_LIMIT, np.abs(ratio) / self.fit["ratio_limit"])
        threshold = np.where(ratio < 0, LOW, HIGH)
        return np.where(np.isfinite(features[:, 0]), logistic(size * np.log(threshold / (1 - threshold))), np.nan)


def excess_size(means: Floats, counts: Floats, variance: float, windows: float | Floats, settings: Settings) -> Floats:
    """sqrt(mean of m^2 / variance - 1 / n - 1 / N) over the entries m, each of n windows, with N at rest."""
    # The square of a mean of n windows exceeds that of the true mean by variance / n, on both sides.
    noise = 1 / np.maximum(counts * independence(settings), 1) + 1 / windows
    excess = (counts * (means**2 / variance - noise)).sum(axis=1)
    return np.asarray(np.sqrt(np.maximum(excess, 0) / np.maximum(counts.sum(axis=1), 1)))


def independence(settings: Settings) -> float:
    """Tapered windows that overlap by more than half repeat each other."""
    return min(1.0, 2 * settings.hop_s / settings.window)

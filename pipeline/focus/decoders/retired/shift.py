"""Focus as a sustained, signed shift away from the person's own rest.

A single window's distance from rest is mostly noise. Averaging the windows' tangent vectors first, and
measuring afterwards, lets that noise cancel while a change of state does not.
"""

from __future__ import annotations

import numpy as np

from .....models.cells import HIGH, LOW
from ...settings import Settings
from ...spectra import Floats, Spectra
from ..covariance import tangent_logs
from ..decoder import Fit, independence, logistic, running_means
from ..ratios import BetaAlpha
from .base import RetiredDecoder

SPAN_S = 20.0
PATTERN_LIMIT = 0.4
"""The shift of the spatial pattern that leaves rest, in units of the baseline's own scatter."""


class Shift(RetiredDecoder):
    """The shift from rest over the last 20 s: of the mean covariance's pattern, or of log beta over alpha.

    The larger of the two gives the size, and beta over alpha gives the sign.
    """

    uses_band = True

    def __init__(self, settings: Settings, fit: Fit | None) -> None:
        super().__init__(settings, fit)
        self.memory = settings.windows_in(SPAN_S) - 1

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

"""Focus from a ratio of band powers."""

from __future__ import annotations

import numpy as np

from ..bands import NAMED_BANDS
from ..spectra import Floats, Spectra
from .decoder import PERSONAL_TEXT, FeatureDecoder, Gauge, logistic, personal_focus

THETA, ALPHA, BETA = (NAMED_BANDS[name] for name in ("theta", "alpha", "beta"))
_TINY = 1e-30
_PART_RATIOS = (0.35, 0.5)
"""How far the mean log ratio of a part must rise from rest to be `+`, and fall to be `-`."""


class BetaAlpha(FeatureDecoder):
    """Beta over alpha power."""

    slower: tuple[tuple[float, float], ...] = (ALPHA,)
    bands: tuple[tuple[float, float], ...] = (ALPHA, BETA)
    uses_scale = takes_band_powers = passes_sines = True

    def features(self, spectra: Spectra) -> Floats:
        below = sum(spectra.power(band) for band in self.slower)
        total, count = (spectra.power(BETA) / (below + _TINY)).sum(axis=1), spectra.usable.sum(axis=1)
        return np.log(total / np.where(count, count, np.nan) + _TINY)

    def focus(self, features: Floats) -> Floats:
        if self.fit and self.settings.scale != "fixed":
            return personal_focus(features, self.fit)
        return logistic(2 * (np.exp(features) - 1))

    def gauge(self) -> Gauge | None:
        return Gauge(self.fit["centre"], *_PART_RATIOS) if self.fit and self.settings.scale != "fixed" else None

    def definition(self) -> str:
        below = " plus ".join(f"{low:g} to {high:g} Hz" for low, high in self.slower)
        scale = PERSONAL_TEXT if self.fit and self.settings.scale != "fixed" else "Focus = 1 / (1 + exp(-2 (r - 1)))."
        return (
            f"The ratio r is the usable channels' mean of the power at {BETA[0]:g} to {BETA[1]:g} Hz over that at "
            f"{below}, and the feature x is its natural log. {scale}"
        )


class Engagement(BetaAlpha):
    """Beta over alpha plus theta power, turned into focus as for beta-alpha."""

    slower = (ALPHA, THETA)
    bands = (*slower, BETA)


class ThetaBeta(BetaAlpha):
    """Theta over beta power, inverted so that higher means more focus, and scored as for beta-alpha."""

    slower = (THETA,)
    bands = (*slower, BETA)

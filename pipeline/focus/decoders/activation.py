"""Focus as a fall of alpha and a rise of beta from rest."""

from __future__ import annotations

import numpy as np

from ..settings import Settings
from ..spectra import Floats, Spectra
from .artifacts import (
    SCREENING_TEXT,
    Screened,
    ScreenedDecoder,
    alpha_and_beta,
    alpha_peaks,
    band_levels,
    usual_levels,
)
from .coupling import BANDS, KINDS, Zero, as_json, known_mean, resting_means
from .decoder import Decoded, Fit, Gauge
from .latch import Latch, nudged_focus, prompt_focus
from .ratios import BetaAlpha

BETA_WEIGHT, PEAK_WEIGHT = 0.5, 2.0
UP_SDS, UP_LIMITS = 0.55, (0.2, 0.35)
"""The threshold of `+`: this many standard deviations of a resting window, kept within these bounds."""
LEAST_PART_UP = 0.3
"""However steady the windows, the mean of a long part drifts by about half of this."""
DOWN = 0.45
"""The threshold of `-`. Alpha swells by itself as a rest goes on, so this lies further out."""
_PACE = 0.7
"""Evidence for the latch, for each threshold's distance that a window lies beyond one."""


def _activation(rises: Floats, levels: Floats) -> Floats:
    """A channel counts for more, the further its alpha stands out at rest."""
    alpha, beta = alpha_and_beta(rises)
    values = BETA_WEIGHT * beta - alpha
    weights = np.where(
        np.isfinite(values), np.exp(np.nan_to_num(np.clip(alpha_peaks(levels), -2, 2)) * PEAK_WEIGHT), np.nan
    )
    return np.asarray(known_mean(values * weights, axis=1) / known_mean(weights, axis=1))


def _pattern(changes: Floats) -> Floats:
    """Each channel's power and coupling, without the overall gain, and without gamma, which may be muscle."""
    power, coupling = (
        kind[..., :-1].reshape(len(changes), -1)
        for kind in changes.reshape(len(changes), len(KINDS), -1, len(BANDS)).swapaxes(0, 1)
    )
    return np.column_stack([power - known_mean(power, axis=1)[:, None], coupling])


class Activation(ScreenedDecoder):
    glides, bands, aim = True, BetaAlpha.bands, "a fall of alpha and a rise of beta"

    def __init__(self, settings: Settings, fit: Fit | None) -> None:
        super().__init__(settings, fit)
        self._latch, self._up = Latch(settings.hop_s), float(np.clip(UP_SDS * self.fit["scatter"], *UP_LIMITS))
        self._zero = Zero(self.fit["zero"], any_phase=True)

    @classmethod
    def learn_zero(cls, baseline: Spectra, settings: Settings) -> Fit:
        levels = usual_levels(baseline, settings.hop_s)
        values = _activation(band_levels(baseline) - levels, levels)
        centre = float(np.nan_to_num(known_mean(values, axis=0)))
        scatter = float(np.nan_to_num(np.sqrt(known_mean((values - centre) ** 2, axis=0))))
        zero = resting_means(baseline, settings.hop_s, any_phase=True)
        return {"levels": as_json(levels), "centre": centre, "scatter": scatter, "zero": zero}

    def scored(self, spectra: Spectra, screened: Screened, remember: bool) -> Decoded:
        rises = np.where(spectra.usable[..., None], screened.rises - screened.gain[:, None, None], np.nan)
        feature = _activation(rises, self.levels) - self.fit["centre"]
        counted = np.where(screened.is_drowsy, np.minimum(feature, 0), feature)
        if not remember:
            return Decoded(prompt_focus(counted / np.where(counted > 0, self._up, DOWN)), feature)
        excess = _PACE * np.column_stack([counted / self._up - 1, -counted / DOWN - 1])
        evidence = np.column_stack([excess, np.ones(len(feature)), _pattern(self._zero.changes(spectra))])
        return Decoded(self._latch.feed(evidence), feature, evidence)

    def gauge(self) -> Gauge:
        return Gauge(0.0, max(self._up, LEAST_PART_UP), DOWN)

    def other_features(self, evidence: Floats) -> Floats:
        return evidence[:, 3:]

    def nudged(self, evidence: Floats) -> list[Floats]:
        return nudged_focus(evidence, self.settings.hop_s)

    def definition(self) -> str:
        return (
            f"The feature x is a mean, weighted toward the channels with a clear alpha peak, "
            f"of {BETA_WEIGHT:g} times the rise of log beta power (13 to 20 "
            f"Hz) less that of log alpha power (8 to 12 Hz), from rest and without any gain that all bands share. "
            f"Evidence for +1 builds beyond {self._up:.2f}, "
            f"and for -1 below -{DOWN:g}. {SCREENING_TEXT}"
        )

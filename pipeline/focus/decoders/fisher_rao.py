"""Focus as the distance of each window's covariance from that of rest. It has no direction."""

from __future__ import annotations

import numpy as np

from ..settings import Settings
from ..spectra import Floats, Spectra
from .covariance import learn_reference, tangent_logs
from .decoder import PERSONAL_TEXT, FeatureDecoder, Fit, centre_and_spread, logistic, personal_focus


class FisherRao(FeatureDecoder):
    needs_baseline = uses_band = uses_scale = is_quadratic = True

    @classmethod
    def learn_zero(cls, baseline: Spectra, settings: Settings) -> Fit:
        fit = learn_reference(baseline, settings.band)
        return fit | centre_and_spread(cls(settings, fit).features(baseline))

    def features(self, spectra: Spectra) -> Floats:
        """Distance grows with the number of channels, so a window that lacks some is scaled up to all."""
        distances = np.full(len(spectra.faults), np.nan)
        for rows, places, logs in tangent_logs(spectra, self.settings.band, self.fit):
            distances[rows] = np.linalg.norm(logs, axis=(1, 2)) * len(self.fit["channels"]) / len(places)
        return distances

    def focus(self, features: Floats) -> Floats:
        if self.settings.scale == "personal":
            return personal_focus(features, self.fit)
        return logistic(0.5 * (features - 2))

    def definition(self) -> str:
        scale = PERSONAL_TEXT if self.settings.scale == "personal" else "Focus = 1 / (1 + exp(-0.5 (x - 2)))."
        return f"The feature x is the affine-invariant distance from the baseline's mean covariance. {scale}"

"""Beta over alpha that artifacts cannot raise."""

from __future__ import annotations

import numpy as np

from ..settings import Settings
from ..spectra import Fault, Floats, Spectra
from .artifacts import SCREENING_TEXT, Screened, ScreenedDecoder, usual_levels
from .coupling import as_json, known_mean
from .decoder import Decoded, Fit, Gauge, centre_and_spread
from .ratios import ALPHA, BETA, BetaAlpha

_LEAST_RATIO = 1e-4


class Guarded(ScreenedDecoder):
    """On a clean signal it has the numbers of `beta-alpha`."""

    bands, uses_scale, brings = BetaAlpha.bands, True, ("beta-alpha",)

    def __init__(self, settings: Settings, fit: Fit | None) -> None:
        super().__init__(settings, fit)
        self._ratio, self._usual = BetaAlpha(settings, self.fit), np.array(self.fit["ratios"], float)

    @classmethod
    def learn_zero(cls, baseline: Spectra, settings: Settings) -> Fit:
        levels = usual_levels(baseline, settings.hop_s)
        ratios = np.exp(known_mean(baseline.log_power(BETA) - baseline.log_power(ALPHA), axis=0))
        ratios[np.isnan(levels).all(axis=1)] = np.nan
        if np.isnan(ratios).all():
            ratios[:] = 1
        own = {"levels": as_json(levels), "ratios": as_json(np.maximum(ratios, _LEAST_RATIO))}
        return centre_and_spread(_feature(baseline, np.array(own["ratios"], float), BetaAlpha(settings, None))) | own

    def scored(self, spectra: Spectra, screened: Screened, remember: bool) -> Decoded:
        feature = np.where(screened.is_tense, np.nan, _feature(spectra, self._usual, self._ratio))
        return Decoded(self._ratio.focus(feature), feature)

    def gauge(self) -> Gauge | None:
        return self._ratio.gauge()

    def definition(self) -> str:
        return f"{self._ratio.definition()} {SCREENING_TEXT}"


def _feature(spectra: Spectra, usual: Floats, ratio: BetaAlpha) -> Floats:
    """Channels differ in their usual ratio, so the loss of one must not move the mean."""
    served = spectra.without(np.broadcast_to(np.isnan(usual), spectra.faults.shape) * np.uint8(Fault.AMPLITUDE))
    present = known_mean(np.where(served.usable, usual, np.nan), axis=1)
    whole = known_mean(usual[None], axis=1)
    return np.asarray(ratio.features(served) + np.log(whole / present))

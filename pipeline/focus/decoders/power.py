"""Focus from the power in a band, or from a ratio of two, as `--metric power:12-15` asks."""

from __future__ import annotations

import numpy as np

from ..bands import BandForm
from ..settings import Settings
from ..spectra import Floats, Spectra
from .coupling import as_json, known_mean
from .decoder import PERSONAL_TEXT, FeatureDecoder, Fit, centre_and_spread, logistic, personal_focus

USUAL_PEAK_HZ = 10.0
PEAK_WITHIN_HZ = (7.0, 14.0)
_BACKGROUND_HZ = (2.0, 30.0)
_LEAST_PEAK = 0.4
"""Of log power above the background: a half more."""


def _peak(freqs: Floats, logs: Floats) -> tuple[int | None, Floats]:
    """The place of the highest local maximum over the 1/f background, if it stands out, and each height over that."""
    low, high = PEAK_WITHIN_HZ
    inside = (freqs >= low) & (freqs <= high)
    around = (freqs >= _BACKGROUND_HZ[0]) & (freqs <= _BACKGROUND_HZ[1]) & ~inside
    line = np.polynomial.Polynomial.fit(np.log(freqs[around]), logs[around], 1)
    above = logs - line(np.log(np.maximum(freqs, freqs[1])))
    peaks = np.flatnonzero(
        inside & (above >= np.roll(above, 1)) & (above >= np.roll(above, -1)) & (above > _LEAST_PEAK)
    )
    return int(peaks[above[peaks].argmax()]) if len(peaks) else None, above


def alpha_peak(rest: Spectra) -> float | None:
    """One of the window's frequencies, from which bands are laid out."""
    at, _ = _peak(rest.freqs, np.log(np.maximum(np.abs(rest.values[rest.usable]) ** 2, 1e-30)).mean(axis=0))
    return None if at is None else float(rest.freqs[at])


def fine_alpha_peak(freqs: Floats, power: Floats) -> float | None:
    """To a tenth of a hertz: the top of a parabola through the logs of a mean spectrum."""
    if len(freqs) < 2 or freqs[1] > 2 or not power.any():
        return None
    at, above = _peak(freqs, np.log(np.maximum(power, 1e-30)))
    if at is None:
        return None
    left, top, right = above[at - 1 : at + 2]
    return round(float(freqs[at] + freqs[1] * (right - left) / max(2 * (2 * top - left - right), 1e-9)), 1)


class Power(FeatureDecoder):
    """One subclass for each name."""

    form: BandForm
    glances_alone = True

    @classmethod
    def of(cls, form: BandForm) -> type[Power]:
        is_relative, is_ratio = any(band.is_relative for band in form.bands), len(form.bands) > 1
        facts = {
            "needs_baseline": is_relative or not is_ratio,
            "uses_scale": is_ratio,
            "takes_band_powers": not is_relative,
        }
        return type(
            "Power", (cls,), {"form": form, "bands": tuple(b.at(PEAK_WITHIN_HZ[1]) for b in form.bands), **facts}
        )

    @classmethod
    def learn_zero(cls, baseline: Spectra, settings: Settings) -> Fit:
        fit: Fit = {"peak_hz": alpha_peak(baseline)} if any(band.is_relative for band in cls.form.bands) else {}
        levels = known_mean(cls(settings, fit)._logs(baseline), axis=0)
        fit["offsets"] = as_json(levels - known_mean(levels, axis=0))
        return fit | centre_and_spread(cls(settings, fit).features(baseline))

    @property
    def _edges(self) -> list[tuple[float, float]]:
        return [band.at(self.fit.get("peak_hz") or USUAL_PEAK_HZ) for band in self.form.bands]

    @property
    def _is_personal(self) -> bool:
        return bool(self.fit) and not (self.uses_scale and self.settings.scale == "fixed")

    def _logs(self, spectra: Spectra) -> Floats:
        above, *below = map(spectra.log_power, self._edges)
        return above - below[0] if below else above

    def features(self, spectra: Spectra) -> Floats:
        """Each channel's usual distance from the others is taken off, so that losing one does not move the mean."""
        return known_mean(self._logs(spectra) - np.array(self.fit.get("offsets", 0), float), axis=1)

    def focus(self, features: Floats) -> Floats:
        if self._is_personal:
            focus = personal_focus(features, self.fit)
            return 1 - focus if self.form.is_down else focus
        return logistic(2 * (np.exp(-features if self.form.is_down else features) - 1))

    def trained(self) -> str:
        return "the trained power at " + " over that at ".join(f"{low:g} to {high:g} Hz" for low, high in self._edges)

    def remarks(self) -> list[str]:
        if self.fit.get("peak_hz", 1):
            return []
        return [
            f"The baseline has no alpha peak from {PEAK_WITHIN_HZ[0]:g} to {PEAK_WITHIN_HZ[1]:g} Hz, so "
            f"{USUAL_PEAK_HZ:g} Hz stands in for it. It shows best with closed eyes, at the back of the head."
        ]

    def definition(self) -> str:
        bands = " over that at ".join(f"{low:g} to {high:g} Hz" for low, high in self._edges)
        peak = f" The baseline's alpha peak was {self.fit['peak_hz']:g} Hz." if self.fit.get("peak_hz") else ""
        ratio = "exp(-x)" if self.form.is_down else "exp(x)"
        scale = PERSONAL_TEXT if self._is_personal else f"Focus = 1 / (1 + exp(-2 ({ratio} - 1)))."
        down = " It was trained down, so focus is 1 less that." if self.form.is_down and self._is_personal else ""
        feature = f"The feature x is the usable channels' mean of the natural log of the power at {bands}."
        return f"{feature}{peak} {scale}{down}"

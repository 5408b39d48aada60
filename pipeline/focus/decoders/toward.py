"""Focus as the way from rest toward a state that the person has shown. `--preset state` uses it given a target."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ....models.errors import NeurobisimError
from ..settings import Settings
from ..spectra import Floats, Spectra
from .axis import Axis, fit_axis
from .coupling import BANDS, KINDS, Zero, as_json, known_mean, resting_means
from .decoder import Fit, running_means
from .latch import LatchedDecoder
from .separation import Separation

_UP, _DOWN = 0.42, -0.35
"""The places on the axis beyond which a window speaks for `+` and for `-`."""
LEAST_INFORMATION = 0.1
"""A window whose usable channels hold less of the axis has no value."""
LEAST_MEAN_INFORMATION = 1 / 3
"""With less, evidence builds too slowly for a change to show."""
SPAN_S = 20.0
MOST_BESIDE, MOST_ALONG = 0.6, 3.0
"""A mean of `SPAN_S` is outside what was calibrated when it is this far beside the axis, or from its middle."""
MOST_OUTSIDE_S = 40.0


class Toward(LatchedDecoder):
    """Each window is placed on a line from the sitting's rest (0) to the person's target (1).

    The line is a linear discriminant on each channel's power and coupling in six bands from 4 to 44 Hz. Evidence
    for +1 builds beyond 0.42, and for -1 below -0.35.
    """

    needs_target = True

    def __init__(self, settings: Settings, fit: Fit | None) -> None:
        super().__init__(settings, fit)
        self.memory = settings.windows_in(SPAN_S) - 1
        self._zero, self._axis = Zero(self.fit["zero"]), Axis(self.fit["axis"])

    @classmethod
    def learn_zero(cls, baseline: Spectra, settings: Settings) -> Fit:
        return {"zero": resting_means(baseline, settings.hop_s)}

    @classmethod
    def learn_axis(cls, fit: Fit, rest: Spectra, target: Spectra, channels: Sequence[str], settings: Settings) -> Fit:
        at_rest, at_target = map(Zero(fit["zero"]).departures, (rest, target))
        axis = fit_axis(at_rest, at_target, settings.hop_s)
        if not any(axis["step"]):
            raise NeurobisimError(
                "the baseline and the target are the same signal, or no channel is usable in both. Give a recording "
                "of each state, and see `neurobisim inspect` for the channels."
            )
        found = Separation.measure(at_rest, at_target, axis, channels, settings.hop_s)
        return axis | {"seconds": len(at_target) * settings.hop_s, "separation": found.to_json()}

    @classmethod
    def reordered(cls, axis: Fit, order: Sequence[int]) -> Fit:
        places = np.arange(len(axis["step"])).reshape(len(KINDS), -1, len(BANDS))[:, list(order)].ravel()
        return axis | {
            name: as_json(np.array(axis[name], float)[..., places]) for name in ("step", "variance", "drifts")
        }

    @classmethod
    def try_out(cls, fit: Fit, settings: Settings, window: Spectra) -> None:
        Zero(fit["zero"]).departures(window)
        super().try_out(fit, settings, window)

    def features(self, spectra: Spectra) -> Floats:
        """The window's place and its information, then its departures from rest."""
        departures = self._zero.departures(spectra)
        place, information = self._axis.place(departures)
        features = np.column_stack([place, information, departures])
        return np.where((information >= LEAST_INFORMATION)[:, None], features, np.nan)

    def evidence(self, features: Floats) -> Floats:
        """The last column is above 1 where the recent windows lie outside what was calibrated."""
        place, information = features[:, 0], features[:, 1]
        means, counts = running_means(features, self.memory + 1)
        means[2 * counts <= self.memory] = np.nan
        beside, along = self._axis.distance(means[:, 2:], means[:, 0]), np.abs(means[:, 0] - 0.5)
        outside = np.maximum(beside / MOST_BESIDE, along / MOST_ALONG)
        return np.column_stack([place - _UP, _DOWN - place, information, outside])

    def position(self, features: Floats) -> Floats:
        return np.asarray(features[:, 0] / np.where(features[:, 0] > 0, _UP, -_DOWN))

    def doubt(self, evidence: Floats) -> str | None:
        separation, hop_s = Separation.from_fit(self.fit["axis"]), self.settings.hop_s
        if not separation.separates:
            return f"cannot be judged by this calibration. {separation.finding} {separation.remedy}"
        if known_mean(evidence[:, 2], axis=0) < LEAST_MEAN_INFORMATION:
            return (
                "lacks most of the channels that tell rest from the target. `neurobisim inspect` shows which fail: "
                "mend them, or calibrate again with --channels set to the others."
            )
        outside_s = np.count_nonzero(evidence[:, 3] > 1) * hop_s
        if outside_s and outside_s >= min(MOST_OUTSIDE_S, len(evidence) * hop_s / 2):
            return (
                f"is far from both its rest and the target for {outside_s:.0f} s, so its levels mean nothing. Give it "
                "a rest from the same sitting as its baseline, and check the electrodes and whose calibration this is."
            )
        return None

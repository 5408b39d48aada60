"""Focus as the way from one of a person's states to another, as their many days of each have shown it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....models.cells import HIGH, LOW
from ....models.helpers.errors import NeurobisimError
from ....models.sessions.track import WITHIN_S, Measure
from ..days.profile import DAY_BANDS, LEAST_SHARE, band_logs
from ..days.target_line import TargetLine
from ..settings import Settings
from ..spectra import Floats, Spectra
from .across_days import FEATURES_TEXT, AcrossDays
from .artifacts import RecentMeans
from .axis import LEAST_INFORMATION
from .coupling import LEAST_KNOWN_S, as_json, known_mean
from .decoder import Decoded, Fit, Gauge, logistic
from .separation import unfit_to_judge

SPAN_S = 10.0
"""A cell has the mean place of this long."""
UP, DOWN = 0.5, 1.0
"""`+` is nearer the target than rest. `-` is as far from rest on the other side as the target is on this."""
_REVIEW_S = 5.0
"""So often, the session so far is looked at for a refit."""
_REST_ERRORS, _LEAST_REST_REACH = 3.0, 0.5
"""A rest that lies further from the zero than both is another state, and tells nothing of the day."""


class Days(AcrossDays):
    needs_target = allows_for_muscle = glides = True

    def __init__(self, settings: Settings, fit: Fit | None) -> None:
        if not fit or "axis" not in fit:
            raise NeurobisimError(
                "the metric days needs whole sessions of rest and of the target, from two days or more of each. "
                "Run `neurobisim calibrate REST/* --target TASK/* -o me.json`, and pass --target me.json."
            )
        axis = fit["axis"]
        super().__init__(settings, fit, axis)
        self._line, self._errors = (
            TargetLine(np.array(axis["step"], float), self._spread),
            list(map(float, axis["errors"])),
        )
        steps = self._line.step.reshape(-1, len(DAY_BANDS))
        self._allowed = np.fmax(steps[:, -1] - np.minimum(steps[:, 1], steps[:, 2]), 0)
        self._rest_weight = self._shift_zero(np.array(fit["rest"], float), axis["rest_weight"]) if "rest" in fit else 0
        self._recent = RecentMeans(settings.windows_in(SPAN_S))
        self._sums, self._counts = np.zeros((2, len(self._line.step)))
        self._seen, self._is_refitted = 0, False

    def _shift_zero(self, rest: Floats, weight: float) -> float:
        """Toward the sitting's own rest. Returns the weight that this got."""
        features = self._spread.sites.pooled(rest - self._zero).ravel()
        is_refitted = self._line.is_refitted(features, WITHIN_S / 2)
        place = self._line.axis(is_refitted).place(features[None])[0][0]
        if not abs(place) < max(_REST_ERRORS * self._errors[is_refitted], _LEAST_REST_REACH):
            return 0.0
        self._zero = self._zero + weight * np.nan_to_num(rest - self._zero)
        return float(weight)

    @classmethod
    def learn_zero(cls, baseline: Spectra, settings: Settings) -> Fit:
        return {"rest": as_json(known_mean(band_logs(baseline), axis=0, least=LEAST_KNOWN_S / settings.hop_s))}

    @classmethod
    def reordered(cls, axis: Fit, order: Sequence[int]) -> Fit:
        return axis | {name: [axis[name][index] for index in order] for name in ("zero", "sites")}

    @classmethod
    def try_out(cls, fit: Fit, settings: Settings, window: Spectra) -> None:
        if "rest" in fit and np.array(fit["rest"], float).shape != band_logs(window).shape[1:]:
            raise ValueError("rest")
        super().try_out(fit, settings, window)

    def _places(self, features: Floats, is_refitted: bool) -> tuple[Floats, Floats]:
        places, information = self._line.axis(is_refitted).place(features)
        return np.where(information >= LEAST_INFORMATION, places, np.nan), information

    def _places_so_far(self, features: Floats) -> Floats:
        """Each on the axis that suited the session at its last review."""
        every, found = self.settings.windows_in(_REVIEW_S), []
        for rows in np.split(features, range(every - self._seen % every, len(features), every)):
            found.append(self._places(rows, self._is_refitted)[0])
            for row in rows:
                self._sums, self._counts = self._sums + np.nan_to_num(row), self._counts + np.isfinite(row)
            self._seen += len(rows)
            if not self._seen % every:
                mean = self._sums / np.where(self._counts > LEAST_SHARE * self._seen, self._counts, np.nan)
                self._is_refitted = self._line.is_refitted(mean, self._counts.max() * self.settings.hop_s)
        return np.concatenate(found)

    def _focus(self, places: Floats, remember: bool) -> Floats:
        means = np.where(np.isnan(places), np.nan, self._recent.means(places, remember))
        return logistic(np.where(means > 0, math.log(HIGH / (1 - HIGH)) / UP, math.log((1 - LOW) / LOW) / DOWN) * means)

    def decode(self, spectra: Spectra) -> Decoded:
        features, withheld = self._features(spectra, True, self._allowed)
        places = self._places_so_far(features)
        return Decoded(self._focus(places, True), places, features, withheld)

    def glance(self, spectra: Spectra) -> Decoded:
        features, withheld = self._features(spectra, False, self._allowed)
        places = self._places(features, self._is_refitted)[0]
        return Decoded(self._focus(places, False), places, withheld=withheld)

    def gauge(self) -> Gauge:
        return Gauge(0.0, UP, DOWN)

    def across_days(self, measure: Measure, evidence: Floats) -> Measure:
        mean, seconds = self._mean(evidence)
        is_refitted = self._line.is_refitted(mean, seconds)
        share = self._line.axis(is_refitted).place(mean[None])[1][0]
        return replace(
            measure,
            values=self._places(evidence, is_refitted)[0],
            rest_s=measure.rest_s / self._rest_weight**2 if self._rest_weight else 0.0,
            day_error=self._errors[is_refitted]
            * math.sqrt((1 - self._rest_weight**2 / 2) / max(share, LEAST_INFORMATION)),
        )

    def doubt(self, evidence: Floats) -> str | None:
        mean, seconds = self._mean(evidence)
        if not seconds:
            return None
        information = self._line.axis().place(mean[None])[1]
        return unfit_to_judge(self.fit["axis"], information) or self._unlike_sides(mean, seconds)

    def definition(self) -> str:
        rest = f" The sitting's own rest moved the zero {self._rest_weight:.0%} of the way to it." * bool(
            self._rest_weight
        )
        return (
            "Each window is placed on a line from the person's rest (0) to their target (1), by a linear discriminant "
            f"that was learned from whole sessions on many days. {FEATURES_TEXT} A cell is +1 where the mean of the "
            f"last {SPAN_S:g} s is above {UP:g}, and -1 below -{DOWN:g}. Intervals include the spread between days."
            f"{rest}"
        )

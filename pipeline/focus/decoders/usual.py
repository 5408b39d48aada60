"""A session against the person's usual. That has no direction, and so gives no focus."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ....models.helpers.errors import NeurobisimError
from ....models.sessions.track import Deviations, Measure
from ....models.sessions.usual.reading import USUAL
from ..days.profile import DAY_BANDS
from ..days.usual_range import (
    FEWEST_DAYS,
    FEWEST_SESSIONS,
    USUAL_COLUMNS,
    SlowChange,
    change_words,
    feature_names,
    feature_weights,
    usual_words,
)
from ..settings import Settings
from ..spectra import Floats, Spectra
from .across_days import FEATURES_TEXT, AcrossDays
from .decoder import Decoded, Fit


class Usual(AcrossDays):
    """Every window with a signal is neutral. The model `usual` reads the `Deviations`."""

    def __init__(self, settings: Settings, fit: Fit | None) -> None:
        assert fit
        super().__init__(settings, fit, fit)

    @classmethod
    def learn_zero(cls, baseline: Spectra, settings: Settings) -> Fit:
        raise NeurobisimError(
            f"a usual range takes {FEWEST_SESSIONS} whole sessions from {FEWEST_DAYS} days or more. Run "
            "`neurobisim calibrate SESSIONS/* -o usual.json`, and pass --baseline usual.json."
        )

    @classmethod
    def try_out(cls, fit: Fit, settings: Settings, window: Spectra) -> None:
        usual_words(fit)
        super().try_out(fit, settings, window)

    def _decoded(self, spectra: Spectra, remember: bool) -> Decoded:
        features, withheld = self._features(spectra, remember)
        heard = np.where(np.isfinite(features).any(axis=1), 0.0, np.nan)
        return Decoded(heard + 0.5, heard, features, withheld)

    def decode(self, spectra: Spectra) -> Decoded:
        return self._decoded(spectra, True)

    def glance(self, spectra: Spectra) -> Decoded:
        return self._decoded(spectra, False)

    def across_days(self, measure: Measure, evidence: Floats) -> Measure:
        sites, (mean, seconds) = self._spread.sites, self._mean(evidence)
        by_site = np.where(np.isfinite(mean), evidence, np.nan).reshape(len(evidence), -1, len(DAY_BANDS))
        centres = mean.reshape(-1, len(DAY_BANDS))  # apart, so that a site that comes and goes moves no region
        rows = (sites.by_region(by_site - centres) + sites.by_region(centres))[..., USUAL_COLUMNS]
        weights = feature_weights(sites, np.asarray(np.isfinite(centres).any(axis=1)))
        regions = np.repeat(range(len(sites.region_names)), len(USUAL_COLUMNS))
        gains = regions * self._spread.is_refitted(mean, seconds)
        between, within = ((weights @ own @ weights.T).ravel() for own in (self._spread.between, self._spread.within))
        found = Deviations(
            feature_names(sites), tuple(gains.tolist()), rows.round(4).ravel(), between, within, self.fit["sessions"]
        )
        return replace(measure, usual=found)

    def doubt(self, evidence: Floats) -> str | None:
        return self._unlike_sides(*self._mean(evidence))

    def remarks(self) -> list[str]:
        return [change_words([SlowChange(**one) for one in self.fit["changes"]])] * bool(self.fit["changes"])

    def definition(self) -> str:
        return (
            f"{FEATURES_TEXT} Theta, alpha and beta in each region are set against the person's mean. A part is as "
            f"usual within a Mahalanobis distance of {USUAL:g}, as a root mean square, under the spread between days. "
            f"{usual_words(self.fit)}"
        )

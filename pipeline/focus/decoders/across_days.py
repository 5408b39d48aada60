"""What the decoders share that measure from a person's other days, and so need no rest."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ....models.sessions.usual.distance import distance
from ..days.profile import DAY_BANDS, LEAST_SHARE, band_logs
from ..days.spread import Spread
from ..settings import Settings
from ..spectra import Floats, Spectra
from .artifacts import MUSCLE, MUSCLE_RISE, QUICK_S, RecentMeans
from .coupling import known_mean
from .decoder import Decoder, Fit, known_median

_THETA, _ALPHA, _GAMMA = map(DAY_BANDS.index, ("theta", "alpha", "gamma"))
TENSE_RISE = 2 * MUSCLE_RISE
"""Of gamma in the median site. Muscle varies much from day to day, and below this it is allowed for as noise."""
MOST_UNLIKE_SIDES = 4.0
"""In standard deviations, as a root mean square. A state moves both sides of the head alike."""
FEATURES_TEXT = (
    "The features are the log powers in five bands from 1 to 44 Hz, pooled by region and side of the head. A gain that "
    "all share counts for nothing, nor does that of each site if it explains a session far better than a state would."
)


class AcrossDays(Decoder):
    """``learned`` has each channel's ``zero``, and the `Spread`."""

    needs_baseline = takes_band_powers = screens_itself = spans_days = True

    def __init__(self, settings: Settings, fit: Fit | None, learned: Fit) -> None:
        super().__init__(settings, fit)
        self._zero, self._spread = np.array(learned["zero"], float), Spread.from_fit(learned)
        self._quick = RecentMeans(settings.windows_in(QUICK_S))

    def _features(
        self, spectra: Spectra, remember: bool, allowed: Floats | float = 0.0
    ) -> tuple[Floats, NDArray[np.str_]]:
        """A row for each window, from the zero, and what it was withheld for. ``allowed`` is for each site's gamma."""
        levels = self._spread.sites.pooled(band_logs(spectra) - self._zero)
        rises = levels[..., _GAMMA] - np.minimum(levels[..., _THETA], levels[..., _ALPHA]) - allowed
        is_tense = known_median(self._quick.means(rises, remember)) > TENSE_RISE
        features = np.where(is_tense[:, None], np.nan, levels.reshape(len(levels), -1))
        return features, np.where(is_tense, MUSCLE, "")

    def _mean(self, features: Floats) -> tuple[Floats, float]:
        """Of a whole session, with the seconds behind it."""
        seconds = np.isfinite(features).any(axis=1).sum() * self.settings.hop_s
        return known_mean(features, axis=0, least=max(1, LEAST_SHARE * len(features))), float(seconds)

    def _unlike_sides(self, mean: Floats, seconds: float) -> str | None:
        """Why a session cannot be judged, if one electrode's spectrum is far from that of the one opposite."""
        sites, bands = self._spread.sites, len(DAY_BANDS)
        for first, second in zip(*np.nonzero(np.triu(sites.shares_region, 1)), strict=True):
            sides = np.kron(np.eye(len(sites.regions))[first] - np.eye(len(sites.regions))[second], np.eye(bands))
            if np.isfinite(mean[sides.any(axis=0)]).all():
                noise = sides @ self._spread.noise(seconds) @ sides.T
                if distance(sides @ np.nan_to_num(mean), noise, (0,) * bands) > MOST_UNLIKE_SIDES:
                    return (
                        f"differs between its left and right {sites.regions[first]} far more than on other days, as "
                        "when an electrode has poor contact. Refit the headset, and record again."
                    )
        return None

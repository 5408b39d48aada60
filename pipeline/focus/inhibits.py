"""What withholds reward, each judged against the person's own rest: muscle, and bands that the user names."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .bands import Band
from .decoders.artifacts import MUSCLE, RecentMeans
from .decoders.coupling import as_json, known_mean
from .decoders.decoder import Fit, centre_and_spread
from .screen.closed_eyes import learn_alpha
from .screen.sharing import is_swamped, learn_sharing
from .settings import Settings
from .spectra import Fault, Floats, Spectra

MUSCLE_BAND = (32.0, 44.0)
"""Above beta and below the mains."""
MUSCLE_IN_ALL, MUSCLE_IN_ONE = (3.0, 2.0), (4.0, 4.0)
"""For the channels' mean and for any one: a rise of this many standard deviations, and of this factor at least."""
UNCALIBRATED_MUSCLE_UV2 = 25.0
"""With no rest to go by, feedback is withheld where the median channel has this much."""
BAND_LIMIT = 1.5
"""In standard deviations. About one resting window in fifteen lies above it."""
PREFIX = "inhibit:"
"""Before its name, among the fits of a calibration."""
SHARING_FIT, ALPHA_FIT = "screen:sharing", "screen:alpha"
_LATELY_S, _OFTEN = 10.0, 0.25
"""Spikes that swamp over this share of the latest seconds are too large to cover in the seconds between."""


def _band(name: str) -> tuple[float, float]:
    return MUSCLE_BAND if name == MUSCLE else Band.parse(name).at(0)


def learn_inhibits(rest: Spectra, names: Iterable[str]) -> dict[str, Fit]:
    """Each channel's usual level and spread, and the spread of their mean. A band beyond the rate gets no fit."""
    fits = {}
    for name in names:
        logs = rest.log_power(_band(name))
        if np.isfinite(logs).any():
            own = [
                centre_and_spread(c) if np.isfinite(c).any() else {"centre": np.nan, "spread": np.nan} for c in logs.T
            ]
            centres, spreads = (np.array([one[key] for one in own]) for key in ("centre", "spread"))
            together = centre_and_spread(known_mean(logs - centres, axis=1))
            fits[PREFIX + name] = {"centres": as_json(centres), "spreads": as_json(spreads), **together}
    if rest.sharing is not None and (sharing := learn_sharing(rest.sharing[rest.usable.any(axis=1)])):
        fits[SHARING_FIT] = sharing
    if (rest.sharing is not None or not rest.has_phase) and (alpha := learn_alpha(rest)):
        fits[ALPHA_FIT] = alpha
    return fits


def withheld(focus: Floats, inhibited: NDArray[np.str_]) -> Floats:
    """An inhibited window is neutral at best."""
    return np.where((inhibited != "")[:, None], np.minimum(focus, 0.5), focus)


class Inhibits:
    def __init__(self, names: Collection[str], fits: Mapping[str, Fit], settings: Settings) -> None:
        self._fits = {name: fits[PREFIX + name] for name in names if PREFIX + name in fits}
        self._sharing = fits.get(SHARING_FIT)
        self._swamped = RecentMeans(settings.windows_in(_LATELY_S))
        self._lacks_rest = MUSCLE in names and MUSCLE not in self._fits

    def _rises(self, spectra: Spectra, name: str) -> tuple[Floats, Floats]:
        """Of log power over rest: for each channel, and for their mean."""
        fit = self._fits[name]
        rises = spectra.log_power(_band(name)) - np.array(fit["centres"], float).reshape(spectra.faults.shape[1])
        return rises, known_mean(rises, axis=1) - fit["centre"]

    def _has_muscle(self, spectra: Spectra) -> NDArray[np.bool_]:
        if MUSCLE not in self._fits:
            return np.zeros(len(spectra.faults), bool)
        (each, mean), fit = self._rises(spectra, MUSCLE), self._fits[MUSCLE]

        def limit(spread: Floats, rule: tuple[float, float]) -> Floats:
            return np.maximum(rule[0] * spread, math.log(rule[1]))

        in_one = (each > limit(np.array(fit["spreads"], float), MUSCLE_IN_ONE)).any(axis=1)
        return np.asarray(in_one | (mean > limit(fit["spread"], MUSCLE_IN_ALL)))

    def unswamped(self, spectra: Spectra, remember: bool) -> Spectra:
        """Without the windows whose channels have far more in common than at rest, which may be what spikes left."""
        if not self._sharing or spectra.sharing is None or spectra.is_covered is None:
            return spectra
        now = is_swamped(spectra.sharing, self._sharing)
        is_often = self._swamped.means((now & spectra.is_covered)[:, None].astype(float), remember)[:, 0] > _OFTEN
        causes = np.where(spectra.is_covered, Fault.SPIKES * (now | is_often), Fault.SHARED * now)
        return spectra.without((causes[:, None] * spectra.usable).astype(np.uint8))

    def screened(self, spectra: Spectra) -> Spectra:
        """With every channel rejected in the windows that have muscle, since it spreads over the whole head."""
        spectra = self.unswamped(spectra, remember=True)
        tense = self._has_muscle(spectra)
        if not tense.any():
            return spectra
        faults = np.where(tense[:, None] & spectra.usable, Fault.MUSCLE, spectra.faults).astype(np.uint8)
        return replace(spectra, values=np.where(tense[:, None, None], 0, spectra.values), faults=faults)

    def exceeded(self, spectra: Spectra) -> NDArray[np.str_]:
        """For each window, the name of the first band that is too high, or nothing."""
        names = np.full(len(spectra.faults), "")
        for name in reversed([name for name in self._fits if name != MUSCLE]):
            names = np.where(self._rises(spectra, name)[1] > BAND_LIMIT * self._fits[name]["spread"], name, names)
        return names

    def causes(self, spectra: Spectra) -> NDArray[np.str_]:
        """For feedback: `exceeded`, or muscle, which is then guessed at even without a rest."""
        tense = self._has_muscle(spectra)
        if self._lacks_rest:
            high = np.count_nonzero(spectra.log_power(MUSCLE_BAND) > math.log(UNCALIBRATED_MUSCLE_UV2), axis=1)
            tense = 2 * high > spectra.usable.sum(axis=1)
        return np.where(tense, MUSCLE, self.exceeded(spectra))

"""How a person's band powers vary between days and within a session.

A feature is the natural log of one band's power at one site, and a vector has all bands of the first site first.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ....models.sessions.track import WITHIN_S, noise_of
from ..decoders.coupling import as_json, known_mean
from ..decoders.decoder import Fit
from ..spectra import Floats
from .profile import Profile
from .sites import Sites

_CONTACT = (0.3, 0.2, 0.12, 0.05, 0.05)
"""Dry skin and eye movement raise the slow bands. Like the next, it is a standard deviation for each band."""
_MUSCLE = (0.0, 0.0, 0.03, 0.25, 0.3)
_RHYTHMS = (0.05, 0.025, 0.05, 0.025, 0.025)
"""What each band does by itself."""
_GAIN, _FLOOR = 0.05, 0.04
"""Of one electrode, and of one feature."""
ASSUMED_DAYS = 8
"""Those count as this many days of the person's own. A few days cannot show how twenty features move together."""
_REFIT, _STATE = 0.6, 0.15
"""The standard deviation of a gain after a refit, and that of a feature in another state."""
_SITE_ODDS, _REGION_ODDS = 2.0, 5.0
"""The log of how much likelier than another state a refit must be, since judging without gains sees less. Gains
of whole regions need more: a state too can move the front against the back."""
_ANY_GAIN = 100.0
_BANDS = len(_CONTACT)


def assumed_spread(sites: Sites) -> Floats:
    """Before anything is known of the person. Each cause is shared by the head, a region or a site, in parts."""
    site, region, head = np.eye(len(sites.regions)), sites.shares_region, np.ones((len(sites.regions),) * 2)
    return np.asarray(
        np.kron(0.5 * head + 0.4 * region + 0.1 * site, np.outer(_CONTACT, _CONTACT))
        + np.kron(0.3 * head + 0.3 * region + 0.4 * site, np.outer(_MUSCLE, _MUSCLE))
        + np.kron(0.5 * head + 0.5 * region, np.diag(np.square(_RHYTHMS)))
        + np.kron(site, _GAIN**2 + _FLOOR**2 * np.eye(_BANDS))
    )


def _gains(shared: Floats) -> Floats:
    return np.asarray(np.kron(shared, np.ones((_BANDS, _BANDS))), float)


@dataclass(frozen=True, eq=False)
class Spread:
    """The covariances of a session's mean from day to day, and of the means of `WITHIN_S` in a session."""

    sites: Sites
    between: Floats
    within: Floats

    @classmethod
    def learn(cls, sites: Sites, profiles: Sequence[Profile], residuals: Floats, freedom: int) -> Spread:
        """``residuals`` has each session's features less what was fitted, which leaves ``freedom`` days to go by."""
        residuals = np.nan_to_num(residuals)
        seen = residuals.T @ residuals / len(residuals) * (freedom + 1)
        between = (seen + ASSUMED_DAYS * assumed_spread(sites)) / (freedom + ASSUMED_DAYS)
        wandering = np.concatenate(
            [
                np.nan_to_num(sites.pooled(one.levels - one.means)).reshape(len(one.pieces), -1)
                * np.sqrt(min(1.0, one.seconds / len(one.pieces) / WITHIN_S))
                for one in profiles
            ]
        )
        unsure = 1 + 1 / (freedom + 1)  # the means are themselves from few days
        return cls(sites, between * unsure, wandering.T @ wandering / len(wandering) * unsure)

    @classmethod
    def from_fit(cls, fit: Fit) -> Spread:
        sites = Sites(tuple(map(int, fit["sites"])), tuple(map(str, fit["regions"])))
        size = len(sites.regions) * _BANDS
        spread = cls(sites, *(np.array(fit[name], float).reshape(size, size) for name in ("between", "within")))
        if not np.isfinite(np.linalg.cholesky(spread.noise(WITHIN_S))).all():
            raise ValueError("spread")
        return spread

    def to_fit(self) -> Fit:
        places = {"sites": list(self.sites.of_channel), "regions": list(self.sites.regions)}
        return places | {"between": as_json(self.between), "within": as_json(self.within)}

    def noise(self, seconds: float) -> Floats:
        return noise_of(self.between, self.within, seconds)

    def blind_noise(self, seconds: float, is_refitted: bool = False) -> Floats:
        """With so much more for the overall gain, or for that of each site, that it counts for nothing."""
        count = len(self.sites.regions)
        return self.noise(seconds) + _ANY_GAIN * _gains(np.eye(count) if is_refitted else np.ones((count, count)))

    def is_refitted(self, features: Floats, seconds: float, step: Floats | None = None) -> bool:
        """Whether gains of sites or regions explain a mean far better than a state does, such as one along ``step``.

        A gain moves all bands of an electrode alike. A state moves the bands unequally, and both sides alike.
        """
        known, sites = np.isfinite(features), self.sites
        if not known.any():
            return False
        own = features[known] - features[known].mean()
        plain = self.blind_noise(seconds) + (0 if step is None else np.nan_to_num(np.outer(step, step)))

        def likelihood(more: ArrayLike) -> float:
            noise = (plain + np.asarray(more))[np.ix_(known, known)]
            return float(-(own @ np.linalg.solve(noise, own) + np.linalg.slogdet(noise)[1]) / 2)

        refit = max(
            likelihood(_REFIT**2 * _gains(np.eye(len(sites.regions)))) - _SITE_ODDS,
            likelihood(_REFIT**2 * _gains(sites.shares_region)) - _REGION_ODDS,
        )
        return refit > max(likelihood(0.0), likelihood(np.kron(sites.shares_region, _STATE**2 * (np.eye(_BANDS) + 1))))


def centred(profiles: Sequence[Profile], sites: Sites) -> tuple[Floats, Floats]:
    """The mean of these sessions by channel and band, and each one's features less that."""
    means = np.array([one.means for one in profiles])
    gains = known_mean((means - known_mean(means, axis=0)).reshape(len(means), -1), axis=1)
    zero = known_mean(means - gains[:, None, None], axis=0)  # so that a session that lacks a channel does not tilt it
    return zero, sites.pooled(means - zero).reshape(len(means), -1)

"""A person's usual range, from five or more sessions, and whether it has been moving."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ....models.helpers.words import plural
from ....models.sessions.usual.distance import distance
from ....models.slopes import fitted_slope
from ..decoders.coupling import as_json, known_mean
from ..decoders.decoder import Fit, known_median
from ..spectra import Floats
from .profile import DAY_BANDS, Profile, day_numbers
from .sites import Sites
from .spread import Spread, assumed_spread, centred

FEWEST_SESSIONS, FEWEST_DAYS = 5, 3
USUAL_BANDS = ("theta", "alpha", "beta")
"""Delta is mostly the eyes and the skin, and gamma mostly muscle."""
USUAL_COLUMNS = [DAY_BANDS.index(band) for band in USUAL_BANDS]
_ASSUMED_WANDERING = 0.7
"""People wander within a session about as far as between days. However steady they seem, this share is assumed."""
_ORDINARY, _ASSUMED_DISTANCES, _MOST_FOLDS = 0.75, 2, 10
"""The limits of the model `usual` are set for days that lie this far out, as a median."""
FEWEST_FOR_CHANGE, _SURENESS, _LEAST_CHANGE = 8, 0.999, 0.15
"""A slow change takes this many days, and this log of power in all. Six features are tried after every session."""


def sessions_missing(days: Sequence[object]) -> int:
    """Given the day of each session: how many more a usual range takes, each on a day of its own."""
    return max(0, FEWEST_SESSIONS - len(days), FEWEST_DAYS - len(set(days)))


def feature_names(sites: Sites) -> tuple[str, ...]:
    return tuple(f"{band} {region}" for region in sites.region_names for band in USUAL_BANDS)


@dataclass(frozen=True)
class SlowChange:
    """Of one feature, against the overall size of the signal. A ``change`` of 0.2 is a fifth more power."""

    feature: str
    change: float
    days: int

    def __str__(self) -> str:
        how = "risen" if self.change > 0 else "fallen"
        time = plural(round(self.days / 7), "week") if self.days >= 14 else plural(self.days, "day")
        return f"{self.feature} has {how} by about {abs(self.change):.0%} over {time}"


def slow_changes(profiles: Sequence[Profile]) -> list[SlowChange]:
    """The largest first. The profiles have the same channels."""
    sites, (days, of_day) = Sites.of(profiles[0].channels, profiles[0].named), _days(profiles)
    if len(days) < FEWEST_FOR_CHANGE:
        return []
    features = sites.by_region(centred(profiles, sites)[1].reshape(len(profiles), -1, len(DAY_BANDS)))
    features = features[..., USUAL_COLUMNS].reshape(len(profiles), -1)
    features = features - known_median(features)[:, None]
    daily = np.array([known_mean(features[of_day == at], axis=0) for at in range(len(days))])
    found = []
    for name, values in zip(feature_names(sites), daily.T, strict=True):
        if (is_known := np.isfinite(values)).sum() >= FEWEST_FOR_CHANGE:
            (slope, width), span = fitted_slope(days[is_known], values[is_known], None, _SURENESS), np.ptp(days)
            if width is not None and abs(slope) > max(width, _LEAST_CHANGE / span):
                found.append(SlowChange(name, round(math.expm1(slope * span), 3), int(span)))
    return sorted(found, key=lambda one: -abs(math.log1p(one.change)))


def change_words(changes: Sequence[SlowChange]) -> str:
    return f"The usual itself has been moving: {'; '.join(map(str, changes[:2]))}." if changes else ""


def _days(profiles: Sequence[Profile]) -> tuple[Floats, NDArray[np.intp]]:
    days, of_day = np.unique(day_numbers(profiles), return_inverse=True)
    return days.astype(float), of_day


def feature_weights(sites: Sites, is_heard: NDArray[np.bool_]) -> Floats:
    """From the features of `Spread` to those of `feature_names`, by the sites that have a signal."""
    weights = sites.region_weights * is_heard
    weights = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    return np.asarray(np.kron(weights, np.eye(len(DAY_BANDS))[USUAL_COLUMNS]), float)


def _spread(sites: Sites, profiles: Sequence[Profile], residuals: Floats, freedom: int) -> Spread:
    own = Spread.learn(sites, profiles, residuals, freedom)
    return replace(own, within=(1 - _ASSUMED_WANDERING) * own.within + _ASSUMED_WANDERING * assumed_spread(sites))


def _widening(sites: Sites, profiles: Sequence[Profile], residuals: Floats, of_day: NDArray[np.intp]) -> float:
    """Of the variances, for a person whose days, each left out in turn, lie further out than ordinary ones do."""
    found, folds = [_ORDINARY] * _ASSUMED_DISTANCES, of_day % _MOST_FOLDS
    for fold in np.unique(folds):
        taught = np.flatnonzero(folds != fold)
        own = residuals - known_mean(residuals[taught], axis=0)
        spread = _spread(sites, [profiles[at] for at in taught.tolist()], own[taught], len(set(of_day[taught])) - 1)
        for at in np.flatnonzero(folds == fold).tolist():
            weights = feature_weights(sites, np.isfinite(own[at]).reshape(-1, len(DAY_BANDS)).all(axis=1))
            if weights.any(axis=1).all():
                noise = weights @ spread.noise(profiles[at].seconds) @ weights.T
                found.append(distance(weights @ np.nan_to_num(own[at]), noise, (0,) * len(weights)))
    return max(1.0, float(np.median(found)) / _ORDINARY) ** 2


def learn_usual(profiles: Sequence[Profile]) -> Fit:
    """The profiles have the same channels. A slow change does not widen the range, so that its two ends differ."""
    sites, (days, of_day) = Sites.of(profiles[0].channels, profiles[0].named), _days(profiles)
    (zero, residuals), changes = centred(profiles, sites), slow_changes(profiles)
    if changes:
        times = days[of_day] - days[of_day].mean()
        residuals = residuals - np.outer(times, times @ np.nan_to_num(residuals) / (times @ times))
    spread = _spread(sites, profiles, residuals, len(days) - 1 - bool(changes))
    factor = _widening(sites, profiles, residuals, of_day)
    spread = Spread(sites, factor * spread.between, factor * spread.within)
    counts = {"sessions": len(profiles), "days": len(days), "changes": list(map(asdict, changes))}
    return {"zero": as_json(zero), **spread.to_fit(), **counts}


def usual_words(fit: Fit) -> str:
    changes = [SlowChange(**one) for one in fit["changes"]]
    learned = f"The usual range is from {fit['sessions']} sessions on {plural(fit['days'], 'day')}."
    return f"{learned} {change_words(changes)}".strip()

"""A person's usual range, from five or more sessions, and whether it has been moving."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import NDArray

from ....models.helpers.words import plural
from ....models.slopes import fitted_slope
from ..decoders.coupling import as_json, known_mean
from ..decoders.decoder import Fit, known_median
from ..spectra import Floats
from .profile import DAY_BANDS, Profile, day_numbers
from .sites import Sites
from .spread import Spread, centred

FEWEST_SESSIONS, FEWEST_DAYS = 5, 3
USUAL_BANDS = ("theta", "alpha", "beta")
"""Delta is mostly the eyes and the skin, and gamma mostly muscle."""
USUAL_COLUMNS = [DAY_BANDS.index(band) for band in USUAL_BANDS]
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


def learn_usual(profiles: Sequence[Profile]) -> Fit:
    """The profiles have the same channels. A slow change does not widen the range, so that its two ends differ."""
    sites, (days, of_day) = Sites.of(profiles[0].channels, profiles[0].named), _days(profiles)
    (zero, residuals), changes = centred(profiles, sites), slow_changes(profiles)
    if changes:
        times = days[of_day] - days[of_day].mean()
        residuals = residuals - np.outer(times, times @ np.nan_to_num(residuals) / (times @ times))
    spread = Spread.learn(sites, profiles, residuals, len(days) - 1 - bool(changes))
    counts = {"sessions": len(profiles), "days": len(days), "changes": list(map(asdict, changes))}
    return {"zero": as_json(zero), **spread.to_fit(), **counts}


def usual_words(fit: Fit) -> str:
    changes = [SlowChange(**one) for one in fit["changes"]]
    learned = f"The usual range is from {fit['sessions']} sessions on {plural(fit['days'], 'day')}."
    return f"{learned} {change_words(changes)}".strip()

"""The line from one state to another, learned from whole sessions of each and tried on days that were left out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ....models.helpers.errors import NeurobisimError
from ....models.sessions.track import WITHIN_S
from ..decoders.axis import Axis
from ..decoders.coupling import as_json, known_mean
from ..decoders.decoder import Fit, known_median
from ..decoders.separation import Separation, signs_of_artifacts
from ..spectra import Floats
from .profile import DAY_BANDS, Profile, dates_of, day_numbers
from .sites import Sites
from .spread import Spread, centred

FEWEST_DAYS_EACH, MOST_FOLDS = 2, 16
_ASSUMED_ERRORS = 3
"""What the spread predicts of a session's error counts as this many that were seen."""
_ASSUMED_REST_WEIGHT, _ASSUMED_PAIRS = 0.5, 3
"""A short rest is about half the day and half its own noise. That counts as this many days that had both states."""
_RIDGE = 1e-3


class TargetLine:
    """Places features, which count from the zero, at 0 for the first state and 1 for the second."""

    def __init__(self, step: Floats, spread: Spread) -> None:
        self.step, self.spread = step, spread
        self._axes = [self._axis(is_refitted) for is_refitted in (False, True)]

    def _axis(self, is_refitted: bool) -> Axis:
        factors = np.linalg.cholesky(self.spread.blind_noise(WITHIN_S, is_refitted)).T
        return Axis(self.step, np.full(len(self.step), _RIDGE), factors.astype(float))

    def axis(self, is_refitted: bool = False) -> Axis:
        """After a refit it goes by the shape of each site's spectrum alone."""
        return self._axes[is_refitted]

    def is_refitted(self, mean: Floats, seconds: float) -> bool:
        return self.spread.is_refitted(mean - self.step / 2, seconds, self.step)

    def predicted_error(self, is_refitted: bool) -> float:
        """Of a long session's place."""
        weights = self.axis(is_refitted).weights
        return math.sqrt(weights @ self.spread.noise(math.inf) @ weights)


@dataclass(frozen=True, eq=False)
class _Sessions:
    """Of both states."""

    profiles: Sequence[Profile]
    states: NDArray[np.intp]
    days: NDArray[np.intp]

    def line(self, sites: Sites, rows: NDArray[np.bool_]) -> tuple[Floats, TargetLine]:
        """From some of them, with its zero."""
        groups = [np.flatnonzero(rows & (self.states == state)).tolist() for state in (0, 1)]
        (zero, first), (aim, second) = (centred([self.profiles[at] for at in own], sites) for own in groups)
        freedom = sum(len(set(self.days[own].tolist())) - 1 for own in groups)
        taught = [self.profiles[at] for own in groups for at in own]
        spread = Spread.learn(sites, taught, np.concatenate([first, second]), freedom)
        return zero, TargetLine(sites.pooled(aim - zero).ravel(), spread)

    def left_out(self, sites: Sites) -> Floats:
        """Each one's place on a line that none of its day taught: as it is, and as if it had been refitted."""
        ranks = np.unique(self.days, return_inverse=True)[1] % MOST_FOLDS
        places = np.full((len(ranks), 2), np.nan)
        for fold in np.unique(ranks):
            if len(set(self.states[ranks != fold].tolist())) == 2:
                zero, line = self.line(sites, ranks != fold)
                means = np.array([self.profiles[at].means for at in np.flatnonzero(ranks == fold).tolist()])
                features = sites.pooled(means - zero).reshape(len(means), -1)
                places[ranks == fold] = np.column_stack([line.axis(kind).place(features)[0] for kind in (False, True)])
        return places


def days_of_both(rests: Sequence[Profile], targets: Sequence[Profile]) -> list[int]:
    """Without dates, the first of each state share a day, and so on."""
    if dates_of(rests) and dates_of(targets):
        return day_numbers(rests) + day_numbers(targets)
    return [*range(len(rests)), *range(len(targets))]


def learn_line(rests: Sequence[Profile], targets: Sequence[Profile]) -> Fit:
    """All have the same channels, and each state has `FEWEST_DAYS_EACH` or more."""
    sites, states = Sites.of(rests[0].channels, rests[0].named), np.repeat([0, 1], [len(rests), len(targets)])
    sessions = _Sessions([*rests, *targets], states, np.array(days_of_both(rests, targets)))
    zero, line = sessions.line(sites, np.ones(len(states), bool))
    if not np.nan_to_num(line.step).any():
        raise NeurobisimError("the rest and the target are the same signal, or no channel is usable in both.")
    places = sessions.left_out(sites)
    misses = places - states[:, None]
    errors = [_error(misses[:, kind], line.predicted_error(bool(kind))) for kind in (0, 1)]
    return {
        "zero": as_json(zero),
        "step": as_json(line.step),
        **line.spread.to_fit(),
        "errors": as_json(np.array(errors)),
        "rest_weight": round(_rest_weight(misses[:, 0], sessions, errors[0]), 3),
        "separation": _separation(places[:, 0], sessions, line).to_json(),
    }


def _error(misses: Floats, predicted: float) -> float:
    seen = misses[np.isfinite(misses)]
    return math.sqrt((seen @ seen + _ASSUMED_ERRORS * predicted**2) / (len(seen) + _ASSUMED_ERRORS))


def _rest_weight(misses: Floats, sessions: _Sessions, error: float) -> float:
    """How much of the way that a day's rest strays, that day's target strays too."""
    daily = np.array(
        [
            [known_mean(misses[(sessions.days == day) & (sessions.states == state)], axis=0) for state in (0, 1)]
            for day in np.unique(sessions.days)
        ]
    )
    rest, target = daily[np.isfinite(daily).all(axis=1)].T
    assumed = _ASSUMED_PAIRS * error**2
    return float(np.clip((rest @ target + _ASSUMED_REST_WEIGHT * assumed) / (rest @ rest + assumed), 0, 1))


def _separation(places: Floats, sessions: _Sessions, line: TargetLine) -> Separation:
    low, high = (places[(sessions.states == state) & np.isfinite(places)] for state in (0, 1))
    if not (len(low) and len(high)):
        raise NeurobisimError("no day can be left out, as the sessions share too few usable electrodes.")
    scatter = max(math.sqrt((low.var() + high.var()) / 2), line.predicted_error(False) / 2)
    accuracy = (np.mean(low < 0.5) + np.mean(high > 0.5)) / 2
    sites = line.spread.sites
    steps = sites.by_region(line.step.reshape(-1, len(DAY_BANDS)))
    steps = np.nan_to_num(steps - known_median(steps.ravel()))
    sizes = (
        np.abs(steps).ravel()
        / np.sqrt(sites.region_weights @ np.diag(line.spread.between).reshape(-1, len(DAY_BANDS))).ravel()
    )
    carriers = [
        {
            "channel": sites.region_names[at // len(DAY_BANDS)],
            "band": DAY_BANDS[at % len(DAY_BANDS)],
            "kind": "power",
            "share": round(float(sizes[at] ** 2 / max(sizes @ sizes, 1e-30)), 3),
            "rises": bool(steps.flat[at] > 0),
        }
        for at in np.argsort(-sizes, kind="stable")[:3].tolist()
    ]
    delta, theta, alpha, beta, gamma = steps.T
    signs = signs_of_artifacts(
        slow=np.abs(delta[0] - delta[1:].sum() / max(1, len(delta) - 1)) * (len(delta) > 1),
        alpha=np.abs(alpha - (theta + beta) / 2).max(),
        fast=np.abs(gamma - (theta + alpha) / 2).max(),
    )
    score, days = round(float((high.mean() - low.mean()) / scatter), 3), len(set(sessions.days.tolist()))
    return Separation(score, round(float(accuracy), 3), carriers, signs, sessions=len(low) + len(high), days=days)

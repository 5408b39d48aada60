"""How well a person's rest and target can be told apart, and by what."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ....devices.channels import channel_key
from ..spectra import Floats
from .axis import Axis, fit_axis
from .coupling import BANDS, KINDS, known_mean
from .decoder import Fit

LEAST, CLEAR = 0.4, 1.0
"""Below the first score the states do not separate, and below the second they do so weakly."""
FOLDS = 3
STRETCH_S = 5.0
_SHOWN_CARRIERS = 4
_FOREHEAD = frozenset(map(channel_key, ("Fp1", "Fp2", "Fpz", "AF3", "AF4", "AF7", "AF8")))
_LEAST_RISE = 0.4
"""Of log power: a half more."""
_HINTS = {
    "blinks": "Part of it looks like blinks or eye movement: slow power differs most at the forehead.",
    "eyelids": "It looks like eyes closed against eyes open: alpha differs several times over.",
    "muscle": "Part of it looks like muscle: power differs most above 30 Hz. Keep the jaw and brow loose in both.",
}


@dataclass(frozen=True)
class Separation:
    """What a calibration on two states found. Print it for the same in words.

    Attributes
    ----------
    score : float
        The distance between the states in standard deviations of a window (d'), on parts that were not learned from.
    accuracy : float
        The share of those parts' 5 s stretches that were nearer their own state. Guessing gives 0.5.
    carriers : list of dict
        What tells the states apart, largest first: a ``channel``, ``band`` and ``kind`` (power or coupling), its
        ``share`` of the whole, and whether it ``rises`` in the target.
    looks_like : list of str
        Any of ``blinks``, ``eyelids`` and ``muscle``. They are hints from the spectrum, and no diagnosis.
    """

    score: float
    accuracy: float
    carriers: list[dict[str, Any]]
    looks_like: list[str]

    @classmethod
    def measure(cls, rest: Floats, target: Floats, fit: Fit, channels: Sequence[str], hop_s: float) -> Separation:
        """Of an axis that was learned from these rows of `Zero.departures`."""
        axis = Axis(fit)
        return cls(*_held_out(rest, target, hop_s), _carriers(axis, channels), _resemblances(axis, channels))

    @classmethod
    def from_fit(cls, fit: Fit) -> Separation:
        found = fit["separation"]
        carriers = [
            {key: one[key] for key in ("channel", "band", "kind", "share", "rises")} for one in found["carriers"]
        ]
        hints = [name for name in _HINTS if name in found["looks_like"]]
        return cls(float(found["score"]), float(found["accuracy"]), carriers, hints)

    @property
    def separates(self) -> bool:
        return self.score >= LEAST

    @property
    def finding(self) -> str:
        how = "separate well" if self.score >= CLEAR else "separate weakly" if self.separates else "do not separate"
        return (
            f"Rest and the target {how}: {self.accuracy:.0%} of the {STRETCH_S:g} s stretches that were not learned "
            f"from were told apart (d' = {self.score:.2f}, where {LEAST:g} is needed and {CLEAR:g} is good)."
        )

    @property
    def remedy(self) -> str:
        """What to try, or nothing if they separate well."""
        if self.score >= CLEAR:
            return ""
        return (
            "Calibrate again with a harder task (count down in 17s), a minute or more of each state, and every "
            "electrode in good contact. Eyes closed against eyes open shows whether the headset picks up EEG."
        )

    def __str__(self) -> str:
        carried = "; ".join(
            f"{c['channel']} {c['band']} {c['kind']} {'up' if c['rises'] else 'down'} ({c['share']:.0%})"
            for c in self.carriers
        )
        hints = [_HINTS[name] for name in self.looks_like] or ["It does not look like eyes or muscle."]
        details = [f"What carries it: {carried}.", *hints] if self.separates else []
        return "\n".join(filter(None, [self.finding, *details, self.remedy]))

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"separates": self.separates}


def _held_out(rest: Floats, target: Floats, hop_s: float) -> tuple[float, float]:
    """Each third of both states is placed on an axis from the other two. Thirds are unbroken, as neighbours agree."""
    scores, rights, size = [], [], max(1, round(STRETCH_S / hop_s))
    states = [state[np.isfinite(state).any(axis=1)] for state in (rest, target)]
    for fold in range(FOLDS if min(map(len, states)) >= FOLDS else 0):
        held = [np.array_split(np.arange(len(state)), FOLDS)[fold] for state in states]
        kept = [np.delete(state, rows, axis=0) for state, rows in zip(states, held, strict=True)]
        axis, zero = Axis(fit_axis(kept[0], kept[1], hop_s)), known_mean(kept[0], axis=0)
        places = [axis.place(state[rows] - zero)[0] for state, rows in zip(states, held, strict=True)]
        low, high = (place[np.isfinite(place)] for place in places)
        if len(low) and len(high):
            scores.append((high.mean() - low.mean(), (high.var() + low.var()) / 2))
            stretches = ([part.mean() for part in np.array_split(p, max(1, len(p) // size))] for p in (low, high))
            rights.append([np.mean((np.array(means) > 0.5) == side) for side, means in enumerate(stretches)])
    if not scores:
        return 0.0, 0.5
    gap, variance = np.mean(scores, axis=0)
    return round(float(gap / math.sqrt(max(variance, 1e-6))), 3), round(float(np.mean(rights)), 3)


def _carriers(axis: Axis, channels: Sequence[str]) -> list[dict[str, Any]]:
    shares, found = np.maximum(axis.shares, 0), []
    for index in np.argsort(-shares, kind="stable")[: min(_SHOWN_CARRIERS, np.count_nonzero(shares))]:
        kind, channel, band = np.unravel_index(index, (len(KINDS), len(channels), len(BANDS)))
        is_rising = bool(axis.step[index] > 0) == (KINDS[kind] == "power")  # log(1 - r^2) falls as coupling rises
        what = {"channel": channels[channel], "band": list(BANDS)[band], "kind": KINDS[kind]}
        found.append(what | {"share": round(float(shares[index] / shares.sum()), 3), "rises": is_rising})
    return found


def _standing_out(change: Floats, beside: Floats) -> Floats:
    """The part of a band's change that the bands beside it do not share."""
    return np.asarray(np.minimum(np.sign(change) * (change - beside), np.abs(change)))


def _resemblances(axis: Axis, channels: Sequence[str]) -> list[str]:
    """From the size of each band's change in log power, whichever state has more."""
    power = np.nan_to_num(axis.step.reshape(len(KINDS), len(channels), len(BANDS))[0])
    theta, low_alpha, high_alpha, low_beta, _, gamma = power.T
    in_front = np.array([channel_key(name) in _FOREHEAD for name in channels])
    slow = _standing_out(theta, (low_alpha + low_beta) / 2)
    elsewhere = slow[~in_front].mean() if not in_front.all() else 0.0
    alpha = _standing_out(np.array([low_alpha, high_alpha]), (theta + low_beta) / 2)
    fast = _standing_out(gamma, (theta + low_alpha + high_alpha) / 3)
    signs = {
        "blinks": in_front.any() and slow[in_front].mean() - max(elsewhere, 0) > _LEAST_RISE,
        "eyelids": alpha.max() > math.log(3),
        "muscle": fast.max() > 2 * _LEAST_RISE,
    }
    return [name for name, shows in signs.items() if shows]

"""Try an axis on signal that it was not learned from."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..spectra import Floats
from .coupling import known_mean

FOLDS = 3
STRETCH_S = 5.0
_TINY = 1e-6

Placer = Callable[[Floats], tuple[Floats, Floats]]
"""As `Axis.place`."""


@dataclass(frozen=True)
class HeldOut:
    """Along the axis: ``gap`` from rest to the target, ``scatter`` as a window's standard deviation, and d'."""

    gap: float = 0.0
    scatter: float = 1.0
    score: float = 0.0
    accuracy: float = 0.5
    alternations: int = 1
    in_order: bool = True

    @classmethod
    def of(
        cls,
        rest: Floats,
        target: Floats,
        turns: Sequence[NDArray[np.intp]] | None,
        learn: Callable[[Floats, Floats], Placer],
        hop_s: float,
    ) -> HeldOut:
        """Each of three folds is placed on an axis from the other two.

        Folds are whole alternations, given the ``turns`` of both states' rows. Each target is tried against the rest
        before it and the rest after it, so a steady drift errs twice. Without turns, folds are unbroken thirds.
        """
        present = [np.isfinite(state).any(axis=1) for state in (rest, target)]
        states = [state[rows] for state, rows in zip((rest, target), present, strict=True)]
        own = [one[rows] for one, rows in zip(turns or (), present, strict=False)]
        shared = np.intersect1d(own[0], own[1]) if own else np.zeros(1)
        if len(shared) > 1:
            folds = [np.maximum(np.searchsorted(shared, one, "right") - 1, 0) % FOLDS for one in own]
        else:
            thirds = (np.array_split(state, FOLDS) for state in states)
            folds = [np.repeat(np.arange(FOLDS), list(map(len, parts))) for parts in thirds]
        numbers = np.intersect1d(folds[0], folds[1]).tolist() if min(map(len, states)) >= FOLDS else []
        placed, following = [], list(pairwise(numbers)) if len(shared) > 1 else []
        for left_out in [(number, number) for number in numbers] + [pair[::-1] for pair in following]:
            held = [one == number for one, number in zip(folds, left_out, strict=True)]
            zero = known_mean(states[0][~held[0]], axis=0)
            place = learn(states[0][~held[0]] - zero, states[1][~held[1]] - zero)
            placed.append([place(state[rows] - zero)[0] for state, rows in zip(states, held, strict=True)])
        return cls.of_places(placed, hop_s, max(1, len(shared)))

    @classmethod
    def of_places(cls, folds: Sequence[Sequence[Floats]], hop_s: float, alternations: int) -> HeldOut:
        """Each fold has the places of some rest, and those of some of the target."""
        scores, rights, size = [], [], max(1, round(STRETCH_S / hop_s))
        for places in folds:
            low, high = (place[np.isfinite(place)] for place in places)
            if len(low) and len(high):
                scores.append((high.mean() - low.mean(), (high.var() + low.var()) / 2))
                stretches = ([part.mean() for part in np.array_split(p, max(1, len(p) // size))] for p in (low, high))
                rights.append([np.mean((np.array(means) > 0.5) == side) for side, means in enumerate(stretches)])
        if not scores:
            return cls(alternations=alternations)
        gaps, variances = np.array(scores).T
        scatter, accuracy = math.sqrt(max(variances.mean(), _TINY)), round(float(np.mean(rights)), 3)
        if alternations < 2:
            return cls(float(gaps.mean()), scatter, round(float(gaps.mean() / scatter), 3), accuracy)
        score = round(float(np.mean(gaps / np.sqrt(np.maximum(variances, _TINY)))), 3)
        return cls(float(gaps.mean()), scatter, score, accuracy, alternations, bool(np.sum(gaps > 0) >= len(folds) - 1))

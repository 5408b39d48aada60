"""Focus as the chance that the person is in the state that they have shown."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from ....models.cells import HIGH, LOW
from ..settings import Settings
from ..spectra import Floats, Spectra
from .artifacts import (
    SCREENING_TEXT,
    Artifacts,
    RecentMeans,
    Screened,
    ScreenedDecoder,
    band_levels,
    usual_levels,
)
from .axis import LEAST_INFORMATION, Axis, reordered_axis
from .belief import Belief
from .coupling import BANDS, KINDS, LEAST_KNOWN_S, Zero, as_json, known_mean, resting_means
from .decoder import Decoded, Fit, Gauge, independence, running_means
from .held_out import HeldOut
from .latch import prompt_focus
from .separation import Separation, far_from_both, unfit_to_judge

SLOW_S, SLOW_WEIGHT, QUICK_WEIGHT = 10.0, 3.0, 0.5
"""The noise of the axis weighs what wanders over this long far above what changes from window to window."""
ALPHA_FLOOR, OTHER_FLOOR = 0.12, 0.3
"""Added to each feature's variance. Alpha is the band that best keeps its meaning from sitting to sitting."""
_MUSCLE_WAY, _DROWSY_WAY = (0, 0, 0, 0.06, 0.28, 0.4), (0.235, -0.46, -0.46, 0, 0, 0)
"""How each moves the power in the `BANDS`. They count as noise, so the axis leans away from them."""
CLIP_SDS = 2.5
"""A feature counts no further than its step and this many standard deviations, so that one burst cannot decide."""
UP, DOWN = 0.42, 0.45
"""The mean places of a part beyond which it is `+` and, on the other side, `-`."""
LEAST_SCATTER = 0.15
_MOST_DRIFTS, _MOST_ROWS = 24, 200
MOST_BESIDE = 1.15
"""A mean of `SLOW_S` is outside what was calibrated when it is this far beside the axis."""
_PROMPT = 0.42
"""Feedback turns at this share of the way from rest to either side."""
_NUDGE = 0.01


def _bounds(step: Floats, variance: Floats) -> Floats:
    return np.asarray(np.abs(step) + CLIP_SDS * np.sqrt(variance))


def _fitted(rest: Floats, target: Floats, hop_s: float) -> Fit:
    """From rows of `Zero.changes`: each feature's step and variance, and the main ways that they move together."""

    def summary(states: Sequence[Floats]) -> tuple[Floats, Floats, list[Floats]]:
        means = [known_mean(state, axis=0, least=LEAST_KNOWN_S / hop_s) for state in states]
        scatters = [state - mean for state, mean in zip(states, means, strict=True)]
        return means[1] - means[0], np.mean([known_mean(one**2, axis=0) for one in scatters], axis=0), scatters

    bound = _bounds(*summary((rest, target))[:2])
    step, variance, scatters = summary([np.clip(state, -bound, bound) for state in (rest, target)])
    span = max(1, min(round(SLOW_S / hop_s), len(rest), len(target)))
    slow = np.concatenate([running_means(one, span)[0][span - 1 :: max(1, span // 3)] for one in scatters])
    thinned = (rows[:: math.ceil(len(rows) / _MOST_ROWS)] for rows in (slow, np.nan_to_num(np.concatenate(scatters))))
    ways = np.concatenate(
        [
            rows * math.sqrt(weight / len(rows))
            for rows, weight in zip(thinned, (SLOW_WEIGHT, QUICK_WEIGHT), strict=True)
        ]
    )
    drifts = np.linalg.eigh(ways @ ways.T)[1][:, -_MOST_DRIFTS:].T @ ways
    return {"step": as_json(step), "variance": as_json(variance), "drifts": as_json(drifts)}


class ClippedAxis(Axis):
    """An axis whose features are clipped."""

    def __init__(self, fit: Fit) -> None:
        step, variance = np.array(fit["step"], float), np.array(fit["variance"], float)
        n_channels = len(step) // (len(KINDS) * len(BANDS))
        floors = np.tile([ALPHA_FLOOR if "alpha" in band else OTHER_FLOOR for band in BANDS], len(KINDS) * n_channels)
        artifacts = np.kron([kind == "power" for kind in KINDS], np.tile([_MUSCLE_WAY, _DROWSY_WAY], n_channels))
        own = (1 - QUICK_WEIGHT) * variance.reshape(floors.shape) + floors
        super().__init__(step, own, np.vstack([np.array(fit["drifts"], float), artifacts]))
        self._bound = _bounds(step, variance)

    def place(self, features: Floats) -> tuple[Floats, Floats]:
        return super().place(np.clip(features, -self._bound, self._bound))


def _from_own_rests(rest: Spectra, target: Spectra, rows: Callable[[Spectra], Floats]) -> list[Floats]:
    """The rows of both, each less the mean at rest in its own sitting."""
    states = [rows(rest), rows(target)]
    sittings = [np.zeros(len(one.faults), int) if one.sittings is None else one.sittings for one in (rest, target)]
    overall = known_mean(states[0], axis=0)
    for sitting in np.union1d(*sittings):
        zero = known_mean(states[0][sittings[0] == sitting], axis=0) if sitting in sittings[0] else overall
        for state, own in zip(states, sittings, strict=True):
            state[own == sitting] -= zero
    return states


class Tracking(ScreenedDecoder):
    needs_target = sees_flat = allows_for_muscle = glides = True

    def __init__(self, settings: Settings, fit: Fit | None) -> None:
        assert fit
        axis = fit["axis"]
        super().__init__(settings, fit, np.array(axis["allowed"], float))
        self._zero, self._line = Zero(fit["zero"], any_phase=True), ClippedAxis(axis)
        self._belief = Belief(max(float(axis["scatter"]), LEAST_SCATTER), settings.hop_s, independence(settings))
        self._slow = RecentMeans(settings.windows_in(SLOW_S))

    @classmethod
    def learn_zero(cls, baseline: Spectra, settings: Settings) -> Fit:
        zero = resting_means(baseline.flat_topped(), settings.hop_s, any_phase=True)
        return {"zero": zero, "levels": as_json(usual_levels(baseline, settings.hop_s))}

    @classmethod
    def learn_axis(cls, fit: Fit, rest: Spectra, target: Spectra, channels: Sequence[str], settings: Settings) -> Fit:
        zero, hop_s = Zero(fit["zero"], any_phase=True), settings.hop_s
        at_rest, at_target = _from_own_rests(rest, target, lambda one: zero.changes(one.flat_topped()))
        turns = None if rest.turns is None or target.turns is None else (rest.turns, target.turns)
        axis = _fitted(at_rest, at_target, hop_s)
        trial = HeldOut.of(at_rest, at_target, turns, lambda a, b: ClippedAxis(_fitted(a, b, hop_s)).place, hop_s)
        rises = known_mean(_from_own_rests(rest, target, band_levels)[1], axis=0)
        return axis | {
            "allowed": as_json(rises),
            "scatter": round(trial.scatter, 5),
            "seconds": len(at_target) * hop_s,
            "separation": Separation.of(trial, ClippedAxis(axis), channels, rises[:, :2]).to_json(),
        }

    @classmethod
    def reordered(cls, axis: Fit, order: Sequence[int]) -> Fit:
        return reordered_axis(axis, order) | {"allowed": [axis["allowed"][index] for index in order]}

    @classmethod
    def try_out(cls, fit: Fit, settings: Settings, window: Spectra) -> None:
        Zero(fit["zero"], any_phase=True).changes(window)
        Artifacts(np.array(fit["levels"], float), settings).screen(window, remember=False)
        super().try_out(fit, settings, window)

    def scored(self, spectra: Spectra, screened: Screened, remember: bool) -> Decoded:
        changes = self._zero.changes(spectra.flat_topped())
        place, information = self._line.place(changes)
        is_measured = (information >= LEAST_INFORMATION) & ~screened.is_tense
        place = np.where(is_measured, place, np.nan)
        if not remember:
            away, rest, target = self._belief.states()
            return Decoded(
                prompt_focus((place - rest) / np.where(place > rest, target - rest, rest - away) / _PROMPT), place
            )
        counted = place * np.where(screened.noisy.any(axis=1), information, 1)  # a noisy channel counts as at rest
        away, _, target = self._belief.feed(np.where(screened.is_drowsy, np.nan, counted), information).T
        focus = 0.5 + 2 * np.where(target >= away, (HIGH - 0.5) * target, (LOW - 0.5) * away)
        means = self._slow.means(np.column_stack([place, changes]), remember)
        beside = self._line.distance(means[:, 1:], means[:, 0])
        focus = np.where(is_measured, focus, np.nan)
        return Decoded(
            focus, place, np.column_stack([focus, np.where(spectra.usable.any(axis=1), information, np.nan), beside])
        )

    def gauge(self) -> Gauge:
        return Gauge(0.0, UP, DOWN)

    def doubt(self, evidence: Floats) -> str | None:
        _, information, beside = evidence.T
        outside = int(np.count_nonzero(beside > MOST_BESIDE))
        far = far_from_both(outside * self.settings.hop_s) if 2 * outside > len(beside) else None
        return unfit_to_judge(self.fit["axis"], information) or far

    def nudged(self, evidence: Floats) -> list[Floats]:
        return [evidence[:, 0] + _NUDGE, evidence[:, 0] - _NUDGE]

    def definition(self) -> str:
        return (
            "Each window is placed on a line from the sitting's rest (0) to the person's target (1), by a linear "
            "discriminant on each channel's log power and coherence in six bands from 4 to 44 Hz. A causal hidden "
            "Markov filter, which allows for drift, gives the chance of being in the target, at rest, or on its far "
            f"side. A cell is +1 or -1 where that state is more likely than not. {SCREENING_TEXT}"
        )

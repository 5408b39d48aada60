"""Steady tones, such as an impedance current. No rhythm of the brain keeps its size and phase for long."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..spectra import Floats
from .seconds import PAST, TOP_BIN, Seconds, taper_of

_LENGTHS = np.array([3, 4, 6, 8, 12, PAST])
"""In seconds. A tone that has just begun shows only in the shortest, and a faint one only in the longest."""
_MOST_UNSTEADY = np.array([0.015, 0.05, 0.14, 0.24, 0.38, 0.48])
"""The share of a frequency's power that one sine may leave unexplained, in half of the channels and two at least."""
_ALPHA_HZ, _IN_ALPHA = (7, 13), np.array([0.07, 0.12, 0.18, 0.25, 0.35, 0.45])
"""Alpha is the one rhythm that holds its phase for a second or two, so there the share is this much smaller."""
_ALONE = 0.1
"""And again, for a tone that only one channel has."""
_GATES = ((3, 0.97), (6, 0.85), (PAST, 0.6))
"""A cheap test comes first: over so many seconds, the phase in some channel must advance by one step this surely."""
_LOWEST_HZ, _PHASES, _LEAST_HEIGHT = 4, 96, 0.5
_BESIDE = np.array([-5, -4, -3, 3, 4, 5])


class Tones(NamedTuple):
    """Each is in one of the ``windows``, and has lasted for ``seconds``."""

    windows: NDArray[np.intp]
    cycles: Floats
    """In a second."""
    amplitudes: NDArray[np.complex128]
    """For each channel, at the start of the window's last second."""
    seconds: NDArray[np.intp]

    def take_out(self, signal: Floats, second: int) -> None:
        """From (windows, channels, samples), which end as the windows do. A second has so many samples."""
        times = np.arange(second - signal.shape[2], second) / second
        waves = np.exp(2j * np.pi * self.cycles[:, None] * times) * (times >= 1 - self.seconds[:, None])
        np.subtract.at(signal, self.windows, (self.amplitudes[..., None] * waves[:, None]).real)


def _candidates(seconds: Seconds) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The windows and bins that stand out as a peak, and pass a gate."""
    own = seconds.of_window
    logs = np.log(np.maximum(seconds.powers, 1e-30)).mean(axis=1, dtype=np.float32)[own]
    earlier = np.zeros(len(seconds.values), np.intp)
    earlier[own[:, :-1]] = own[:, 1:]
    steps, found = seconds.phases * seconds.phases[earlier].conj(), []
    for length, least in _GATES:
        level = logs[:, :length].mean(axis=1)
        height = level[:, 2:-2] - (level[:, :-4] + level[:, 4:]) / 2
        is_peak = (level[:, 2:-2] > level[:, 1:-3]) & (level[:, 2:-2] >= level[:, 3:-1]) & (height > _LEAST_HEIGHT)
        windows, bins = np.nonzero(is_peak[:, _LOWEST_HZ - 2 :])
        bins += _LOWEST_HZ
        sureness = np.abs(steps[own[windows, : length - 1], :, bins[:, None]].mean(axis=1)).max(axis=1)
        found.append((windows * 2 * TOP_BIN + bins)[sureness > least])
    keys = np.unique(np.concatenate(found))
    return np.divmod(keys[np.diff(keys, prepend=-9) > 1], 2 * TOP_BIN)


def _steadiness(values: NDArray[np.complex64], weights: Floats, is_alpha: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """For (candidates, seconds, channels) and each of `_LENGTHS`: the evidence of one sine, if enough, and its step."""
    from scipy.fft import ifft

    evidence, steps, rows = *np.zeros((2, len(values), len(_LENGTHS))), np.arange(len(values))
    for at, (length, most) in enumerate(zip(_LENGTHS, _MOST_UNSTEADY, strict=True)):
        own, weight = values[:, :length], weights[:, :length]
        fits = ifft(
            (own * weight).astype(np.complex64), _PHASES * length // PAST + _PHASES // 2, axis=1, norm="forward"
        )
        total = np.maximum(weight.sum(axis=1) * (weight * np.abs(own) ** 2).sum(axis=1), 1e-30)
        shares = (fits.real**2 + fits.imag**2) * ((weight > 0).all(axis=1) / total)[:, None].astype(np.float32)
        best = (shares**4).sum(axis=2).argmax(axis=1)
        unsteady = np.sort(1 - shares[rows, best], axis=1)
        count, first = np.count_nonzero(weight[:, 0], axis=1), unsteady[:, 0]
        limit = most * np.where(is_alpha, _IN_ALPHA[at], 1)
        is_shared = (count > 1) & (unsteady[rows, np.minimum(np.maximum(1, (count - 1) // 2), count - 1)] < limit)
        is_steady = is_shared | (first < limit * _ALONE)
        evidence[:, at], steps[:, at] = (
            is_steady * -(length - 1) * np.log(np.clip(first, 0.01, 1)),
            best / fits.shape[1],
        )
    return evidence, steps


def tones_in(seconds: Seconds) -> Tones:
    """A second counts for less in a channel the more power lies beside the tone there, so a blink hides none."""
    windows, bins = _candidates(seconds)
    own, places = seconds.of_window[windows], np.clip(bins[:, None] + _BESIDE, 1, seconds.powers.shape[2] - 1)
    beside = np.min(
        [seconds.powers[own[..., None], :, side[:, None]].mean(axis=2) for side in np.split(places, 2, 1)], axis=0
    )
    usual = 2 * np.median(beside, axis=1, keepdims=True) + 1e-6
    values, weights = seconds.values[own, :, bins[:, None]], seconds.is_sound[own] / np.maximum(beside / usual, 1)
    evidence, steps = _steadiness(values, weights, (bins >= _ALPHA_HZ[0]) & (bins <= _ALPHA_HZ[1]))
    kept = np.flatnonzero(evidence.any(axis=1))
    best, windows, bins, own = evidence[kept].argmax(axis=1), windows[kept], bins[kept], own[kept]
    weights = weights[kept] * (np.arange(PAST) < _LENGTHS[best, None])[..., None]
    step, amplitudes = _fitted(values[kept], weights, steps[kept, best])
    turns = np.exp(2j * np.pi * step[:, None] * np.arange(PAST))[..., None] * weights * amplitudes.conj()[:, None]
    below, at, above = (
        np.abs((seconds.values[own, :, bins[:, None] + side] * turns).sum(axis=(1, 2))) for side in (-1, 0, 1)
    )
    offsets = step + np.round(2 * (above - below) / np.maximum(below + 2 * at + above, 1e-30) - step)
    response = (
        np.exp(2j * np.pi * offsets[:, None] * np.arange(seconds.size) / seconds.size) @ taper_of(seconds.size) / 2
    )
    is_near = (np.abs(offsets) < 1.5) & amplitudes.any(axis=1)
    return Tones(
        windows[is_near],
        (bins + offsets)[is_near],
        amplitudes[is_near] / response[is_near, None],
        _LENGTHS[best][is_near],
    )


def _fitted(values: NDArray[np.complex64], weights: Floats, step: Floats) -> tuple[Floats, NDArray[np.complex128]]:
    """The step in cycles, refined by weighted least squares, and each channel's amplitude, or 0 where it has none."""
    total, lags = np.maximum(weights.sum(axis=1), 1e-30), np.arange(PAST)[:, None]
    centred = lags - ((weights * lags).sum(axis=1) / total)[:, None]
    for _ in range(3):
        turned = values * np.exp(2j * np.pi * step[:, None, None] * lags)
        means = (weights * turned).sum(axis=1) / total
        scatter = (weights * np.abs(turned - means[:, None]) ** 2).sum(axis=1) / total
        trust = 1 / (scatter + 1e-4 * np.abs(means) ** 2 + 1e-12)
        turning = trust * ((weights * centred * turned).sum(axis=1) * means.conj()).imag
        step = step - turning.sum(axis=1) / (trust * (weights * centred**2).sum(axis=1) * np.abs(means) ** 2).sum(
            axis=1
        ) / (2 * np.pi)
    turned = values * np.exp(2j * np.pi * step[:, None, None] * lags)
    means = (weights * turned).sum(axis=1) / total
    latest = trust * weights[:, 0] * ((turned[:, 0] - 0.4 * means) * means.conj()).real
    return step, means * (np.abs(means) ** 2 * total > 1.5 * scatter) * (latest.sum(axis=1) > 0)[
        :, None
    ]  # it may have ended

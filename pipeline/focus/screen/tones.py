"""Steady tones, such as an impedance current. No rhythm of the brain keeps its size and phase for long."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..decoders.decoder import known_median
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
_LOWEST_HZ, _LEAST_HEIGHT, _TOWERING = 4, 0.5, 250.0
_PHASES = (96, 80, 64, 64, 64, 80)
"""How many steps are tried for each length, so that the grid leaves less unexplained than is allowed."""
_BESIDE = np.array([-5, -4, -3, 3, 4, 5])


class Tones(NamedTuple):
    """Each is in one of the ``windows``, and has lasted for ``seconds``."""

    windows: NDArray[np.intp]
    cycles: Floats
    """In a second."""
    amplitudes: NDArray[np.complex128]
    """For each channel, at the start of the window's last second."""
    seconds: Floats

    def later(self, windows: NDArray[np.intp], lags: Floats) -> Tones:
        """For new windows, each of which ends some seconds after one of the present ones."""
        new, own = np.nonzero(windows[:, None] == self.windows)
        turns = np.exp(2j * np.pi * self.cycles[own] * lags[new])
        return Tones(new, self.cycles[own], self.amplitudes[own] * turns[:, None], self.seconds[own] + lags[new])

    def take_out(self, signal: Floats, second: int) -> None:
        """From (windows, channels, samples), which end as the windows do. A second has so many samples."""
        if not len(self.windows):
            return
        times = np.arange(second - signal.shape[2], second) / second
        waves = np.exp(2j * np.pi * self.cycles[:, None] * times) * (times >= 1 - self.seconds[:, None])
        np.subtract.at(signal, self.windows, (self.amplitudes[..., None] * waves[:, None]).real)


def _none(seconds: Seconds) -> Tones:
    return Tones(np.zeros(0, np.intp), np.zeros(0), np.zeros((0, seconds.values.shape[1]), complex), np.zeros(0))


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


def _is_steady(unsteady: NDArray[np.floating[Any]], count: NDArray[np.intp], limit: Floats) -> NDArray[np.bool_]:
    """``unsteady`` is (candidates, channels), in rising order. So many channels count."""
    middle = unsteady[np.arange(len(count)), np.minimum(np.maximum(1, (count - 1) // 2), count - 1)]
    return np.asarray((count > 1) & (middle < limit) | (unsteady[:, 0] < limit * _ALONE))


@cache
def _turning(length: int, count: int) -> NDArray[np.float32]:
    """It sums so many seconds, turned by each of so many steps. Real and imaginary parts alternate, in and out."""
    turns = np.exp(2j * np.pi * np.outer(np.arange(length), np.arange(count)) / count)
    return np.stack([turns, 1j * turns], axis=1).reshape(2 * length, count).astype(np.complex64).view(np.float32)


def _shares(weighed: NDArray[np.complex64], count: int) -> NDArray[np.float32]:
    """From (candidates, channels, seconds) to (candidates, channels, steps).

    A product for each candidate is rounded alike in any batch, and does not wake BLAS's threads, which is slow live.
    """
    fits = np.ascontiguousarray(weighed).view(np.float32) @ _turning(weighed.shape[2], count)
    np.square(fits, out=fits)
    return np.asarray(fits[..., ::2] + fits[..., 1::2])


def _steadiness(
    values: NDArray[np.complex64], weights: NDArray[np.float32], is_alpha: NDArray[np.bool_]
) -> tuple[Floats, Floats]:
    """For (candidates, seconds, channels) and each of `_LENGTHS`: the evidence of one sine, if enough, and its step.

    No sine fits better than if all phases agreed. That rules out most candidates before any step is tried.
    """
    evidence, steps = np.zeros((2, len(values), len(_LENGTHS)))
    weighed = np.ascontiguousarray((values * weights).swapaxes(1, 2))
    sizes, sums = np.abs(values), (np.arange(PAST) < _LENGTHS[:, None]).astype(np.float32)
    totals = (sums @ weights) * (sums @ (weights * sizes**2))
    scales = (sums @ (weights == 0).astype(np.float32) == 0) / np.maximum(totals, 1e-30)
    at_best = np.sort(1 - (sums @ (weights * sizes)) ** 2 * scales, axis=2)
    count = np.count_nonzero(weights[:, 0], axis=1)
    for at, (length, most) in enumerate(zip(_LENGTHS, _MOST_UNSTEADY, strict=True)):
        limit = most * np.where(is_alpha, _IN_ALPHA[at], 1)
        if not len(own := np.flatnonzero(_is_steady(at_best[:, at], count, limit))):
            continue
        shares = _shares(weighed[own, :, :length] * np.sqrt(scales[own, at, :, None]), _PHASES[at])
        squares = np.square(shares)
        best = np.einsum("ijk,ijk->ik", squares, squares).argmax(axis=1)
        unsteady = np.sort(1 - shares[np.arange(len(own)), :, best], axis=1)
        surprise = -(length - 1) * np.log(np.clip(unsteady[:, 0], 0.01, 1))
        evidence[own, at], steps[own, at] = _is_steady(unsteady, count[own], limit[own]) * surprise, best / _PHASES[at]
    return evidence, steps


def _response(offsets: Floats, size: int) -> NDArray[np.complex128]:
    """What a frequency holds of a sine of amplitude 1 that lies so far above it."""
    return np.asarray(np.exp(2j * np.pi * offsets[:, None] * np.arange(size) / size) @ taper_of(size) / 2)


def _offsets(below: Floats, at: Floats, above: Floats) -> Floats:
    """Of a sine from the middle one of three frequencies, given its size in each."""
    return 2 * (above - below) / np.maximum(below + 2 * at + above, 1e-30)


def _sudden(seconds: Seconds, known: Tones) -> Tones:
    """Lines above alpha that tower over what is beside them in most channels, and so need no second to be told."""
    latest = seconds.of_window[:, 0]
    power, first = seconds.powers[latest], _ALPHA_HZ[1] + 2
    three_off = np.maximum(power[..., first - 3 : -6], power[..., first + 3 :])
    two_off = np.minimum(power[..., first - 2 : -5], power[..., first + 2 : -1])  # a sine is that narrow
    beside = np.maximum(three_off, two_off)
    towering = np.count_nonzero(power[..., first:-3] > _TOWERING * beside, axis=1)
    total, needed = power.sum(axis=1), np.maximum(2, 0.6 * seconds.is_sound[latest].sum(axis=1, keepdims=True))
    is_peak = total[:, first:-3] > np.maximum(total[:, first - 1 : -4], total[:, first + 1 : -2])
    windows, bins = np.nonzero((towering >= needed) & is_peak)
    if not len(windows):
        return _none(seconds)
    bins += first
    is_new = ~((windows[:, None] == known.windows) & (np.abs(bins[:, None] - known.cycles) < 2)).any(axis=1)
    windows, bins = windows[is_new], bins[is_new]
    offsets = _offsets(*(np.sqrt(total[windows, bins + side], dtype=float) for side in (-1, 0, 1)))
    amplitudes = seconds.values[latest[windows], :, bins] / _response(offsets, seconds.size)[:, None]
    return Tones(windows, bins + offsets, amplitudes, np.ones(len(bins)))


def tones_in(seconds: Seconds) -> Tones:
    steady = _steady(seconds)
    return Tones._make(map(np.concatenate, zip(steady, _sudden(seconds, steady), strict=True)))


@cache
def _sides(count: int) -> NDArray[np.float32]:
    """Two matrices, which take the mean of the frequencies `_BESIDE` each one, below and above."""
    places = np.clip(np.arange(count) + _BESIDE[:, None], 1, count - 1)
    return np.asarray(np.eye(count, dtype=np.float32)[places].reshape(2, -1, count, count).mean(axis=1))


def _beside(powers: NDArray[np.float32]) -> NDArray[np.float32]:
    """(seconds, whole hertz, channels): the mean power a little below each frequency or above it, whichever is less."""
    below, above = (side @ powers.swapaxes(1, 2) for side in _sides(powers.shape[2]))
    return np.asarray(np.minimum(below, above))


def _steady(seconds: Seconds) -> Tones:
    """A second counts for less in a channel the more power lies beside the tone there, so a blink hides none."""
    windows, bins = _candidates(seconds)
    if not len(windows):
        return _none(seconds)
    own = seconds.of_window[windows]
    beside = _beside(seconds.powers)[own, bins[:, None]]
    usual = 2 * known_median(beside.swapaxes(1, 2))[:, None] + 1e-6
    values = seconds.values[own, :, bins[:, None]]
    weights = np.divide(seconds.is_sound[own], np.maximum(beside / usual, 1), dtype=np.float32)
    evidence, steps = _steadiness(values, weights, (bins >= _ALPHA_HZ[0]) & (bins <= _ALPHA_HZ[1]))
    if not len(kept := np.flatnonzero(evidence.any(axis=1))):
        return _none(seconds)
    best, windows, bins, own = evidence[kept].argmax(axis=1), windows[kept], bins[kept], own[kept]
    weights = weights[kept] * (np.arange(PAST) < _LENGTHS[best, None])[..., None]
    step, amplitudes = _fitted(values[kept], weights, steps[kept, best])
    turns = np.exp(2j * np.pi * step[:, None] * np.arange(PAST))[..., None] * weights * amplitudes.conj()[:, None]
    below, at, above = (
        np.abs((seconds.values[own, :, bins[:, None] + side] * turns).sum(axis=(1, 2))) for side in (-1, 0, 1)
    )
    offsets = step + np.round(_offsets(below, at, above) - step)
    response = _response(offsets, seconds.size)
    is_near = (np.abs(offsets) < 1.5) & amplitudes.any(axis=1)
    return Tones(
        windows[is_near],
        (bins + offsets)[is_near],
        amplitudes[is_near] / response[is_near, None],
        _LENGTHS[best][is_near].astype(float),
    )


def _fitted(
    values: NDArray[np.complex64], weights: NDArray[np.float32], step: Floats
) -> tuple[Floats, NDArray[np.complex128]]:
    """The step in cycles, refined by weighted least squares, and each channel's amplitude, or 0 where it has none."""
    total, lags = np.maximum(weights.sum(axis=1), 1e-30), np.arange(PAST)[:, None]
    centred = lags - ((weights * lags).sum(axis=1) / total)[:, None]
    for _ in range(3):
        turned = values * np.exp(2j * np.pi * step[:, None, None] * lags)
        means = (weights * turned).sum(axis=1) / total
        scatter = (weights * np.abs(turned - means[:, None]) ** 2).sum(axis=1) / total
        trust = 1 / (scatter + 1e-4 * np.abs(means) ** 2 + 1e-12)
        turning = trust * ((weights * centred * turned).sum(axis=1) * means.conj()).imag
        leverage = trust * (weights * centred**2).sum(axis=1) * np.abs(means) ** 2
        step = step - turning.sum(axis=1) / leverage.sum(axis=1) / (2 * np.pi)
    turned = values * np.exp(2j * np.pi * step[:, None, None] * lags)
    means = (weights * turned).sum(axis=1) / total
    latest = trust * weights[:, 0] * ((turned[:, 0] - 0.4 * means) * means.conj()).real
    stands_out, goes_on = np.abs(means) ** 2 * total > 1.5 * scatter, latest.sum(axis=1, keepdims=True) > 0
    return step, means * stands_out * goes_on

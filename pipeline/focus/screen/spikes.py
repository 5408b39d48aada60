"""Spikes, such as a heartbeat or a knock on the cable. Each is covered with the signal from just beside it."""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..spectra import Floats, from_first, without_drift_and_mains

LEAD_S = 0.4
"""So much signal before a window is looked at too."""
_BAND_HZ, _SLOPE_HZ = (16.0, 40.0), 4.0
"""Above alpha and blinks, and below the mains."""
_LOW_BAND_HZ = (10.0, 24.0)
"""Where muscle is strong, a heartbeat stands out only here, in the mean of the channels."""
_PEAK, _SKIRT = 4.5, 2.6
"""A spike's envelope reaches the first many times its median, and lasts while it is above the second."""
_SPARSE_HZ, _NEAR = 40.0, 0.85
"""The median is of so many samples a second. At twice that rate, a peak keeps over this share of its height."""
_TALL = 10.0
"""Only spikes of this height can cost a window its value."""
_MARGIN_S, _EDGE_S = 0.03, 0.02
_MATCH_S = 0.06
"""A spike is covered with the stretch that is most alike for so long on either side, so that rhythms run on."""
_MOST_COVERED, _MOST_REMOVED = 0.45, 0.7
"""Of a window's time, and of the power that is left. What a larger spike drags along cannot be covered."""


@cache
def _passband(size: int, sfreq: float, low: float, high: float) -> tuple[slice, NDArray[np.float32]]:
    """The frequencies that it passes, and their gains."""
    hertz = np.fft.rfftfreq(size, 1 / sfreq)
    inside = np.minimum(hertz - low, high - hertz) / (2 * _SLOPE_HZ) + 0.5
    first, last = np.flatnonzero(inside > 0)[[0, -1]]
    gains = np.sin(np.pi / 2 * np.minimum(inside[first : last + 1], 1)) ** 2
    return slice(first, last + 1), gains.astype(np.float32)


def _passed(signal: NDArray[np.float32], sfreq: float, length: int, pad: int) -> NDArray[np.complex64]:
    """The spectrum of each channel in the band, and of their mean in both bands, each moved down to begin at zero.

    The signal is mirrored and fades out at both ends. What leads it comes last, as the transform goes round.
    """
    from scipy.fft import rfft

    size, fade = signal.shape[2], np.cos(np.linspace(0, np.pi / 2, pad, dtype=np.float32)) ** 2
    padded = np.zeros((*signal.shape[:2], length), np.float32)
    padded[..., :size], padded[..., size : size + pad] = signal, signal[..., -2 : -pad - 2 : -1] * fade
    padded[..., -pad:] = signal[..., pad:0:-1] * fade[::-1]
    spectrum = rfft(padded)
    (band, gains), (low_band, low_gains) = (_passband(length, sfreq, *own) for own in (_BAND_HZ, _LOW_BAND_HZ))
    passed = np.zeros((len(signal), signal.shape[1] + 2, len(gains)), np.complex64)
    passed[:, :-2] = spectrum[..., band] * gains
    passed[:, -2] = passed[:, :-2].mean(axis=1)
    passed[:, -1, : len(low_gains)] = spectrum[..., low_band].mean(axis=1) * low_gains
    return passed


def _heights(signal: NDArray[np.float32], sfreq: float) -> NDArray[np.float32]:
    """By window and sample: the highest of the envelopes of `_passed`, each over its own median.

    An envelope is slow, so a coarse one shows which windows come near a peak. The others get zeros.
    """
    from scipy.fft import ifft, next_fast_len

    size, pad, step = signal.shape[2], round(0.15 * sfreq), max(1, round(sfreq / _SPARSE_HZ))
    steps = next_fast_len(-(-(size + 2 * pad) // step), real=True)
    passed = _passed(signal, sfreq, steps * step, pad)
    coarse = np.abs(ifft(passed, 2 * steps, norm="forward")[..., : -(-2 * size // step)])
    sparse = np.sort(coarse[..., ::2], axis=2)
    median = sparse[..., sparse.shape[2] // 2, None]
    quiet = np.count_nonzero(sparse <= _SKIRT * median, axis=2, keepdims=True)  # spikes raise the median of all
    usual = np.maximum(np.take_along_axis(sparse, quiet // 2, axis=2), 1e-3 * steps * step)
    is_near = (coarse > _NEAR * _PEAK * usual).any(axis=(1, 2))
    heights = np.zeros((len(signal), size), np.float32)
    if is_near.any():
        fine = ifft(passed[is_near] / usual[is_near], steps * step, norm="forward")
        heights[is_near] = np.abs(fine[..., :size]).max(axis=1)
    return heights


def _runs(mask: NDArray[np.bool_]) -> list[list[int]]:
    closed = np.concatenate([[False], mask, [False]])
    return np.flatnonzero(closed[1:] != closed[:-1]).reshape(-1, 2).tolist()


def _spiking(heights: NDArray[np.float32], sfreq: float) -> NDArray[np.bool_]:
    found, margin = np.zeros(len(heights), bool), round(_MARGIN_S * sfreq)
    for start, stop in _runs(heights > _SKIRT):
        found[max(0, start - margin) : stop + margin] |= heights[start:stop].max() > _PEAK
    return found


def _best_shift(
    signal: Floats, is_spike: NDArray[np.bool_], edges: tuple[int, int, int, int], reach: int
) -> int | None:
    """``edges`` are those of what is replaced, around those of the spike."""
    (low, start, stop, high), size = edges, len(is_spike)
    spiking, shifts = np.append(0, np.cumsum(is_spike)), np.arange(-low, size - high + 1, 2)
    if not len(shifts := shifts[spiking[stop + shifts] == spiking[start + shifts]]):
        return None
    beside = np.r_[max(0, start - reach) : start : 2, stop : min(size, stop + reach) : 2]
    steps = signal.take(beside[:, None] + shifts, axis=1, mode="clip") - signal[:, beside, None]
    return int(shifts[np.abs(steps[:, 1:] - steps[:, :-1]).sum(axis=(0, 1)).argmin()])


def _cover(signal: Floats, is_spike: NDArray[np.bool_], first: int, sfreq: float) -> bool:
    """In place, for (channels, samples), from the sample ``first`` on. False if there is nothing to cover one with."""
    size, edge, source = len(is_spike), max(2, round(_EDGE_S * sfreq)), signal.copy()
    for start, stop in _runs(is_spike):
        if stop <= first:
            continue
        low, high = max(0, start - edge), min(size, stop + edge)
        if (shift := _best_shift(source, is_spike, (low, start, stop, high), round(_MATCH_S * sfreq))) is None:
            return False
        excess, places = source[:, low:high] - source[:, low + shift : high + shift], np.arange(low, high)
        before, after = excess[:, :edge].mean(axis=1), excess[:, -edge:].mean(axis=1) if stop < size else None
        level = before[:, None] + np.outer(0 if after is None else after - before, (places - low) / (high - low))
        signal[:, low:high] -= (excess - level) * np.interp(places, [low - 1, start, stop - 1, high], [0, 1, 1, 0])
    return True


def cover_spikes(
    signal: Floats, is_sound: NDArray[np.bool_], size: int, sfreq: float
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """In place. ``signal`` is (windows, channels, samples), and ends with each window's ``size`` samples.

    Returns which windows had one covered, and which have too much of them for that. All channels are covered
    alike, so that a spike too faint to be found in one goes too, and they keep what they share.
    """
    is_covered, is_riddled = np.zeros((2, len(signal)), bool)
    smooth = without_drift_and_mains(from_first(signal, is_sound), sfreq)
    heights, first = _heights(smooth, sfreq), signal.shape[2] - size
    for window in np.flatnonzero(heights[:, max(0, first - round(_MARGIN_S * sfreq)) :].max(axis=1) > _PEAK).tolist():
        is_spike, before = _spiking(heights[window], sfreq), smooth[window, is_sound[window]].astype(float)
        covered, is_too_much = before.copy(), True
        if is_spike[first:].mean() <= _MOST_COVERED and _cover(covered, is_spike, first, sfreq):
            signal[window, is_sound[window]] += covered - before
            is_covered[window] = True
            is_large = before[:, first:].var(axis=1) > (1 + _MOST_REMOVED) * covered[:, first:].var(axis=1)
            is_too_much = bool(is_large.mean() > 0.5)
        tall = sum(heights[window, start:stop].max() > _TALL for start, stop in _runs(is_spike))
        is_riddled[window] = is_too_much and tall > 1  # one alone is left to the limit of size
    return is_covered, is_riddled

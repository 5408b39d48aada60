"""Spikes, such as a heartbeat or a knock on the cable. Each is covered with the signal from just beside it."""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..spectra import Floats, without_drift_and_mains

LEAD_S = 0.4
"""So much signal before a window is looked at too."""
_BAND_HZ, _SLOPE_HZ = (16.0, 40.0), 4.0
"""Above alpha and blinks, and below the mains."""
_LOW_BAND_HZ = (10.0, 24.0)
"""Where muscle is strong, a heartbeat stands out only here, in the mean of the channels."""
_PEAK, _SKIRT = 4.5, 2.6
"""A spike's envelope reaches the first many times its median, and lasts while it is above the second."""
_TALL = 10.0
"""Only spikes of this height can cost a window its value."""
_MARGIN_S, _EDGE_S = 0.03, 0.02
_MATCH_S = 0.06
"""A spike is covered with the stretch that is most alike for so long on either side, so that rhythms run on."""
_MOST_COVERED, _MOST_REMOVED = 0.45, 0.7
"""Of a window's time, and of the power that is left. What a larger spike drags along cannot be covered."""


@cache
def _passbands(size: int, sfreq: float, channels: int) -> NDArray[np.float32]:
    """For each channel, and twice for their mean."""
    hertz, (low, high) = np.fft.rfftfreq(size, 1 / sfreq), np.array([_BAND_HZ] * (channels + 1) + [_LOW_BAND_HZ]).T
    inside = np.minimum(hertz - low[:, None], high[:, None] - hertz) / (2 * _SLOPE_HZ) + 0.5
    return np.asarray(np.sin(np.pi / 2 * np.clip(inside, 0, 1)) ** 2, np.float32)


def _heights(signal: Floats, sfreq: float) -> NDArray[np.float32]:
    """The envelope of each channel and then of their mean, over its own median."""
    from scipy.fft import ifft, next_fast_len, rfft

    size, pad = signal.shape[2], round(0.15 * sfreq)
    smooth = np.concatenate([signal, *[signal.mean(axis=1, keepdims=True)] * 2], axis=1, dtype=np.float32)
    fade = np.cos(np.linspace(0, np.pi / 2, pad, dtype=np.float32)) ** 2
    padded = np.concatenate(
        [smooth[..., pad:0:-1] * fade[::-1], smooth, smooth[..., -2 : -pad - 2 : -1] * fade], axis=2
    )
    length = next_fast_len(padded.shape[2], real=True)
    passed = rfft(padded, length) * _passbands(length, sfreq, signal.shape[1])
    envelope = np.abs(ifft(passed, length)[..., pad : pad + size])
    sparse = np.sort(envelope[..., :: max(1, round(sfreq / 40))], axis=2)
    median = sparse[..., sparse.shape[2] // 2, None]
    quiet = np.count_nonzero(sparse <= _SKIRT * median, axis=2, keepdims=True)  # spikes raise the median of all
    return np.asarray(envelope / np.maximum(np.take_along_axis(sparse, quiet // 2, axis=2), 1e-3))


def _runs(mask: NDArray[np.bool_]) -> list[list[int]]:
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).tolist()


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
    steps = np.diff(signal[:, np.clip(beside + shifts[:, None], 0, size - 1)] - signal[:, None, beside])
    return int(shifts[np.abs(steps).sum(axis=(0, 2)).argmin()])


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
    smooth = without_drift_and_mains(np.where(is_sound[..., None], signal, 0), sfreq)
    heights, first = _heights(smooth, sfreq).max(axis=1), signal.shape[2] - size
    for window in np.flatnonzero(heights[:, max(0, first - round(_MARGIN_S * sfreq)) :].max(axis=1) > _PEAK).tolist():
        is_spike, before = _spiking(heights[window], sfreq), smooth[window, is_sound[window]]
        covered, is_too_much = before.copy(), True
        if is_spike[first:].mean() <= _MOST_COVERED and _cover(covered, is_spike, first, sfreq):
            signal[window, is_sound[window]] += covered - before
            is_covered[window] = True
            is_large = before[:, first:].var(axis=1) > (1 + _MOST_REMOVED) * covered[:, first:].var(axis=1)
            is_too_much = bool(is_large.mean() > 0.5)
        tall = sum(heights[window, start:stop].max() > _TALL for start, stop in _runs(is_spike))
        is_riddled[window] = is_too_much and tall > 1  # one alone is left to the limit of size
    return is_covered, is_riddled

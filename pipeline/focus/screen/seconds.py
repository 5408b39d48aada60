"""The spectrum of each of the seconds that lead up to a window's end."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..decoders.coupling import known_mean
from ..spectra import FLAT_UV, MAX_LOST_SAMPLES, Floats, from_first, is_railed, without_line

PAST = 16
"""So many are looked at."""
TOP_BIN, _MAINS_HZ = 47, (50, 60)
Heard = NDArray[np.float32]
"""(channels, samples), and NaN where there was none."""


def stretches(heard: Heard, starts: NDArray[np.intp], size: int) -> NDArray[np.float32]:
    """(starts, channels, samples)."""
    return np.ascontiguousarray(np.lib.stride_tricks.sliding_window_view(heard, size, axis=1).swapaxes(0, 1)[starts])


@dataclass(frozen=True, eq=False)
class Seconds:
    """Windows that overlap share seconds, so each is listed once. ``of_window`` has each window's, the latest first."""

    values: NDArray[np.complex64]
    """(seconds, channels, whole hertz), under Hann's taper, and zero where a channel is not sound."""
    is_sound: NDArray[np.bool_]
    hum: Floats
    """(seconds, channels): the amplitude of the mains."""
    starts: NDArray[np.intp]
    of_window: NDArray[np.intp]
    size: int

    @classmethod
    def before(
        cls, ends: NDArray[np.intp], size: int, heard: Heard, first: int, rails: Sequence[float], known: Seconds | None
    ) -> Seconds:
        """``heard`` begins at ``first``, and reaches `PAST` seconds back. What is ``known`` is not worked out again."""
        starts, of_window = np.unique(ends[:, None] - size * np.arange(1, PAST + 1), return_inverse=True)
        is_new = np.ones(len(starts), bool) if known is None else ~(starts[:, None] == known.starts).any(axis=1)
        found = _analysed(stretches(heard, starts[is_new] - first, size), rails)
        if known is not None:
            places = np.where(is_new, len(known.starts) + np.cumsum(is_new) - 1, np.searchsorted(known.starts, starts))
            earlier: tuple[NDArray[Any], ...] = (known.values, known.is_sound, known.hum)
            found = tuple(np.concatenate(both)[places] for both in zip(earlier, found, strict=True))
        return cls(found[0], found[1], found[2], starts, of_window.reshape(len(ends), PAST), size)

    @cached_property
    def phases(self) -> NDArray[np.complex64]:
        """The values, with a size of 1."""
        return np.asarray(self.values * (1 / np.sqrt(np.maximum(self.powers, 1e-30))))

    @cached_property
    def powers(self) -> NDArray[np.float32]:
        return np.asarray(self.values.real**2 + self.values.imag**2)


@cache
def taper_of(size: int) -> Floats:
    """A sine at a whole hertz then has its amplitude as its value."""
    return np.sin(np.pi * np.arange(size) / size) ** 2 * (4 / size)


def _analysed(signal: NDArray[np.float32], rails: Sequence[float]) -> tuple[NDArray[Any], ...]:
    """The first three fields of `Seconds`, from (seconds, channels, samples), which are NaN where there was none."""
    from scipy.fft import rfft

    size = signal.shape[2]
    if (is_gone := np.isnan(signal)).any():  # a few lost samples do no harm
        means = known_mean(signal.astype(float), axis=2, least=size - MAX_LOST_SAMPLES)
        signal = np.where(is_gone, means.astype(np.float32)[..., None], signal)
    high, low = signal.max(axis=2).astype(float), signal.min(axis=2).astype(float)
    with np.errstate(invalid="ignore"):
        is_sound = np.isfinite(high - low) & (high - low >= FLAT_UV) & ~is_railed(high, low, rails)
    values = rfft(without_line(from_first(signal, is_sound), size) * taper_of(size).astype(np.float32))
    hum = np.abs(values[..., [hertz for hertz in _MAINS_HZ if hertz < values.shape[2]]]).max(axis=2, initial=0)
    return values[..., : TOP_BIN + 1].copy(), is_sound, hum

"""The one screen that every window of a raw signal passes, live and offline. It sees only what came before."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....devices.recording import Samples
from ..spectra import Fault, Floats, is_railed
from .seconds import PAST, Seconds
from .sharing import SHARING_TOP_HZ, is_noise, is_one_signal, sharing_of
from .spikes import LEAD_S, cover_spikes
from .tones import tones_in

_LEAST_SFREQ = 90.0
_LEAST_LEFT_UV, _FAINT_UV = 0.5, 3.0
_TEST_TONE = 100.0
"""A test signal has a line of this many times its median power."""


class Cleaned(NamedTuple):
    """For some windows. The last three are as `Spectra` has them."""

    signal: Floats
    faults: NDArray[np.uint8]
    sharing: Floats
    tone_hz: Floats
    is_covered: NDArray[np.bool_]


class Screen:
    """With ``passes_sines``, tones over nothing but noise are a test signal, and stay as they are."""

    def __init__(self, sfreq: float, size: int, width: int, rails: Sequence[float], passes_sines: bool) -> None:
        self._sfreq, self._size, self._rails, self._passes_sines = sfreq, size, rails, passes_sines
        self._second, self._lead = round(sfreq), round(LEAD_S * sfreq) + max(0, round(sfreq) - size)
        self._reach = max(PAST * self._second, size + self._lead)
        self._rows: Samples = np.full((self._reach, width), np.nan, np.float32)
        self._first = -self._reach
        """The position of the first kept row."""

    @staticmethod
    def serves(sfreq: float) -> bool:
        return sfreq >= _LEAST_SFREQ

    def hear(self, rows: Samples, lost: NDArray[np.bool_]) -> None:
        """Only windows that end within these rows can be asked for next."""
        self._first += len(self._rows) - self._reach
        self._rows = np.concatenate(
            [self._rows[-self._reach :], np.where(lost[:, None], np.nan, rows)], dtype=np.float32
        )

    def cleaned(self, windows: Floats, ends: NDArray[np.intp]) -> Cleaned:
        """``windows`` are (windows, channels, samples), with lost samples bridged, and end at these positions."""
        ends = ends - self._first
        seconds = Seconds.before(ends, self._rows, self._second, self._rails)
        lead = np.lib.stride_tricks.sliding_window_view(self._rows, self._lead, axis=0)[ends - self._size - self._lead]
        with np.errstate(invalid="ignore"):
            high, low = windows.max(axis=2), windows.min(axis=2)
            is_sound = np.isfinite(high - low) & (high > low) & ~is_railed(high, low, self._rails)
        mirrored = np.pad(windows, ((0, 0), (0, 0), (self._lead, 0)), "reflect")[..., : self._lead]
        signal = np.concatenate(
            [np.where(np.isfinite(lead).all(axis=2, keepdims=True), lead, mirrored), windows], axis=2
        )
        tones, sharing = tones_in(seconds), sharing_of(seconds)
        tones._replace(amplitudes=tones.amplitudes * is_sound[tones.windows]).take_out(signal, self._second)
        is_covered, is_riddled = cover_spikes(signal, is_sound, self._size, self._sfreq)
        tone_hz, sizes = np.full(len(ends), np.nan), np.abs(tones.amplitudes).max(axis=1, initial=0)
        order = np.argsort(sizes)[np.count_nonzero(sizes == 0) :]
        tone_hz[tones.windows[order]] = tones.cycles[order] * self._sfreq / self._second
        has_intruder = is_covered | np.isfinite(tone_hz)
        is_gone = has_intruder & (signal[..., -self._size :].std(axis=2) * is_sound < _LEAST_LEFT_UV).all(axis=1)
        is_blank, is_single = is_noise(seconds, tones) | is_gone, is_one_signal(sharing)
        is_single[has_intruder] &= _is_single(signal[has_intruder], is_sound[has_intruder])
        faults = np.select([is_blank, is_single, is_riddled], [Fault.NOISE, Fault.SHARED, Fault.SPIKES])
        signal = signal[..., -self._size :]
        if self._passes_sines:
            is_test = _has_line(seconds) & (is_blank | is_single | (is_sound.sum(axis=1) < 2) & _is_white(seconds))
            signal[is_test], faults[is_test], tone_hz[is_test], is_covered[is_test] = windows[is_test], 0, np.nan, False
        sharing[tones.windows[(sizes > _FAINT_UV) & (tones.cycles < SHARING_TOP_HZ + 2)]] = np.nan
        return Cleaned(signal, (faults[:, None] * is_sound).astype(np.uint8), sharing, tone_hz, is_covered)


def _is_single(signal: Floats, is_sound: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether the channels are still alike, once a large intruder that they shared is out."""
    steps = np.diff(np.where(is_sound[..., None], signal, 0), axis=2)
    common = steps.sum(axis=1, keepdims=True) / np.maximum(is_sound.sum(axis=1), 1)[:, None, None] * is_sound[..., None]
    return np.asarray(((steps - common) ** 2).sum(axis=(1, 2)) < 0.01 * (steps**2).sum(axis=(1, 2)))


def _has_line(seconds: Seconds) -> NDArray[np.bool_]:
    latest = seconds.powers[seconds.of_window[:, 0], :, 3:]
    return np.asarray((latest.max(axis=2) > _TEST_TONE * np.median(latest, axis=2)).any(axis=1))


def _is_white(seconds: Seconds) -> NDArray[np.bool_]:
    """EEG has far more power in the slowest bands than in the fastest."""
    power = seconds.powers.sum(axis=1)[seconds.of_window].sum(axis=1)
    return np.asarray(power[:, 2:6].min(axis=1) < 3 * np.median(power[:, 30:], axis=1))

"""The one screen that every window of a raw signal passes, live and offline. It sees only what came before."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....devices.recording import Samples
from ..spectra import Fault, Floats, is_railed
from .seconds import PAST, Heard, Seconds, stretches
from .sharing import SHARING_TOP_HZ, is_noise, is_one_signal, sharing_of
from .spikes import LEAD_S, cover_spikes
from .tones import Tones, tones_in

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


class _Past(NamedTuple):
    """What the seconds before each of some ``ends`` show. Those are whole seconds, so that windows can share it."""

    ends: list[int]
    seconds: Seconds
    tones: Tones
    sharing: Floats
    is_noise: NDArray[np.bool_]
    has_line: NDArray[np.bool_]
    is_white: NDArray[np.bool_]


class Screen:
    """With ``passes_sines``, tones over nothing but noise are a test signal, and stay as they are."""

    def __init__(self, sfreq: float, size: int, width: int, rails: Sequence[float], passes_sines: bool) -> None:
        self._sfreq, self._size, self._rails, self._passes_sines = sfreq, size, rails, passes_sines
        self._second, self._lead = round(sfreq), round(LEAD_S * sfreq) + max(0, round(sfreq) - size)
        self._reach = max((PAST + 1) * self._second, size + self._lead)
        self._heard: Heard = np.full((width, self._reach), np.nan, np.float32)
        self._first = -self._reach
        """The position of the first kept sample."""
        self._past: _Past | None = None

    @staticmethod
    def serves(sfreq: float) -> bool:
        return sfreq >= _LEAST_SFREQ

    def hear(self, rows: Samples, lost: NDArray[np.bool_], stop: int) -> None:
        """They end at ``stop``, and may come twice. Only windows that end within them can be asked for next."""
        width, kept = self._heard.shape
        if stop > self._first + kept:
            self._first += kept - self._reach
            heard = np.empty((width, self._reach + len(rows)), np.float32)
            self._heard = np.concatenate([self._heard[:, -self._reach :], rows.T], axis=1, out=heard)
            self._heard[:, self._reach + np.flatnonzero(lost)] = np.nan

    def _before(self, ends: NDArray[np.intp]) -> _Past:
        if not self._past or self._past.ends != ends.tolist():
            seconds = Seconds.before(
                ends, self._second, self._heard, self._first, self._rails, self._past and self._past.seconds
            )
            tones, none = tones_in(seconds), np.zeros(len(ends), bool)
            kinds = (_has_line(seconds), _is_white(seconds)) if self._passes_sines else (none, none)
            self._past = _Past(ends.tolist(), seconds, tones, sharing_of(seconds), is_noise(seconds, tones), *kinds)
        return self._past

    def cleaned(self, windows: Floats, ends: NDArray[np.intp]) -> Cleaned:
        """``windows`` are (windows, channels, samples), with lost samples bridged, and end at these positions."""
        wholes, own = np.unique(ends - ends % self._second, return_inverse=True)
        past, starts = self._before(wholes), ends - self._first - self._size - self._lead
        tones, sharing = past.tones.later(own, ends % self._second / self._second), past.sharing[own]
        lead = stretches(self._heard, starts, self._lead)
        with np.errstate(invalid="ignore"):
            high, low = windows.max(axis=2), windows.min(axis=2)
            is_sound = np.isfinite(high - low) & (high > low) & ~is_railed(high, low, self._rails)
        has_lead = np.asarray(np.isfinite(lead).all(axis=2))
        lead[~has_lead] = 0
        signal = np.concatenate([lead, windows], axis=2)
        is_toned, is_covered, is_riddled = self._take_out(signal, tones, is_sound, is_sound & has_lead)
        signal = signal[..., -self._size :]
        tone_hz, sizes = np.full(len(ends), np.nan), np.abs(tones.amplitudes).max(axis=1, initial=0)
        order = np.argsort(sizes)[np.count_nonzero(sizes == 0) :]
        tone_hz[tones.windows[order]] = tones.cycles[order] * self._sfreq / self._second
        tone_hz[~is_toned] = np.nan
        is_blank, is_single = past.is_noise[own], is_one_signal(sharing)
        if (has_intruder := is_covered | np.isfinite(tone_hz)).any():
            left = signal[has_intruder], is_sound[has_intruder]
            is_blank[has_intruder] |= (self._sizes(*left) < _LEAST_LEFT_UV).all(axis=1)
            is_single[has_intruder] &= _is_single(*left)
        faults = np.select([is_blank, is_single, is_riddled], [Fault.NOISE, Fault.SHARED, Fault.SPIKES])
        is_test = past.has_line[own] & ((faults != 0) | (is_sound.sum(axis=1) < 2) & past.is_white[own])
        signal[is_test], faults[is_test], tone_hz[is_test], is_covered[is_test] = windows[is_test], 0, np.nan, False
        sharing[tones.windows[(sizes > _FAINT_UV) & (tones.cycles < SHARING_TOP_HZ + 2)]] = np.nan
        return Cleaned(signal, (faults[:, None] * is_sound).astype(np.uint8), sharing, tone_hz, is_covered)

    def _sizes(self, signal: Floats, is_sound: NDArray[np.bool_]) -> Floats:
        return np.asarray(np.where(is_sound[..., None], signal[..., -self._size :], 0).std(axis=2))

    def _take_out(
        self, signal: Floats, tones: Tones, is_sound: NDArray[np.bool_], is_whole: NDArray[np.bool_]
    ) -> NDArray[np.bool_]:
        """In place. By window: whether tones were taken out, whether a spike was, and whether it has too many.

        Spikes are sought in the channels that are whole, with their lead. Those at a steady beat look like tones too,
        so where there are both, the way that leaves less is taken.
        """
        toned = np.unique(tones.windows)
        untouched = signal[toned]
        tones._replace(amplitudes=tones.amplitudes * is_sound[tones.windows]).take_out(signal, self._second)
        found = np.array(
            [np.bincount(toned, minlength=len(signal)) > 0, *cover_spikes(signal, is_whole, self._size, self._sfreq)]
        )
        if (has_both := found[1, toned] | found[2, toned]).any():
            both, other = toned[has_both], untouched[has_both]
            marks = np.array([np.zeros(len(both), bool), *cover_spikes(other, is_whole[both], self._size, self._sfreq)])
            with_tones, without = (
                self._sizes(np.diff(one), is_sound[both]).sum(axis=1) for one in (other, signal[both])
            )
            is_beat = marks[1] & (with_tones < without)
            signal[both[is_beat]], found[:, both[is_beat]] = other[is_beat], marks[:, is_beat]
        return found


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

"""Judge each channel of each window, and take its spectrum with MNE. A window depends on nothing else."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cache, cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Real = TypeVar("Real", np.float32, np.float64)

MAX_LOST_SAMPLES = 4
"""Up to this many lost samples in a window are bridged."""
FLAT_UV = 0.5
SATURATED_UV = 1e6
"""No electrode offset reaches a volt, whatever the amplifier's gain."""
_RAIL_MARGIN = 5e-4
_MAINS_HZ = (50.0, 60.0, 100.0, 120.0, 150.0, 180.0)
_ABOVE_EEG_HZ = 35.0
"""A harmonic that folds back below this cannot be told from EEG, and is left."""
_FLAT_PARTS = 4
_TAPERED_SHARE = 0.3
_EDGE_HZ = 1e-6


class Fault(IntEnum):
    """Why a channel is unusable in a window."""

    NONE = 0
    LOST = 1
    NAN = 2
    RAILED = 3
    FLAT = 4
    AMPLITUDE = 5
    MUSCLE = 6
    NOISE = 7
    """The channels share nothing and have no rhythm, as off the head."""
    SHARED = 8
    """One signal is on every channel."""
    SPIKES = 9


FAULT_WORDS = {fault: fault.name.lower() for fault in list(Fault)[1:]} | {
    Fault.NAN: "NaN",
    Fault.AMPLITUDE: "too large",
    Fault.NOISE: "only noise",
    Fault.SHARED: "one signal",
}
NO_BRAIN = {
    Fault.NOISE: ("only noise, as when the headset is off", "Put it on, with each electrode on the skin."),
    Fault.SHARED: ("one signal on every channel, as with a loose reference", "Press that on, and keep still."),
    Fault.SPIKES: ("spikes, as from a heartbeat or knocks on a cable", "Fasten the cables, and move the reference."),
}
"""What each is, and what to do."""


def no_brain_in(faults: NDArray[np.uint8]) -> tuple[str, str] | None:
    """Of (windows, channels): the entry of `NO_BRAIN` that costs most windows, if those cost a third of the lost."""
    lost = faults[(faults != Fault.NONE).all(axis=1)]
    counts = {fault: int((lost == fault).any(axis=1).sum()) for fault in NO_BRAIN}
    return NO_BRAIN[max(counts, key=counts.__getitem__)] if 3 * sum(counts.values()) > len(lost) else None


@dataclass(frozen=True, eq=False)
class Spectra:
    """A batch of windows, as a decoder gets them.

    ``values`` is complex, (windows, channels, frequencies), and zero where ``faults`` has a fault. Twice its squared
    size is the density in microvolts squared per hertz.
    """

    freqs: Floats
    values: NDArray[np.complex128]
    faults: NDArray[np.uint8]
    samples: Floats | None = None
    """For a decoder that asks: (windows, channels, samples) in microvolts, detrended, and zero at a fault."""
    flat: NDArray[np.complex128] | None = None
    """For a decoder that asks: ``values`` under a flat-topped taper, which wastes less of a window."""
    turns: NDArray[np.intp] | None = None
    """In a calibration: which alternation of rest and target each window is from."""
    sittings: NDArray[np.intp] | None = None
    """In a calibration: windows with one number share a rest."""
    sharing: Floats | None = None
    """If it was screened: how much the channels have shared of late."""
    tone_hz: Floats | None = None
    """And the largest steady tone that was taken out of each window, or NaN."""
    is_covered: NDArray[np.bool_] | None = None
    """And whether a spike was."""
    has_phase: bool = True
    """False for an app's band powers."""

    @classmethod
    def joined(cls, parts: Sequence[Spectra]) -> Spectra:
        names = parts[0]._by_window()
        rows: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return replace(parts[0], **rows)

    def at(self, windows: NDArray[np.intp]) -> Spectra:
        rows = self._by_window()
        return replace(self, **{name: getattr(self, name)[windows] for name in rows})

    def _by_window(self) -> list[str]:
        return [one.name for one in fields(self)[1:] if isinstance(getattr(self, one.name), np.ndarray)]

    @cached_property
    def _squares(self) -> Floats:
        return np.asarray(self.values.real**2 + self.values.imag**2)

    def flat_topped(self) -> Spectra:
        """With ``flat`` for its values."""
        assert self.flat is not None
        return replace(self, values=self.flat * self.usable[..., None])

    @property
    def usable(self) -> NDArray[np.bool_]:
        return np.asarray(self.faults == Fault.NONE)

    def without(self, faults: NDArray[np.uint8]) -> Spectra:
        """With the faults of another signal too, as far as that has windows."""
        if not faults.any():
            return self
        both = self.faults.copy()
        both[: len(faults)] = np.where(faults, faults, both[: len(faults)])
        return replace(self, values=self.values * (both == Fault.NONE)[..., None], faults=both)

    def within(self, band: tuple[float, float]) -> NDArray[np.complex128]:
        """The values in a band, edges included."""
        first, stop = np.searchsorted(self.freqs, [band[0] - _EDGE_HZ, band[1] + _EDGE_HZ])
        return self.values[..., first:stop]

    def log_power(self, band: tuple[float, float]) -> Floats:
        """The natural log of each channel's microvolts squared in a band, and NaN where there is none."""
        power = 2 * self.power(band) * (self.freqs[1] - self.freqs[0])
        return np.log(np.where(power > 0, power, np.nan))

    def log_powers(self, bands: Sequence[tuple[float, float]]) -> Floats:
        """`log_power` of each, along a last axis."""
        power = 2 * self.powers(bands) * (self.freqs[1] - self.freqs[0])
        return np.log(np.where(power > 0, power, np.nan))

    def powers(self, bands: Sequence[tuple[float, float]]) -> Floats:
        lows, highs = np.array(bands).T
        within = (self.freqs[:, None] >= lows - _EDGE_HZ) & (self.freqs[:, None] < highs + _EDGE_HZ)
        return np.asarray(self._squares @ within.astype(float))

    def densities(self) -> Floats:
        """Each window's, as the mean of its usable channels. NaN without any."""
        counts = self.usable.sum(axis=1, keepdims=True)
        return np.asarray(2 * self._squares.sum(axis=1) / np.where(counts, counts, np.nan))

    def power(self, band: tuple[float, float]) -> Floats:
        values = self.within(band)
        return np.asarray((values.real**2 + values.imag**2).sum(axis=-1))


@dataclass(frozen=True)
class Rereference:
    """Of the channels given, the first ``kept`` are analysed, less the mean of those at ``columns``."""

    kept: int
    columns: Sequence[int]
    needs_all: bool
    """Whether one unsound channel spoils it. An average over the head does without."""


@cache
def _bases(n: int, sfreq: float) -> tuple[Floats, Floats]:
    """Orthonormal rows that span a line, and further rows that span slow drift and mains.

    Mains is fitted with a sloping amplitude, which also takes up a frequency that is a little off.
    """
    t, seconds = np.linspace(-1, 1, n), np.arange(n) / sfreq
    line = np.linalg.qr(np.stack([np.ones(n), t], axis=1))[0].T
    hums = [hz for hz in _MAINS_HZ if abs(hz - round(hz / sfreq) * sfreq) > _ABOVE_EEG_HZ]
    waves = [wave(2 * np.pi * hz * seconds) * slope for hz in hums for wave in (np.sin, np.cos) for slope in (1, t)]
    rest = np.stack([t**2, *waves])
    _, weights, rows = np.linalg.svd(rest - rest @ line.T @ line, full_matrices=False)
    return np.ascontiguousarray(line), np.ascontiguousarray(rows[weights > 1e-6 * weights[0]])


def _fitted(signal: NDArray[Real], basis: Floats) -> NDArray[Real]:
    """A product for each window. BLAS would round one for the whole batch by the number of its windows."""
    own = basis.astype(signal.dtype, copy=False)
    fitted: NDArray[Real] = signal @ own.T @ own
    return fitted


def _without(signal: NDArray[Real], basis: Floats) -> NDArray[Real]:
    fitted = _fitted(signal, basis)
    return np.subtract(signal, fitted, out=fitted)


def from_first(signal: NDArray[Real], is_sound: NDArray[np.bool_]) -> NDArray[np.float32]:
    """Each channel less its first sample, or zeros. Without its offset, single precision serves, at twice the speed."""
    with np.errstate(invalid="ignore", over="ignore"):
        single: NDArray[np.float32] = np.subtract(signal, signal[..., :1], dtype=np.float32, casting="same_kind")
    single[~is_sound] = 0
    return single


def without_line(signal: NDArray[Real], sfreq: float) -> NDArray[Real]:
    return _without(signal, _bases(signal.shape[-1], sfreq)[0])


def without_drift_and_mains(signal: NDArray[Real], sfreq: float) -> NDArray[Real]:
    return _without(signal, np.concatenate(_bases(signal.shape[-1], sfreq)))


def bridge(windows: Floats, lost: NDArray[np.bool_], sfreq: float) -> None:
    """Fill lost samples with the fitted drift and mains, plus a straight line through what remains."""
    basis = np.concatenate(_bases(windows.shape[-1], sfreq))
    for window in np.flatnonzero(lost.any(axis=1)):
        known, unknown = np.flatnonzero(~lost[window]), np.flatnonzero(lost[window])
        fit = np.linalg.pinv(basis[:, known], rcond=1e-3)
        for channel in windows[window]:
            if np.isfinite(values := channel[known]).all() and np.ptp(values):
                smooth = values @ fit @ basis
                channel[unknown] = smooth[unknown] + np.interp(unknown, known, values - smooth[known])
            else:
                channel[unknown] = values[0]


def analyse(
    windows: NDArray[Any],
    lost: NDArray[np.bool_],
    sfreq: float,
    rails: Sequence[float],
    max_ptp: float,
    top_hz: float,
    reference: Rereference | None = None,
    keeps_samples: bool = False,
    adds_flat: bool = False,
    screening: NDArray[np.uint8] | None = None,
) -> Spectra:
    """``windows`` is (windows, channels, samples) in microvolts, and ``lost`` is (windows, samples).

    With the faults that ``screening`` found, the windows have had their lost samples bridged.
    """
    n = windows.shape[-1]
    freqs = np.arange(n // 2 + 1) * (sfreq / n)
    freqs = freqs[freqs <= top_hz + _EDGE_HZ]
    shape = (len(windows), reference.kept if reference else windows.shape[1])
    values, faults = np.zeros((*shape, len(freqs)), np.complex128), np.full(shape, Fault.LOST, np.uint8)
    counts = lost.sum(axis=1)
    whole = slice(None) if counts.max(initial=0) <= MAX_LOST_SAMPLES else counts <= MAX_LOST_SAMPLES
    signal = np.array(windows[whole], np.float64, order="C")
    samples = np.zeros((*shape, n)) if keeps_samples else None
    flat = np.zeros_like(values) if adds_flat else None
    if len(signal):
        if counts[whole].any() and screening is None:
            bridge(signal, lost[whole], sfreq)
        if reference:
            signal, faults[whole] = _rereferenced(signal, sfreq, rails, max_ptp, reference)
        else:
            faults[whole] = _judge_and_detrend(signal, sfreq, rails, max_ptp)
        if screening is not None:
            own = screening[whole, : shape[1]]
            faults[whole] = np.where((own != 0) & np.isin(faults[whole], (Fault.NONE, Fault.FLAT)), own, faults[whole])
            signal[own != 0] = 0
        hann, flat_top = _tapers(n)
        values[whole] = _transformed(signal, hann, sfreq, len(freqs))
        if flat is not None:  # this taper would let mains leak into the bands
            flat[whole] = _transformed(_without(signal, _bases(n, sfreq)[1]), flat_top, sfreq, len(freqs))
        if samples is not None:
            samples[whole] = signal
    return Spectra(freqs, values, faults, samples, flat)


@cache
def _tapers(n: int) -> tuple[Floats, Floats]:
    """Hann's and Tukey's, both periodic and of mean square 1."""
    from_edge = np.minimum(np.arange(n), n - np.arange(n)) / n
    hann, tukey = (np.sin(np.pi * np.minimum(from_edge / share, 0.5)) ** 2 for share in (1, _TAPERED_SHARE))
    return hann / np.sqrt(np.mean(hann**2)), tukey / np.sqrt(np.mean(tukey**2))


def _transformed(signal: Floats, taper: Floats, sfreq: float, count: int) -> NDArray[np.complex128]:
    """The first ``count`` frequencies, scaled as `psd_array_welch` does.

    That and MNE's other public routes import `scipy.signal`, which takes longer than the rest of a comparison.
    """
    from mne.time_frequency.multitaper import _mt_spectra

    n = len(taper)
    scale = np.full(n // 2 + 1, 1 / np.sqrt(n * sfreq))
    scale[[0, -1] if n % 2 == 0 else 0] *= np.sqrt(2)  # it halves the power of these
    return np.asarray(_mt_spectra(signal[None], taper, sfreq, n, False)[0][0, ..., 0, :count] * scale[:count])


def _rereferenced(
    signal: Floats, sfreq: float, rails: Sequence[float], max_ptp: float, reference: Rereference
) -> tuple[Floats, NDArray[np.uint8]]:
    """Rails and dead leads are judged as recorded. Size is judged afterwards, as noise in common may be large."""
    recorded = _judge_and_detrend(signal, sfreq, rails, np.inf)
    columns = list(reference.columns)
    sound = np.count_nonzero(recorded[:, columns] == Fault.NONE, axis=1)
    mean = signal[:, columns].sum(axis=1) / np.maximum(sound, 1)[:, None]
    signal, own = signal[:, : reference.kept] - mean[:, None], recorded[:, : reference.kept]
    if reference.needs_all:
        own = np.where(own, own, recorded[:, columns].max(axis=1, keepdims=True))
    signal[own != Fault.NONE] = 0
    return signal, np.where(own, own, _judge_and_detrend(signal, sfreq, (), max_ptp))


def is_railed(high: Floats, low: Floats, rails: Sequence[float]) -> NDArray[np.bool_]:
    railed = np.maximum(high, -low) > SATURATED_UV
    for rail in rails:
        margin = _RAIL_MARGIN * (abs(rail) or max(rails))
        railed |= (np.abs(high - rail) <= margin) | (np.abs(low - rail) <= margin)
    return railed


def _judge_and_detrend(signal: Floats, sfreq: float, rails: Sequence[float], max_ptp: float) -> NDArray[np.uint8]:
    """Remove each channel's line in place, zero those with a fault, and return the faults."""
    n = signal.shape[-1]
    parts = np.arange(_FLAT_PARTS) * n // _FLAT_PARTS
    highs, lows = np.maximum.reduceat(signal, parts, axis=-1), np.minimum.reduceat(signal, parts, axis=-1)
    high, low = highs.max(axis=-1), lows.min(axis=-1)
    broken = ~(np.isfinite(high) & np.isfinite(low))
    railed = is_railed(high, low, rails)
    signal[broken] = 0
    line, hum = _bases(n, sfreq)
    signal -= _fitted(signal, line)
    with np.errstate(invalid="ignore"):  # fitting to noise can add a little, and that is not the signal's fault
        swing = np.minimum(np.ptp(_without(signal, hum), axis=-1), high - low)
    flat = (highs == lows).any(axis=-1) | (swing < FLAT_UV)
    reasons = (Fault.NAN, Fault.RAILED, Fault.FLAT, Fault.AMPLITUDE)
    faults = np.select([broken, railed, flat, swing > max_ptp], reasons).astype(np.uint8)
    signal[faults != Fault.NONE] = 0
    return faults

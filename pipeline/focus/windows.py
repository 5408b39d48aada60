"""Cut a stream of samples into windows, the same however it arrives."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...devices.recording import Recording, Samples
from ...models.helpers.errors import NeurobisimError
from .decoders.registry import decoder_class
from .needs import needed_bands
from .screen.screen import Screen
from .settings import AVERAGE, BRAIN, Settings
from .spectra import MAX_LOST_SAMPLES, Rereference, Spectra, analyse, bridge

TOP_HZ = 45.0
_VALUES_PER_BATCH = 250_000
"""MNE falls back to a Python loop above 10 MB, and small batches stay in the processor's cache."""


class WindowCutter:
    """Windows are counted in samples from the first one given, lost ones included."""

    _screen: Screen | None = None

    def __init__(
        self,
        settings: Settings,
        sfreq: float,
        rails: Sequence[float],
        columns: Sequence[int],
        against: Sequence[int] = (),
    ) -> None:
        """``against`` has the columns of the new reference, if there is one."""
        self._begin(settings, sfreq, list(dict.fromkeys([*columns, *against])))
        places, needs_all = [self._columns.index(column) for column in against], settings.rereference != AVERAGE
        self._rails, self._reference = rails, Rereference(len(columns), places, needs_all) if against else None
        kinds = list(map(decoder_class, settings.metric))
        self._extras = any(kind.sees_samples for kind in kinds), any(kind.sees_flat for kind in kinds)
        self._top_hz = max(TOP_HZ, settings.band[1], *(high for _, (_, high) in needed_bands(settings)))
        if settings.screen == BRAIN and Screen.serves(sfreq):
            self._screen = Screen(sfreq, self.size, len(self._columns), rails, all(kind.passes_sines for kind in kinds))
        low, high = settings.band
        if high - low < sfreq / self.size or low > sfreq / 2 - sfreq / self.size:
            raise NeurobisimError(f"--band {low:g}-{high:g} holds no frequency of a {settings.window:g} s window.")

    def _begin(self, settings: Settings, sfreq: float, columns: list[int]) -> None:
        self._settings, self._sfreq, self._columns = settings, sfreq, columns
        self.size, self.hop = (max(1, round(seconds * sfreq)) for seconds in (settings.window, settings.hop_s))
        self.batch = max(1, _VALUES_PER_BATCH // (len(self._columns) * max(self.size, self.hop))) * self.hop
        """How many positions to feed at a time."""
        self._rows: Samples = np.zeros((0, len(self._columns)), np.float32)
        self._lost = np.zeros(0, bool)
        self._next = 0
        """Where in the kept rows the next window starts."""
        self._is_new, self._count, self._heard = True, 0, 0
        self._latest: tuple[NDArray[np.intp], Spectra] | None = None

    def feed(self, rows: Samples, lost: NDArray[np.bool_], ahead: WindowCutter | None = None) -> Spectra | None:
        """Take a row per position, and analyse the windows that they complete.

        ``ahead`` has just had the same rows with another hop. Windows that it has analysed are taken from it.
        """
        own = rows if self._columns == list(range(rows.shape[1])) else rows.take(self._columns, axis=1)
        self._rows = np.concatenate([self._rows, own], dtype=np.float32, casting="same_kind")
        self._lost = np.concatenate([self._lost, lost])
        if self._is_new and len(rows):
            self._lost[0] |= not self._rows[0].any()  # a Cyton's first row is all zeros
            self._is_new = False
        if self._screen and len(rows):
            self._heard += len(rows)
            self._screen.hear(self._rows[-len(rows) :], self._lost[-len(rows) :], self._heard)
        count = max(0, (len(self._lost) - self._next - self.size) // self.hop + 1)
        starts, spectra = self.hop * np.arange(self._count, self._count + count), None
        if count:
            spectra = (ahead and ahead.latest(starts)) or self._analyse(self._next)
            self._latest = starts, spectra
        self._next, self._count = self._next + count * self.hop, self._count + count
        spent = max(0, min(self._next, len(self._lost) - self.size))
        self._rows, self._lost, self._next = self._rows[spent:], self._lost[spent:], self._next - spent
        return spectra

    def share_screen(self, other: WindowCutter) -> None:
        """With one that differs only in its hop, and is fed the same rows in step."""
        self._screen = other._screen

    def latest(self, starts: NDArray[np.intp]) -> Spectra | None:
        """The windows that begin at these positions, if its last batch had them all."""
        if self._latest is None or not set(starts.tolist()) <= set(self._latest[0].tolist()):
            return None
        return self._latest[1].at(np.searchsorted(self._latest[0], starts))

    def _windows(self, start: int) -> tuple[Samples, NDArray[np.bool_]]:
        view = np.lib.stride_tricks.sliding_window_view
        windows, lost = view(self._rows[start:], self.size, axis=0), view(self._lost[start:], self.size)
        return windows[:: self.hop], lost[:: self.hop]

    def _analyse(self, start: int) -> Spectra:
        windows, lost = self._windows(start)
        limits = (self._rails, self._settings.max_ptp, self._top_hz)
        if not self._screen:
            return analyse(windows, lost, self._sfreq, *limits, self._reference, *self._extras)
        signal, counts = np.array(windows, np.float64, order="C"), lost.sum(axis=1)
        bridge(signal, lost & (counts <= MAX_LOST_SAMPLES)[:, None], self._sfreq)
        signal[counts > MAX_LOST_SAMPLES] = np.nan
        found = self._screen.cleaned(signal, self.size + self.hop * np.arange(self._count, self._count + len(signal)))
        spectra = analyse(found.signal, lost, self._sfreq, *limits, self._reference, *self._extras, found.faults)
        return replace(spectra, sharing=found.sharing, tone_hz=found.tone_hz, is_covered=found.is_covered)

    def over(self, recording: Recording, start: int, stop: int) -> Iterator[Spectra]:
        """Feed the positions ``start:stop`` of a recording."""
        for at in range(start, stop, self.batch):
            if spectra := self.feed(*recording.timeline(at, min(at + self.batch, stop))):
                yield spectra

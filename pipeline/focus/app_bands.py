"""Windows from an app's band powers, in place of spectra of our own."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...devices.recording import APP_BANDS
from .decoders.coupling import known_mean
from .decoders.registry import decoder_class
from .needs import needed_bands
from .settings import Settings
from .spectra import Fault, Spectra
from .windows import WindowCutter

_FREQS = np.arange(46.0)
_SPREAD = np.array([((low <= _FREQS) & (high >= _FREQS)) / (high - low + 1) for low, high in APP_BANDS.values()])


def beyond_bands(settings: Settings) -> str | None:
    """What of these settings needs more than whole bands, if anything."""
    lows, highs = zip(*APP_BANDS.values(), strict=True)
    found = [f"the metric {name}" for name in settings.metric if not decoder_class(name).takes_band_powers]
    found += [what for what, (low, high) in needed_bands(settings) if low not in lows or high not in highs]
    return next(iter(found), "--rereference" if settings.rereference else None)


class BandCutter(WindowCutter):
    """A window has the mean of its rows, spread evenly over each band."""

    def __init__(self, settings: Settings, sfreq: float, columns: Sequence[int]) -> None:
        self._begin(settings, sfreq, [len(APP_BANDS) * one + band for one in columns for band in range(len(APP_BANDS))])

    def _analyse(self, start: int) -> Spectra:
        windows, lost = self._windows(start)
        powers = np.exp(known_mean(np.log(windows, dtype=float), axis=2)).reshape(len(lost), -1, len(APP_BANDS))
        faults = np.where(lost.all(axis=1, keepdims=True), Fault.LOST, np.isnan(powers).any(axis=2) * Fault.NAN)
        values = np.sqrt(np.nan_to_num(powers) @ _SPREAD / 2).astype(np.complex128)
        return Spectra(_FREQS, values, faults.astype(np.uint8), flat=values, has_phase=False)

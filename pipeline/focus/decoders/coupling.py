"""What each channel does in each band, against the same person at rest: its power, and its coupling to the others.

Both are logarithms less their mean at rest, so a channel's gain cancels as long as the rest shares it.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..spectra import Floats, Spectra
from .decoder import Fit

BANDS = {
    "theta": (4.0, 7.0),
    "low alpha": (8.0, 10.0),
    "high alpha": (11.0, 13.0),
    "low beta": (14.0, 20.0),
    "high beta": (21.0, 30.0),
    "gamma": (31.0, 44.0),
}
KINDS = ("power", "coupling")
"""A window's features have the shape (kinds, channels, bands)."""
LEAST_KNOWN_S = 10.0
"""A mean counts once it rests on this much signal."""
MOST_COUPLED = 32
"""With more channels, their pairs cost too much, and their powers are features enough."""
_MOST_SHARED = 0.98
"""Keeps the logarithm finite for a duplicated channel."""
_VALUES_PER_BATCH = 2_000_000
_DIGITS = 5


def known_mean(values: Floats, axis: int, least: float = 1) -> Floats:
    """The mean of what is not NaN, and NaN where there are fewer than ``least``."""
    count = np.isfinite(values).sum(axis=axis)
    return np.asarray(np.where(values == values, values, 0).sum(axis=axis) / np.where(count >= least, count, np.nan))


def as_json(values: Floats) -> list:
    """Nested lists, with None for NaN. `numpy.array` with the type float turns them back."""
    boxed = np.round(values, _DIGITS).astype(object)
    boxed[~np.isfinite(values)] = None
    return list(boxed.tolist())


def log_power(spectra: Spectra) -> Floats:
    """(windows, channels, bands). NaN for a rejected channel, and a band that is empty or cut off by the rate."""
    reach = 2 * spectra.freqs[-1] - spectra.freqs[-2]
    power = spectra.powers(list(BANDS.values()))
    return np.log(np.where((power > 0) & [high < reach for _, high in BANDS.values()], power, np.nan))


def _terms(spectra: Spectra, any_phase: bool) -> Iterator[tuple[Floats, Floats]]:
    """Per batch of windows: `log_power`, and log(1 - r^2) with r the correlation of two channels within a band.

    With ``any_phase``, r is the size of their coherence, which a lag between them hardly moves.
    """
    count, size = spectra.faults.shape
    logs = log_power(spectra)
    if any_phase and (size > MOST_COUPLED or not spectra.has_phase):
        yield logs, np.full((count, size, 1, len(BANDS)), np.nan)
        return
    step = max(1, _VALUES_PER_BATCH // (size * size * len(BANDS)))
    parts = [np.ascontiguousarray(spectra.within(band)) for band in BANDS.values()]
    for at in range(0, count, step):
        some = [part[at : at + step] if any_phase else part[at : at + step].view(np.float64) for part in parts]
        products = np.abs(np.stack([part @ part.swapaxes(1, 2).conj() for part in some], axis=-1))
        power = np.exp(logs[at : at + step])
        shared = products**2 / (power[:, :, None] * power[:, None])
        shared[:, np.arange(size), np.arange(size)] = np.nan
        yield logs[at : at + step], np.log1p(-_MOST_SHARED * shared)


def resting_means(rest: Spectra, hop_s: float, any_phase: bool = False) -> Fit:
    """The means at rest, which are all that a new day has to measure."""
    sums: list[Floats] = []
    for batch in _terms(rest, any_phase):
        totals = [np.stack([np.nansum(terms, axis=0), np.isfinite(terms).sum(axis=0)]) for terms in batch]
        sums = [a + b for a, b in zip(sums, totals, strict=True)] if sums else totals
    power, pairs = (total / np.where(count * hop_s >= LEAST_KNOWN_S, count, np.nan) for total, count in sums)
    return {"power": as_json(power), "pairs": as_json(pairs)}


class Zero:
    """One sitting's rest, from which its windows are measured."""

    def __init__(self, fit: Fit, any_phase: bool = False) -> None:
        self._any_phase = any_phase
        self._power, self._pairs = np.array(fit["power"], float), np.array(fit["pairs"], float)

    def changes(self, spectra: Spectra) -> Floats:
        """A row of features per window, NaN where unknown. A channel's coupling is its mean over usable partners."""
        batches = [
            np.stack([power - self._power, known_mean(pairs - self._pairs, axis=2)], axis=1)
            for power, pairs in _terms(spectra, self._any_phase)
        ]
        return np.concatenate(batches).reshape(len(spectra.faults), -1)

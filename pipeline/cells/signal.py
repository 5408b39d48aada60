"""What the windows of a recording showed, beside their cells."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...devices.recording import APP_BANDS
from ..focus.bands import NAMED_BANDS
from ..focus.decoders.artifacts import MUSCLE
from ..focus.decoders.coupling import known_mean
from ..focus.decoders.power import PEAK_WITHIN_HZ, fine_alpha_peak
from ..focus.inhibits import MUSCLE_BAND
from ..focus.spectra import Fault, Floats, Spectra

TABLE_BANDS = {name.replace("-", "_"): band for name, band in NAMED_BANDS.items()} | {"gamma": MUSCLE_BAND}
TOLD_BANDS = {name: NAMED_BANDS[name] for name in ("theta", "alpha", "beta")}
_EDGES = (7.5, 12.5, 15.5, 25.5, 30.5)


def band_powers(spectra: Spectra) -> Floats:
    """Microvolts squared in each of `TABLE_BANDS`, as the mean of the usable channels."""
    within = np.array(
        [(spectra.freqs > low - 1e-6) & (spectra.freqs < high + 1e-6) for low, high in TABLE_BANDS.values()]
    )
    power = spectra.freqs[1] * spectra.densities() @ within.T
    is_known = [spectra.has_phase or name in APP_BANDS for name in TABLE_BANDS]
    return np.where((power > 0) & is_known, power, np.nan)


@dataclass(frozen=True, eq=False)
class Signal:
    """``faults`` is per window and channel. ``bands``, ``feature`` and ``inhibited`` are per window."""

    channels: tuple[str, ...]
    sfreq: float
    faults: NDArray[np.uint8]
    freqs: Floats
    power: Floats
    """Microvolts squared per hertz, over the usable channels and windows."""
    hop_s: float
    bands: Floats
    feature: Floats
    inhibited: NDArray[np.str_]
    levels: Floats
    """The log power of each window, channel and one of `APP_BANDS`."""
    densities: NDArray[np.float32]
    """As ``power``, for each window."""
    intruders: tuple[str, ...] = ()
    """A note on each kind of signal that was no brain's."""

    @cached_property
    def by_channel(self) -> Floats:
        """The mean log power of each channel in each of `TOLD_BANDS`."""
        return known_mean(self.levels, axis=0)[:, list(map(list(APP_BANDS).index, TOLD_BANDS))]

    @property
    def is_mostly_tense(self) -> bool:
        return 2 * int(np.count_nonzero((self.inhibited == MUSCLE) | (self.faults == Fault.MUSCLE).any(axis=1))) > len(
            self.faults
        )

    @property
    def alpha_peak(self) -> float | None:
        return self.peak_of(self.power)

    def peak_of(self, power: Floats) -> float | None:
        """That of alpha in a mean spectrum, in hertz, if one stands out. An app's band powers have none."""
        return fine_alpha_peak(self.freqs, np.nan_to_num(power)) if self.sfreq > 2 * PEAK_WITHIN_HZ[1] else None

    @property
    def failed(self) -> list[str]:
        """The channels that were rejected for most of the time."""
        return [name for name, shares in self.quality().items() if len(self.faults) and shares["usable"] < 0.5]

    def without_powers(self) -> Signal:
        blank = {
            name: np.full_like(getattr(self, name), np.nan) for name in ("bands", "feature", "levels", "densities")
        }
        return replace(self, power=np.zeros_like(self.power), inhibited=np.full(len(self.inhibited), ""), **blank)

    def shares(self) -> tuple[float, ...]:
        """Of the power that the ratios see, that in alpha and in three bands of beta."""
        powers = np.array(
            [self.power[(self.freqs >= low) & (self.freqs < high)].sum() for low, high in pairwise(_EDGES)]
        )
        return tuple(np.round(powers / max(powers.sum(), 1e-30), 3).tolist())

    def quality(self) -> dict[str, dict[str, float]]:
        """For each channel, the share of windows that are usable and that have each fault."""
        names = ["usable", *(fault.name.lower() for fault in list(Fault)[1:])]
        counts = [np.bincount(column, minlength=len(Fault)) / max(1, len(column)) for column in self.faults.T]
        return {
            c: dict(zip(names, np.round(n, 4).tolist(), strict=True))
            for c, n in zip(self.channels, counts, strict=True)
        }

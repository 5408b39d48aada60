"""How much of the signal the channels share. On a head they share a part, through the skull and their reference."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ..decoders.coupling import as_json
from ..decoders.decoder import Fit, centre_and_spread, known_median
from ..spectra import Floats
from .seconds import Seconds
from .tones import Tones

_NOISE_SECONDS, _FEWEST_NOISE_SECONDS, _NOISE_BINS = 8, 4, slice(2, 36)
_MOST_PAIRED = 16
_NEIGHBOURS = 1.7
"""Under Hann's taper, so many frequencies side by side count as one."""
_CHANCE, _BUMP = 2.3, 2.8
"""In standard deviations: noise alone is below the first in what it shares, and below the second in any rhythm."""
_HUM_UV, _HUMMING = 10.0, 1.7
"""An electrode in the air picks up the mains. With so much in the median channel, both are this much wider."""
_HUM_RISE = 6.0
"""A rise of its amplitude by this factor is taken for a loss of contact, until there are seconds enough to tell."""
_SHARING_SECONDS, _FEWEST_SHARING_SECONDS = 5, 3
SHARING_TOP_HZ = 30
_SHARING_BANDS = (slice(4, 8), slice(8, 13), slice(14, SHARING_TOP_HZ + 1))
_ONE_SIGNAL, _ONE_SIGNAL_OF_TWO = 100.0, 1000.0
"""The power in common over that in which channels differ. Two that lie side by side can share far more than many."""
_LEAST_RISE, _RISE_SDS = 1.0, 3.0
"""Over rest, in the log of that ratio and of the power in common."""


def is_noise(seconds: Seconds, tones: Tones) -> NDArray[np.bool_]:
    """By window: no two channels keep any phase with each other, and no rhythm stands out of a smooth spectrum."""
    recent, is_sound = seconds.of_window[:, :_NOISE_SECONDS], seconds.is_sound[:, :_MOST_PAIRED]
    values, powers = seconds.phases[:, :_MOST_PAIRED, _NOISE_BINS], seconds.powers[:, :_MOST_PAIRED, _NOISE_BINS]
    hertz = np.arange(values.shape[2]) + _NOISE_BINS.start
    level = powers.sum(axis=1) * hertz
    is_line = level > 20 * np.median(level, axis=1, keepdims=True)
    is_used = ~(is_line | np.roll(is_line, 1, axis=1) | np.roll(is_line, -1, axis=1))[:, None] & is_sound[..., None]
    phases = np.ascontiguousarray(values * is_used).view(np.float32)
    first, second = np.triu_indices(values.shape[1], 1)
    sums, counts = (
        (own @ own.swapaxes(1, 2))[:, first, second][recent].sum(axis=1) for own in (phases, is_used.astype(np.float32))
    )
    is_paired = counts >= 0.6 * _FEWEST_NOISE_SECONDS * len(hertz)
    pairs = np.maximum(is_paired.sum(axis=1), 1)
    sharing = (is_paired * sums**2 / np.maximum(counts * _NEIGHBOURS / 2, 1)).sum(axis=1) / pairs
    hum = known_median(np.where(seconds.is_sound, seconds.hum, np.nan))[recent]
    slack = np.where(hum[:, 0] > _HUM_UV, _HUMMING, 1)
    found = is_paired.any(axis=1) & (sharing < 1 + slack * _CHANCE * np.sqrt(2 / pairs))
    logs = np.log(np.maximum(powers, 1e-30)) * is_sound[..., None]
    for window in np.flatnonzero(found).tolist():
        count = is_sound[recent[window]].sum()
        is_clear = (np.abs(hertz[:, None] - tones.cycles[tones.windows == window]) > 2.5).all(axis=1)
        found[window] = not _has_rhythm(
            logs[recent[window]].sum(axis=(0, 1)) / count, hertz, is_clear, count / slack[window] ** 2
        )
    return np.asarray(found | ((hum[:, 0] > _HUM_UV) & (hum[:, 0] > _HUM_RISE * known_median(hum[:, -3:]))))


def _has_rhythm(logs: Floats, hertz: NDArray[np.intp], is_clear: NDArray[np.bool_], count: float) -> bool:
    """``logs`` is the mean of so many log spectra, each with a standard deviation of 1.28 at any frequency."""
    if is_clear.sum() < len(hertz) / 3:
        return False
    smooth = np.polynomial.Polynomial.fit(np.log(hertz[is_clear]), logs[is_clear], 2)(np.log(hertz))
    bumps = np.convolve((logs - smooth) * is_clear, np.ones(3) / 3, "same")[(hertz >= 7) & (hertz <= 26)]
    return bool(bumps.max() > _BUMP * 1.28 * np.sqrt(_NEIGHBOURS / 3 / count))


def sharing_of(seconds: Seconds) -> Floats:
    """By window: in three bands the log of the power in common over that which differs, the same three logs of the
    power in common, and the number of sound channels. Each is the median of the latest seconds, or NaN."""
    counts = seconds.is_sound.sum(axis=1)[:, None]
    common = np.abs(seconds.values.sum(axis=1, dtype=complex) / np.maximum(counts, 1)) ** 2
    own = np.maximum((np.abs(seconds.values.astype(complex)) ** 2).sum(axis=1) / np.maximum(counts, 1) - common, 0)
    common, own = (
        np.column_stack([one[:, band].sum(axis=1) for band in _SHARING_BANDS]) + 1e-12 for one in (common, own)
    )
    rows = np.hstack([np.log(common / own + 1 / np.maximum(counts, 1)), np.log(common), counts])
    recent = np.where(counts > 1, rows, np.nan)[seconds.of_window[:, :_SHARING_SECONDS]].swapaxes(1, 2)
    return np.where(np.isfinite(recent).sum(axis=2) >= _FEWEST_SHARING_SECONDS, known_median(recent), np.nan)


def is_one_signal(sharing: Floats) -> NDArray[np.bool_]:
    most = np.log(np.where(sharing[:, -1] > 2, _ONE_SIGNAL, _ONE_SIGNAL_OF_TWO))
    return np.asarray(sharing[:, 1:3].min(axis=1) > most)


def learn_sharing(sharing: Floats) -> Fit | None:
    """What is ordinary for this person and headset, from the windows of a rest."""
    if not len(known := sharing[np.isfinite(sharing).all(axis=1)]):
        return None
    count = np.sort(known[:, -1])[len(known) // 2]
    own = [centre_and_spread(column) for column in known[known[:, -1] == count, :-1].T]
    limits = [one["centre"] + max(_LEAST_RISE, _RISE_SDS * one["spread"]) for one in own]
    return {"limits": as_json(np.array(limits)), "channels": float(count)}


def is_swamped(sharing: Floats, fit: Fit) -> NDArray[np.bool_]:
    """By window: far more is in common than at rest, in two of the bands. Closed eyes raise only alpha."""
    is_over = np.min((sharing[:, :-1] > np.array(fit["limits"], float)).reshape(len(sharing), 2, -1), axis=1)
    return np.asarray((is_over.sum(axis=1) >= 2) & (sharing[:, -1] == fit["channels"]))

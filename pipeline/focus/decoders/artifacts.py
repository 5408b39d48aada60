"""What can pass for focus and is not: muscle, drowsiness and a failing electrode. Each is judged against rest."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..settings import Settings
from ..spectra import Fault, Floats, Spectra
from .coupling import LEAST_KNOWN_S, known_mean
from .decoder import Decoded, Decoder, Fit, known_median, running_means

MUSCLE, DROWSY, ELECTRODE = "muscle", "drowsy", "electrode"
"""What withholds reward, beside a band that the user names."""
THETA = "theta"
"""In place of `DROWSY` where delta has risen too, as it may then be the eyes."""

_BANDS = ((1.0, 3.0), (4.0, 7.0), (8.0, 12.0), (13.0, 20.0), (21.0, 30.0), (31.0, 44.0))
_DELTA, _THETA, _ALPHA, _LOW_BETA, _HIGH_BETA, _GAMMA = range(len(_BANDS))
QUICK_S, SLOW_S = 3.0, 8.0
"""Muscle and electrodes are judged over the first, and drowsiness over the second."""
MUSCLE_RISE = 0.8
"""All rises are of the natural log of power. This one is of gamma, in the median channel."""
BROAD_RISE, FAST_RISE = 0.9, 1.2
"""Of one channel over the others: from 4 Hz up, or from 21 Hz up."""
THETA_RISE, THETA_RISE_PAST_TARGET, ALPHA_FALL = 0.1, 0.5, 0.2
"""An axis to a target already leans away from drowsiness, so only a clear case needs to be caught."""
_THETA_NOISE = 0.4
"""Over the number of channels, this is added to the first, since few of them give an unsteady median."""
_SPILL = 0.3
_EYES = 0.4
"""The share of a rise in delta that blinks also bring to theta."""
MOST_FAILING = 0.2
"""With a greater share of the electrodes failing, reward is withheld. Cells go on from the others."""
SCREENING_TEXT = (
    "A channel whose power rises far above the others' is left out. A window cannot be +1 while theta rises as alpha "
    "falls, and what muscle adds above 13 Hz does not count."
)


def band_levels(spectra: Spectra) -> Floats:
    """(windows, channels, bands)."""
    return spectra.log_powers(_BANDS)


def usual_levels(spectra: Spectra, hop_s: float) -> Floats:
    return known_mean(band_levels(spectra), axis=0, least=LEAST_KNOWN_S / hop_s)


class RecentMeans:
    """The mean of each row and those just before it, as far as they are known."""

    def __init__(self, span: int) -> None:
        self._span = span
        self._past: Floats | None = None

    def means(self, rows: Floats, remember: bool) -> Floats:
        """Without ``remember``, each row by itself follows the remembered ones."""
        past = rows[:0] if self._past is None else self._past
        if not remember:
            counts = np.isfinite(past).sum(axis=0) + np.isfinite(rows)
            return np.asarray((np.nansum(past, axis=0) + np.nan_to_num(rows)) / np.where(counts, counts, np.nan))
        joined = np.concatenate([past, rows])
        self._past = joined[max(0, len(joined) - self._span + 1) :]
        means, counts = running_means(joined, self._span)
        return np.where(counts, means, np.nan)[len(past) :]


@dataclass(frozen=True, eq=False)
class Screened:
    """``rises`` are of `band_levels` over rest. ``noisy`` marks the channels to leave out of each window."""

    rises: Floats
    noisy: NDArray[np.bool_]
    is_tense: NDArray[np.bool_]
    is_failing: NDArray[np.bool_]
    is_drowsy: NDArray[np.bool_]
    has_delta: NDArray[np.bool_]
    gain: Floats
    """The rise or fall that all bands from 4 to 30 Hz have shared of late, as a refitted headset gives."""

    @property
    def slowing(self) -> NDArray[np.str_]:
        return np.where(self.is_drowsy, np.where(self.has_delta, THETA, DROWSY), "")

    @property
    def causes(self) -> NDArray[np.str_]:
        return np.select([self.is_tense, self.is_failing], [MUSCLE, ELECTRODE], self.slowing)


class Artifacts:
    def __init__(self, rest: Floats, settings: Settings, allowed: Floats | None = None) -> None:
        """``rest`` has the `usual_levels`, and ``allowed`` how far the target itself raises them."""
        self._rest, self._allowed = rest, 0.0 if allowed is None else np.fmax(allowed, 0)
        self._quick, self._slow = (RecentMeans(settings.windows_in(seconds)) for seconds in (QUICK_S, SLOW_S))
        self._served = np.isfinite(rest[:, _ALPHA])
        noise = _THETA_NOISE / max(1, int(self._served.sum()))
        self._theta_rise = THETA_RISE + noise if allowed is None else THETA_RISE_PAST_TARGET

    def screen(self, spectra: Spectra, remember: bool) -> Screened:
        rises = band_levels(spectra) - self._rest
        quick, slow = (recent.means(rises - self._allowed, remember) for recent in (self._quick, self._slow))
        noisy = _noisy(quick)
        failing = (noisy | np.isnan(quick[..., _ALPHA]))[:, self._served].sum(axis=1)
        is_failing = (failing > MOST_FAILING * self._served.sum()) & spectra.usable.any(axis=1)
        quick, slow = (np.where(noisy[..., None], np.nan, means) for means in (quick, slow))
        has_delta = known_median(slow[..., _DELTA] - slow[..., _THETA] / 2) > 0
        is_drowsy = _is_drowsy(slow, self._theta_rise)
        return Screened(rises, noisy, _is_tense(quick), is_failing, is_drowsy, has_delta, _shared_rise(slow))


def _shared_rise(rises: Floats) -> Floats:
    bands = np.nan_to_num(known_median(rises[..., _THETA:_GAMMA].swapaxes(1, 2)))
    return np.asarray(np.maximum(bands.min(axis=1), 0) + np.minimum(bands.max(axis=1), 0))


def _noisy(rises: Floats) -> NDArray[np.bool_]:
    by_band = rises.swapaxes(1, 2)
    others = known_median(by_band) if rises.shape[1] > 2 else np.fmin.reduce(by_band, axis=-1)
    own = rises - np.maximum(others, 0)[:, None]
    broad, fast = (known_mean(own[..., first:], axis=2) for first in (_THETA, _HIGH_BETA))
    return np.asarray((broad > BROAD_RISE) | (fast > FAST_RISE))


def _is_tense(rises: Floats) -> NDArray[np.bool_]:
    """A rise that the slow bands share is a change of gain."""
    gain = np.fmax(np.minimum(rises[..., _THETA], rises[..., _LOW_BETA]), 0)
    return np.asarray(known_median(rises[..., _GAMMA] - gain) > MUSCLE_RISE)


def _is_drowsy(rises: Floats, least: float) -> NDArray[np.bool_]:
    """Theta rises, by more than the bands on either side explain, while alpha falls. Blinks raise delta too.

    A clear rise of beta speaks against drowsiness, and counts for more.
    """
    beta = (rises[..., _LOW_BETA] + rises[..., _HIGH_BETA]) / 2
    beside = _EYES * np.nan_to_num(rises[..., _DELTA]) + np.maximum(beta / 2, 1.5 * beta - 0.2)
    return np.asarray(
        (known_median(rises[..., _THETA] - beside) > least) & (known_median(rises[..., _ALPHA]) < -ALPHA_FALL)
    )


def alpha_peaks(levels: Floats) -> Floats:
    """How far each channel's alpha stands above the bands beside it."""
    return np.asarray(levels[:, _ALPHA] - (levels[:, _THETA] + levels[:, _LOW_BETA]) / 2)


def alpha_and_beta(rises: Floats) -> tuple[Floats, Floats]:
    """Beta up to 20 Hz, less what the muscle that shows in gamma would add to it."""
    return rises[..., _ALPHA], rises[..., _LOW_BETA] - _SPILL * np.fmax(rises[..., _GAMMA] - _SPILL, 0)


class ScreenedDecoder(Decoder):
    """It leaves out noisy channels, and withholds `+` from what `Artifacts` finds. Its fit has ``levels`` at rest."""

    needs_baseline = takes_band_powers = screens_itself = True

    def __init__(self, settings: Settings, fit: Fit | None, allowed: Floats | None = None) -> None:
        super().__init__(settings, fit)
        self.levels = np.array(self.fit["levels"], float)
        self._artifacts = Artifacts(self.levels, settings, allowed)

    @abstractmethod
    def scored(self, spectra: Spectra, screened: Screened, remember: bool) -> Decoded:
        """Of spectra without their noisy channels. Without ``remember`` it is for feedback, and leaves no trace."""

    def _both(self, spectra: Spectra, remember: bool) -> Decoded:
        screened = self._artifacts.screen(spectra, remember)
        decoded = self.scored(spectra.without(screened.noisy * np.uint8(Fault.AMPLITUDE)), screened, remember)
        if not remember:
            return replace(decoded, withheld=screened.causes, noisy=screened.noisy)
        is_drowned = screened.is_tense & np.isnan(decoded.focus)
        return replace(decoded, withheld=np.where(is_drowned, MUSCLE, screened.slowing), noisy=screened.noisy)

    def decode(self, spectra: Spectra) -> Decoded:
        return self._both(spectra, remember=True)

    def glance(self, spectra: Spectra) -> Decoded:
        return self._both(spectra, remember=False)

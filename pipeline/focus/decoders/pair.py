"""Focus from how two channels stand to each other in a band, as `asymmetry:alpha` and `coherence:alpha` ask.

Both are far easier for an intruder to move than one band's power, so they have no value while there are signs of one.
"""

from __future__ import annotations

from abc import abstractmethod
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ....models.helpers.errors import NeurobisimError
from ..bands import BandForm
from ..settings import BRAIN, Settings
from ..spectra import Floats, Spectra
from .decoder import PERSONAL_TEXT, Decoded, Decoder, Fit, centre_and_spread, personal_focus

Complexes = NDArray[np.complex128]
WINDOWS, _FEWEST_WINDOWS = 8, 6
"""Of one coherence. Chance alone gives about one over their number."""
_NEAR_HZ = 1.5
"""A tone this near the band leaks into it."""
_MOST_UNSTEADY = {3: 0.015, 4: 0.06, 5: 0.13, 6: 0.2, 7: 0.27, WINDOWS: 0.33}
"""By windows: the share of a frequency's power that a tone leaves over. The screen, which subtracts, asks more."""
_OF_REST = 0.03
"""Where the person's own rhythm is as steady, the limit is lowered until it takes only this share of their rest."""
_BROAD_HZ = (4.0, 40.0)
_COMMON_SDS, _COMMON_RISE = 3.0, 0.1
"""One signal on both channels raises the coherence outside the band too, by more than both of these."""


class _Recent(NamedTuple):
    """For each window, of it and those before it that do not overlap. Coherences are NaN with too few of them."""

    inside: Floats
    beside: Floats
    had_tone: NDArray[np.bool_]
    unsteadiness: Floats


def _unsteadiness(values: Complexes) -> Floats:
    """Of (past, windows, channels, frequencies): what one sine leaves of a channel's peak, where 1 is the limit."""
    peaks = np.abs(values[:3]).sum(axis=0, keepdims=True).argmax(axis=3, keepdims=True)
    own, least = np.take_along_axis(values, peaks, axis=3)[..., 0], np.ones(values.shape[1:3])
    limits = np.array([_MOST_UNSTEADY.get(count, np.nan) for count in range(WINDOWS + 1)])
    for length in _MOST_UNSTEADY:
        count, power = np.count_nonzero(own[:length], axis=0), (np.abs(own[:length]) ** 2).sum(axis=0)
        explained = (np.abs(np.fft.fft(own[:length], 8 * WINDOWS, axis=0)) ** 2).max(axis=0)
        least = np.fmin(least, (1 - explained / np.maximum(count * power, 1e-30)) / limits[count])
    return np.asarray(least.min(axis=1))


class _OfAPair(Decoder):
    """One subclass for each name."""

    needs_baseline = takes_pair = glances_alone = True
    form: BandForm
    _past: Complexes | None = None

    @classmethod
    def of(cls, form: BandForm) -> type[Self]:
        return type(cls.__name__, (cls,), {"form": form, "bands": (form.bands[0].at(0),)})

    @classmethod
    def learn_zero(cls, baseline: Spectra, settings: Settings) -> Fit:
        recent = (own := cls(settings, None))._recent(baseline)
        if not np.isfinite(features := np.where(recent.had_tone, np.nan, own._feature(baseline, recent))).any():
            raise NeurobisimError(f"{cls.form.kind} needs a rest in which both channels are usable, and free of tones.")
        beside = centre_and_spread(recent.beside) if np.isfinite(recent.beside).any() else None
        return centre_and_spread(features) | {
            "beside": beside,
            "steadiest": float(np.quantile(recent.unsteadiness, _OF_REST)),
        }

    @classmethod
    def try_out(cls, fit: Fit, settings: Settings, window: Spectra) -> None:
        if not np.isfinite(personal_focus(np.zeros(1), fit) + cls(settings, fit)._most_beside + fit["steadiest"]).all():
            raise ValueError(cls.__name__)

    @abstractmethod
    def _feature(self, spectra: Spectra, recent: _Recent) -> Floats: ...

    @property
    def _most_beside(self) -> float:
        usual = self.fit["beside"]
        return float(usual["centre"] + max(_COMMON_SDS * usual["spread"], _COMMON_RISE)) if usual else 1.0

    def _with_past(self, own: Complexes) -> Complexes:
        """Along a new first axis, each window and then those before it."""
        stride = max(1, round(self.settings.window / self.settings.hop_s))
        reach = stride * (WINDOWS - 1)
        rows = np.concatenate([np.zeros((reach, *own.shape[1:])) if self._past is None else self._past, own])
        self._past = rows[-reach:]
        return np.stack([rows[at : at + len(own)] for at in range(reach, -1, -stride)])

    def _recent(self, spectra: Spectra) -> _Recent:
        (low, high), freqs = self.bands[0], spectra.freqs
        inside, near = ((freqs > low - slack) & (freqs < high + slack) for slack in (1e-6, _NEAR_HZ))
        beside = ~near & (freqs >= _BROAD_HZ[0]) & (freqs <= _BROAD_HZ[1])
        removed = np.full(len(spectra.faults), np.nan) if spectra.tone_hz is None else spectra.tone_hz
        had_tone = (removed > low - _NEAR_HZ) & (removed < high + _NEAR_HZ)  # the screen leaves a little of it
        is_usable = spectra.usable.all(axis=1) & ~had_tone
        values = self._with_past(spectra.values[..., near | beside] * is_usable[:, None, None])
        inside, beside, near = (one[near | beside] for one in (inside, beside, near))
        both = (values.real**2 + values.imag**2).sum(axis=0).prod(axis=1)
        is_known = is_usable & (values[:, :, 0].any(axis=2).sum(axis=0) >= _FEWEST_WINDOWS)
        cross = (values[:, :, 0] * values[:, :, 1].conj()).sum(axis=0)
        each = np.abs(cross) ** 2 / np.where(is_known[:, None] & (both > 0), both, np.nan)
        broad = each[:, beside].mean(axis=1) if beside.any() else np.full(len(each), np.nan)
        return _Recent(each[:, inside].mean(axis=1), broad, had_tone, _unsteadiness(values[..., near]))

    def decode(self, spectra: Spectra) -> Decoded:
        recent = self._recent(spectra)
        has_signs = (
            recent.had_tone | (recent.unsteadiness < self.fit["steadiest"]) | (recent.beside > self._most_beside)
        )
        features = np.where(has_signs & (self.settings.screen == BRAIN), np.nan, self._feature(spectra, recent))
        focus = personal_focus(features, self.fit)
        return Decoded(1 - focus if self.form.is_down else focus, features)

    def glance(self, spectra: Spectra) -> Decoded:
        return self.decode(spectra)

    def _defined_as(self, feature: str) -> str:
        down = " It was trained down, so focus is 1 less that." * self.form.is_down
        return f"The feature x is {feature}. {PERSONAL_TEXT}{down}"


class Asymmetry(_OfAPair):
    is_ordered = True

    def _feature(self, spectra: Spectra, recent: _Recent) -> Floats:
        first, second = spectra.log_power(self.bands[0]).T
        return np.asarray(second - first)

    def trained(self) -> str:
        return "the second channel's power at {:g} to {:g} Hz over the first's".format(*self.bands[0])

    def definition(self) -> str:
        return self._defined_as(f"the natural log of {self.trained()}")


class Coherence(_OfAPair):
    """Welch's magnitude-squared coherence, |sum(X conj Y)|^2 / (sum |X|^2 sum |Y|^2), as the band's mean."""

    def _feature(self, spectra: Spectra, recent: _Recent) -> Floats:
        return recent.inside

    def definition(self) -> str:
        band = "{:g} to {:g} Hz".format(*self.bands[0])
        return self._defined_as(
            f"the mean at {band} of the two channels' magnitude-squared coherence, over the last {WINDOWS} windows "
            "that do not overlap"
        )

"""What a decoder is, and the arithmetic that decoders share."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....models.sessions.track import Measure
from ..settings import Settings
from ..spectra import Floats, Spectra

Fit = dict[str, Any]
"""What a decoder learned, as JSON values."""

PERSONAL_SLOPE = 0.7
"""About one robust standard deviation from the baseline then reaches a threshold."""
PERSONAL_TEXT = (
    f"Focus = 1 / (1 + exp(-{PERSONAL_SLOPE} z)), where z is the z-score of x against the baseline's median and its "
    "median absolute deviation, scaled to a standard deviation."
)
_MAD_TO_SD = 1.4826
LEAST_SPREAD = 0.05


@dataclass(frozen=True, eq=False)
class Decoded:
    """A row per window: focus from 0 to 1 or NaN, the one number that tables show, and what `Decoder.doubt` needs."""

    focus: Floats
    feature: Floats
    evidence: Floats | None = None
    withheld: NDArray[np.str_] | None = None
    """Why a window cannot be `+`, or nothing."""
    noisy: NDArray[np.bool_] | None = None
    """The channels that it left out of each window."""


class Gauge(NamedTuple):
    """How a decoder's feature is read when many windows are pooled: its value at rest, and the way to each level."""

    zero: float
    up: float
    down: float


class Decoder(ABC):
    """It learns from rest and a target, takes a sitting's zero, and turns that sitting's windows into focus.

    One object gets each window once, in order, so it may keep state. How they are batched must change no value.
    """

    needs_baseline = needs_target = False
    spans_days = False
    """Whether it is learned from the sessions of many days, and so from no one sitting."""
    sees_samples = False
    """Whether it wants `Spectra.samples`."""
    takes_band_powers = False
    """Whether it can do with an app's powers of whole bands."""
    passes_sines = False
    """Whether a signal of pure tones is a test of it, and so not screened out."""
    sees_flat = False
    """Whether it wants `Spectra.flat`."""
    screens_itself = False
    """Whether its cells need no `--inhibit muscle`."""
    allows_for_muscle = False
    """Whether it tells muscle from what the target itself brings, which `--inhibit muscle` cannot."""
    is_quadratic = False
    """Whether what it learns grows with the square of the number of channels."""
    glides = False
    """Whether its cells wait for evidence to build, so that feedback has to run ahead of them."""
    glances_alone = False
    """Whether `glance` needs nothing of `decode`. It is then called on an object of its own, with its own hop."""
    takes_pair = False
    """Whether it needs just two channels."""
    is_ordered = False
    """And whether their order matters."""
    uses_band = False
    """Whether what it learns depends on ``--band``."""
    uses_scale = False
    bands: tuple[tuple[float, float], ...] = ()
    """Those of which a window must hold a frequency."""
    brings: tuple[str, ...] = ()
    """Other metrics that a calibration for this one serves too."""
    aim = ""
    """What it takes for focus, where that is a guess that a target would replace."""

    def __init__(self, settings: Settings, fit: Fit | None) -> None:
        """``fit`` is what `learn_zero` gave, with what `learn_axis` gave under ``axis``."""
        self.settings, self.fit = settings, fit or {}

    @classmethod
    @abstractmethod
    def learn_zero(cls, baseline: Spectra, settings: Settings) -> Fit:
        """Summarise one sitting's rest."""

    @classmethod
    def learn_axis(cls, fit: Fit, rest: Spectra, target: Spectra, channels: Sequence[str], settings: Settings) -> Fit:
        """If it `needs_target`: what tells the two apart, with its ``separation``. This serves later sittings too."""
        raise NotImplementedError

    @classmethod
    def reordered(cls, axis: Fit, order: Sequence[int]) -> Fit:
        """The same axis, for channels in another order."""
        return axis

    @classmethod
    def try_out(cls, fit: Fit, settings: Settings, window: Spectra) -> None:
        """Raise unless a fit from a file gives a score."""
        is_whole = "axis" in fit or not cls.needs_target
        decoded = cls(settings, fit).decode(window) if fit and is_whole else None
        if not fit or (decoded and decoded.withheld is None and not np.isfinite(decoded.focus).all()):
            raise ValueError(cls.__name__)

    @abstractmethod
    def decode(self, spectra: Spectra) -> Decoded:
        """The next windows."""

    @abstractmethod
    def glance(self, spectra: Spectra) -> Floats | Decoded:
        """Focus for feedback, from windows that overlap those of `decode` and leave no trace in it."""

    def doubt(self, evidence: Floats) -> str | None:
        """Why a session with this evidence cannot be judged, and the remedy, to follow its name."""
        return None

    def nudged(self, evidence: Floats) -> list[Floats]:
        """A whole session's focus, had the thresholds lain a little to either side."""
        return []

    def gauge(self) -> Gauge | None:
        """Without one, a pool of windows is read from their focus."""
        return None

    def other_features(self, evidence: Floats) -> Floats | None:
        """For one that sees only part of a change of state: a row per window of what else moved from rest."""
        return None

    def across_days(self, measure: Measure, evidence: Floats) -> Measure:
        """If it `spans_days`: a whole session's measure, with what is known of the spread between them."""
        return measure

    def trained(self) -> str | None:
        """If its feature is the log of a power or of a ratio that the user chose: that, in words."""
        return None

    def remarks(self) -> list[str]:
        """What the user should know of what it learned."""
        return []

    def definition(self) -> str:
        """For a methods text: the formula that it really uses, with these settings and this fit."""
        return " ".join((inspect.getdoc(type(self)) or "").split())


class FeatureDecoder(Decoder):
    """Two pure steps: features of each window alone, then focus from a window and those before it."""

    memory = 0
    """How many earlier windows' features `focus` uses."""
    _past: Floats | None = None

    @classmethod
    def learn_zero(cls, baseline: Spectra, settings: Settings) -> Fit:
        return centre_and_spread(cls(settings, None).features(baseline))

    @abstractmethod
    def features(self, spectra: Spectra) -> Floats:
        """A value or a row of values per window, NaN where there is none. Tables show the first."""

    def focus(self, features: Floats) -> Floats:
        """For each of consecutive windows."""
        return personal_focus(features, self.fit)

    def _after_past(self, features: Floats) -> Floats:
        return features if self._past is None else np.concatenate([self._past, features])

    def _advance(self, spectra: Spectra) -> tuple[Floats, Floats]:
        """The features of these windows after those remembered, and the first of each new row."""
        own = self.features(spectra)
        features = self._after_past(own)
        if self.memory:
            self._past = features[-self.memory :]
        return features, own.reshape(len(own), -1)[:, 0].copy()

    def decode(self, spectra: Spectra) -> Decoded:
        features, first = self._advance(spectra)
        return Decoded(self.focus(features)[-len(first) :], first)

    def glance(self, spectra: Spectra) -> Floats | Decoded:
        features = self.features(spectra)
        if not self.memory:
            return self.focus(features)
        return np.array([self.focus(self._after_past(row[None]))[-1] for row in features])


def logistic(x: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(x / 2)


def independence(settings: Settings) -> float:
    """Tapered windows that overlap by more than half repeat each other."""
    return min(1.0, 2 * settings.hop_s / settings.window)


def running_means(features: Floats, span: int) -> tuple[Floats, Floats]:
    """For each window, the mean and the count of what is known in it and the ``span - 1`` before it."""
    known = np.isfinite(features)
    values, totals, counts = np.where(known, features, 0), np.zeros(features.shape), np.zeros(features.shape)
    for lag in range(min(span, len(features))):
        totals[lag:] += values[: len(values) - lag]
        counts[lag:] += known[: len(values) - lag]
    return totals / np.maximum(counts, 1), counts


def known_median(values: Floats | NDArray[np.float32]) -> Floats:
    """Along the last axis, of what is not NaN."""
    ordered = np.sort(values, axis=-1).reshape(-1, values.shape[-1])
    count, rows = (ordered == ordered).sum(axis=1), np.arange(len(ordered))
    with np.errstate(invalid="ignore"):
        middle = (ordered[rows, np.maximum(count - 1, 0) // 2] + ordered[rows, count // 2]) / 2
    return np.asarray(middle.reshape(values.shape[:-1]))


def centre_and_spread(values: Floats) -> Fit:
    """The median, and the median absolute deviation scaled to a normal standard deviation."""
    known = values[np.isfinite(values)]
    centre = float(np.median(known))
    return {"centre": centre, "spread": max(_MAD_TO_SD * float(np.median(np.abs(known - centre))), LEAST_SPREAD)}


def personal_focus(values: Floats, fit: Fit) -> Floats:
    return logistic(PERSONAL_SLOPE * (values - fit["centre"]) / fit["spread"])

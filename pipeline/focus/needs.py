"""What a set of settings needs of a recording: a baseline, and frequencies that its windows hold."""

from __future__ import annotations

import numpy as np

from ...models.helpers.errors import NeurobisimError
from .bands import Band
from .decoders.artifacts import MUSCLE
from .decoders.registry import decoder_class, needs_target
from .settings import Settings
from .spectra import Spectra

MIN_BASELINE_S = 30.0
MAX_BASELINE_S = 1800.0


def needs_baseline(settings: Settings) -> str | None:
    """The setting that cannot work without a baseline, if there is one."""
    needy = [f"the metric {name}" for name in settings.metric if decoder_class(name).needs_baseline]
    needy += [f"--inhibit {name}" for name in settings.inhibit if name != MUSCLE]
    return next(iter(needy), "the personal scale" if settings.scale == "personal" else None)


def aimed_metric(settings: Settings) -> str | None:
    """The first metric that needs a target, if there is one."""
    return next(filter(needs_target, settings.metric), None)


def missing_baseline(source: str, what: str) -> NeurobisimError:
    return NeurobisimError(
        f"{source}: {what} needs a baseline: {MIN_BASELINE_S:.0f} s or more of the same person at rest. Record one "
        "(`neurobisim record --board NAME --seconds 60 -o rest.nbs`) and pass --baseline rest.nbs, or name the "
        "marked phase in which they rested, such as --baseline rest."
    )


def needed_bands(settings: Settings) -> list[tuple[str, tuple[float, float]]]:
    """Each band, after what needs it."""
    bands = [(f"the metric {name}", band) for name in settings.metric for band in decoder_class(name).bands]
    return bands + [(f"--inhibit {name}", Band.parse(name).at(0)) for name in settings.inhibit if name != MUSCLE]


def empty_band(settings: Settings, sfreq: float) -> str | None:
    """The complaint, if a window does not hold a band that is needed."""
    size = round(settings.window * sfreq)
    freqs = np.arange(size // 2 + 1) * (sfreq / size)
    spectra = Spectra(freqs, np.zeros((0, 0, len(freqs)), np.complex128), np.zeros((0, 0), np.uint8))
    for what, (low, high) in needed_bands(settings):
        if high > sfreq / 2:
            return (
                f"{what} reaches {high:g} Hz, above the Nyquist limit of {sfreq / 2:g} Hz for a rate of {sfreq:g} Hz. "
                "Choose a lower band."
            )
        if not spectra.within((low, high)).shape[-1]:
            return (
                f"a --window of {settings.window:g} s holds no frequency from {low:g} to {high:g} Hz, which {what} "
                f"needs. Use {np.ceil(10 / (high - low)) / 10:g} s or more."
            )
    return None

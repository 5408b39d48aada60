"""A scale that is learned from a recording itself, so that all three levels occur in it."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ....models.budget import Undecided
from ....models.helpers.errors import NeurobisimError
from ...focus.calibration import Calibration
from ...focus.decoders.decoder import LEAST_SPREAD, Decoder, Fit
from ...focus.needs import MAX_BASELINE_S, aimed_metric, needs_baseline
from ...focus.scoring import decoders_for
from ...focus.settings import Settings
from ...focus.spectra import Spectra
from .state_signal import StateSignal, enough_of

_FEWEST_WINDOWS = 2
_SDS_IN_90 = 3.29


def own_scale(whole: StateSignal, settings: Settings) -> Calibration:
    """Windows of a long recording are spread evenly."""
    name = whole.recording.name
    if metric := aimed_metric(settings):
        raise NeurobisimError(f"the metric {metric} needs a --target.")
    parts = list(whole.batches(settings.but(hop=settings.hop_s * max(1, math.ceil(whole.seconds / MAX_BASELINE_S)))))
    if needs_baseline(settings):
        enough_of(parts, whole.seconds, settings, name, "baseline")
    if (usable := sum(int(part.usable.any(axis=1).sum()) for part in parts)) < _FEWEST_WINDOWS:
        raise Undecided(f"{name} has {usable} usable windows. `neurobisim inspect` shows which channels fail.")
    spectra, channels = Spectra.joined(parts), whole.channels(settings)
    found = Calibration.of(spectra, whole.seconds, channels, whole.recording.named, settings, settings.metric)
    fits = (_narrowed(decoder, spectra) for decoder in decoders_for(settings, found))
    return replace(found, fits=found.fits | dict(zip(settings.metric, fits, strict=True)))


def _narrowed(decoder: Decoder, spectra: Spectra) -> Fit:
    """Its fit, with a spread no wider than the middle 90% of the features implies.

    Two states of equal length lie just one median deviation from the centre, and would both be neutral.
    """
    if not isinstance(spread := decoder.fit.get("spread"), float):
        return decoder.fit
    features = decoder.decode(spectra).feature
    low, high = np.quantile(features[np.isfinite(features)], (0.05, 0.95))
    return decoder.fit | {"spread": min(spread, max(float(high - low) / _SDS_IN_90, LEAST_SPREAD))}

"""From a session's windows to the one number that a model pools."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...models.sessions.track import Measure
from .calibration import Calibration
from .decoders.artifacts import DROWSY
from .decoders.coupling import known_mean
from .decoders.decoder import LEAST_SPREAD, PERSONAL_SLOPE, Gauge
from .scoring import Scored, decoders_for
from .settings import Settings
from .spectra import Floats

_DROWSY_S, _DROWSY_SHARE = 30.0, 0.7
"""A window counts as neutral at best where this share of the seconds around it was drowsy."""
_FEWEST_BATCHES = 4


def measure_of(
    scored: Scored, hop_s: float, settings: Settings, calibration: Calibration | None, proper: tuple[int, int] | None
) -> Measure | None:
    """None where the cells themselves are all that can be pooled."""
    decoder, *others = decoders_for(settings, calibration)
    if others or not calibration or (decoder.glides and not decoder.gauge()):
        return None
    if gauge := decoder.gauge():
        values = scored.feature - gauge.zero
    else:
        focus = np.clip(scored.focus[:, 0], 0.01, 0.99)
        values, gauge = np.log(focus / (1 - focus)), Gauge(0.0, PERSONAL_SLOPE**2, PERSONAL_SLOPE**2)
    span = max(1, min(len(values), round(_DROWSY_S / hop_s)))
    drowsy, heard = (
        np.convolve(one, np.ones(span), "same") for one in (scored.inhibited == DROWSY, np.isfinite(values))
    )
    values = np.where(drowsy > _DROWSY_SHARE * heard, np.minimum(values, 0), values)
    levels = np.nan_to_num(np.array(decoder.fit.get("levels", ()), float)).ravel()
    others_moved = decoder.other_features(scored.evidence[0]) if scored.evidence else None
    found = Measure(values, hop_s, gauge.up, gauge.down, calibration.seconds, tuple(levels.tolist()), proper=proper)
    found = replace(found, has_target=decoder.needs_target)
    if others_moved is None:
        return decoder.across_days(found, scored.evidence[0]) if decoder.spans_days else found
    sizes, error = _departure(others_moved[slice(*proper or (None,))], calibration.seconds / hop_s)
    return replace(found, departure=sizes, departure_error=error)


def _departure(features: Floats, rest_windows: float) -> tuple[tuple[float, ...], float]:
    """Each one's mean over its scatter. The error is the session's own and its rest's, going by how batches stray."""
    mean = known_mean(features, axis=0)
    scatter = np.maximum(np.sqrt(known_mean((features - mean) ** 2, axis=0)), LEAST_SPREAD)
    count = max(_FEWEST_BATCHES, int(len(features) / rest_windows))
    batches = np.array([known_mean(batch, axis=0) for batch in np.array_split((features - mean) / scatter, count)])
    sizes, straying = mean / scatter, known_mean(batches.ravel() ** 2, axis=0) * count / (count - 1)
    error = np.sqrt(straying * (min(1.0, len(features) / count / rest_windows) + 1 / count))
    return tuple(np.nan_to_num(sizes).round(4).tolist()), float(np.nan_to_num(error))

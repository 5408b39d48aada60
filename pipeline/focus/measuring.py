"""From a session's windows to the one number that a model pools."""

from __future__ import annotations

import numpy as np

from ...models.sessions.track import Measure
from .calibration import Calibration
from .decoders.artifacts import DROWSY
from .decoders.decoder import PERSONAL_SLOPE, Gauge
from .scoring import Scored, decoders_for
from .settings import Settings

_DROWSY_S, _DROWSY_SHARE = 30.0, 0.7
"""A window counts as neutral at best where this share of the seconds around it was drowsy."""


def measure_of(scored: Scored, hop_s: float, settings: Settings, calibration: Calibration | None) -> Measure | None:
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
    moved = np.nan_to_num(decoder.departure(scored.evidence[0])).tolist() if scored.evidence else []
    return Measure(values, hop_s, gauge.up, gauge.down, calibration.seconds, tuple(levels.tolist()), tuple(moved))

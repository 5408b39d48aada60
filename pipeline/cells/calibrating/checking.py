"""Whether a calibration from another sitting tells today's rest from today's task."""

from __future__ import annotations

from ...focus.calibration import Calibration
from ...focus.decoders.held_out import HeldOut
from ...focus.needs import aimed_metric
from ...focus.scoring import decoders_for
from ...focus.settings import Settings
from ...focus.spectra import Spectra
from .state_signal import StateSignal

LEAST_SCORE, LEAST_GAP = 0.4, 0.15
"""The d' of the check, and how much of the way to the target its task must go."""


def passes_check(calibration: Calibration, rest: StateSignal, task: StateSignal, settings: Settings) -> bool:
    """``calibration`` has today's zero."""
    aimed = settings.but(metric=(aimed_metric(settings),))
    places = [
        decoders_for(aimed, calibration)[0]
        .decode(Spectra.joined(list(one.batches(aimed, calibration.channels))))
        .feature
        for one in (rest, task)
    ]
    found = HeldOut.of_places([places], settings.hop_s, 1)
    return found.score >= LEAST_SCORE and found.gap >= LEAST_GAP

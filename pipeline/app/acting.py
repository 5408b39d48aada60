"""The simulator as a person who follows a protocol."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ...devices.simulator import Simulator
from ..inputs.protocol import Phase

Manner = Literal["steady", "lapse", "off", "idle"]
"""On target throughout, but for the middle third, or never; or deaf to all instructions, the calibration's too."""

_LEVELS = {
    "focus": ("high", "low"),
    "calm": ("neutral+16uV@9-11", "high"),
    "alert": ("neutral+4uV@12-15", "neutral"),
}
"""On target and off it, for each protocol."""
_SPARE = "neutral:14400"
"""For a calibration that is tried again."""
_BLINKS_A_MINUTE = 4


def simulated(phases: Sequence[Phase], protocol: str, manner: Manner, seed: int) -> Simulator:
    on, off = _LEVELS[protocol]
    thirds = {"steady": (on, on, on), "lapse": (on, off, on), "off": (off, off, off), "idle": ("neutral",) * 3}[manner]
    course = []
    for phase in phases:
        levels = thirds if phase.kind == "train" else (on if phase.kind == "task" and manner != "idle" else "neutral",)
        course += [(level, phase.seconds / len(levels)) for level in levels]
    written = [f"{level}:{seconds:.3f}" for level, seconds in course]
    return Simulator(",".join([*written, _SPARE]), seed, blinks=_BLINKS_A_MINUTE)

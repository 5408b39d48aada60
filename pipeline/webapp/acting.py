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
    "calm": ("neutral+22uV@8-12", "high"),
    "smr": ("neutral+4uV@12-15", "neutral"),
}
"""On target and off it, for each protocol."""
_SPARE = "neutral:14400"
"""For a calibration that is tried again."""
_BLINKS_A_MINUTE = 4


def simulated(phases: Sequence[Phase], protocol: str, manner: Manner, seed: int) -> Simulator:
    on, off = _LEVELS[protocol]
    thirds = {"steady": (on, on, on), "lapse": (on, off, on), "off": (off, off, off), "idle": ("neutral",) * 3}[manner]
    total_s, done_s, course = sum(phase.seconds for phase in phases if phase.kind == "train"), 0.0, []
    for phase in phases:
        if phase.kind != "train":
            course.append((on if phase.kind == "task" and manner != "idle" else "neutral", phase.seconds))
            continue
        for third, level in enumerate(thirds):
            shared_s = min(done_s + phase.seconds, (third + 1) * total_s / 3) - max(done_s, third * total_s / 3)
            course += [(level, shared_s)] if shared_s > 0.01 else []
        done_s += phase.seconds
    written = [f"{level}:{seconds:.3f}" for level, seconds in course]
    return Simulator(",".join([*written, _SPARE]), seed, blinks=_BLINKS_A_MINUTE)

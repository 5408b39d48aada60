"""The phases of a live session: its protocol, and those that it needs in order to calibrate."""

from __future__ import annotations

from dataclasses import replace

from ...models.errors import NeurobisimError
from ..config.spans import SpanRequest
from .protocol import BASELINE, Phase, baseline_phase, target_phase


def with_role(phases: list[Phase], span: SpanRequest, role: str, has_protocol: bool) -> list[Phase]:
    """A span of a live session must be known ahead: a phase of its protocol, or the seconds that come next."""
    for index, phase in enumerate(phases):
        if span.phase and phase.name.casefold() == span.phase.casefold():
            others = [replace(other, role=None) if other.role == role else other for other in phases]
            return [*others[:index], replace(phase, role=role, feedback=False), *others[index + 1 :]]
    (first, last), start = span.points or (None, None), sum(phase.seconds for phase in phases)
    if has_protocol or (first or 0) != start or not isinstance(last, float):
        raise NeurobisimError(
            f"--{role} {span}: no such file. In a live session it may also name a phase of the protocol, or "
            f"without a protocol be {0 if role == BASELINE else f'{start:g}'}:SECONDS."
        )
    return [*phases, (baseline_phase if role == BASELINE else target_phase)(last - start)]


def with_guided_target(phases: list[Phase], usual_s: float) -> list[Phase]:
    """The task follows the baseline and lasts as long. With no baseline phase, it comes first."""
    after = next((index + 1 for index, phase in enumerate(phases) if phase.role == BASELINE), 0)
    return [*phases[:after], target_phase(phases[after - 1].seconds if after else usual_s), *phases[after:]]


def feedback_seconds(phases: list[Phase], ends_with_phases: bool, length_s: float) -> float:
    """How long feedback is on in a session that can last ``length_s``."""
    total_s, left_s = 0.0, length_s
    for phase in phases:
        total_s += min(phase.seconds, left_s) if phase.feedback else 0
        left_s = max(0, left_s - phase.seconds)
    return total_s if ends_with_phases else total_s + left_s

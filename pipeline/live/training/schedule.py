"""The phases of a live session: its protocol, and those that it needs in order to calibrate."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import replace
from itertools import accumulate

from ....models.helpers.errors import NeurobisimError
from ...focus.decoders.held_out import FOLDS
from ...focus.needs import MIN_BASELINE_S
from ...inputs.options.spans import SpanRequest
from ...inputs.protocol import BASELINE, CHECK, Phase, baseline_phase, role_seconds, target_phase

GUIDED_S, CHECK_S = 60.0, 20.0
"""The usual length of each state in a calibration, and that of each block of a check."""


def with_role(
    phases: list[Phase], span: SpanRequest, role: str, has_protocol: bool, other: SpanRequest | None
) -> list[Phase]:
    """A span of a live session must be known ahead: a phase of its protocol, or the seconds that come next.

    ``other`` is the span that was given for the other state, if any.
    """
    names = {str(part.phase).casefold() for part in span.parts([(0.0, phase.name) for phase in phases])}
    if named := [index for index, phase in enumerate(phases) if phase.name.casefold() in names]:
        taken = _known_ahead(phases, named, other)
        return [
            replace(phase, role=role, feedback=False)
            if index in taken
            else replace(phase, role=None)
            if phase.role == role
            else phase
            for index, phase in enumerate(phases)
        ]
    (first, last), start = span.points or (None, None), sum(phase.seconds for phase in phases)
    if has_protocol or (first or 0) != start or not isinstance(last, float):
        raise NeurobisimError(
            f"--{role} {span}: no such file. In a live session it may also name a phase of the protocol, or "
            f"without a protocol be {0 if role == BASELINE else f'{start:g}'}:SECONDS."
        )
    return [*phases, (baseline_phase if role == BASELINE else target_phase)(last - start)]


def _known_ahead(phases: list[Phase], named: list[int], other: SpanRequest | None) -> list[int]:
    """Cells cannot wait for later blocks, so these are those before training begins, or as many as make 30 s."""
    calibrating = {phases[index].name.casefold() for index in named} | (other.markers if other else set())
    later = range(named[0], len(phases))
    training = next((at for at in later if phases[at].feedback and phases[at].name.casefold() not in calibrating), 0)
    fewest = bisect_left(list(accumulate(phases[index].seconds for index in named)), MIN_BASELINE_S) + 1
    return named[: max(fewest, bisect_left(named, training))]


def alternation(rest: Phase) -> list[Phase]:
    """Rest and the task in turn, with as much of each as ``rest`` lasts."""
    seconds = rest.seconds / FOLDS
    return [replace(rest, seconds=seconds), target_phase(seconds)] * FOLDS


def check(rest: Phase) -> list[Phase]:
    """The task between two halves of ``rest``, so that a steady drift cancels."""
    half = replace(rest, seconds=rest.seconds / 2)
    return [half, replace(target_phase(CHECK_S), name=CHECK, role=CHECK), half]


def guided(phases: list[Phase], has_target: bool) -> list[Phase]:
    """With a check of the target, or an alternation that learns one, in place of the baseline's phases."""
    rests = [index for index, phase in enumerate(phases) if phase.role == BASELINE]
    if not rests:
        return phases if has_target else [target_phase(GUIDED_S), *phases]
    whole = replace(phases[rests[0]], seconds=role_seconds(phases, BASELINE))
    later = [phase for phase in phases[rests[0] :] if phase.role != BASELINE]
    return [*phases[: rests[0]], *(check if has_target else alternation)(whole), *later]


def feedback_seconds(phases: list[Phase], ends_with_phases: bool, length_s: float) -> float:
    """How long feedback is on in a session that can last ``length_s``."""
    total_s, left_s = 0.0, length_s
    for phase in phases:
        total_s += min(phase.seconds, left_s) if phase.feedback else 0
        left_s = max(0, left_s - phase.seconds)
    return total_s if ends_with_phases else total_s + left_s

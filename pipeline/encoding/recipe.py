"""How each input becomes cells: the common settings, its own span, and its own calibration."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...devices.recording import Recording
from ...models.budget import Budget
from ...models.lts import LTS
from ..calibrating.given import Baseline, header_of, names_a_span, stored_calibration
from ..calibrating.resolver import Target, aimed_calibration
from ..config.metrics import MUSCLE, TOWARD
from ..config.options import Options
from ..config.settings import Settings
from ..config.spans import Span, SpanRequest
from ..focus.calibration import Calibration
from ..focus.inhibits import PREFIX
from ..focus.needs import missing_baseline, needs_baseline
from ..inputs.agreement import Agreement, agree
from ..inputs.cell_facts import CellFacts
from ..inputs.channels import Header
from ..inputs.loading import Input
from ..inputs.parts import cues_of, repeats, scored_part, span_in
from ..inputs.unused import unused_on


@dataclass(frozen=True, eq=False)
class EncodingPlan:
    settings: Settings
    crop: Span | None = None
    calibration: Calibration | None = None
    is_self_centred: bool = False
    """Whether the baseline was cut from the session by times."""
    notes: tuple[str, ...] = ()
    baseline: str = ""
    """Where its rest came from, in words."""

    def to_json(self) -> dict[str, Any]:
        """What belongs to this input alone."""
        return {"crop": self.crop and list(self.crop), "calibration": self.calibration and self.calibration.to_json()}


def plan_one(
    found: Input, agreement: Agreement, baseline: Baseline | None, target: Target | None, crop: SpanRequest | None
) -> EncodingPlan:
    content, settings = found.content, agreement.settings
    if isinstance(content, LTS):
        return EncodingPlan(settings)
    if not isinstance(content, Recording):
        facts = found.facts or CellFacts(settings.step_s)
        span = crop.resolve(facts.cues, len(content) * facts.step_s, found.name) if crop else None
        return EncodingPlan(settings, span, notes=tuple(repeats(facts.cues, crop=crop)))
    span, cues = span_in(content, crop), cues_of(content)
    notes = repeats(
        cues, crop=crop, baseline=baseline.span if baseline else None, target=target.span if target else None
    )
    if content.is_scores:
        return EncodingPlan(settings, span, notes=tuple(notes))
    stored = (content.stored or {}) if agreement.use_stored else {}
    if Header.of(content, found.name).is_unscored and not (span or baseline):
        span = (content.duration, None)
        notes.append("It ended before its first cell, in its baseline or ahead of its crop. --crop 0: reads it anyway.")
    elif stored and not span:
        span = scored_part(content)
    is_self_centred = baseline.is_cut_by_times(content) if baseline else bool(stored.get("self_centred"))
    calibration = _calibration(content, agreement, baseline, target)
    if MUSCLE in settings.inhibit and not (calibration and PREFIX + MUSCLE in calibration.fits):
        notes.append(
            "--inhibit muscle has no effect: it needs a resting recording as --baseline, or a new calibration."
        )
    origin = (
        baseline.in_words if baseline else "the rest in its target" if target and not stored else "its own baseline"
    )
    return EncodingPlan(settings, span, calibration, is_self_centred, tuple(notes), origin * bool(calibration))


def _calibration(
    session: Recording, agreement: Agreement, baseline: Baseline | None, target: Target | None
) -> Calibration | None:
    settings = agreement.settings
    if TOWARD in settings.metric:
        return aimed_calibration(session, settings, baseline, target)
    if baseline:
        return baseline.calibration(session, settings)
    if agreement.use_stored and Header.of(session, session.name).has_baseline:
        return stored_calibration(session, settings)
    if needy := needs_baseline(settings):
        raise missing_baseline(session.name, needy)
    return None


def plan_all(
    inputs: Sequence[Input], options: Options, budget: Budget, own_scale: bool = False
) -> tuple[list[EncodingPlan], list[str]]:
    """For one or two inputs, with notes of what was done to make them comparable.

    With ``own_scale`` the caller calibrates, so no baseline is missed.
    """
    given = {side: options.for_side("baseline", side) for side, found in enumerate(inputs) if found.eeg}
    distinct = {id(value): value for value in given.values() if value is not None}
    opened = {key: Baseline.open(value, options.reading, budget) for key, value in distinct.items()}
    baselines = {side: opened.get(id(value)) for side, value in given.items()}
    target, notes = _target(options, baselines, opened, budget) if baselines else (None, [])
    headers = [Header.of(inputs[side].content, inputs[side].name) for side in baselines]
    agreement = agree(headers, list(map(header_of, baselines.values())), [header_of(target)] * len(headers), options)
    notes += unused_on(inputs, options, agreement.settings)
    if own_scale:
        spans = (span_in(one.content, options["crop"]) for one in inputs[:1] if isinstance(one.content, Recording))
        return [EncodingPlan(agreement.settings, span) for span in spans], agreement.notes + notes
    plans = [
        plan_one(found, agreement, baselines.get(side), target, options.for_side("crop", side))
        for side, found in enumerate(inputs)
    ]
    return plans, agreement.notes + notes


def _target(
    options: Options, baselines: dict[int, Baseline | None], opened: dict[int, Baseline], budget: Budget
) -> tuple[Target | None, list[str]]:
    """A recording of the target goes with ``baseline``, even where each side has a baseline of its own."""
    if "target" not in options.given:
        return None, []
    target = Target.open(options["target"], options.reading, budget)
    if not isinstance(target.source, Recording) or target.rest:
        return target, []
    if (shared := options["baseline"]) is not None and not names_a_span(shared):
        return replace(target, rest=opened.get(id(shared)) or Baseline.open(shared, options.reading, budget)), []
    note = (
        "The target is learned against each session's own baseline, so a refitted headset counts as part of it. "
        "`neurobisim calibrate REST --target TASK`, on one sitting, is surer."
    )
    return target, [note] * (len(baselines) > 1)

"""Settle a live session's settings, baseline, phases and reference before any sample arrives."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

from ...devices.boards.stream import StreamInfo
from ...models.budget import Budget
from ...models.helpers.errors import NeurobisimError
from ...models.rules.reading import check_spelling, read_rules
from ...models.rules.rule import Rule
from ..cells.calibrating.resolver import Resolver
from ..cells.calibrating.state_source import StateSource, header_of, names_a_span
from ..cells.recipe import recipe_for
from ..cells.systems import Source
from ..focus.calibration import Calibration
from ..focus.decoders.registry import needs_target
from ..focus.needs import MIN_BASELINE_S, aimed_metric, missing_baseline, needs_baseline
from ..focus.settings import Settings
from ..inputs.agreement import Candidate, agree
from ..inputs.channels import Header
from ..inputs.defaults import WITH_TARGET, basis_of_cells
from ..inputs.loading import Input, load
from ..inputs.options.chosen import Options
from ..inputs.options.spans import SpanRequest
from ..inputs.protocol import (
    BASELINE,
    CHECK,
    TARGET,
    Phase,
    baseline_phase,
    check_lengths,
    has_role,
    marker_names,
    protocol_rules,
    read_protocol,
)
from ..inputs.unused import no_effect, unused_settings
from ..person.kept import device_of
from ..person.person import Person
from .calibrator import Calibrator, Keeping
from .crop import crop_note
from .reference import Reference
from .training.schedule import CHECK_S, GUIDED_S, guided, with_role

_SHORTEST_AFTER_BASELINE_S = 10.0


@dataclass(frozen=True)
class Setup:
    settings: Settings
    calibrator: Calibrator
    crop: SpanRequest | None
    phases: list[Phase]
    ends_with_phases: bool
    reference: Reference | None
    notes: list[str]
    is_self_centred: bool
    """Whether the baseline was asked for by times."""
    rules: list[Rule]

    @property
    def protocol_phases(self) -> frozenset[str]:
        return frozenset(phase.name.casefold() for phase in self.phases if self.ends_with_phases)


def prepare(info: StreamInfo, options: Options, reference: Source | Input | None, length_s: float) -> Setup:
    """``length_s`` is how long the session can last."""
    notes, phases = list(info.notes), read_protocol(options["protocol"]) if options["protocol"] else []
    rules = protocol_rules(options["protocol"]) if options["protocol"] else []
    if options["rules"] is not None:
        rules += read_rules(options["rules"])
        check_spelling(rules, {*marker_names(phases), *(marker.name for marker in info.markers)})
    board = Header.of(info)
    target, keeping = _target(options, info, phases, notes)
    own = Resolver.of(options["baseline"], target, options, Budget())
    span = own.baseline.span if own.baseline else None
    is_self_centred = bool(span and span.is_by_times([(0.0, phase.name) for phase in phases]))
    if span:
        phases, own = (
            with_role(phases, span, BASELINE, bool(phases), own.target.span if own.target else None),
            replace(own, baseline=None),
        )
    found = load(reference, options.reading, Budget(), "the reference") if reference is not None else None
    other = Header.of(found.eeg, found.name) if found and found.eeg else None
    others_rest = StateSource.baseline(options["reference_baseline"], options.reading, Budget())
    others_rest = others_rest or (None if other and other.has_baseline else own.baseline)
    has_saved_rest = bool(own.target and isinstance(own.target.state, Calibration))
    if own.baseline and (options["baseline_seconds"] or has_role(phases, BASELINE)):
        raise NeurobisimError("give either --baseline or a baseline phase, not both.")
    if not own.baseline and not has_role(phases, BASELINE):
        if (seconds := options["baseline_seconds"]) is None:
            is_aimed = bool(own.target or keeping or has_role(phases, TARGET))
            usual_s = GUIDED_S if is_aimed or options.preset == "state" else MIN_BASELINE_S
            usual_s = 2 * CHECK_S if keeping and keeping.source else usual_s
            seconds = _default_baseline(
                usual_s, None if keeping else other, bool(others_rest or has_saved_rest), length_s, notes
            )
        phases = [baseline_phase(seconds, is_guided=options["person"] is not None), *phases] if seconds else phases
    if own.target and own.target.span:
        phases, own = (
            with_role(phases, own.target.span, TARGET, bool(options["protocol"]), span),
            replace(own, target=None),
        )
    elif keeping and not has_role(phases, TARGET):
        phases = guided(phases, bool(own.target))
    check_lengths(phases)
    _check_target_phase(phases, own.target, length_s)

    rest = header_of(own.baseline) or has_role(phases, BASELINE)
    sides = [Candidate(board, rest, header_of(own.target) or has_role(phases, TARGET))]
    theirs = Resolver(others_rest) if other and other.has_target else replace(own, baseline=others_rest)
    if other:
        sides.append(theirs.candidate(other))
        if rest and not (others_rest or other.has_baseline or has_saved_rest):
            raise NeurobisimError(
                f"{other.name}: has no baseline, so a calibrated session cannot be compared with it. "
                "Give it one with --reference-baseline, or go without with --baseline-seconds 0."
            )
    agreement = agree(sides, options, [basis_of_cells(found.content)] if found and not other else [])
    settings, compared = agreement.settings, None
    settings.session_model().require_focus("Feedback")
    if not (rest or (has_saved_rest and aimed_metric(settings))) and (needy := needs_baseline(settings)):
        raise missing_baseline("live", needy)
    if not aimed_metric(settings):
        phases = [replace(phase, role=None) if phase.role == TARGET else phase for phase in phases]
    calibrator = Calibrator(info, settings, own, phases, keeping)
    if note := crop_note(options["crop"], [*(marker.name for marker in info.markers), *marker_names(phases)]):
        notes.append(note)
    if other and aimed_metric(settings) and not (other.has_target or theirs.target or others_rest):
        raise NeurobisimError(
            f"{other.name}: has no target of its own, and this session has yet to learn one. Match it in a later "
            "session, or pass --target."
        )
    if found and reference is not None:
        final = settings.to_json() | options.reading.to_json()
        recipe = recipe_for(found, agreement, theirs, options["reference_crop"])
        compared = Reference.of(reference, found, recipe, final | {"preset": options.preset})
    else:
        notes += no_effect(options, ("reference_baseline", "reference_crop"), "there is no --reference")
    notes += agreement.notes + unused_settings(options, settings)
    return Setup(
        settings,
        calibrator,
        options["crop"],
        phases,
        bool(options["protocol"]),
        compared,
        notes,
        is_self_centred,
        rules,
    )


def _target(options: Options, info: StreamInfo, phases: list[Phase], notes: list[str]) -> tuple[Any, Keeping | None]:
    """What was given or is kept for the person, and where to keep what this session learns."""
    given = options["target"]
    if options["person"] is None or not any(map(needs_target, options.given.get("metric", [WITH_TARGET]))):
        return given, None
    if (options["sham"] or options["reward_rate"]) and not (options.preset == "state" or has_role(phases, TARGET)):
        return given, None  # the name is there for the arm or the threshold
    kept, own = Person(options["person"]).shelves(Header.of(info), device_of(info.board))
    if has_role(phases, TARGET) or names_a_span(given) or (kept is None and given is None):
        return given, Keeping(None, own)
    if given is not None or kept is None:
        notes += [f"--target serves this session only, and {kept.file} stays as it is."] if kept else []
        return given, None
    notes.append(f"The target of {options['person']} comes from {kept.file}. `neurobisim app` can calibrate anew.")
    return kept.file, Keeping(kept, own)


def _check_target_phase(phases: list[Phase], target: StateSource | None, length_s: float) -> None:
    if not (has_role(phases, TARGET) or has_role(phases, CHECK)):
        return
    if target and has_role(phases, TARGET):
        raise NeurobisimError("give either --target or a target phase, not both.")
    last = max(index for index, phase in enumerate(phases) if phase.role)
    if length_s < (needed_s := sum(phase.seconds for phase in phases[: last + 1])):
        raise NeurobisimError(f"calibrating takes {needed_s:g} s, and the session would end after {length_s:g} s.")


def _default_baseline(
    seconds: float, reference: Header | None, is_calibrated: bool, length_s: float, notes: list[str]
) -> float:
    """As long as the reference's own, and none if that has none or the session would be little else."""
    if reference is not None and not (is_calibrated or reference.has_baseline):
        notes.append("The reference has no baseline, so this session takes none and focus is uncalibrated.")
        return 0.0
    if reference and reference.stored and reference.stored.rests:
        seconds = sum((end or math.inf) - start for start, end in reference.stored.rests)
    if length_s < seconds + _SHORTEST_AFTER_BASELINE_S:
        notes.append(f"The session is too short for a baseline of {seconds:g} s, so it takes none.")
        return 0.0
    return seconds

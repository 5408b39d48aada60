"""Settle a live session's settings, baseline, phases and reference before any sample arrives."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...devices.boards.stream import StreamInfo
from ...devices.recording import Recording
from ...models.budget import Budget, Undecided
from ...models.errors import NeurobisimError
from ...models.lts import LTS
from ..calibrating.given import Baseline, header_of
from ..calibrating.resolver import Target
from ..config.metrics import MUSCLE, TOWARD
from ..config.options import Options
from ..config.settings import Settings
from ..config.spans import SpanRequest
from ..encoding.recipe import plan_one
from ..encoding.systems import EncodedInput, Source
from ..focus.calibration import Calibration
from ..focus.needs import MIN_BASELINE_S, missing_baseline, needs_baseline
from ..inputs.agreement import agree
from ..inputs.channels import Header
from ..inputs.loading import load
from ..inputs.parts import rest_of
from ..inputs.unused import no_effect, unused_settings
from ..training.people import person_file
from ..training.protocol import BASELINE, TARGET, Phase, baseline_phase, has_role, marker_names, read_protocol
from ..training.schedule import with_guided_target, with_role
from .calibrator import Calibrator
from .crop import crop_note

STATE_BASELINE_S = 60.0
_SHORTEST_AFTER_BASELINE_S = 10.0


@dataclass(frozen=True)
class Setup:
    """``final_options`` make `compare` repeat the same choices."""

    settings: Settings
    calibrator: Calibrator
    crop: SpanRequest | None
    phases: list[Phase]
    ends_with_phases: bool
    reference: LTS | None
    final_options: dict[str, Any]
    notes: list[str]
    is_self_centred: bool
    """Whether the baseline was asked for by times."""
    reference_name: str


def prepare(info: StreamInfo, options: Options, reference: Source | None, length_s: float) -> Setup:
    """``length_s`` is how long the session can last."""
    budget, crop = Budget(), options["crop"]
    notes = list(info.notes)
    own, others_baseline = (
        None if options[name] is None else Baseline.open(options[name], options.reading, budget)
        for name in ("baseline", "reference_baseline")
    )
    phases = read_protocol(options["protocol"]) if options["protocol"] else []
    is_self_centred = bool(own and own.span and own.span.is_by_times([(0.0, phase.name) for phase in phases]))
    if own and own.span:
        phases, own = with_role(phases, own.span, BASELINE, bool(phases)), None
    target, keep_in = _target(options, phases, notes)
    other = load(reference, options.reading, budget, "the reference") if reference is not None else None
    recording = other.eeg if other else None
    if others_baseline is None and not (recording and Header.of(recording, "").has_baseline):
        others_baseline = own
    has_own_rest = bool(target and isinstance(target.source, Calibration))
    if own is not None and (options["baseline_seconds"] or has_role(phases, BASELINE)):
        raise NeurobisimError("give either --baseline or a baseline phase, not both.")
    if own is None and not has_role(phases, BASELINE):
        if (seconds := options["baseline_seconds"]) is None:
            is_aimed = bool(target or keep_in or has_role(phases, TARGET))
            usual_s = STATE_BASELINE_S if is_aimed or options.preset == "state" else MIN_BASELINE_S
            seconds = _default_baseline(usual_s, recording, bool(others_baseline or has_own_rest), length_s, notes)
        phases = [baseline_phase(seconds, is_guided=options["person"] is not None), *phases] if seconds else phases
    if target and target.span:
        phases, target = with_role(phases, target.span, TARGET, bool(options["protocol"])), None
    elif keep_in and not target and not has_role(phases, TARGET):
        phases = with_guided_target(phases, STATE_BASELINE_S)
    _check_target_phase(phases, target, length_s)

    board = Header("the live session", info.channels, info.named, info.sfreq)
    sides = [(board, header_of(own) or has_role(phases, BASELINE), header_of(target) or has_role(phases, TARGET))]
    others_target = None if recording and TOWARD in Header.of(recording, "").metrics else target
    if other and recording is not None:
        sides.append((Header.of(recording, other.name), header_of(others_baseline), header_of(others_target)))
        if sides[0][1] and not (others_baseline or sides[1][0].has_baseline or has_own_rest):
            raise NeurobisimError(
                f"{other.name}: has no baseline, so a calibrated session cannot be compared with it. "
                "Give it one with --reference-baseline, or go without with --baseline-seconds 0."
            )
    sessions, baselines, targets = zip(*sides, strict=True)
    agreement = agree(sessions, baselines, targets, options)
    is_declined = options.given.get("inhibit") == () or (
        recording is not None and recording.stored is not None and "inhibit" not in options.given
    )
    if not is_declined:  # a saved reference keeps its own rule, so that both sides have the same
        inhibit = tuple(dict.fromkeys((*agreement.settings.inhibit, MUSCLE)))
        agreement = replace(agreement, settings=agreement.settings.but(inhibit=inhibit))
    settings, lts = agreement.settings, None
    if not (baselines[0] or (has_own_rest and TOWARD in settings.metric)) and (needy := needs_baseline(settings)):
        raise missing_baseline("live", needy)
    if TOWARD not in settings.metric:
        phases = [replace(phase, role=None) if phase.role == TARGET else phase for phase in phases]
    calibrator = Calibrator(board, settings, own, target, [phase.role for phase in phases if phase.role], keep_in)
    final = {
        **settings.to_json(),
        **({} if baselines[0] else {"inhibit": ()}),
        **options.reading.to_json(),
        "preset": options.preset,
    }
    if other:
        plan = plan_one(other, agreement, others_baseline, others_target, options["reference_crop"])
        try:
            lts = EncodedInput.make(other, plan, budget).lts()
        except Undecided as reason:
            raise NeurobisimError(f"the reference cannot be used: {reason}") from reason
        final |= {
            "baseline_b": plan.calibration and Baseline(plan.calibration, plan.is_self_centred),
            "crop_b": plan.crop,
        }
    if note := crop_note(crop, [*(marker.name for marker in info.markers), *marker_names(phases)]):
        notes.append(note)
    if other is None:
        notes += no_effect(options, ("reference_baseline", "reference_crop"), "there is no --reference")
    notes += agreement.notes + unused_settings(options, settings)
    return Setup(
        settings,
        calibrator,
        crop,
        phases,
        bool(options["protocol"]),
        lts,
        final,
        notes,
        is_self_centred,
        Path(other.name).name if other else "",
    )


def _target(options: Options, phases: list[Phase], notes: list[str]) -> tuple[Target | None, Path | None]:
    """What was given or is kept for the person, and where to keep what this session learns."""
    given = None if options["target"] is None else Target.open(options["target"], options.reading, Budget())
    if options["person"] is None or TOWARD not in options.given.get("metric", (TOWARD,)):
        return given, None
    if (options["sham"] or options["reward_rate"]) and not (options.preset == "state" or has_role(phases, TARGET)):
        return given, None  # the name is there for the arm or the threshold
    file = person_file(options["person"])
    if has_role(phases, TARGET) or (given and given.span) or not file.exists():
        return given, file
    if given:
        notes.append(f"--target serves this session only, and {file} stays as it is.")
        return given, None
    notes.append(f"The target of {options['person']} comes from {file}. Delete that file to calibrate anew.")
    return Target.open(file, options.reading, Budget()), None


def _check_target_phase(phases: list[Phase], target: Target | None, length_s: float) -> None:
    if not has_role(phases, TARGET):
        return
    if target:
        raise NeurobisimError("give either --target or a target phase, not both.")
    last = max(index for index, phase in enumerate(phases) if phase.role)
    if length_s < (needed_s := sum(phase.seconds for phase in phases[: last + 1])):
        raise NeurobisimError(f"calibrating takes {needed_s:g} s, and the session would end after {length_s:g} s.")


def _default_baseline(
    seconds: float, reference: Recording | None, is_calibrated: bool, length_s: float, notes: list[str]
) -> float:
    """As long as the reference's own, and none if that has none or the session would be little else."""
    if reference is not None and not (is_calibrated or Header.of(reference, "").has_baseline):
        notes.append("The reference has no baseline, so this session takes none and focus is uncalibrated.")
        return 0.0
    if reference is not None and (rest := rest_of(reference)):
        seconds = (rest[1] or math.inf) - rest[0]
    if length_s < seconds + _SHORTEST_AFTER_BASELINE_S:
        notes.append(f"The session is too short for a baseline of {seconds:g} s, so it takes none.")
        return 0.0
    return seconds

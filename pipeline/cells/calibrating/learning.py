"""Which parts of the recordings that `calibrate` is given are rest, which are the target, and what many days teach."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ....devices.recording import Recording
from ....models.helpers.progress import note, progress
from ....models.helpers.words import plural, some
from ...focus.calibration import Calibration
from ...inputs.cropping import blocks_in
from ...inputs.folders import is_folder, with_folders_opened
from ...inputs.loading import is_path
from ...inputs.options.chosen import Options
from ...inputs.options.settings import DEFAULTS
from ...inputs.options.spans import SpanRequest
from .many_days import Gathering
from .state_signal import StateSignal
from .state_source import (
    is_calibration,
    names_a_span,
    one_span,
    own_rest,
    recordings_of,
    require_once,
    rest_in,
    several,
    target_in,
)


def rest_part(recording: Recording, crop: SpanRequest | None, target: SpanRequest | None) -> StateSignal:
    """If the target is a span of it, that is what comes before, unless it has a crop or a rest of its own."""
    if crop:
        return StateSignal.of(recording, *blocks_in(recording, crop))
    if target and not own_rest(recording):
        task = blocks_in(recording, target, " (--target)")[0]
        return StateSignal.of(recording, (0.0, task[0]) if task[0] or not task[1] else (task[1], None))
    return rest_in(recording)


def _states(
    sources: Sequence[Any], targets: Sequence[Any], crop: SpanRequest | None, span: SpanRequest | None, options: Options
) -> Iterator[tuple[StateSignal, bool]]:
    """Each with whether it is the target."""
    require_once([*sources, *targets])
    for at, value in enumerate([*sources, *targets]):
        progress("Reading session %d of %d", at + 1, len(sources) + len(targets))
        (one,) = recordings_of([value], options.reading)
        if at >= len(sources):
            yield target_in(one), True
            continue
        yield rest_part(one, crop, span), False
        if span:
            yield StateSignal.of(one, *blocks_in(one, span, " (--target)")), True
        elif not targets and one.stored and one.stored.target:
            yield target_in(one), True


def from_many_days(
    sources: Sequence[Any], target: Any, crop: SpanRequest | None, options: Options
) -> tuple[Calibration | None, bool]:
    """None unless the recordings are that. Also whether they are too long to be learned from as one sitting too."""
    values = several(target) or [target] * (target is not None)
    if len(sources) + len(values) < 3 or any(map(is_calibration, values)):
        return None, False
    span = one_span(values, "target")
    gathering = Gathering(DEFAULTS.but(**options.settings))
    for state, is_target in _states(sources, [] if span else values, crop, span, options):
        gathering.add(state, is_target)
    found = gathering.calibration(has_target=bool(values or gathering.targets))
    if found and gathering.left_out:
        note(f"Left out, with too little usable signal: {some(gathering.left_out)}.")
    return found, gathering.is_long


def opened(value: Any) -> Any:
    """A folder stands for the recordings in it."""
    given = several(value) or [value]
    if not (folders := [str(one) for one in given if is_path(one) and one != "" and is_folder(Path(one))]):
        return value
    found = with_folders_opened(given)
    note(f"The folder {some(folders)} stands for {plural(len(found), 'recording')}.")
    return found


def with_many_days(baseline: Any, target: Any, options: Options) -> tuple[Any, Any]:
    """The values of the two options, with a calibration in place of the recordings of many days."""
    baseline, target = opened(baseline), opened(target)
    sources = several(baseline)
    if len(sources) < 2 or any(map(names_a_span, sources)) or names_a_span(target):
        return baseline, target
    if target is None and options.settings.get("model", "usual") != "usual":
        return baseline, target
    found, _ = from_many_days(sources, target, None, options)
    return (baseline, target) if not found else (None, found) if found.separation else (found, None)

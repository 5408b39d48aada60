"""A baseline or a target, opened from whichever form it was given in."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from ....devices.readers.file_types import start_of_text
from ....devices.readers.options import ReadOptions
from ....devices.recording import Recording
from ....models.budget import Budget
from ....models.helpers.errors import NeurobisimError
from ...focus.calibration import Calibration
from ...inputs.channels import Header
from ...inputs.cropping import blocks_in, cues_of
from ...inputs.defaults import OF_USUAL
from ...inputs.loading import is_array, is_path, load, load_eeg
from ...inputs.options.spans import Span, SpanRequest, parse_span
from .state_signal import StateSignal


def names_a_span(value: Any) -> bool:
    """Whether a value is a pair, or text that names no file and does not look like a path."""
    if not isinstance(value, str) or os.path.exists(value):
        is_pair = isinstance(value, tuple | list) and not (is_array(value) or several(value))
        return is_pair or isinstance(value, SpanRequest)
    return value.startswith("@") or not ("/" in value or "\\" in value or Path(value).suffix[1:2].isalpha())


def several(value: Any) -> list[Any]:
    """The items, if this is a list of things to pool, and not a span's two ends or an array and its rate.

    Two names in a list are pooled. In a tuple they are the ends of a span, as are two of which one is a number.
    """
    if not isinstance(value, list | tuple) or (is_array(value) and not isinstance(value[-1], np.ndarray)):
        return []

    def is_end(item: Any) -> bool:
        return isinstance(value, tuple) and isinstance(item, str) and names_a_span(item) and ":" not in item

    is_span = len(value) == 2 and (any(isinstance(item, Real | None) for item in value) or all(map(is_end, value)))
    return [] if is_span else list(value)


def one_span(values: Sequence[Any], role: str) -> SpanRequest | None:
    """Of several things to pool, if they are spans."""
    spans = [value for value in values if names_a_span(value)]
    if 0 < len(spans) < len(values):
        raise NeurobisimError(f"a {role} pools files or spans, not both. `neurobisim calibrate` takes both.")
    return span_of(",".join(str(span_of(span, role)) for span in spans), role) if spans else None


def require_once(values: Sequence[Any]) -> None:
    counts = Counter(os.path.realpath(value) for value in values if is_path(value))
    if twice := [path for path, count in counts.items() if count > 1]:
        raise NeurobisimError(f"{Path(twice[0]).name}: is given twice. Pool each recording once.")


def is_calibration(value: Any) -> bool:
    if isinstance(value, Calibration) or names_a_span(value) or not is_path(value):
        return isinstance(value, Calibration)
    return start_of_text(Path(value)).lstrip().startswith("{")


def recordings_of(values: Sequence[Any], reading: ReadOptions) -> list[Recording]:
    require_once(values)
    recordings = [load_eeg(value, reading) for value in values]
    for recording in recordings:
        recording.require_unsealed("Calibrating on it")
    return recordings


def span_of(value: Any, role: str) -> SpanRequest:
    if (span := parse_span(value)) is None:
        raise NeurobisimError(f"the {role} is empty. Give a file or a span, or leave the option out.")
    return span


def _open(value: Any, reading: ReadOptions, budget: Budget, role: str) -> Recording | Calibration | SpanRequest:
    """What was given as the baseline or as the target, which ``role`` names."""
    if isinstance(value, Calibration | SpanRequest):
        return value
    if names_a_span(value):
        return span_of(value, role)
    if is_calibration(value):
        return Calibration.load(value)
    found = load(value, replace(reading, events=None), budget, role)
    if found.eeg is None:
        raise NeurobisimError(f"{found.name}: a {role} must be EEG or a saved calibration.")
    return found.eeg


@dataclass(frozen=True, eq=False)
class StateSource:
    """A part of some recording, a saved calibration, or a span of each session itself."""

    state: StateSignal | Calibration | SpanRequest
    file: str = ""
    was_cut_by_times: bool = False
    """For a calibration that was made from such a span."""
    phases: tuple[str, ...] = ()
    """For one that was made from marked phases, their names."""
    blocks: tuple[Span, ...] = ()
    """For one that was made from the session itself, where."""
    learned_in: Recording | None = None
    """The saved session that a calibration came from, from which it can be made again for other settings."""

    @classmethod
    def baseline(cls, value: Any, reading: ReadOptions, budget: Budget) -> StateSource | None:
        if value is None or isinstance(value, StateSource):
            return value
        if len(values := several(value)) > 1:
            return cls(
                one_span(values, "baseline")
                or StateSignal.pooled(map(rest_in, recordings_of(values, replace(reading, events=None))))
            )
        value = values[0] if values else value
        found = _open(value, reading, budget, "baseline")
        return cls(
            rest_in(found) if isinstance(found, Recording) else found, Path(value).name if is_path(value) else ""
        )

    @classmethod
    def target(cls, value: Any, reading: ReadOptions, budget: Budget) -> StateSource | None:
        """A saved session offers the target that it had or, with none, what followed its baseline."""
        if len(values := several(value)) > 1:
            return cls(
                one_span(values, "target")
                or StateSignal.pooled(map(target_in, recordings_of(values, replace(reading, events=None))))
            )
        value = values[0] if values else value
        found = None if value is None else _open(value, reading, budget, "target")
        file = Path(value).name if is_path(value) else ""
        if isinstance(found, Recording):
            found.require_unsealed("Learning a target from it")
        if isinstance(found, Recording) and found.stored and Header.of(found).has_target:
            kept = Calibration.from_json(found.stored.calibration, found.name)
            return cls(kept, file, learned_in=found if found.stored.target else None)
        if isinstance(found, Recording):
            return cls(target_in(found), file)
        if isinstance(found, Calibration) and OF_USUAL in found.fits:
            raise NeurobisimError("the calibration given as --target is a person's usual. Give it as --baseline.")
        if isinstance(found, Calibration) and not found.separation:
            raise NeurobisimError(
                "the calibration given as --target holds only rest. Make one of both states with "
                "`neurobisim calibrate REST --target TASK`, or give this one as --baseline."
            )
        return None if found is None else cls(found, file)

    @property
    def span(self) -> SpanRequest | None:
        return self.state if isinstance(self.state, SpanRequest) else None

    def in_words(self, role: str) -> str:
        if self.span:
            return f"its own {'span' if self.span.points else 'phase'} {self.span}"
        name = self.state.recording.name if isinstance(self.state, StateSignal) else "that was saved"
        more = len(self.state.recordings) - 1 if isinstance(self.state, StateSignal) else 0
        return f"the {role} {self.file or Path(name).name}" + f" with {more} more" * bool(more)

    def is_cut_by_times(self, session: Recording) -> bool:
        return self.span.is_by_times(cues_of(session)) if self.span else self.was_cut_by_times

    def signal(self, session: Recording | Header, role: str) -> StateSignal:
        """For one session. Its header is enough unless this is a span."""
        if isinstance(self.state, Calibration):
            raise rest_is_needed(session.name)
        if isinstance(self.state, StateSignal):
            return self.state
        assert isinstance(session, Recording)
        return StateSignal.of(session, *blocks_in(session, self.state, f" (--{role})"))


def header_of(given: StateSource | None) -> Header | bool:
    """For `agree`. A span has the channels of its session and gives True, and nothing gives False."""
    if given and isinstance(given.state, StateSignal):  # it is learned from anew, whatever it stores
        return replace(Header.of(given.state.recording), metrics=())
    if given and isinstance(given.state, Calibration):
        return Header.of(given.state, "the calibration")
    return given is not None


def own_rest(recording: Recording) -> StateSignal | None:
    """The baseline with which a saved session began."""
    return (
        StateSignal.of(recording, *recording.stored.rests) if recording.stored and recording.stored.baseline else None
    )


def rest_in(recording: Recording) -> StateSignal:
    """Any other recording is rest throughout."""
    if recording.stored and recording.stored.target and not recording.stored.baseline:
        raise NeurobisimError(
            f"{recording.name}: has no phase of rest, as its baseline was another file. Use that one."
        )
    return own_rest(recording) or StateSignal.of(recording)


def target_in(recording: Recording) -> StateSignal:
    """A saved session's target or, with none, what followed its baseline. Any other recording is that throughout."""
    stored = recording.stored
    return StateSignal.of(recording, *(stored.targets or (stored.scored_part,) if stored else ()))


def rest_is_needed(name: str) -> NeurobisimError:
    return NeurobisimError(
        f"{name}: a target is learned against the resting recording of its own sitting, which a saved calibration no "
        "longer holds. Run `neurobisim calibrate REST --target TASK -o me.json`, and pass --target me.json."
    )

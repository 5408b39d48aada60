"""A baseline, in whichever form it was given, and the calibration that it yields."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...devices.channels import channel_key
from ...devices.readers import ReadOptions
from ...devices.recording import Recording
from ...models.budget import Budget
from ...models.errors import NeurobisimError
from ...models.text import first_text
from ..config.metrics import TOWARD
from ..config.settings import ALL_CHANNELS, Settings
from ..config.spans import SpanRequest, parse_span
from ..focus.calibration import Calibration
from ..inputs.channels import Header, columns_of
from ..inputs.loading import is_array, is_path, load
from ..inputs.parts import cues_of, rest_of, span_in, target_of
from .stretch import Stretch


def names_a_span(value: Any) -> bool:
    """Whether a value is a pair, or text that names no file and does not look like a path."""
    if not isinstance(value, str) or os.path.exists(value):
        return isinstance(value, tuple | list) and not is_array(value)
    return value.startswith("@") or not ("/" in value or "\\" in value or Path(value).suffix[1:2].isalpha())


def span_of(value: Any, role: str) -> SpanRequest:
    if (span := parse_span(value)) is None:
        raise NeurobisimError(f"the {role} is empty. Give a file or a span, or leave the option out.")
    return span


def open_state(value: Any, reading: ReadOptions, budget: Budget, role: str) -> Recording | Calibration | SpanRequest:
    """What was given as the baseline or as the target, which ``role`` names."""
    if isinstance(value, Calibration | SpanRequest):
        return value
    if names_a_span(value):
        return span_of(value, role)
    if is_path(value) and first_text(Path(value)).lstrip().startswith("{"):
        return Calibration.load(value)
    found = load(value, reading, budget, role)
    if found.eeg is None:
        raise NeurobisimError(f"{found.name}: a {role} must be EEG or a saved calibration.")
    return found.eeg


@dataclass(frozen=True, eq=False)
class GivenState:
    """Another recording, a saved calibration, or a span of each session itself."""

    source: Recording | Calibration | SpanRequest

    @property
    def span(self) -> SpanRequest | None:
        return self.source if isinstance(self.source, SpanRequest) else None


def header_of(given: GivenState | None) -> Header | bool:
    """For `agree`. A span has the channels of its session and gives True, and nothing gives False."""
    if given is None or given.span:
        return given is not None
    if isinstance(given.source, Recording):  # it is learned from anew, whatever it stores
        return replace(Header.of(given.source, given.source.name), metrics=())
    return Header.of(given.source, "the calibration")


@dataclass(frozen=True, eq=False)
class Baseline(GivenState):
    was_cut_by_times: bool = False
    """For a calibration that was made from such a span."""
    file: str = ""

    @classmethod
    def open(cls, value: Any, reading: ReadOptions, budget: Budget) -> Baseline:
        return (
            value
            if isinstance(value, Baseline)
            else cls(open_state(value, reading, budget, "baseline"), file=Path(value).name if is_path(value) else "")
        )

    @property
    def in_words(self) -> str:
        if self.span:
            return f"its own part {self.span}"
        return f"the baseline {self.file or Path(getattr(self.source, 'name', 'that was saved')).name}"

    def is_cut_by_times(self, session: Recording) -> bool:
        return self.span.is_by_times(cues_of(session)) if self.span else self.was_cut_by_times

    def stretch(self, session: Recording | Header) -> Stretch:
        """For one session. Its header is enough unless this is a span."""
        if isinstance(self.source, Calibration):
            raise rest_is_needed(session.name)
        if isinstance(self.source, Recording):
            return rest_in(self.source)
        assert isinstance(session, Recording)
        return Stretch(session, span_in(session, self.source, " (--baseline)"))

    def calibration(self, session: Recording | Header, settings: Settings) -> Calibration:
        if isinstance(self.source, Calibration):
            return fitting(self.source, session, settings)
        return self.stretch(session).calibration(settings, settings.metric)


def rest_in(recording: Recording) -> Stretch:
    if target_of(recording) and not rest_of(recording):
        raise NeurobisimError(
            f"{recording.name}: has no phase of rest, as its baseline was another file. Use that one."
        )
    return Stretch(recording, rest_of(recording))


def rest_is_needed(name: str) -> NeurobisimError:
    return NeurobisimError(
        f"{name}: a target is learned against the resting recording of its own sitting, which a saved calibration no "
        "longer holds. Run `neurobisim calibrate REST --target TASK -o me.json`, and pass --target me.json."
    )


def fitting(
    calibration: Calibration, session: Recording | Header, settings: Settings, role: str = "baseline"
) -> Calibration:
    """The same, if it can serve this session under these settings."""
    header = Header.of(session, session.name)
    columns = columns_of(header, settings)
    keys = {channel_key(header.channels[column]) for column in columns}
    by_name = header.named and calibration.named and settings.channels != ALL_CHANNELS
    strangers = by_name and keys != set(map(channel_key, calibration.channels))
    if cause := calibration.mismatch(settings, 0 if strangers else len(columns)):
        raise NeurobisimError(
            f"{header.name}: the calibration of the {role} {cause}. Make it again with the same settings and "
            f"channels (`neurobisim calibrate`), or pass the recording that it was made from as --{role}."
        )
    return calibration


def stored_calibration(session: Recording, settings: Settings) -> Calibration:
    """The one that the live session used or, for other settings, a new one from the same spans."""
    stored = session.stored or {}
    try:
        return fitting(Calibration.from_json(stored.get("calibration"), session.name), session, settings)
    except NeurobisimError:
        if not stored.get("baseline"):
            raise
    span = target_of(session) if TOWARD in settings.metric else None
    target = Stretch(session, span) if span else None
    return Stretch(session, rest_of(session)).calibration(settings, settings.metric, target)

"""One session of a history: its file, what its owner said of it, and what was found in it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Any, Literal

import msgspec

from ....devices.readers import ReadOptions
from ....devices.recording import Recording
from ....devices.stored import Stored
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.words import clock
from ...focus.calibration import Calibration
from ...focus.days.profile import Profile
from ...focus.decoders.registry import needs_target, trains_band
from ...inputs.cropping import SHORTEST_REMAINDER_S, blocks_in
from ...inputs.defaults import WITH_REST, served_in_place_of
from ...inputs.loading import Input, load_eeg
from ...inputs.options.spans import Span, parse_span

FOCUS = "focus"
"""The aim of a session that trains no band."""
_SAME_UV = 0.3


class OwnerFacts(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What an imported file does not say itself.

    Its ``rest`` is a ``span`` of it, the ``other`` entry of that number, ``all`` of it or ``none``.
    """

    rest: Literal["span", "other", "all", "none"] | None = None
    span: str = ""
    other: int | None = None
    started: str | None = None
    sfreq: float | None = None
    unit: str | None = None
    board: str | None = None
    stream: str | None = None
    channels: tuple[str, ...] = ()
    allow_truncated: bool = False
    is_lent: bool = False
    """Whether it is ``all`` rest only because another entry took it as that."""

    @property
    def reading(self) -> ReadOptions:
        return ReadOptions(self.sfreq, self.unit, self.board, self.stream, self.allow_truncated, self.channels)


class Summary(msgspec.Struct, frozen=True, omit_defaults=True):
    """Worked out from the file once, so that a list need not read it. ``lacks`` names what must still be told."""

    seconds: float = 0.0
    headset: str = ""
    channels: tuple[str, ...] = ()
    usable: float | None = None
    failed: tuple[str, ...] = ()
    protocol: str = ""
    aim: str = FOCUS
    metric: str = ""
    has_own_target: bool = False
    course: str = ""
    parts: tuple[dict[str, Any], ...] = ()
    strip: str = ""
    in_target: float | None = None
    rewarded: float | None = None
    """The share of the time with feedback, if its threshold adapted."""
    trained_seconds: float = 0.0
    unjudged: str = ""
    lacks: tuple[str, ...] = ()
    markers: tuple[str, ...] = ()
    has_own_rest: bool = False
    has_signal: bool = True
    is_practice: bool = False
    is_controlled: bool = False
    notes: tuple[str, ...] = ()
    is_read: bool = False
    spot_values: tuple[float, ...] = ()
    """A few values from all along the signal, by which a second copy is known in any format."""
    alpha_peak: float | None = None
    is_false_start: bool = False
    has_conditions: bool = False
    profile: str = ""
    """Its `Profile` as JSON, which only the few that teach a calibration need decoded."""
    scored_by: str = ""
    """If it is scored toward the person's target activity: `Teachers.key` at that time."""

    sizes: dict[str, int] = msgspec.field(default_factory=dict)
    """Of its files when they were read, by name."""

    def is_twin_of(self, other: Summary) -> bool:
        is_alike = (
            self.spot_values
            and len(self.spot_values) == len(other.spot_values)
            and abs(self.seconds - other.seconds) < 2
        )
        return bool(is_alike) and all(
            abs(a - b) <= _SAME_UV for a, b in zip(self.spot_values, other.spot_values, strict=True)
        )

    @property
    def kind(self) -> tuple[str, tuple[str, ...]]:
        """Sessions of one kind trained the same thing, on the same electrodes."""
        return self.aim, self.channels

    @property
    def scale(self) -> tuple[Any, ...]:
        """Time in target means the same in sessions that share this."""
        return self.kind, self.metric, self.protocol


@dataclass(frozen=True)
class Entry:
    """A session in a `History`.

    Attributes
    ----------
    number : int
        It counts up as sessions are added, and is never used again.
    path : Path
        The history's own copy.
    started : str or None
        In ISO 8601. Without a zone, it is the time on the clock where it was recorded.
    imported : str or None
        The name that the file had, if it came from another program.
    activity : str
        What the person was doing, if they have said. Sessions are compared with those of their own activity.
    summary
        Its ``seconds``, ``parts``, ``course``, ``in_target``, ``usable`` share and ``failed`` electrodes, or why it is
        ``unjudged``. None while it is still being recorded.
    """

    number: int
    path: Path
    started: str | None
    imported: str | None = None
    note: str = ""
    starred: bool = False
    deleted: bool = False
    summary: Summary | None = field(default=None, repr=False)
    told: OwnerFacts = field(default=OwnerFacts(), repr=False)
    origin: Path | None = field(default=None, repr=False)
    """Where it is being recorded, until the history has its copy."""
    is_new: bool = field(default=False, repr=False)
    """Whether it has never been read."""
    activity: str = ""

    @property
    def name(self) -> str:
        return f"session {self.number}"

    @property
    def rest_file(self) -> Path:
        """A calibration, if its rest is another recording."""
        return self.path.with_name(f"{self.path.name.partition('.')[0]}.rest.json")

    @property
    def judged(self) -> Summary | None:
        """Its summary, if it has focus by which to be set beside other sessions."""
        return self.summary if self.summary and not (self.summary.unjudged or self.summary.lacks) else None

    @property
    def has_profile(self) -> bool:
        """Whether it can be set beside the person's usual, and teach it."""
        return bool(self.summary and self.summary.profile)

    @cached_property
    def profile(self) -> Profile:
        assert self.summary
        return replace(msgspec.json.decode(self.summary.profile, type=Profile), started=self.started)

    @property
    def has_rest(self) -> bool:
        return bool(self.summary and self.summary.has_own_rest) or self.told.rest in ("span", "other")

    @property
    def needs_nothing(self) -> bool:
        """Whether it is sound, and lacks focus only for want of a rest or a target."""
        return self.has_profile and not (
            self.has_rest or self.told.rest == "all" or (self.summary and self.summary.metric)
        )

    @property
    def series(self) -> tuple[Any, ...]:
        """Sessions that share this are of one activity and kind, and are asked about together."""
        assert self.summary
        return self.activity, self.summary.kind, self.summary.has_signal

    def recording(self) -> Recording:
        """With the rest that it was told of, so that `compare` needs no ``baseline`` for it."""
        return self.with_rest(self.as_saved())

    def as_saved(self) -> Recording:
        return load_eeg(self.path, self.told.reading)

    def whole(self) -> Recording:
        """As `recording`, but with the EEG of any pause."""
        return self.with_rest(load_eeg(self.path, self.told.reading, with_pauses=True))

    def as_input(self) -> Input:
        return Input(self.name, self.recording())

    def without_rest(self) -> tuple[Input, Span | None]:
        """To be measured from other days, with the part of it that is the session."""
        recording = self.as_saved()
        return Input(self.name, replace(recording, stored=None)), session_part(recording)

    def as_reference(self) -> Input:
        """For a live session. A target that it did not train toward, as after a failed calibration, is left behind."""
        recording = self.recording()
        if (
            (stored := recording.stored)
            and stored.baseline
            and not any(map(needs_target, stored.settings.get("metric", ())))
        ):
            bare = replace(stored, calibration=None, crop=stored.scored_part).with_blocks(stored.rests, ())
            recording = replace(recording, stored=bare)
        return Input(self.name, recording)

    def with_rest(self, recording: Recording) -> Recording:
        recording = replace(recording, started=self.started)
        if self.told.rest not in ("span", "other") or (recording.stored and recording.stored.has_baseline):
            return recording
        if self.told.rest == "other":
            rest = Calibration.load(self.rest_file)
            settings = {"metric": [served_in_place_of(WITH_REST.pooled, [rest.fits])]}
            return replace(recording, stored=Stored(settings, calibration=rest.to_json()))
        if not (span := parse_span(self.told.span)):
            raise NeurobisimError("say which part was rest, such as 0:00-1:00.")
        rests = blocks_in(recording, span)
        if (
            recording.duration - sum(min(end or inf, recording.duration) - start for start, end in rests)
            < SHORTEST_REMAINDER_S
        ):
            raise NeurobisimError(
                f"that rest leaves nothing of its {clock(int(recording.duration))}. If all of it is rest, say that."
            )
        stored = Stored({"metric": [WITH_REST.pooled]}, crop=(0.0, None))
        return replace(recording, stored=stored.with_blocks(rests, ()))

    def to_json(self) -> dict[str, Any]:
        own = ("number", "started", "imported", "note", "starred", "deleted", "activity")
        found = msgspec.structs.asdict(self.summary) if self.summary else {}
        found = {
            name: value for name, value in found.items() if name not in ("spot_values", "profile", "scored_by", "sizes")
        }
        facts = {name: getattr(self, name) for name in own} | {
            "path": str(self.path),
            "is_pending": not found,
            "needs_nothing": self.needs_nothing,
        }
        return dict(msgspec.to_builtins(facts | {"told": self.told} | found))


def damage_to(path: Path, found: Summary | None) -> Summary | None:
    """A summary that says so, if a file has gone or shrunk since it was read. It is not kept: the file may return."""
    for name, size in (found.sizes if found else {path.name: 0}).items():
        try:
            fault = "was cut short" * (os.stat(os.path.join(path.parent, name)).st_size < size)
        except OSError:
            fault = "is missing"
        if fault:
            remedy = "Put it back from a backup, or delete this session and import it again."
            return Summary(found.seconds if found else 0.0, unjudged=f"Its file, {name}, {fault}. {remedy}")
    return None


def session_part(recording: Recording) -> Span | None:
    """That of a saved session which is no calibration."""
    return recording.stored.scored_part if recording.stored else None


def aim_of(metrics: Sequence[str]) -> str:
    return metrics[0] if trains_band(metrics) else FOCUS


def when_words(started: str | None) -> str:
    """On this machine's clock, if its zone is known."""
    return f"{datetime.fromisoformat(started).astimezone():%Y-%m-%d %H:%M}" if started else "an unknown date"

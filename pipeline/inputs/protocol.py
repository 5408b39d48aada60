"""Protocol files: named, timed phases that cue the person and write markers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from ...devices.recording import MAX_DURATION_S, Recording, marker_name
from ...models.helpers.documents import read_toml, require_version, typed
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ...models.helpers.phases import END_SUFFIX
from ...models.rules.reading import rules_in
from ...models.rules.rule import Rule
from ..focus.needs import MAX_BASELINE_S, MIN_BASELINE_S
from .options.chosen import file_keys, from_table

VERSION = 1
MAX_PHASES = 10_000
BASELINE, TARGET = ROLES = ("baseline", "target")
"""What a phase can be to the calibration. Each is also a key of a phase, and the name of a ready-made one."""
CHECK = "check"
"""A short task that tries a kept calibration."""
MIN_BLOCK_S = 5.0
_ROUGHLY_S = 1.0


class _WrittenPhase(msgspec.Struct, forbid_unknown_fields=True):
    """A phase as it is written, or a group of them under ``phase``."""

    name: str = ""
    seconds: float | None = None
    cue: str | None = None
    feedback: bool | None = None
    baseline: bool = False
    target: bool = False
    repeat: Annotated[int, msgspec.Meta(ge=1)] = 1
    phase: list[_WrittenPhase] | None = None


class _ProtocolFile(msgspec.Struct, forbid_unknown_fields=True):
    name: str = ""
    about: str = ""
    sound: bool = False
    media: bool = False
    repeat: Annotated[int, msgspec.Meta(ge=1)] = 1
    phase: list[_WrittenPhase] = msgspec.field(default_factory=list)
    settings: dict[str, Any] = msgspec.field(default_factory=dict)
    rule: Any = None


@dataclass(frozen=True)
class Phase:
    name: str
    seconds: float
    cue: str = ""
    feedback: bool = True
    role: str | None = None

    @property
    def kind(self) -> str:
        """What the wearer is to do: rest, task, train or pause."""
        return "rest" if self.role == BASELINE else "task" if self.role else "train" if self.feedback else "pause"

    def __post_init__(self) -> None:
        low, high = (MIN_BLOCK_S, MAX_BASELINE_S) if self.role else (0.1, MAX_DURATION_S)
        if not low <= self.seconds <= high:
            raise NeurobisimError(
                f"the phase {self.name!r} must last from {low:g} to {high:g} s, not {self.seconds:g}."
            )


def baseline_phase(seconds: float, is_guided: bool = False) -> Phase:
    """A person's later rests must be like their first, so a guided one says what to do with the eyes."""
    if seconds < MIN_BASELINE_S:
        raise NeurobisimError(
            f"the baseline must last from {MIN_BASELINE_S:g} to {MAX_BASELINE_S:g} s, not {seconds:g}."
        )
    cue = "Baseline: sit still and relax with your eyes open." if is_guided else "Baseline: sit still and relax."
    return Phase(BASELINE, seconds, cue, feedback=False, role=BASELINE)


def target_phase(seconds: float) -> Phase:
    cue = "Task: count down from 1000 in sevens, silently and as fast as you can. Eyes open, jaw loose."
    return Phase(TARGET, seconds, cue, feedback=False, role=TARGET)


def role_seconds(phases: Iterable[Phase], role: str) -> float:
    return sum(phase.seconds for phase in phases if phase.role == role)


def check_lengths(phases: Sequence[Phase]) -> None:
    for role in ROLES:
        if (seconds := role_seconds(phases, role)) and not MIN_BASELINE_S - 0.01 <= seconds <= MAX_BASELINE_S:
            raise NeurobisimError(
                f"the {role} must last from {MIN_BASELINE_S:g} to {MAX_BASELINE_S:g} s in all, not {seconds:g}."
            )


def has_role(phases: Iterable[Phase], role: str) -> bool:
    return any(phase.role == role for phase in phases)


def marker_names(phases: Iterable[Phase]) -> Iterator[str]:
    """The markers that these phases will set."""
    for phase in phases:
        yield phase.name
        if phase.role:
            yield phase.name + END_SUFFIX


def _read(path: PathLike) -> _ProtocolFile:
    table = read_toml(path)
    require_version(table, VERSION, "protocol", path)
    return typed(table, _ProtocolFile, path)


def protocol_options(path: PathLike) -> dict[str, Any]:
    """Its ``[settings]``: what is trained and how it is rewarded."""
    return from_table(_read(path).settings, path, [*file_keys(), "feedback_hz", "reward_rate", "sham"])


def protocol_rules(path: PathLike) -> list[Rule]:
    return rules_in(read_toml(path), str(path))


def asked_of_the_page(path: PathLike) -> tuple[bool, bool]:
    """Sound, and the wearer's own video or music."""
    file = _read(path)
    return file.sound, file.media


def read_protocol(path: PathLike) -> list[Phase]:
    """The phases in order, with repeats written out."""
    file = _read(path)
    try:
        if not (phases := _expand(_WrittenPhase(repeat=file.repeat, phase=file.phase))):
            raise NeurobisimError("it has no [[phase]] with a name and seconds.")
        check_lengths(phases)
    except NeurobisimError as error:
        raise NeurobisimError(f"{Path(path)}: {error}") from error
    return phases


def _stored(text: str, source: str) -> _ProtocolFile:
    try:
        table = msgspec.toml.decode(text)
    except msgspec.DecodeError as error:
        raise NeurobisimError(f"{source}: its stored protocol is damaged ({error}).") from error
    require_version(table, VERSION, "protocol", source)
    return typed(table, _ProtocolFile, source)


def protocol_name(recording: Recording) -> str:
    """Of the one that it was recorded with, if that has a name."""
    with suppress(NeurobisimError):
        return marker_name(_stored((recording.shown and recording.shown.protocol) or "", recording.name).name)
    return ""


def unfinished_phases(recording: Recording) -> frozenset[str]:
    """If it ended before its protocol did: the names of the phases that were cut or still to come, in lower case."""
    if not (recording.shown and recording.shown.protocol and (begun := recording.shown.phases)):
        return frozenset()
    file = _stored(recording.shown.protocol, recording.name)
    planned = _expand(_WrittenPhase(repeat=file.repeat, phase=file.phase))
    left = Counter(phase.name for phase in planned) - Counter(phase.name for phase in begun)
    last = next((phase for phase in reversed(planned) if phase.name == begun[-1].name), None)
    is_cut = not last or (recording.length - begun[-1].position) / recording.sfreq < last.seconds - _ROUGHLY_S
    return frozenset(name.casefold() for name in (*left, *[begun[-1].name] * is_cut))


def _expand(entry: _WrittenPhase) -> list[Phase]:
    name, roles = marker_name(entry.name), [role for role in ROLES if getattr(entry, role)]
    if entry.phase is not None:
        if entry != _WrittenPhase(entry.name, repeat=entry.repeat, phase=entry.phase):
            raise NeurobisimError("a group of phases takes only a name and repeat. Give the other keys to its phases.")
        phases = [phase for inner in entry.phase for phase in _expand(inner)]
    elif not name or entry.seconds is None:
        raise NeurobisimError("each phase needs a name and seconds.")
    elif len(roles) > 1:
        raise NeurobisimError(f"the phase {name!r} cannot be both the baseline and the target.")
    else:
        cue = name if entry.cue is None else marker_name(entry.cue)
        phases = [Phase(name, entry.seconds, cue, not roles if entry.feedback is None else entry.feedback, *roles)]
    if entry.repeat * len(phases) > MAX_PHASES:
        raise NeurobisimError(f"repeat must give at most {MAX_PHASES:,} phases.")
    return phases * entry.repeat

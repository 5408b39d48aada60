"""Protocol files: named, timed phases that cue the person and write markers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...devices.recording import MAX_DURATION_S, marker_name
from ...models.documents import read_toml
from ...models.errors import NeurobisimError, require_known
from ...models.files import PathLike
from ..config.options import file_keys, from_table
from ..config.spans import END_SUFFIX
from ..focus.calibration import MAX_BASELINE_S
from ..focus.needs import MIN_BASELINE_S

VERSION = 1
MAX_PHASES = 10_000
BASELINE, TARGET = ROLES = ("baseline", "target")
"""What a phase can be to the calibration. Each is also a key of a phase, and the name of a ready-made one."""
_KEYS: dict[str, Any] = {
    "name": str,
    "seconds": int | float,
    "cue": str,
    "feedback": bool,
    "baseline": bool,
    "target": bool,
    "repeat": int,
    "phase": list,
}


@dataclass(frozen=True)
class Phase:
    name: str
    seconds: float
    cue: str = ""
    feedback: bool = True
    role: str | None = None

    def __post_init__(self) -> None:
        low, high = (MIN_BASELINE_S, MAX_BASELINE_S) if self.role else (0.1, MAX_DURATION_S)
        if not low <= self.seconds <= high:
            raise NeurobisimError(f"the phase {self.name!r} must last from {low:g} to {high:g} s, not {self.seconds}.")


def baseline_phase(seconds: float, is_guided: bool = False) -> Phase:
    """A person's later rests must be like their first, so a guided one says what to do with the eyes."""
    cue = "Baseline: sit still and relax" + " with your eyes open" * is_guided + "."
    return Phase(BASELINE, seconds, cue, feedback=False, role=BASELINE)


def target_phase(seconds: float) -> Phase:
    cue = "Task: count down from 1000 in sevens, silently and as fast as you can. Eyes open, jaw loose."
    return Phase(TARGET, seconds, cue, feedback=False, role=TARGET)


def has_role(phases: Iterable[Phase], role: str) -> bool:
    return any(phase.role == role for phase in phases)


def marker_names(phases: Iterable[Phase]) -> Iterator[str]:
    """The markers that these phases will set."""
    for phase in phases:
        yield phase.name
        if phase.role:
            yield phase.name + END_SUFFIX


def protocol_options(path: PathLike) -> dict[str, Any]:
    """Its ``[settings]``: what is trained and how it is rewarded."""
    table = read_toml(path).get("settings", {})
    if not isinstance(table, dict):
        raise NeurobisimError(f"{Path(path)}: settings must be a [settings] table.")
    return from_table(table, path, [*file_keys(), "feedback_hz", "reward_rate", "sham"])


def read_protocol(path: PathLike) -> list[Phase]:
    """The phases in order, with repeats written out."""
    table = read_toml(path)
    table.pop("settings", None)
    try:
        if table.pop("version", VERSION) != VERSION:
            raise NeurobisimError(f"this release reads protocol version {VERSION} only. Upgrade neurobisim.")
        phases = _expand({"phase": [], **table})
        if not phases:
            raise NeurobisimError("it has no [[phase]] with a name and seconds.")
        for role in ROLES:
            if sum(phase.role == role for phase in phases) > 1:
                raise NeurobisimError(f"only one phase can be the {role}, and it cannot repeat.")
    except NeurobisimError as error:
        raise NeurobisimError(f"{Path(path)}: {error}") from error
    return phases


def _expand(table: Any) -> list[Phase]:
    """A table is a phase, or a group of them under ``phase``."""
    if not isinstance(table, dict):
        raise NeurobisimError("each phase must be a [[phase]] table.")
    require_known(table, ("name", "repeat", "phase") if "phase" in table else _KEYS, "a phase")
    for key, value in table.items():
        if not isinstance(value, _KEYS[key]):
            raise NeurobisimError(f"{key} cannot be {value!r}.")
    if "phase" in table:
        phases = [phase for inner in table["phase"] for phase in _expand(inner)]
    elif marker_name(table.get("name", "")) and "seconds" in table:
        name, roles = marker_name(table["name"]), [role for role in ROLES if table.get(role)]
        if len(roles) > 1:
            raise NeurobisimError(f"the phase {name!r} cannot be both the baseline and the target.")
        cue, feedback = marker_name(table.get("cue", name)), table.get("feedback", not roles)
        phases = [Phase(name, table["seconds"], cue, feedback, *roles)]
    else:
        raise NeurobisimError("each phase needs a name and seconds.")
    repeat = table.get("repeat", 1)
    if repeat < 1 or repeat * len(phases) > MAX_PHASES:
        raise NeurobisimError(f"repeat must be 1 or more, and give at most {MAX_PHASES:,} phases.")
    return phases * repeat

"""Open whatever a command or a caller gives as an input."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...devices.pauses import without_pauses
from ...devices.readers import ReadOptions, read_recording
from ...devices.readers.events import with_events
from ...devices.readers.file_types import by_name, start_of_text
from ...devices.recording import Recording
from ...models.aut import read_aut
from ...models.budget import Budget
from ...models.cells import Cells, from_text, read_trits
from ...models.helpers.errors import NeurobisimError
from ...models.lts import LTS
from ...models.rules.given import is_rules
from ...models.sessions.track import Track
from ...models.terms import Process

_TRITS_TEXT = re.compile(r"[-0+.!\s]+")


@dataclass(frozen=True, eq=False)
class Input:
    name: str
    content: Recording | Track | LTS
    is_timed: bool = True
    """False for cells that do not say how long they are, and so last as long as the settings say."""
    original: dict[str, Any] | None = None
    """What a golden file with a margin holds beside its cells."""

    @property
    def eeg(self) -> Recording | None:
        """The content, if it is signal and not scores, cells or a system."""
        return self.content if isinstance(self.content, Recording) and not self.content.is_scores else None


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def is_raw(value: Any) -> bool:
    return "mne" in sys.modules and isinstance(value, sys.modules["mne"].io.BaseRaw)


def is_epochs(value: Any) -> bool:
    return "mne.epochs" in sys.modules and isinstance(value, sys.modules["mne.epochs"].BaseEpochs)


def is_array(value: Any) -> bool:
    """Alone, or in a pair with its rate."""
    return isinstance(value[0] if isinstance(value, tuple) and len(value) == 2 else value, np.ndarray)


def kind_of(path: Path) -> str:
    """``aut``, ``trits`` or ``recording``: by suffix for the first two, or else by content."""
    if (kind := by_name(path)) and kind.name in ("aut", "trits"):
        return kind.name
    text = start_of_text(path)
    if re.match(r"\s*des\s*\(", text):
        return "aut"
    body = re.sub(r"#[^\n]*", "", text)
    return "trits" if _TRITS_TEXT.fullmatch(body) and body.strip() and not re.search(r"^0\.0+\s", body) else "recording"


def load(value: Any, reading: ReadOptions, budget: Budget, default_name: str = "input") -> Input:
    found = _as_stored(value, reading, budget, default_name)
    return replace(found, content=without_pauses(found.eeg)) if found.eeg and found is not value else found


def _as_stored(value: Any, reading: ReadOptions, budget: Budget, default_name: str) -> Input:
    if isinstance(value, Input):
        return value
    if is_rules(value) and value:
        name = os.fspath(value) if is_path(value) else default_name
        raise NeurobisimError(f"{name}: is no session or system. Rules go to `refines`, as its --spec.")
    if is_path(value):
        if (kind := kind_of(Path(value))) == "trits":
            from .trits_file import read_track

            return Input(os.fspath(value), *read_track(value))
        return Input(os.fspath(value), read_aut(value, budget) if kind == "aut" else read_recording(value, reading))
    if isinstance(value, Recording):
        return Input(value.name, with_events(value, reading.events))
    if isinstance(value, LTS):
        return Input(default_name, value)
    if is_raw(value):
        from ...devices.readers.raw import from_raw

        return Input(
            default_name, with_events(from_raw(value, default_name, options=reading.for_mne()), reading.events)
        )
    if is_epochs(value) or is_array(value):
        from ...devices.readers.arrays import from_array, from_epochs

        if is_epochs(value):
            return Input(default_name, from_epochs(value, default_name, reading.for_mne()))
        values, sfreq = value if isinstance(value, tuple) else (value, reading.sfreq)
        return Input(default_name, with_events(from_array(values, sfreq, default_name, reading), reading.events))
    if isinstance(value, Process):
        return Input(default_name, value.lts())
    if isinstance(value, Track):
        return Input(value.name, value.bare())
    raise NeurobisimError(
        f"{default_name} cannot be a {type(value).__name__}. Give a path, an mne.io.Raw, mne.Epochs, (array, rate), "
        "a Recording, an Encoding, an LTS or a process term."
    )


def load_eeg(value: Any, reading: ReadOptions, with_pauses: bool = False) -> Recording:
    found = (_as_stored if with_pauses else load)(value, reading, Budget(), "input")
    if found.eeg is None:
        raise NeurobisimError(f"{found.name}: holds no EEG. Give a recording or a saved session.")
    return found.eeg


def load_all(values: Sequence[Any], names: Sequence[str], reading: ReadOptions, budget: Budget) -> list[Input]:
    """`.aut` files are read side by side. Under a time limit, any slow read is given up."""
    loads = [partial(load, value, reading, budget, name) for value, name in zip(values, names, strict=True)]
    if all(is_path(value) and kind_of(Path(value)) == "aut" for value in values):
        return budget.run(*loads)
    return [call() if budget.timeout is None else budget.run(call)[0] for call in loads]


def colours_of(value: Any) -> Cells:
    """Trits of states, from a `.trits` file, its text, or numbers."""
    if isinstance(value, str) and _TRITS_TEXT.fullmatch(value):
        return from_text(value)
    return read_trits(value) if is_path(value) else np.asarray(value)

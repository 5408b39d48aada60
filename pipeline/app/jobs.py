"""What the worker does. Each job takes the folder of a history, and gives JSON values."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from ...devices.store.database import copy_session
from ...devices.store.schema import SUFFIX
from ...devices.store.writer import save_session
from ...devices.stored import Stored
from ..answers.export import export as write_as
from ..answers.result import Result
from ..answers.witness.verify import verify
from ..person.history import importing, questions, settling
from ..person.history.entry import Entry, OwnerFacts
from ..person.history.pairs import compared, in_words
from ..person.history.store import Store

_Key = tuple[tuple[Path, OwnerFacts, bool], ...]
_MOST_WORDS = 500
_words: dict[_Key, dict[str, Any]] = {}
_latest: dict[_Key, Result] = {}
"""The last comparison, whose report or proof may be asked for next."""


def _key(a: Entry, b: Entry) -> _Key:
    return tuple((one.path, one.told, one.summary is None) for one in (a, b))


def _result(a: Entry, b: Entry) -> Result:
    if _key(a, b) not in _latest:
        _latest.clear()
        _latest[_key(a, b)] = compared(a, b)
    return _latest[_key(a, b)]


def _in_words(a: Entry, b: Entry) -> dict[str, Any]:
    if not (found := _words.get(_key(a, b))):
        found = in_words(a, b, _result)
        if found["is_drawn"] and len(_words) < _MOST_WORDS:
            _words[_key(a, b)] = found
    return found


def settle(store: Store) -> None:
    settling.settle_all(store)


def answers(store: Store, up_to: int | None = None) -> dict[str, Any]:
    sessions = store.newest()[::-1]
    numbers = [entry.number for entry in sessions]
    return questions.answers(sessions[: numbers.index(up_to) + 1] if up_to in numbers else sessions, _in_words)


def examine(store: Store, number: int) -> dict[str, Any]:
    return importing.examine(store, number).to_json()


def tell(store: Store, number: int, told: dict[str, Any]) -> dict[str, Any]:
    return settling.tell(store, number, msgspec.convert(told, OwnerFacts)).to_json()


def pair(store: Store, a: int, b: int) -> dict[str, Any]:
    entries = store.entry(a), store.entry(b)
    return _in_words(*entries) | {"entries": [entry.to_json() for entry in entries]}


def report(store: Store, a: int, b: int, output: str) -> list[str]:
    _result(store.entry(a), store.entry(b)).save_report(output)
    return []


def witness(store: Store, a: int, b: int, output: str) -> list[str]:
    _result(store.entry(a), store.entry(b)).save_witness(output)
    return []


def check(store: Store, a: int, b: int, output: str) -> dict[str, Any]:
    """The witness, by the checker, against the two files read anew."""
    witness(store, a, b, output)
    found = verify(output, store.entry(a).recording(), store.entry(b).recording())
    return {"valid": found.valid, "reason": "" if found else found.reason}


def export(store: Store, number: int, output: str) -> list[str]:
    """In the form that the suffix names, or else as the history has it. Returns what that form could not keep."""
    entry, suffix = store.entry(number), Path(output).suffix
    if not suffix:
        shutil.copyfile(entry.path, output)
    elif suffix != SUFFIX:
        return write_as(entry.recording(), output)
    elif entry.path.suffix == SUFFIX and entry.told == OwnerFacts():
        copy_session(entry.path, Path(output))
    else:
        recording = entry.recording()
        recording.require_signal("A session file")
        save_session(replace(recording, stored=recording.stored or Stored({})), "imported", output)
    return []


JOBS: dict[str, Callable[..., Any]] = {
    job.__name__: job for job in (settle, answers, examine, tell, pair, report, witness, check, export)
}

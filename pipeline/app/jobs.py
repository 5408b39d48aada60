"""What the worker does. Each job takes the folder of a history, and gives JSON values."""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from ...devices.store.database import copy_session
from ...devices.store.schema import SUFFIX
from ...devices.store.writer import save_session
from ...devices.stored import Stored
from ...models.helpers.errors import NeurobisimError
from ..answers.export import export as write_as
from ..answers.result import Result
from ..answers.witness.verify import verify
from ..inputs.channels import Header
from ..inputs.protocol import TARGET, has_role, protocol_options, read_protocol
from ..live.dry_run import rehearsal_options, rehearse
from ..person.history import importing, settling
from ..person.history.asking import answers_in, pair_in
from ..person.history.bands import within_a_session
from ..person.history.entry import Entry, OwnerFacts
from ..person.history.history import History
from ..person.history.pairs import compared, in_words
from ..person.history.scoring import score, stale
from ..person.history.store import Store
from ..person.history.teachers import Teachers
from ..person.kept import device_of
from ..person.person import Person

_Key = tuple[object, ...]
_MOST_WORDS, _SCORED_AT_ONCE, _MOST_TRIED = 500, 10, 12
_words: dict[_Key, dict[str, Any]] = {}
_latest: dict[_Key, Result] = {}
"""The last comparison, whose report or proof may be asked for next."""


def _key(a: Entry, b: Entry, teachers: Teachers) -> _Key:
    """All that their comparison depends on."""
    taught = [one for entry, other in ((a, b), (b, a)) if entry.summary for one in teachers.of_usual(entry, other)]
    own = [(one.path, one.told, one.activity, one.summary and one.summary.scored_by) for one in (a, b, *taught)]
    return (*own, teachers.aim)


def _result(a: Entry, b: Entry, teachers: Teachers) -> Result:
    if (key := _key(a, b, teachers)) not in _latest:
        _latest.clear()
        _latest[key] = compared(a, b, teachers)
    return _latest[key]


def _in_words(a: Entry, b: Entry, teachers: Teachers) -> dict[str, Any]:
    if not (found := _words.get(key := _key(a, b, teachers))):
        found = in_words(a, b, teachers, _result)
        if found["is_drawn"] and len(_words) < _MOST_WORDS:
            _words[key] = found
    return found


def settle(store: Store) -> None:
    """Scores a few at a time, the newest first, so that other jobs get their turn."""
    settling.settle_all(store)
    teachers = Teachers.of(store)
    score(store, teachers, stale(teachers, teachers.sessions[::-1])[:_SCORED_AT_ONCE])


def answers(store: Store, activity: str | None = None, up_to: int | None = None) -> dict[str, Any]:
    return answers_in(store, activity, up_to, _in_words)


def session(store: Store, number: int) -> dict[str, Any]:
    entry, _, teachers = pair_in(store, number, number)
    is_read = entry.summary and entry.summary.is_read
    return {"entry": entry.to_json()} | (within_a_session(entry, teachers) if is_read else {})


def examine(store: Store, number: int) -> dict[str, Any]:
    return importing.examine(store, number).to_json()


def tell(store: Store, number: int, told: dict[str, Any]) -> dict[str, Any]:
    return settling.tell(store, number, msgspec.convert(told, OwnerFacts)).to_json()


def _history(store: Store) -> History:
    """Nothing that was worked out of it stays in memory."""
    _words.clear()
    _latest.clear()
    return History(Person(store.folder.stem, store.folder.parent), store.is_practice)


def erase(store: Store, number: int) -> None:
    _history(store).erase(number)


def move(store: Store, number: int, person: str) -> dict[str, Any]:
    return _history(store).move(number, person).to_json()


def forget(store: Store) -> None:
    _history(store).forget()


def pair(store: Store, a: int, b: int) -> dict[str, Any]:
    first, second, teachers = pair_in(store, a, b)
    return _in_words(first, second, teachers) | {"entries": [first.to_json(), second.to_json()]}


def report(store: Store, a: int, b: int, output: str) -> list[str]:
    _result(*pair_in(store, a, b)).save_report(output)
    return []


def witness(store: Store, a: int, b: int, output: str) -> list[str]:
    _result(*pair_in(store, a, b)).save_witness(output)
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
        return write_as(entry.whole(), output)
    elif entry.path.suffix == SUFFIX and entry.told == OwnerFacts():
        copy_session(entry.path, Path(output))
    else:
        recording = entry.whole()
        recording.require_signal("A session file")
        save_session(replace(recording, stored=recording.stored or Stored({})), "imported", output)
    return []


def dry_run(store: Store, protocol: Path) -> list[dict[str, Any]]:
    """Over the latest sessions that have a raw signal. A training of focus goes by the person's calibration."""
    entries = (one for one in store.newest() if one.summary and one.summary.is_read and one.summary.has_signal)
    person, rows = Person(store.folder.stem, store.folder.parent), []
    is_of_focus = "metric" not in protocol_options(protocol) and not has_role(read_protocol(protocol), TARGET)
    for entry in islice(entries, _MOST_TRIED):
        row = {"number": entry.number, "started": entry.started, "activity": entry.activity}
        try:
            recording = replace(entry.as_saved(), name="It")
            board, device = Header.of(recording), device_of(recording.device or "")
            kept = (one.file for one in person.kept(store.is_practice) if is_of_focus and one.serves(board, device))
            rows.append(row | rehearse(recording, rehearsal_options(protocol, {"target": next(kept, None)})).to_json())
        except NeurobisimError as error:
            rows.append(row | {"error": re.sub("^It:", "It", str(error))})
    return rows


_OF_SESSIONS = (settle, answers, session, examine, tell, erase, move, forget, export, dry_run)
JOBS: dict[str, Callable[..., Any]] = {job.__name__: job for job in (*_OF_SESSIONS, pair, report, witness, check)}

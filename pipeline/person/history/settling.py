"""Bring an entry to its final form, whether its recording or its upload ended well or was killed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import msgspec

from ....devices.readers import ReadOptions
from ....devices.recording import may_share_a_sitting
from ....devices.store.database import copy_session
from ....devices.store.reader import read_outline
from ....devices.store.schema import SUFFIX
from ....models.helpers.errors import NeurobisimError
from ...cells.calibrating.state_source import rest_in
from ...inputs.defaults import WITH_REST, WITH_TARGET
from ...inputs.options.settings import DEFAULTS
from ..kept import STAND_INS
from ..person import PRACTICE
from .entry import Entry, OwnerFacts, Summary, when_words
from .store import Store
from .summing import as_told, is_to_come, summed_up

_YEARS = range(1971, 2200)


class Arrival:
    """A live session on its way into a history. One that is recorded elsewhere is copied when it ends."""

    def __init__(self, store: Store, path: Path, started: str) -> None:
        is_own = path.parent == store.folder
        self._store, self._file = store, path if is_own else store.new_file(SUFFIX)
        self._lock = store.lock(self._file)
        self._lock.acquire()
        self.number = store.add(self._file, started, origin=None if is_own else path.absolute())

    def end(self, path: Path) -> Entry | None:
        """``path`` is where it was saved in the end."""
        try:
            self._store.set_origin(self.number, None if path == self._file else path.absolute())
            return settle(self._store, self._store.entry(self.number))
        finally:
            self._lock.release()


def settle(store: Store, entry: Entry) -> Entry | None:
    """By whoever holds its lock. None if nothing of it was ever saved, and then it is taken off the list."""
    if entry.origin and entry.origin.exists():
        if not _is_still_there(entry, entry.origin):
            return _lost(store, entry)
        copy_session(entry.origin, entry.path)
        store.set_origin(entry.number, None)
    if entry.is_new and not (entry.path.exists() or entry.note or entry.starred):
        store.erase(entry)
        return None
    entry = summed_up(entry)
    if entry.imported and entry.is_new and (cause := _refusal(store, entry)):
        store.erase(entry)
        raise NeurobisimError(cause)
    store.settle(entry)
    return entry


def _refusal(store: Store, entry: Entry) -> str | None:
    """Why a file that was just imported is not kept."""
    assert entry.summary
    found, name = entry.summary, entry.imported
    if not found.is_read:
        return None if found.lacks else found.unjudged
    if found.is_controlled:
        return f"{name}: is of a study with a sham, and showing it could give the arm away."
    if not store.is_practice and (found.is_practice or _is_from_the_simulator(store, found)):
        return f"{name}: came from the simulator or a replay, so it belongs among the practice sessions."
    if twin := twin_in(store, found):
        return f"{name}: is already here, as {twin.name}{' among the deleted ones' if twin.deleted else ''}."
    return None


def twin_in(store: Store, found: Summary) -> Entry | None:
    entries = (*store.newest(), *store.newest(deleted=True))
    return next((one for one in entries if one.summary and one.summary.is_twin_of(found)), None)


def _is_from_the_simulator(store: Store, found: Summary) -> bool:
    """Whether it is an export of anyone's session there. What a replay played may well be a real one."""
    for folder in store.folder.parent.glob(f"*{PRACTICE}"):
        with suppress(NeurobisimError):
            if (twin := twin_in(Store(folder), found)) and twin.summary and twin.summary.headset in STAND_INS:
                return True
    return False


def _is_still_there(entry: Entry, origin: Path) -> bool:
    with suppress(NeurobisimError):
        return read_outline(origin).started == entry.started
    return False


def _lost(store: Store, entry: Entry) -> Entry:
    words = f"It was cut short, and {entry.origin} no longer holds it. If you have it elsewhere, import that."
    store.settle(entry := replace(entry, summary=Summary(unjudged=words)))
    return entry


@contextmanager
def holding(store: Store, entry: Entry) -> Iterator[Entry]:
    """The entry as it now is, which nobody else may record or read meanwhile."""
    try:
        held = store.lock(entry.path).acquire()
    except TimeoutError as error:
        raise NeurobisimError(f"{entry.name} is still being recorded or read. Try again when that is over.") from error
    with held:
        yield store.entry(entry.number)


def settle_all(store: Store) -> None:
    """Those that a killed program left, but for any that are still in another's hands."""
    for entry in store.unsettled():
        with suppress(NeurobisimError), holding(store, entry) as own:
            if own.origin and not (own.origin.exists() or own.path.exists()):
                _lost(store, own)
            elif not own.summary:
                settle(store, own)


def tell(store: Store, number: int, told: OwnerFacts) -> Entry:
    """What an imported file lacks. An answer that cannot serve raises, and changes nothing."""
    ReadOptions(told.sfreq, told.unit)
    if told.started is not None:
        _check_date(told.started)
    with holding(store, store.entry(number)) as entry:
        if not entry.imported:
            raise NeurobisimError(f"{entry.name} was recorded here, and knows its own date and rest.")
        told = msgspec.structs.replace(told, is_lent=told.is_lent and told.rest == "all")
        before = entry.rest_file.read_bytes() if entry.rest_file.exists() else None
        try:
            if told.rest == "other" and not (before and told.other == entry.told.other):
                _keep_rest(store.entry(told.other or 0), replace(entry, started=told.started or entry.started))
            store.settle(entry := summed_up(replace(entry, told=told), strict=True))
        except NeurobisimError:
            if before:
                entry.rest_file.write_bytes(before)
            raise
    if told.rest != "other":
        entry.rest_file.unlink(missing_ok=True)
    if before or told.rest == "other":
        lend_rests(store)
    return entry


def lend_rests(store: Store) -> None:
    """A recording is all rest for as long as another has it as that, unless its owner said so themselves."""
    taken = {one.told.other for one in (*store.newest(), *store.newest(deleted=True)) if one.told.rest == "other"}
    for one in store.rests():
        if (one.number in taken) != one.told.is_lent and (one.told.is_lent or not one.told.rest):
            is_lent = one.number in taken
            tell(store, one.number, msgspec.structs.replace(one.told, rest="all" if is_lent else None, is_lent=is_lent))


def _check_date(text: str) -> None:
    with suppress(ValueError):
        if is_to_come(text):
            raise NeurobisimError(
                f"the date {when_words(text)} is still to come. Give the day on which it was recorded."
            )
        if datetime.fromisoformat(text).year in _YEARS:
            return
    raise NeurobisimError(f"cannot read the date {text!r}. Write it as 2026-03-14T09:30.")


def _keep_rest(rest: Entry, entry: Entry) -> None:
    """As a calibration of the entry's own, so that it outlives the other recording."""
    if rest.number == entry.number:
        raise NeurobisimError("a recording cannot be its own rest. Name the part of it that was rest.")
    if not may_share_a_sitting(rest.started, entry.started):
        raise NeurobisimError(
            f"{rest.imported or rest.name}: is from {when_words(rest.started)}, and this one from "
            f"{when_words(entry.started)}. A rest must be of the same sitting."
        )
    try:
        recording = rest.recording()
        calibration = rest_in(recording).calibration(DEFAULTS, also=(WITH_TARGET, *WITH_REST))
    except NeurobisimError as error:
        raise NeurobisimError(as_told(error, rest)) from error
    calibration.save(entry.rest_file)

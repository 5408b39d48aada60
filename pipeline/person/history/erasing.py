"""Erasing all that is held of a session or a person, and handing a session to its owner."""

from __future__ import annotations

import shutil
from contextlib import suppress
from dataclasses import replace

import msgspec

from ....devices.store.database import copy_session, name_person
from ....devices.store.schema import SUFFIX
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.files import remove, replacing
from ..person import Person
from .entry import Entry
from .owned import SUFFIX as OWNED
from .settling import holding, lend_rests, settle, twin_in
from .store import Store


def erase(person: Person, store: Store, number: int) -> None:
    """With what it taught the person's calibrations. That goes first, so one that is cut short can be done again."""
    with holding(store, store.entry(number)) as entry:
        _erase_held(person, store, entry)


def _erase_held(person: Person, store: Store, entry: Entry) -> None:
    if entry.path.suffix == SUFFIX:
        recording = None
        with suppress(NeurobisimError):
            recording = entry.as_saved()
        person.unlearn(recording, entry.started, entry.summary.seconds if entry.summary else 0.0)
    store.erase(entry)
    store.vacuum()
    lend_rests(store)


def move(person: Person, store: Store, number: int, owner: Person, to: Store) -> Entry:
    """It is whole in the other history before it leaves this one."""
    with holding(store, store.entry(number)) as entry:
        if not (entry.summary and entry.path.exists()):
            raise NeurobisimError(f"{entry.name} has no whole file to move.")
        if twin := twin_in(to, entry.summary):
            raise NeurobisimError(f"{entry.name} is already there, as {twin.name}. Erase it here.")
        moved = _copied(store, entry, owner, to)
        _erase_held(person, store, entry)
    return moved


def _copied(store: Store, entry: Entry, owner: Person, to: Store) -> Entry:
    """Under the same name, which a header may give for its companions."""
    told, file = entry.told, to.new_file("").with_name(entry.path.name)
    told = msgspec.structs.replace(told, other=None, is_lent=False, rest=None if told.is_lent else told.rest)
    with to.lock(file):
        number = to.add(file, entry.started, imported=entry.imported)
        try:
            to.edit(number, entry.note, entry.starred, entry.deleted)
            to.name_activity([number], entry.activity)
            for own in sorted(store.files(entry), key=lambda own: own == entry.path):
                if own == entry.path and own.suffix == SUFFIX:
                    copy_session(own, file)
                    name_person(file, owner.key)
                elif not own.name.endswith((OWNED, "-wal", "-shm")):
                    with replacing(to.folder / own.name) as scratch:
                        shutil.copyfile(own, scratch)
            moved = settle(to, replace(to.entry(number), told=told, is_new=False))
        except BaseException:
            to.erase(to.entry(number))
            raise
    assert moved
    return moved


def forget(person: Person) -> None:
    """Both histories and every calibration, also those that were set aside."""
    stores = [Store(person.history_folder(practice)) for practice in (False, True)]
    for store in stores:
        unfinished: list[Entry] = []
        with suppress(NeurobisimError):  # a list that is damaged goes all the same
            unfinished = store.unsettled()
        for entry in unfinished:
            with holding(store, entry):  # it raises while that is being recorded
                continue
    for path in person.belongings():
        remove(path)

"""A history on disk: a folder of recordings, and an SQLite list of them. docs/stored-formats.md describes it."""

from __future__ import annotations

import json
import os
import sqlite3
import time
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from ....devices.recording import marker_name
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.files import private_folder, remove
from ..person import PRACTICE
from .entry import Entry, OwnerFacts, Summary, damage_to
from .listing import STEM, keep_history, keep_session, stem_of, upgrade

if TYPE_CHECKING:
    from filelock import BaseFileLock

EDITION = 4
"""Of the summaries. Raise it when they would come out differently, and each is worked out again."""
MOST_NOTE, MOST_ACTIVITY = 10_000, 60
_COLUMNS = "number, file, origin, imported, started, note, starred, deleted, told, edition, summary, activity"


@dataclass(frozen=True)
class Store:
    """Any number of threads and processes may use one at once. Reading makes nothing."""

    folder: Path

    @property
    def is_practice(self) -> bool:
        return self.folder.suffix == PRACTICE

    @property
    def _file(self) -> Path:
        return self.folder / "history.db"

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            private_folder(self.folder)
            with closing(sqlite3.connect(self._file, timeout=30)) as database, database:
                database.execute("PRAGMA secure_delete = ON")
                upgrade(database, self.folder)
                yield database
        except sqlite3.OperationalError as error:
            raise NeurobisimError(f"{self._file}: cannot be used ({error}). Check the disk.") from error
        except (sqlite3.DatabaseError, msgspec.MsgspecError) as error:
            raise NeurobisimError(
                f"{self._file}: is damaged ({error}). Delete it, and it is made again with all notes and stars."
            ) from error

    def _rows(self, query: str, *values: Any) -> list[Any]:
        if not self.folder.exists():
            return []
        with self._opened() as database:
            return database.execute(query, values).fetchall()

    def _entries(self, where: str, *values: Any) -> list[Entry]:
        return list(map(self._entry, self._rows(f"SELECT {_COLUMNS} FROM sessions WHERE {where}", *values)))

    def _entry(self, row: tuple[Any, ...]) -> Entry:
        number, file, origin, imported, started, note, starred, deleted, told, edition, summary, activity = row
        found = msgspec.json.decode(summary, type=Summary) if edition == EDITION else None
        said, path = msgspec.json.decode(told, type=OwnerFacts), self.folder / Path(file).name
        if found or (edition and not origin):
            found = damage_to(path, found) or found
        origin = origin and Path(os.fsdecode(origin))
        marks = note, bool(starred), bool(deleted)
        return Entry(
            number, path, started, imported, *marks, found, said, origin, is_new=edition == 0, activity=activity
        )

    def newest(self, count: int = -1, deleted: bool = False) -> list[Entry]:
        """Newest first. By default, all."""
        return self._entries("deleted = ? ORDER BY at DESC, number DESC LIMIT ?", deleted, count)

    def count(self, deleted: bool = False) -> int:
        return sum(count for (count,) in self._rows("SELECT count(*) FROM sessions WHERE deleted = ?", deleted))

    def unsettled(self) -> list[Entry]:
        """Those without a summary, newest first."""
        found = self._entries("deleted = 0 AND edition != ? ORDER BY at DESC", EDITION)
        return [entry for entry in found if not entry.summary]

    def lacking(self, count: int) -> list[Entry]:
        """The first that must still be told something."""
        return self._entries("deleted = 0 AND lacks ORDER BY at LIMIT ?", count)

    def rests(self) -> list[Entry]:
        """Imported ones that are rest throughout, or may yet turn out to be."""
        return self._entries("deleted = 0 AND may_be_rest ORDER BY at DESC")

    def entry(self, number: int) -> Entry:
        if not 0 < number < 1 << 62 or not (found := self._entries("number = ?", number)):
            raise NeurobisimError(f"there is no session {number} in this history.")
        return found[0]

    def activities(self) -> dict[str, int]:
        """How many sessions each has, the latest first. Those that have none are under the empty name."""
        return dict(
            self._rows("SELECT activity, count(*) FROM sessions WHERE deleted = 0 GROUP BY 1 ORDER BY max(at) DESC")
        )

    def activity_named(self, text: str) -> str:
        """As it was first written, whatever the letter case."""
        if len(name := marker_name(unicodedata.normalize("NFC", text))) > MOST_ACTIVITY:
            raise NeurobisimError(
                f"the name of an activity may have {MOST_ACTIVITY} characters, and this has {len(name)}."
            )
        return next((own for own in self.activities() if own.casefold() == name.casefold()), name)

    def name_activity(self, numbers: Iterable[int], activity: str) -> None:
        """All or none of them. The empty name takes it away. A target that is renamed whole stays the target."""
        name, entries = self.activity_named(activity), list(map(self.entry, numbers))
        with self._opened() as database:
            rows = [(name, entry.number) for entry in entries]
            database.executemany("UPDATE sessions SET activity = ? WHERE number = ?", rows)
            for entry in entries:
                keep_session(database, self.folder, entry.number)
        aim, gone = self.get("aim") or {}, {entry.activity for entry in entries} - self.activities().keys()
        if name and name not in aim.values() and len(renamed := gone & set(aim.values())) == 1:
            self.set("aim", {role: name if own in renamed else own for role, own in aim.items()})

    def get(self, key: str) -> Any:
        return next((json.loads(value) for (value,) in self._rows("SELECT value FROM meta WHERE key = ?", key)), None)

    def set(self, key: str, value: Any) -> None:
        with self._opened() as database:
            database.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))
            keep_history(database, self.folder)

    def new_file(self, suffix: str) -> Path:
        """The names are our own, so nothing that a user calls a file can choose a path."""
        return private_folder(self.folder) / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}{suffix}"

    def lock(self, file: Path) -> BaseFileLock:
        """Whoever records, receives or reads a file for its summary holds this. A killed process lets go of it."""
        from filelock import FileLock

        return FileLock(self._lock_file(file), timeout=0, mode=0o600, thread_local=False)

    def _lock_file(self, file: Path) -> Path:
        return self.folder / f".{stem_of(file.name)}.lock"

    def add(
        self, file: Path, started: str | None = None, origin: Path | None = None, imported: str | None = None
    ) -> int:
        """Before the file is whole, so that none is ever left out."""
        row = (file.name, origin and os.fsencode(origin), imported, started, moment(started))
        with self._opened() as database:
            query = "INSERT INTO sessions (file, origin, imported, started, at) VALUES (?, ?, ?, ?, ?)"
            keep_session(database, self.folder, number := database.execute(query, row).lastrowid or 0)
            return number

    def _update(self, number: int, **columns: Any) -> None:
        with self._opened() as database:
            settings = ", ".join(f"{name} = ?" for name in columns)
            database.execute(f"UPDATE sessions SET {settings} WHERE number = ?", (*columns.values(), number))
            keep_session(database, self.folder, number)

    def edit(
        self,
        number: int,
        note: str | None = None,
        starred: bool | None = None,
        deleted: bool | None = None,
        was: str | None = None,
    ) -> None:
        """``was`` is the note that the writer began from. If another has changed it since, both are kept."""
        now = self.entry(number).note
        if note and len(note) > MOST_NOTE:
            raise NeurobisimError(f"a note may have {MOST_NOTE:,} characters, and this one has {len(note):,}.")
        if note is not None and was is not None and now != was and now not in note:
            note = f"{now}\n{note}".strip()
        changes = {"note": note, "starred": starred, "deleted": deleted}
        if changes := {name: value for name, value in changes.items() if value is not None}:
            self._update(number, **changes)

    def set_origin(self, number: int, origin: Path | None) -> None:
        self._update(number, origin=origin and os.fsencode(origin))

    def settle(self, entry: Entry) -> None:
        """Keep its summary, its date and what it was told."""
        assert entry.summary
        told, summary = (msgspec.json.encode(one).decode() for one in (entry.told, entry.summary))
        is_same = entry.started is None is self.entry(entry.number).started
        dates = {} if is_same else {"started": entry.started, "at": moment(entry.started)}
        lacks = entry.summary.lacks
        is_untold = bool(entry.imported and entry.summary.is_read and not (entry.told.rest or entry.has_rest))
        marks = {"edition": EDITION, "lacks": bool(lacks), "may_be_rest": entry.told.rest == "all" or is_untold}
        self._update(entry.number, told=told, summary=summary, **marks, **dates)
        self._drop_lock(entry)

    def files(self, entry: Entry) -> list[Path]:
        """The recording, and all that belongs to it."""
        return list(self.folder.glob(f"{stem_of(entry.path.name)}*"))

    def erase(self, entry: Entry) -> None:
        """For good, with its note, and with whatever a killed export or upload left."""
        with self._opened() as database:
            database.execute("DELETE FROM sessions WHERE number = ?", (entry.number,))
            others = {stem_of(file) for (file,) in database.execute("SELECT file FROM sessions")}
            scratches = [one for one in self.folder.glob(".neurobisim-*") if not others & {*STEM.findall(one.name)}]
            for file in (*self.files(entry), *(one for one in scratches if not one.name.endswith("-protocol"))):
                remove(file)
            keep_history(database, self.folder)
        self._drop_lock(entry)

    def vacuum(self) -> None:
        """So that nothing erased stays in the list's free pages."""
        with self._opened() as database:
            database.execute("VACUUM")

    def _drop_lock(self, entry: Entry) -> None:
        with suppress(OSError):
            self._lock_file(entry.path).unlink()


def moment(started: str | None) -> float:
    """One without a date stands where it was added."""
    return datetime.fromisoformat(started).timestamp() if started else time.time()

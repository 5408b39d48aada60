"""The session file as an SQLite database: its address, its journal, and who else has it open.

While it is recorded it has a write-ahead log, so that no reader can hold up a commit. Each commit is copied from the
log into the file as soon as the readers allow, and a closed session has no log: the one file is the whole session.
"""

from __future__ import annotations

import itertools
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path, PurePath

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import replacing

_SIDE_FILES = ("-journal", "-wal", "-shm")
_WATCH_S = 1.2
"""Over two of a recorder's commits."""
_LOCK_WAIT_S, _HELD_BACK_S = 0.4, 2.0
_SLACK_BYTES = 1 << 16


def address(file: PurePath) -> str:
    """SQLite takes no host in an address, so a Windows network path goes into the path part."""
    uri = file.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def open_to_read(file: Path) -> sqlite3.Connection:
    """Write access lets SQLite finish or undo the commit that a crash interrupted."""
    file = file.resolve()
    mode = "mode=rw" if os.access(file, os.W_OK) else "mode=ro"
    if not (os.access(file.parent, os.W_OK) or any(Path(f"{file}{end}").exists() for end in _SIDE_FILES)):
        mode = "immutable=1"  # a session that was never closed would need a log made beside it
    return sqlite3.connect(f"{address(file)}?{mode}", uri=True, timeout=10, isolation_level=None)


def is_busy(error: sqlite3.Error) -> bool:
    return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


def _is_growing(file: Path) -> bool:
    """A recorder loses its lock if its own process opens the file too, so its commits are watched as well."""

    def stamps() -> list[int]:
        return [path.stat().st_mtime_ns for path in (file, Path(f"{file.resolve()}-wal")) if path.exists()]

    with file.open("rb") as stream:
        is_logged = stream.read(20)[18:] == b"\2\2"
    before = stamps()
    if not is_logged or time.time() - max(before) / 1e9 > 2 * _WATCH_S:
        return False
    time.sleep(_WATCH_S)
    return stamps() != before


def is_in_use(file: Path) -> bool:
    """Whether it is a database that a recorder, or any other program, holds."""
    if _is_growing(file):
        return True
    try:
        with closing(sqlite3.connect(file, timeout=0, isolation_level=None)) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            database.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        return is_busy(error)
    return False


def remove_side_files(file: Path) -> None:
    """Those of a file that is replaced would spoil the new one."""
    for end in _SIDE_FILES:
        Path(f"{file.resolve()}{end}").unlink(missing_ok=True)


def drop_log(database: sqlite3.Connection) -> bool:
    """Move all of the log into the file, and end it. False if another program has the file open."""
    try:
        database.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.OperationalError as error:
        if not is_busy(error):
            raise
        return False
    return True


def copy_session(file: Path, copy: Path) -> None:
    """As one whole file, also of a session that was never closed."""
    try:
        with replacing(copy) as scratch, closing(open_to_read(file)) as old, closing(sqlite3.connect(scratch)) as new:
            old.backup(new)
            drop_log(new)
    except sqlite3.Error as error:
        raise NeurobisimError(f"{file}: cannot be copied ({error}). Check the disk.") from error


def has_log(file: Path) -> bool:
    log = Path(f"{file.resolve()}-wal")
    return log.exists() and log.stat().st_size > 0


class GrowingFile:
    """A recorder's hold on its file. The file alone always opens, whoever reads it and however full the disk is."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._open()

    def _open(self) -> None:
        self._raw = self.path.open("r+b", buffering=0)
        self.database = sqlite3.connect(self.path, timeout=_LOCK_WAIT_S, check_same_thread=False)
        self.database.execute("SELECT 1 FROM meta").fetchall()  # from now on, others see that it is in use
        self._whole_at = time.monotonic()

    def _size(self) -> int:
        pages, page = (self.database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size"))
        return int(pages * page)

    def make_room(self, size: int) -> None:
        """Before a commit of about this many bytes. A copy from the log that ran out of room would tear the file."""
        wanted = self._size() + size + size // 4 + _SLACK_BYTES
        while (missing := wanted - self._raw.seek(0, os.SEEK_END)) > 0:
            self._raw.write(bytes(missing))

    def catch_up(self) -> None:
        """Copy the log into the file, as far as its readers allow."""
        _, logged, copied = self.database.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        if logged == copied:
            self._whole_at = time.monotonic()

    @property
    def is_held_back(self) -> bool:
        """Whether a reader has kept the log out of the file for a while."""
        return time.monotonic() - self._whole_at > _HELD_BACK_S

    def _is_at(self, path: Path) -> bool:
        return path.exists() and os.path.samestat(path.stat(), os.fstat(self._raw.fileno()))

    @property
    def is_gone(self) -> bool:
        """Whether it or its log was deleted, renamed or replaced."""
        return not (self._is_at(self.path) and Path(f"{self.path.resolve()}-wal").exists())

    def save_anew(self, beside: bool = False) -> None:
        """Put a whole copy in its place, or beside another file that has taken that. Readers keep the old one."""
        self._whole_at = time.monotonic()
        names = (self.path.with_stem(f"{self.path.stem}-{number}") for number in itertools.count(2))
        places = itertools.chain([] if beside else [self.path], names)
        path = next(one for one in places if self._is_at(one) or not one.exists())
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch, closing(sqlite3.connect(scratch)) as copy:
            self.database.backup(copy)
        remove_side_files(path if beside else self.path)
        self.close()
        self.path = path
        self._open()

    def end_log(self) -> bool:
        """Leave one file, without its spare room. False if another program has it open."""
        if not drop_log(self.database):
            return False
        self._raw.truncate(self._size())
        return True

    def close(self) -> None:
        self.database.close()
        self._raw.close()


def name_person(file: Path, person: str) -> None:
    """Say whose a closed session is, if it names anyone."""
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("PRAGMA secure_delete = ON")
        database.execute(
            "UPDATE meta SET value = json_set(value, '$.person', ?) "
            "WHERE key = 'shown' AND json_extract(value, '$.person') IS NOT NULL",
            (person,),
        )

"""The list of a history: making it, bringing it up to date, and making it again from what lies beside it."""

from __future__ import annotations

import json
import re
import sqlite3
from contextlib import suppress
from pathlib import Path

from ....devices.readers.file_types import by_name
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.progress import note
from ....models.helpers.words import plural
from .owned import COLUMNS, OF_HISTORY, SUFFIX, read_owned, write_owned

APPLICATION_ID, VERSION = 0x4E425348, 2
STEM = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")
_TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE sessions (
    number INTEGER PRIMARY KEY AUTOINCREMENT, file TEXT NOT NULL UNIQUE, origin BLOB, imported TEXT, started TEXT,
    at REAL NOT NULL, note TEXT NOT NULL DEFAULT '', starred INTEGER NOT NULL DEFAULT 0,
    deleted INTEGER NOT NULL DEFAULT 0, told TEXT NOT NULL DEFAULT '{}', edition INTEGER NOT NULL DEFAULT 0,
    lacks INTEGER NOT NULL DEFAULT 0, may_be_rest INTEGER NOT NULL DEFAULT 0, summary TEXT);
CREATE INDEX in_order ON sessions (deleted, at, number, edition, lacks, may_be_rest)
"""
_SINCE_1 = "ALTER TABLE sessions ADD COLUMN activity TEXT NOT NULL DEFAULT ''"


def stem_of(file: str) -> str:
    return file.partition(".")[0]


def keep_session(database: sqlite3.Connection, folder: Path, number: int) -> None:
    """Like the next, within the transaction that changed it, so that no other writer comes between."""
    for row in database.execute(f"SELECT {', '.join(COLUMNS)} FROM sessions WHERE number = ?", (number,)).fetchall():
        write_owned(folder / f"{stem_of(Path(row[1]).name)}{SUFFIX}", dict(zip(COLUMNS, row, strict=True)))


def keep_history(database: sqlite3.Connection, folder: Path) -> None:
    meta = dict(database.execute("SELECT key, value FROM meta WHERE key != 'notice'").fetchall())
    (last,) = database.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence").fetchone()
    write_owned(folder / OF_HISTORY, {"meta": meta, "last": last})


def upgrade(database: sqlite3.Connection, folder: Path) -> None:
    if (version := database.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
        raise NeurobisimError(
            f"{folder.name}: has history format {version}, newer than this release. Upgrade neurobisim."
        )
    if version == VERSION and (folder / OF_HISTORY).exists():
        return
    database.execute("BEGIN IMMEDIATE")
    if not (version := database.execute("PRAGMA user_version").fetchone()[0]):
        for statement in f"PRAGMA application_id = {APPLICATION_ID}; {_TABLES}".split(";"):
            database.execute(statement)
    if version < VERSION:
        database.execute(_SINCE_1)
        database.execute(f"PRAGMA user_version = {VERSION}")
    if not version:
        _take_in(database, folder)
    for (number,) in database.execute("SELECT number FROM sessions").fetchall():
        keep_session(database, folder, number)
    keep_history(database, folder)
    database.commit()


def _take_in(database: sqlite3.Connection, folder: Path) -> None:
    """All that a new list finds beside it. If there is anything, the old list was lost."""
    whole, restored = read_owned(folder / OF_HISTORY) or {}, set()
    database.executemany("INSERT INTO meta VALUES (?, ?)", whole.get("meta", {}).items())
    database.execute("INSERT INTO sqlite_sequence VALUES ('sessions', ?)", (whole.get("last", 0),))
    files = [file for file in sorted(folder.iterdir()) if STEM.fullmatch(stem_of(file.name))]
    query = f"INSERT INTO sessions ({', '.join(COLUMNS)}, edition) VALUES ({'?, ' * len(COLUMNS)}-1)"
    for file in (file for file in files if file.name.endswith(SUFFIX)):
        with suppress(KeyError, sqlite3.IntegrityError):
            database.execute(query, list(map((read_owned(file) or {}).__getitem__, COLUMNS)))
            restored.add(stem_of(file.name))
    bare = [file for file in files if by_name(file) and stem_of(file.name) not in restored]
    for file in bare:
        row = (file.name, None if file.suffix == ".nbs" else file.name, file.stat().st_mtime)
        database.execute("INSERT INTO sessions (file, imported, at, edition) VALUES (?, ?, ?, -1)", row)
    if restored or bare:
        count = plural(len(restored) + len(bare), "session")
        text = f"The list of this history was missing or empty, and was made again for {count}."
        text += f" The notes, stars and deletions of {len(restored)} were kept, and are as they were." * bool(restored)
        text += f" The notes and stars of {len(bare)} are lost, and any of those that was deleted is back." * bool(bare)
        database.execute("INSERT OR REPLACE INTO meta VALUES ('notice', ?)", (json.dumps(text),))
        note(text)

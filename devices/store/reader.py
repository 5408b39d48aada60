"""Read a session file, also one that is still being written or was never closed."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from ...models.helpers.errors import NeurobisimError
from ..readers.options import ReadOptions
from ..recording import Marker, Recording, check_size, marker_name
from ..stored import BegunPhase, FeedbackRecord, Stored
from . import schema
from .asides import asides_among
from .database import has_log, open_to_read

_CHUNKS_PER_QUERY = 64
"""Each query is its own short transaction, so that a recorder can keep its log short."""
_UNCLOSED = "The session is still being written, or ended without closing; it is read up to its last commit."
_IF_A_COPY = "If this is a copy, a -wal file beside the original holds more: open the original, then copy it again."


class Updates(NamedTuple):
    """Each update of feedback. ``value`` is NaN where none was shown."""

    position: NDArray[np.float64]
    is_on: NDArray[np.bool_]
    value: NDArray[np.float64]
    threshold: NDArray[np.float64]
    withheld: NDArray[np.str_]

    @classmethod
    def of(cls, rows: Sequence[tuple[Any, ...]]) -> Updates:
        position, is_on, value, threshold = np.array([row[:4] for row in rows], float).reshape(-1, 4).T
        return cls(position, is_on > 0, value, threshold, np.array([row[4] or "" for row in rows], str))


class Outline(NamedTuple):
    """A session without its samples. ``threshold`` is the last one of reward, if any was stored."""

    started: str
    updated: float
    path: Path
    stored: Stored
    shown: FeedbackRecord | None
    threshold: float | None


@contextmanager
def _opened(file: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(open_to_read(file)) as database:
            _upgrade(file, database)
            yield database
    except (sqlite3.Error, ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise NeurobisimError(f"{file}: is a damaged session file ({error}). Copy it again.") from error


def read(file: Path, options: ReadOptions | None = None) -> Recording:
    had_log = has_log(file)
    with _opened(file) as database:
        recording, is_closed = _read(file, database), _meta(database)["closed"]
    notes = [] if is_closed else [_UNCLOSED if had_log else f"{_UNCLOSED} {_IF_A_COPY}"]
    if has_log(file):
        notes.append(f"Part of it may be in {file.name}-wal. Copy that too, or close the programs that have it open.")
    return replace(recording, notes=(*notes, *recording.notes))


def read_outline(file: Path) -> Outline:
    with _opened(file) as database:
        meta = _meta(database)
        last = database.execute("SELECT threshold FROM feedback ORDER BY rowid DESC LIMIT 1").fetchone()
        return Outline(
            str(meta["started"]), float(meta.get("updated", 0)), file, *_how(database, meta), last and float(last[0])
        )


def read_feedback(file: Path) -> Updates:
    """Of a session that has ``shown``."""
    with _opened(file) as database:
        rows = database.execute(
            "SELECT position, is_on, value, threshold, withheld FROM feedback ORDER BY rowid"
        ).fetchall()
        return Updates.of(rows)


def _meta(database: sqlite3.Connection) -> dict[str, Any]:
    return {key: json.loads(value) for key, value in database.execute("SELECT key, value FROM meta")}


def _upgrade(file: Path, database: sqlite3.Connection) -> None:
    """Make any version look like the newest, in this connection only. The file stays as it is."""
    kind, version = (database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version"))
    if kind == schema.APPLICATION_ID and version > schema.VERSION:
        raise NeurobisimError(f"{file}: has session format {version}, newer than this release. Upgrade neurobisim.")
    added = {"phases", "feedback"} if version < 2 else set()
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if kind != schema.APPLICATION_ID or not tables | added >= schema.TABLES.keys():
        raise NeurobisimError(f"{file}: is an SQLite database, but not a neurobisim session.")
    database.execute("PRAGMA temp_store = MEMORY")
    for table in added:
        database.execute(f"CREATE TEMP TABLE {table} {schema.TABLES[table]}")


def _how(database: sqlite3.Connection, meta: dict[str, Any]) -> tuple[Stored, FeedbackRecord | None]:
    begun = database.execute("SELECT position, name, cue, feedback FROM phases ORDER BY rowid")
    phases = [BegunPhase(int(at), marker_name(name), marker_name(cue), bool(on)) for at, name, cue, on in begun]
    shown = replace(msgspec.convert(meta["shown"], FeedbackRecord), phases=phases) if meta.get("shown") else None
    return msgspec.convert(meta["encoding"], Stored), shown


def _read(file: Path, database: sqlite3.Connection) -> Recording:
    database.execute("BEGIN")
    meta = _meta(database)
    stored, shown = _how(database, meta)
    gaps = dict(database.execute("SELECT sample, lost FROM gaps").fetchall())
    markers = database.execute("SELECT position, name FROM markers ORDER BY position, rowid").fetchall()
    last = database.execute("SELECT first + length(stamps) / 8 FROM chunks ORDER BY first DESC LIMIT 1").fetchone()
    database.execute("COMMIT")
    total, width = last[0] if last else 0, len(meta["channels"])
    check_size(str(file), total, width)
    samples, done = np.empty((total, width), np.float32), 0
    while done < total:
        query = "SELECT first, samples FROM chunks WHERE first >= ? AND first < ? ORDER BY first LIMIT ?"
        for first, blob in database.execute(query, (done, total, _CHUNKS_PER_QUERY)).fetchall() or [(-1, b"")]:
            if first != done or not blob:
                raise ValueError(f"samples are missing after sample {done}")
            rows = np.frombuffer(blob, schema.SAMPLE_TYPE).reshape(-1, width)
            samples[done : done + len(rows)] = rows
            done += len(rows)
    software = ", ".join(f"{name} {meta['versions'].get(name)}" for name in ("neurobisim", "brainflow"))
    notes = []
    if meta.get("suspected_gap"):
        gaps.update([meta["suspected_gap"]])
        notes.append("The last gap was not yet confirmed; its length is the estimate at the last commit.")
    if any(sample < 0 or lost < 1 for sample, lost in gaps.items()):
        raise ValueError("a gap is negative")
    return Recording(
        samples,
        float(meta["sfreq"]),
        tuple(map(str, meta["channels"])),
        str(file),
        "session",
        np.array(sorted(gap for gap in gaps.items() if gap[0] < total), np.int64).reshape(-1, 2),
        marked := tuple(Marker(int(position), marker_name(name)) for position, name in markers),
        tuple(map(float, meta["rails"])),
        bool(meta["named"]),
        tuple(notes),
        stored=stored,
        device=f"{meta['board']} ({software})",
        started=str(meta["started"]),
        shown=shown,
        asides=asides_among(marked, shown, meta.get("noted"), meta["board"]),
    )

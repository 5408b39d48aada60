"""Write a session as it happens. A thread commits twice a second, so the disk never holds up acquisition."""

from __future__ import annotations

import json
import platform
import sqlite3
import threading
import time
from contextlib import closing, suppress
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike, replacing
from ...models.helpers.version import VERSION
from ..boards.stream import Chunk, StreamInfo
from ..recording import Recording, positions_of
from . import schema
from .database import GrowingFile, has_log, is_busy, remove_side_files
from .guard import check_outputs

COMMIT_EVERY_S = 0.5
_ROW_BYTES = 100
_CLOSE_ATTEMPTS = 5
_BLOCKED_S = 2.0
_BACKLOG_VALUES = 100_000


def library_versions() -> dict[str, str]:
    found = {"neurobisim": VERSION, "python": platform.python_version()}
    for name in ("brainflow", "mne", "numpy", "scipy"):
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found


def check_session_name(path: PathLike) -> None:
    if Path(path).suffix.lower() in (".edf", ".bdf", ".fif", ".csv", ".trits", ".aut"):
        raise NeurobisimError(
            f"{path}: sessions are saved as {schema.SUFFIX}. `neurobisim export` converts one afterwards."
        )


class Rows(Protocol):
    """What a session's course is written to."""

    def add(self, table: str, *row: Any) -> None: ...

    def set(self, key: str, value: Any) -> None: ...


class SessionWriter:
    """Rows are queued at once and committed together, so the file always holds a consistent past."""

    def __init__(self, path: PathLike, info: StreamInfo, meta: dict[str, Any], overwrite: bool = False) -> None:
        self.path, self._sfreq, self.times_moved = Path(path), info.sfreq, 0
        self.lock = threading.RLock()
        """Held around rows that must be committed together."""
        self._chunks: list[Chunk] = []
        self._rows: dict[str, list[tuple[Any, ...]]] = {table: [] for table in schema.TABLES if table != "chunks"}
        self._saved = self._backlog = 0
        self._error: Exception | None = None
        self._committed = time.monotonic()
        self._is_locked = False
        self._wake, self._closing = threading.Event(), False
        described = {key: getattr(info, key) for key in ("board", "sfreq", "channels", "rails", "named")}
        self.started = datetime.now(UTC).isoformat(timespec="seconds")
        self._create(
            {**described, "started": self.started, "versions": library_versions(), "closed": False, **meta}, overwrite
        )
        self._thread = threading.Thread(target=self._run, name="session-writer", daemon=True)
        self._thread.start()

    def _create(self, meta: dict[str, Any], overwrite: bool) -> None:
        """The file appears under its name only once it is whole."""
        try:
            with replacing(self.path) as scratch:
                with closing(sqlite3.connect(scratch)) as database, database:
                    database.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
                    database.execute(f"PRAGMA user_version = {schema.VERSION}")
                    database.execute("PRAGMA journal_mode = WAL")
                    database.execute("BEGIN")
                    for table, columns in schema.TABLES.items():
                        database.execute(f"CREATE TABLE {table} {columns}")
                    database.executemany(
                        "INSERT INTO meta VALUES (?, ?)", [(k, json.dumps(v, default=vars)) for k, v in meta.items()]
                    )
                check_outputs({"session": self.path}, overwrite=overwrite)
                remove_side_files(self.path)
            self._file = GrowingFile(self.path.absolute())
        except sqlite3.Error as error:
            raise NeurobisimError(
                f"{self.path}: cannot be written ({error}). Check the folder and the disk."
            ) from error

    def add_samples(self, chunk: Chunk) -> None:
        with self.lock:
            self._chunks.append(chunk)
            self._backlog += chunk.samples.size
        if self.is_behind:
            self._wake.set()

    def add(self, table: str, *row: Any) -> None:
        with self.lock:
            self._rows[table].append(row)

    def set(self, key: str, value: Any) -> None:
        self.add("meta", key, json.dumps(value, default=vars))

    @property
    def is_behind(self) -> bool:
        """Whether a source that can wait should."""
        return self._backlog > _BACKLOG_VALUES and not self._is_locked

    @property
    def is_blocked(self) -> bool:
        """Whether another program has held a write lock for a while. Rows then wait in memory."""
        return self._is_locked and time.monotonic() - self._committed > _BLOCKED_S

    def check(self) -> None:
        if self._error:
            remedy = "Close the program that has it open." if self._is_locked else "Free some disk space."
            log = f" Keep {self.path.name}-wal beside it, which holds the last of them." if has_log(self.path) else ""
            raise NeurobisimError(
                f"{self.path}: recording stopped because the file cannot be written ({self._error}). The first "
                f"{self._saved / self._sfreq:.0f} s are saved and readable.{log} {remedy}"
            ) from self._error

    def close(self) -> None:
        self.set("closed", True)
        self._closing = True
        self._wake.set()
        self._thread.join()
        self.check()

    def _run(self) -> None:
        try:
            while not self._closing:
                self._wake.wait(COMMIT_EVERY_S)
                self._wake.clear()
                self.set("updated", time.time())
                self._follow()
                if self._commit() and self._file.is_held_back:
                    self._leave_readers()
            self._finish()
        except Exception as error:
            with suppress(sqlite3.Error, OSError):
                self._file.end_log()
            self._file.close()
            self._error = error
        else:
            self._file.close()

    def _follow(self) -> None:
        """Save it anew if it has gone from its place."""
        if self._file.is_gone:
            self._move(beside=False)

    def _move(self, beside: bool) -> None:
        self._file.save_anew(beside)
        self.path, self.times_moved = self.path.with_name(self._file.path.name), self.times_moved + 1

    def _leave_readers(self) -> bool:
        """False where an open file cannot be replaced, as on Windows, or no copy fits. The log then holds the rest."""
        with suppress(NeurobisimError, sqlite3.Error):
            self._file.save_anew()
            return True
        return False

    def _finish(self) -> None:
        """Leave one whole file, whoever has it open."""
        self._follow()
        if not any(self._commit() for _ in range(_CLOSE_ATTEMPTS)):
            if not self._leave_readers():
                self._move(beside=True)
            self._commit()
        if not self._file.end_log() and self._leave_readers():
            self._file.end_log()

    def _commit(self) -> bool:
        """False if another program holds a write lock; the rows then stay queued."""
        database = self._file.database
        with self.lock:
            chunks, rows = self._chunks[:], {table: queued[:] for table, queued in self._rows.items()}
        sizes = [chunk.samples.size * 4 + 16 * len(chunk.stamps) for chunk in chunks]
        sizes += [_ROW_BYTES + len(str(row[-1])) for queued in rows.values() for row in queued]
        self._file.make_room(sum(sizes))
        try:
            with database:
                if chunks:
                    types = {"samples": schema.SAMPLE_TYPE, "stamps": schema.STAMP_TYPE, "counts": schema.COUNT_TYPE}
                    blobs = [
                        np.concatenate([getattr(c, k) for c in chunks], dtype=t).tobytes() for k, t in types.items()
                    ]
                    database.execute("INSERT INTO chunks VALUES (?, ?, ?, ?)", (self._saved, *blobs))
                for table, queued in rows.items():
                    if queued:
                        database.executemany(
                            f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(queued[0]))})", queued
                        )
        except sqlite3.OperationalError as error:
            self._is_locked = is_busy(error)
            if not self._is_locked:
                raise
            database.rollback()
            return False
        with self.lock:
            del self._chunks[: len(chunks)]
            for table, queued in rows.items():
                del self._rows[table][: len(queued)]
            self._saved += sum(len(chunk.stamps) for chunk in chunks)
            self._backlog -= sum(chunk.samples.size for chunk in chunks)
        self._committed, self._is_locked = time.monotonic(), False
        self._file.catch_up()
        return True


def save_session(recording: Recording, board: str, path: PathLike) -> None:
    """A whole recording with its `Stored` and its date, at once."""
    meta: dict[str, Any] = {"encoding": recording.stored, "noted": sorted(recording.asides)}
    meta |= {"started": recording.started} if recording.started else {}
    info = StreamInfo(board, recording.sfreq, recording.channels, recording.rails, recording.named)
    positions = positions_of(np.arange(recording.n_samples), recording.gaps)
    with closing(SessionWriter(path, info, meta)) as writer, writer.lock:
        writer.add_samples(Chunk(recording.samples, positions / recording.sfreq, positions))
        for table, rows in (("gaps", recording.gaps.tolist()), ("markers", recording.markers)):
            for row in rows:
                writer.add(table, *row)

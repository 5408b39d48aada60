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
from typing import Any

import numpy as np

from ...models.errors import NeurobisimError
from ...models.files import PathLike, replacing
from ...models.version import VERSION
from ..boards.stream import Chunk, StreamInfo
from ..recording import Recording, positions_of
from . import schema
from .database import drop_log, is_busy, remove_side_files, take_over
from .guard import check_outputs

COMMIT_EVERY_S = 0.5
_LOCK_WAIT_S = 0.4
_CLOSE_ATTEMPTS = 5
_BLOCKED_S = 2.0
_BACKLOG_VALUES = 1_000_000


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


class SessionWriter:
    """Rows are queued at once and committed together, so the file always holds a consistent past."""

    def __init__(self, path: PathLike, info: StreamInfo, meta: dict[str, Any], overwrite: bool = False) -> None:
        self.path, self._sfreq = Path(path), info.sfreq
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
        started = datetime.now(UTC).isoformat(timespec="seconds")
        self._create(
            {**described, "started": started, "versions": library_versions(), "closed": False, **meta}, overwrite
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
                check_outputs([self.path], overwrite=overwrite)
                remove_side_files(self.path)
            self._database = sqlite3.connect(self.path, timeout=_LOCK_WAIT_S, check_same_thread=False)
            self._database.execute("SELECT 1 FROM meta").fetchall()  # from now on, others see that it is in use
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
            raise NeurobisimError(
                f"{self.path}: recording stopped because the file cannot be written ({self._error}). The first "
                f"{self._saved / self._sfreq:.0f} s are saved and readable. {remedy}"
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
                self._commit()
            self._finish()
        except Exception as error:
            self._error = error
        finally:
            self._database.close()

    def _finish(self) -> None:
        """Leave one whole file, whoever has it open."""
        is_saved = any(self._commit() for _ in range(_CLOSE_ATTEMPTS))
        if is_saved and (not self.path.exists() or drop_log(self._database)):  # one that was moved is left as it is
            return
        try:
            self._database = take_over(self._database, self.path)
        except (NeurobisimError, sqlite3.Error):
            if is_saved:  # as on Windows, where an open file cannot be replaced: the log beside it holds the rest
                return
            raise
        self._commit()

    def _commit(self) -> bool:
        """False if another program holds a write lock; the rows then stay queued."""
        database = self._database
        with self.lock:
            chunks, rows = self._chunks[:], {table: queued[:] for table, queued in self._rows.items()}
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
        database.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
        return True


def save_session(recording: Recording, board: str, path: PathLike) -> None:
    """A whole recording with its `Stored`, at once."""
    info = StreamInfo(board, recording.sfreq, recording.channels, recording.rails, recording.named)
    positions = positions_of(np.arange(recording.n_samples), recording.gaps)
    with closing(SessionWriter(path, info, {"encoding": recording.stored})) as writer, writer.lock:
        writer.add_samples(Chunk(recording.samples, positions / recording.sfreq, positions))
        for table, rows in (("gaps", recording.gaps.tolist()), ("markers", recording.markers)):
            for row in rows:
                writer.add(table, *row)

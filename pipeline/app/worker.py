"""A second process for all that is heavy, so that nothing a viewer asks for can slow a recording."""

from __future__ import annotations

import os
import signal
import threading
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor

from ...models.helpers.errors import NeurobisimError, describe

_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1", "PYTHONSAFEPATH": "1", "MPLBACKEND": "agg"}


class Worker:
    def __init__(self) -> None:
        self._turn, self._is_closed = threading.Lock(), False
        self._lifeline = Pipe(duplex=False)
        self._pool = self._started()

    def _started(self) -> ProcessPoolExecutor:
        pool = ProcessPoolExecutor(1, initializer=_prepare, initargs=self._lifeline[:1], env=_ENVIRONMENT)
        pool.submit(int)  # so that the imports are done before anyone waits for them
        return pool

    def run(self, job: str, folder: Path, *arguments: Any) -> Any:
        """A function of `jobs`, one at a time. If the process dies of one, the next gets another."""
        with self._turn:
            if self._is_closed:
                raise NeurobisimError("the app is closing.")
            try:
                future = self._pool.submit(_do, job, folder, *arguments)
            except BrokenProcessPool:
                self._pool = self._started()
                future = self._pool.submit(_do, job, folder, *arguments)
            try:
                return future.result()
            except BrokenProcessPool as error:
                raise NeurobisimError("the work on it stopped, perhaps for want of memory. Nothing is lost.") from error

    def close(self) -> None:
        self._is_closed = True
        self._lifeline[1].close()
        with self._turn:
            self._pool.shutdown(kill_workers=True)
            self._lifeline[0].close()


def _prepare(lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the app's to act on
    with suppress(AttributeError, OSError):
        os.nice(10)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # libraries print
    threading.Thread(target=_end_with_the_app, args=(lifeline,), daemon=True).start()
    from . import jobs  # noqa: F401


def _end_with_the_app(lifeline: Connection) -> None:
    """Nothing is ever sent. The pipe closes however the app ends."""
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(0)


def _do(job: str, folder: Path, *arguments: Any) -> Any:
    from .jobs import JOBS, Store

    try:
        return JOBS[job](Store(folder), *arguments)
    except Exception as error:
        raise NeurobisimError(describe(error)) from None

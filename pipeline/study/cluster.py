"""Run tasks on a Dask cluster."""

from __future__ import annotations

import logging
import os
import queue
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.progress import note
from .cache import code_digest, content_digest
from .discovery import SessionFile
from .outcome import Outcome
from .tasks import Task, run_task

_CONNECT_WAIT_S = 10
_LOOK_EVERY_S = 1.0
WORKER_WAIT_S = 30.0


def _on_worker(task: Task, code: str, contents: list[str | None]) -> Outcome:
    """Refuse to answer for other code or another file than the client has."""
    if code_digest() != code:
        return Outcome(
            error=f"{task.entry.path}: a worker has other versions of neurobisim or its libraries. Install the same."
        )
    if [content_digest(entry) for entry in task.entries] != contents:
        return Outcome(error=f"{task.entry.path}: a worker does not see the same file at this path. Share the folder.")
    return run_task(task)


def on_cluster(
    tasks: Sequence[Task], address: str, digests: dict[SessionFile, str | None]
) -> Iterator[tuple[int, Outcome]]:
    """Each task's index and outcome, as it arrives."""
    try:
        from distributed import Client
    except ImportError as error:
        raise NeurobisimError("--scheduler needs Dask. In the project's folder, run: pip install '.[dask]'") from error
    try:
        client = Client(address, timeout=_CONNECT_WAIT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NeurobisimError(
            f"no Dask scheduler answers at {address} ({error}). Start it with `dask scheduler`."
        ) from error
    with _quiet(), client:
        futures: dict[Any, int] = {}
        done: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for index, task in enumerate(tasks):
            contents = [digests[entry] for entry in task.entries]
            future = client.submit(_on_worker, task.within(os.getcwd()), code_digest(), contents, pure=False)
            futures[future] = index
            future.add_done_callback(done.put)
        for _ in tasks:
            future = _next_done(done, client, address)
            try:
                outcome = future.result()
            except Exception as error:  # the scheduler gave up on it, after it had ended several workers
                if future.cancelled():
                    raise _lost(address) from error
                _count_workers(client, address)
                outcome = Outcome(error=f"{tasks[futures[future]].entry.path}: failed on the cluster ({error!r}).")
            yield futures[future], outcome


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback for a lost scheduler, which our own error names."""
    loggers = [logging.getLogger(name) for name in ("distributed.client", "distributed.utils", "distributed.core")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def _lost(address: str) -> NeurobisimError:
    return NeurobisimError(
        f"the Dask scheduler at {address} stopped answering. Start it again; the files that are done stay in the cache."
    )


def _count_workers(client: Any, address: str) -> int:
    try:
        return len(client.nthreads(callback_timeout=_CONNECT_WAIT_S))
    except Exception as error:  # a closed client or connection raises one of several types
        raise _lost(address) from error


def _next_done(done: queue.SimpleQueue[Any], client: Any, address: str) -> Any:
    """A cluster may start workers only once it has tasks, so having none is an error only after a while."""
    idle_since = None
    while True:
        try:
            return done.get(timeout=_LOOK_EVERY_S)
        except queue.Empty:
            if _count_workers(client, address):
                idle_since = None
            elif idle_since is None:
                idle_since = time.monotonic()
                note(f"The Dask scheduler at {address} has no workers. Waiting up to {WORKER_WAIT_S:g} s for one.")
            elif time.monotonic() - idle_since >= WORKER_WAIT_S:
                raise NeurobisimError(
                    f"the Dask scheduler at {address} has no workers. Start some with `dask worker {address}`."
                ) from None

"""Run tasks through the cache, on this machine's cores or on a Dask cluster."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from .cache import Cache, content_digest
from .cluster import on_cluster
from .discovery import SessionFile
from .outcome import Outcome
from .tasks import Task, run_task

Progress = Callable[[int, int], None]
"""Called with the files done and the files in all."""

Done = TypeVar("Done")
_WORTH_PROCESSES = 8


def _numbered(index: int, call: Callable[[], Done]) -> tuple[int, Done]:
    return index, call()


def on_cores(calls: Sequence[Callable[[], Done]], jobs: int | None) -> Iterator[tuple[int, Done]]:
    """Each one's index and result, as they are done."""
    if jobs == 1 or (jobs is None and len(calls) < _WORTH_PROCESSES):
        yield from map(_numbered, range(len(calls)), calls)
        return
    from joblib import Parallel, delayed

    parallel = Parallel(jobs or -1, return_as="generator_unordered", batch_size=1)
    yield from parallel(delayed(_numbered)(index, call) for index, call in enumerate(calls))


def _stamp(entry: SessionFile) -> Any:
    try:
        return [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in map(Path.stat, entry.files())]
    except OSError:
        return None


class TaskRunner:
    def __init__(
        self, tasks: Sequence[Task], folder: Path | None, jobs: int | None, scheduler: str | None, progress: Progress
    ) -> None:
        entries = list({entry: None for task in tasks for entry in task.entries}) if folder or scheduler else []
        self._stamps = {entry: _stamp(entry) for entry in entries}
        with ThreadPoolExecutor(jobs or os.cpu_count()) as pool:
            self._digests = dict(zip(entries, pool.map(content_digest, entries), strict=True))
        self.cache = Cache(folder, self._digests)
        self._jobs, self._scheduler, self._progress = jobs, scheduler, progress

    def run(self, tasks: Sequence[Task]) -> list[Outcome]:
        outcomes = [self.cache.get(task) for task in tasks]
        missing = [index for index, outcome in enumerate(outcomes) if outcome is None]
        todo, done = [tasks[index] for index in missing], len(tasks) - len(missing)
        if todo:
            self._progress(done, len(tasks))
            if self._scheduler:
                results = on_cluster(todo, self._scheduler, self._digests)
            else:  # a worker that is reused may have started elsewhere
                results = on_cores([partial(run_task, task.within(os.getcwd())) for task in todo], self._jobs)
            for count, (index, outcome) in enumerate(results, done + 1):
                task = todo[index]
                self.cache.put(task, outcome, all(self._stamps.get(entry) == _stamp(entry) for entry in task.entries))
                outcomes[missing[index]] = outcome
                self._progress(count, len(tasks))
        return list(filter(None, outcomes))

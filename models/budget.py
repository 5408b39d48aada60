"""Time and size limits of one decision."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .helpers.errors import NeurobisimError

DEFAULT_MAX_STATES = 2_000_000


class Undecided(Exception):
    """No verdict can be given. The message is the reason of the `unknown` verdict."""


@contextmanager
def limits_as_errors() -> Iterator[None]:
    """For operations that have no `unknown` to return."""
    try:
        yield
    except Undecided as reason:
        raise NeurobisimError(str(reason)) from reason


class Budget:
    """A deadline and a cap on constructed states. Compiled loops poll ``stop[0]``."""

    def __init__(self, timeout: float | None = None, max_states: int = DEFAULT_MAX_STATES) -> None:
        self.timeout = timeout
        self.max_states = max_states
        self.stop = np.zeros(1, np.int32)
        self._deadline = math.inf if timeout is None else time.monotonic() + timeout

    def check(self) -> None:
        if time.monotonic() >= self._deadline:
            raise Undecided(f"The time limit of {self.timeout:g} s was reached. Raise --timeout.")
        if self.stop[0]:
            raise Undecided("The work was interrupted.")

    def check_size(self, size: int, what: str) -> None:
        self.check()
        if size > self.max_states:
            raise Undecided(f"{what} passed the state limit of {self.max_states:,}. Raise --max-states.")

    def run(self, *calls: Callable[[], Any]) -> list[Any]:
        """Run calls side by side in threads, raising ``stop`` at the deadline or on Ctrl-C."""
        results: list[Any] = [None] * len(calls)
        errors: dict[int, BaseException] = {}

        def work(index: int) -> None:
            try:
                results[index] = calls[index]()
            except BaseException as error:
                errors[index] = error

        self.check()
        threads = [threading.Thread(target=work, args=(i,), name="budget", daemon=True) for i in range(len(calls))]
        for thread in threads:
            thread.start()
        try:
            for thread in threads:
                while thread.is_alive():
                    thread.join(0.02)
                    self.check()
        except BaseException:
            self.stop[0] = 1
            for thread in threads:
                thread.join(0.5)
            raise
        if errors:
            raise errors[min(errors)]
        return results

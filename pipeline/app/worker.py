"""A second process for all that is heavy, so that nothing a viewer asks for can slow a recording.

It takes a line of JSON and gives one back. When its input closes, as it does however the app ends, it stops.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from ...models.helpers.errors import NeurobisimError


class Worker:
    def __init__(self) -> None:
        self._turn, self._is_closed = threading.Lock(), False
        self._process = self._started()

    @staticmethod
    def _started() -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", "-m", f"{__package__}.jobs"]
        quiet = {"OPENBLAS_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1"}
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | quiet)

    def run(self, job: str, *arguments: Any) -> Any:
        """A function of `jobs`, one at a time. If the process dies of one, the next gets another."""
        with self._turn:
            if self._is_closed:
                raise NeurobisimError("the app is closing.")
            if self._process.poll() is not None:
                self._end()
                self._process = self._started()
            assert self._process.stdin and self._process.stdout
            try:
                self._process.stdin.write(json.dumps([job, *arguments], default=os.fspath).encode() + b"\n")
                self._process.stdin.flush()
                answer = json.loads(self._process.stdout.readline())
            except (OSError, ValueError) as error:
                self._end()
                raise NeurobisimError("the work on it stopped, perhaps for want of memory. Nothing is lost.") from error
        if "error" in answer:
            raise NeurobisimError(answer["error"])
        return answer["value"]

    def _end(self) -> None:
        self._process.kill()
        with suppress(OSError, ValueError):
            self._process.communicate()

    def close(self) -> None:
        self._is_closed = True
        self._process.kill()
        with self._turn:
            self._end()

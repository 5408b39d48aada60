"""The one live session that the app has at a time. It runs in a thread, and needs no page."""

from __future__ import annotations

import os
import threading
from contextlib import suppress
from typing import Any

from starlette.types import ASGIApp

from ...devices.boards.stream import Cancelled
from ...models.helpers.errors import NeurobisimError, describe
from ..live.session import LiveSession
from ..person.history.history import History
from ..person.person import without_our_paths
from .plans import Plan, for_next_time, session_for
from .session_page import session_routes
from .worker import Worker

_CLOSE_S = 30.0


def _without_paths(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_paths(own) for key, own in value.items()}
    if isinstance(value, list):
        return list(map(_without_paths, value))
    return without_our_paths(value) if isinstance(value, str) and os.sep in value else value


class AppSession:
    """From the moment that it is asked for, through connecting, to its answer."""

    def __init__(self, plan: Plan, history: History, worker: Worker) -> None:
        self._plan, self._history, self._worker = plan, history, worker
        self._whose = {"key": history.person.key, "name": history.name, "practice": history.practice}
        self._session: LiveSession | None = None
        self._error: str | None = None
        self._answer: dict[str, Any] | None = None
        self._is_stopping = self.is_over = False
        self.page: ASGIApp | None = None
        self._thread = threading.Thread(target=self._run, name="session", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        try:
            self._session = session = session_for(self._plan, self._history)
            self.page = session_routes(session, self._for_the_page)
            self._history.store.set("plan", for_next_time(self._plan, session.state()["board"]))
            if not self._is_stopping and session.fit():
                session.run()
        except Cancelled:
            pass
        except Exception as error:
            self._error = without_our_paths(describe(error))
        self.is_over = True
        answer: dict[str, Any] = {}
        if self._session and (entry := self._session.entry) and self._plan.reference is None:
            with suppress(NeurobisimError):
                found = self._worker.run("answers", self._history.store.folder, None, entry.number)
                answer = found["last"] if found["latest"] == entry.number else {}
        self._answer = answer or {}

    def _for_the_page(self, state: dict[str, Any]) -> dict[str, Any]:
        entry = self._session and self._session.entry
        own = {"number": entry and entry.number, "reference": self._plan.reference, "answer": self._answer}
        said = {key: _without_paths(state[key]) for key in ("notes", "notices", "plain_calibration", "reference")}
        summary = state["summary"] and state["summary"] | {
            "path": None,
            "error": _without_paths(state["summary"]["error"]),
        }
        return state | said | {"summary": summary, "app": self._whose | own}

    def state(self) -> dict[str, Any]:
        """``status`` is connecting, failed (before it was connected), running or over."""
        is_connected = bool(self._session and self._session.state()["status"] != "connecting")
        waiting = "failed" if self._error else "over" if self.is_over else "connecting"
        status = waiting if not is_connected else "over" if self.is_over else "running"
        return self._whose | {"status": status, "error": self._error, "board": self._plan.board}

    def is_of(self, history: History, number: int | None) -> bool:
        """Whether it is this person's and, given a number, that session of this history."""
        entry = self._session and self._session.entry
        is_that_one = bool(entry and entry.number == number and history.practice == self._history.practice)
        return history.person.key == self._history.person.key and (number is None or is_that_one)

    def stop(self) -> None:
        self._is_stopping = True
        if self._session:
            self._session.stop()

    def close(self) -> None:
        """Wait until its file is closed. One that is still connecting has none."""
        self.stop()
        for _ in range(round(10 * _CLOSE_S)):
            if self.is_over or self.state()["status"] == "connecting":
                return
            self._thread.join(0.1)


class SessionSlot:
    def __init__(self, worker: Worker) -> None:
        self._worker, self._starting = worker, threading.Lock()
        self.run: AppSession | None = None

    def start(self, plan: Plan, history: History) -> None:
        with self._starting:
            if self.run and not self.run.is_over:
                raise NeurobisimError("another session is under way. End that one first.")
            self.run = AppSession(plan, history, self._worker)

    def state(self) -> dict[str, Any] | None:
        return self.run.state() if self.run else None

    def forget(self, history: History, number: int | None = None) -> None:
        """The summary of the last session is still shown. It goes with its person, or with that one session."""
        if self.run and self.run.is_of(history, number):
            self.run = None

    def close(self) -> None:
        if self.run:
            self.run.close()

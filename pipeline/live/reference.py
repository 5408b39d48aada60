"""Follow a reference as cells arrive, at constant cost per cell."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from ...models.cells import SYMBOLS, WORDS
from ...models.lts import LTS
from ...models.proof.walker import Walker
from ...models.relations import decide
from ...models.sessions import Session, dynamics, response
from ...models.sessions.chains import LevelTracker
from ..config.settings import Settings
from ..config.spans import clock
from ..results.comparison import Result
from ..results.plain import named

MATCHING, PARTED, PROVISIONAL = "matches so far", "parted", "provisional"


def final_status(result: Result) -> dict[str, Any]:
    """The verdict on a finished session, said to the person who had it."""
    names = ("you", Path(result.names[1]).name if result.names else "the reference")
    status: dict[str, Any] = {"state": result.verdict, "text": result.answer(names)}
    if result.holds is False and result.pair:
        window = (result.divergence or {}).get("windows", [None])[0]
        status |= {"where": named(result.reason, names)}
        status |= {} if window is None else {"session_seconds": result.pair[0].start_s + window * result.pair[0].step_s}
    return status


class Follower:
    """``status`` is replaced whole, so other threads may read it. This base has nothing to say midway."""

    def __init__(self, reference: LTS, settings: Settings, step_s: float, name: str) -> None:
        self._reference, self._settings, self._step_s = reference, settings, step_s
        self._name, self.start_s = name, 0.0
        """When, on the session's clock, its first cell began."""
        self.status: dict[str, Any] = {"state": PROVISIONAL, "text": f"Nothing has been compared with {name} yet."}

    def see(self, window: int, cell: int) -> None: ...

    def cue(self, seconds: float, name: str) -> None: ...


class _ChainFollower(Follower):
    """A chain only grows, so once the reference cannot follow, it never will."""

    def __init__(self, reference: LTS, settings: Settings, step_s: float, name: str) -> None:
        super().__init__(reference, settings, step_s, name)
        self._walker, self._states = Walker(reference, weak=False), frozenset([reference.initial])
        self._levels = LevelTracker(max(1, round(settings.dwell / step_s))) if settings.model == "changes" else None
        self.status = self.status | {"state": MATCHING}

    def see(self, window: int, cell: int) -> None:
        began = self._levels.see(cell, window) if self._levels else window
        if began is None or not self._states:
            return
        labels, before = self._reference.labels, self._states
        symbol = SYMBOLS[cell + 1]
        self._states = self._walker.after(before, labels.index(symbol)) if symbol in labels else frozenset()
        if self._states:
            self.status = {"state": MATCHING, "text": f"You match {self._name} so far."}
        else:
            offers = [labels[label] for label in sorted(self._walker.offers(before))]
            words = [WORDS[SYMBOLS.index(name) - 1] if name in tuple(SYMBOLS) else name for name in offers]
            seconds = began * self._step_s
            at_s, other = self.start_s + seconds, f"was {' or '.join(words)}" if words else "had no more"
            text = f"You parted at {clock(at_s)}: you were {WORDS[cell]}, where {self._name} {other}.".replace(
                "were no signal", "had no signal"
            ).replace("was no signal", "had no signal")
            self.status = {"state": PARTED, "window": began, "seconds": seconds, "session_seconds": at_s, "text": text}


class _CountingFollower(Follower):
    """For models whose system is made of facts seen often enough. It is rebuilt only when one joins."""

    least: int

    def __init__(self, reference: LTS, settings: Settings, step_s: float, name: str) -> None:
        super().__init__(reference, settings, step_s, name)
        self._cells = np.zeros(1024, np.int8)
        self._facts: Counter[Any] = Counter()

    def see(self, window: int, cell: int) -> None:
        if window == len(self._cells):
            self._cells = np.concatenate([self._cells, self._cells])
        self._cells[window] = cell
        for fact in self._new_facts(self._cells[: window + 1]):
            self._facts[fact] += 1
            if self._facts[fact] == (self._settings.min_count or self.least):
                same = decide(self._system(), self._reference).holds
                text = (
                    f"You match {self._name} for now."
                    if same
                    else f"You differ from {self._name} for now, and may still match."
                )
                self.status = {"state": PROVISIONAL, "matches": same, "text": text}

    def _new_facts(self, cells: np.ndarray) -> list[Any]:
        raise NotImplementedError

    def _system(self) -> LTS:
        raise NotImplementedError


class _DynamicsFollower(_CountingFollower):
    least = dynamics.DEFAULT_MIN_COUNT

    def _new_facts(self, cells: np.ndarray) -> list[Any]:
        return list(dynamics.count_moves(cells[-self._settings.context - 1 :], self._settings.context))

    def _system(self) -> LTS:
        return dynamics.from_moves(self._facts, self._settings)


class _ResponseFollower(_CountingFollower):
    least = response.DEFAULT_MIN_COUNT
    _cues: tuple[tuple[float, str], ...] = ()
    """The cues still waiting for their answer, after the last one that has it."""
    _waiting = 0

    def cue(self, seconds: float, name: str) -> None:
        self._cues = (*self._cues, (seconds, name))

    def _new_facts(self, cells: np.ndarray) -> list[Any]:
        answers = []
        while self._waiting < len(self._cues):
            session = Session(cells, self._step_s, self._cues)
            if response.cue_spans(session, self._waiting, self._settings)[1].stop > len(cells):
                break
            answers.append(response.answer_to(session, self._waiting, self._settings))
            self._cues, self._waiting = self._cues[self._waiting :], 1
        return list(filter(None, answers))

    def _system(self) -> LTS:
        return response.from_answers(self._facts, self._settings)


FOLLOWERS: dict[str, type[Follower]] = {
    "sequence": _ChainFollower,
    "changes": _ChainFollower,
    "dynamics": _DynamicsFollower,
    "response": _ResponseFollower,
}

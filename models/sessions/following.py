"""Follow a reference as cells arrive, at constant cost per cell."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ..budget import Budget
from ..cells import SYMBOLS, WORDS, Cells, word_of
from ..helpers.words import clock
from ..lts import LTS
from ..proof.walker import Walker
from ..relations import decide
from .track import Track

MATCHING, PARTED, PROVISIONAL = "matches so far", "parted", "provisional"


class Follower:
    """``status`` is replaced whole, so other threads may read it. This base has nothing to say midway."""

    def __init__(self, reference: LTS, step_s: float, name: str) -> None:
        self._reference, self._step_s, self._name = reference, step_s, name
        self.start_s = 0.0
        """When, on the session's clock, its first cell began."""
        self.status: dict[str, Any] = {"state": PROVISIONAL, "text": f"Nothing has been compared with {name} yet."}

    def see(self, window: int, cell: int) -> None: ...

    def cue(self, seconds: float, name: str) -> None: ...

    def review(self, so_far: Callable[[], Track], reference: Track | None) -> None:
        """After new cells, for one that looks at the whole session now and then. ``so_far`` takes time."""


class ChainFollower(Follower):
    """A chain only grows, so once the reference cannot follow, it never will.

    ``began`` takes each cell and its window. If that adds a step, it gives the window at which the step began.
    """

    def __init__(self, reference: LTS, step_s: float, name: str, began: Callable[[int, int], int | None]) -> None:
        super().__init__(reference, step_s, name)
        self._walker, self._states = Walker(reference, weak=False, budget=Budget()), frozenset([reference.initial])
        self._began = began

    def see(self, window: int, cell: int) -> None:
        began = self._began(cell, window)
        if began is None or not self._states:
            return
        labels, before, symbol = self._reference.labels, self._states, SYMBOLS[cell + 1]
        self._states = self._walker.after(before, labels.index(symbol)) if symbol in labels else frozenset()
        if self._states:
            self.status = {"state": MATCHING, "text": f"You match {self._name} so far."}
            return
        offers = [labels[label] for label in sorted(self._walker.offers(before))]
        words = [word_of(name) if name in tuple(SYMBOLS) else name for name in offers]
        seconds = began * self._step_s
        at_s, other = self.start_s + seconds, f"was {' or '.join(words)}" if words else "had no more"
        text = f"You parted at {clock(at_s)}: you were {WORDS[cell]}, where {self._name} {other}."
        text = re.sub("(were|was) no signal", "had no signal", text)
        self.status = {"state": PARTED, "window": began, "seconds": seconds, "session_seconds": at_s, "text": text}


class CountingFollower(Follower):
    """For a system that is ``built`` of the facts seen ``least`` times. It is built anew only when one joins."""

    def __init__(
        self, reference: LTS, step_s: float, name: str, least: int, built: Callable[[Counter[Any]], LTS],
        new_facts: Callable[[Track], Iterable[Any]],
    ) -> None:  # fmt: skip
        """``new_facts`` gets the session so far, after each cell."""
        super().__init__(reference, step_s, name)
        self._least, self._built, self._new_facts = least, built, new_facts
        self._cells: Cells = np.zeros(1024, np.int8)
        self._cues: tuple[tuple[float, str], ...] = ()
        self._facts: Counter[Any] = Counter()

    def cue(self, seconds: float, name: str) -> None:
        self._cues = (*self._cues, (seconds, name))

    def see(self, window: int, cell: int) -> None:
        if window == len(self._cells):
            self._cells = np.concatenate([self._cells, self._cells])
        self._cells[window] = cell
        for fact in self._new_facts(Track(self._cells[: window + 1], self._step_s, self._cues)):
            self._facts[fact] += 1
            if self._facts[fact] == self._least:
                same = decide(self._built(self._facts), self._reference).holds
                text = (
                    f"match {self._name} for now" if same else f"differ from {self._name} for now, and may still match"
                )
                self.status = {"state": PROVISIONAL, "matches": same, "text": f"You {text}."}

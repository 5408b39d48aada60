"""Follow rules as cells arrive, at a cost that does not grow. Only timed rules can break before the end."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..budget import Undecided
from ..helpers.phases import END_SUFFIX
from ..sessions.track import Track
from .rule import REFUSED, Rule, Subject, cell_at
from .timed import OTHER, After, Never

PROVISIONAL, BROKEN = "open", "does-not-refine"


class _Walk:
    """Through a rule's lenient specification. It keeps its place before each cell, as a marker may come late."""

    def __init__(self, rule: After | Never, subject: Subject) -> None:
        self._rule, self._phases, self._table = rule, subject.phases, rule.table(subject, is_strict=False)
        self._states, self._inside = array("i", [0]), array("b", [rule.phase is None])

    def back_to(self, window: int) -> None:
        del self._states[window + 1 :], self._inside[window + 1 :]

    def refused(self, cells: Sequence[int], markers: dict[int, list[str]]) -> int | None:
        """Walk on to the last cell. Returns the one that was refused, if any."""
        rule = self._rule
        for window in range(len(self._states) - 1, len(cells)):
            state, is_inside = self._states[-1], self._inside[-1]
            names = markers.get(window, ())
            if isinstance(rule, After) and rule.marker.casefold() in names:
                state = self._table[state, OTHER]
            for name in names if rule.phase else ():
                if not self._phases or name.removesuffix(END_SUFFIX) in self._phases:
                    is_inside = name == (rule.phase or "").casefold()
            if (state := self._table[state, cells[window] + 1 if is_inside else OTHER]) == REFUSED:
                return window
            self._states.append(state)
            self._inside.append(is_inside)
        return None


class RuleFollower:
    """``status`` has a row for each rule. It is replaced, never changed, so other threads may read it."""

    def __init__(self, rules: Sequence[Rule], step_s: float, start_s: float, phases: frozenset[str]) -> None:
        self._rules, self._cells, self._cues = rules, array("b"), list[tuple[float, str]]()
        self._markers: dict[int, list[str]] = {}
        self._empty = Subject(Track(np.zeros(0, np.int8), step_s, start_s=start_s), phases)
        self._walks: dict[int, _Walk] = {}
        self.status = open_status(rules)
        for at, rule in enumerate(rules):
            try:
                self._walks |= {at: _Walk(rule, self._empty)} if isinstance(rule, After | Never) else {}
            except Undecided as reason:
                self.status[at] |= {"verdict": "unknown", "reason": str(reason)}

    def cue(self, seconds: float, name: str) -> None:
        window = cell_at(seconds, self._empty.track.step_s)
        self._cues.append((seconds, name))
        self._markers.setdefault(window, []).append(name.casefold())
        for walk in self._walks.values():
            walk.back_to(window)

    def see(self, cell: int) -> Iterator[dict[str, Any]]:
        """Yields the row of each rule that has just broken."""
        self._cells.append(cell)
        for at, walk in list(self._walks.items()):
            if (window := walk.refused(self._cells, self._markers)) is not None:
                rule, track = self._rules[at], replace(self._empty.track, cues=tuple(sorted(self._cues)))
                row = self.status[at] | {
                    "verdict": BROKEN,
                    "reason": rule.broken(Subject(track), window),
                    "seconds": round(track.start_s + rule.moment(window, track.step_s), 6),
                }
                self.status = [row if index == at else old for index, old in enumerate(self.status)]
                del self._walks[at]
                yield row


def open_status(rules: Sequence[Rule]) -> list[dict[str, Any]]:
    return [
        {"rule": rule.title, "verdict": PROVISIONAL, "reason": "Not broken so far.", "seconds": None} for rule in rules
    ]

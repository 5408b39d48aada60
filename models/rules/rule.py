"""What a rule is."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ..budget import Undecided
from ..cells import CONTRADICTION, NOTHING, SYMBOLS, word_of
from ..helpers.words import clock, some
from ..lts import LTS
from ..sessions.chains import run_of
from ..sessions.parts.conditions import Blocks, blocks_by_name
from ..sessions.parts.effects import Effects, effects_of, with_phases
from ..sessions.track import Track

Table = NDArray[np.int32]
"""For each state and letter, the next state or `REFUSED`. The first state is 0."""
REFUSED = -1
LEVELS = "-0+"
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Subject:
    """A session as rules see it. All names are in lower case."""

    track: Track
    phases: frozenset[str] = frozenset()
    """Those of its protocol, if it had one."""
    min_usable: float = 0.0
    unfinished: frozenset[str] = frozenset()
    """The phases of which more was to come when it ended."""
    events: frozenset[str] = frozenset()
    """Markers that end no phase."""

    @cached_property
    def phased(self) -> Track:
        cues = tuple(cue for cue in self.track.cues if cue[1].casefold() not in self.events)
        return with_phases(replace(self.track, cues=cues), self.phases)

    @cached_property
    def effects(self) -> Effects:
        return effects_of(self.phased)

    @cached_property
    def _blocks(self) -> dict[str, Blocks]:
        return blocks_by_name(self.phased)

    @cached_property
    def as_marked(self) -> Subject:
        return replace(self, events=frozenset()) if self.events else self

    def for_phase(self, phase: str | None) -> Subject:
        """Markers count as events only where they would cut this phase short."""
        name = (phase or "").casefold()
        return self if self.events and self._blocks.get(name) != self.as_marked._blocks.get(name) else self.as_marked

    def clock(self, seconds: float) -> str:
        return clock(round(self.track.start_s + seconds, 1))

    def lacking(self, marker: str) -> Undecided:
        names = dict.fromkeys(name for _, name in self.track.cues)
        others = f"Those that it has there are {some(map(repr, names))}." if names else "It has no marker there."
        return Undecided(f"The marker {marker!r} never occurs where the session has cells. {others}")

    def blocks(self, phase: str) -> Blocks:
        """Raises `Undecided` if there are none."""
        if (blocks := self._blocks.get(phase.casefold())) is None:
            raise self.lacking(phase)
        return blocks

    def inside(self, phase: str | None) -> NDArray[np.bool_]:
        """The cells whose middle lies in the phase, or all."""
        found = np.full(len(self.track.cells), phase is None)
        for start, stop in self.blocks(phase) if phase else ():
            found[cell_at(start, self.track.step_s) : cell_at(stop, self.track.step_s)] = True
        if not found.any():
            raise Undecided(f"The phase {phase!r} is shorter than a cell.")
        return found


@dataclass(frozen=True, eq=False)
class Word:
    """What one rule looks at: letters that index its ``labels``, each with the cell that it stands at."""

    labels: tuple[str, ...]
    letters: NDArray[np.int32]
    windows: NDArray[np.intp]

    def lts(self) -> LTS:
        return run_of(self.letters, self.labels)

    def spec(self, table: Table) -> LTS:
        source, letter = np.nonzero(table != REFUSED)
        return LTS.from_arrays(source, letter, table[source, letter], self.labels, len(table))


@dataclass(frozen=True)
class Rule(ABC):
    """It has two specifications. The strict one counts what is in doubt against the session, the lenient one for it.

    So a session that the strict one allows keeps the rule, and one that the lenient one refuses breaks it.
    """

    is_pooled: ClassVar[bool] = False
    """Whether more of the session could still mend it."""

    written: dict[str, Any] = field(compare=False, repr=False)
    """Its table in the file."""
    levels: str
    phase: str | None

    @property
    def title(self) -> str:
        return str(self.written.get("name") or self.claim)

    @property
    @abstractmethod
    def claim(self) -> str: ...

    @abstractmethod
    def word(self, subject: Subject) -> Word:
        """Raises `Undecided` if there is nothing to look at."""

    @abstractmethod
    def table(self, subject: Subject, is_strict: bool) -> Table: ...

    @abstractmethod
    def kept(self, subject: Subject) -> str: ...

    @abstractmethod
    def broken(self, subject: Subject, window: int) -> str:
        """Given the cell at which the lenient specification refused."""

    @abstractmethod
    def left_open(self, subject: Subject, window: int) -> str:
        """Given the cell at which the strict one refused."""

    def awaits_more(self, subject: Subject) -> bool:
        """Whether the part of its protocol that the session lacks would have counted."""
        return self.phase.casefold() in subject.unfinished if self.phase else bool(subject.unfinished)

    def moment(self, window: int, step_s: float) -> float:
        """When it was broken, in seconds from the first cell."""
        return (window + 1) * step_s

    @property
    def level_words(self) -> str:
        return " or ".join("without signal" if level == "." else word_of(level) for level in self.levels)

    @property
    def scope_words(self) -> str:
        return f" during {self.phase!r}" if self.phase else ""

    @property
    def is_of_signal(self) -> bool:
        """Whether it asks only if there is a signal, of which no cell leaves any doubt."""
        return self.levels in (".", LEVELS)

    def matches(self, with_doubt: bool) -> NDArray[np.bool_]:
        """For each of `SYMBOLS`, whether it counts as one of the levels."""
        found = np.array([symbol in self.levels for symbol in SYMBOLS])
        if with_doubt and not self.is_of_signal:
            found[[NOTHING + 1, CONTRADICTION + 1]] = True
        return found


def cell_at(seconds: float, step_s: float) -> int:
    """The first cell whose middle lies after this time."""
    return math.floor(seconds / step_s + 0.5 + _ROUNDING)


def cells_lasting(seconds: float, step_s: float) -> int:
    """The fewest that last this long, and at least one."""
    return max(1, math.ceil(seconds / step_s - _ROUNDING))


def cells_within(seconds: float, step_s: float) -> int:
    return math.floor(seconds / step_s + _ROUNDING)

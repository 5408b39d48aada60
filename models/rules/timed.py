"""Rules that count cells: never for this long, in time after a marker, and for a share of the time."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..budget import Undecided
from ..cells import NOTHING, SYMBOLS, runs
from ..helpers.phases import END_SUFFIX
from ..helpers.words import clock, plural
from ..sessions.parts.conditions import is_rest
from ..sessions.track import Track
from .rule import REFUSED, Rule, Subject, Table, Word, cell_at, cells_lasting, cells_within

OTHER = len(SYMBOLS)
"""The letter after the cells' own: a cell outside the phase, or the marker."""
END = OTHER + 1
_MOST_STATES = 2_000_000


def _within_limit(count: int) -> int:
    if count > _MOST_STATES:
        raise Undecided(f"Its specification would have over {_MOST_STATES:,} states. Give it shorter times.")
    return count


@dataclass(frozen=True)
class Never(Rule):
    seconds: float

    @property
    def claim(self) -> str:
        return f"never {self.level_words}{f' for {self.seconds:g} s on end' * bool(self.seconds)}{self.scope_words}"

    def word(self, subject: Subject) -> Word:
        """A stretch of cells that cannot count is its first one."""
        letters = np.where(subject.inside(self.phase), subject.track.cells + 1, OTHER)
        counts = np.append(self.matches(with_doubt=True), False)[letters]
        windows = np.flatnonzero(counts | np.append(True, counts[:-1]))
        return Word((*SYMBOLS, "other phase"), letters[windows], windows)

    def table(self, subject: Subject, is_strict: bool) -> Table:
        """The state is the length of the stay so far."""
        count = _within_limit(cells_lasting(self.seconds, subject.track.step_s))
        longer = np.append(np.arange(1, count), REFUSED)
        return np.where(np.append(self.matches(is_strict), False), longer[:, None], 0).astype(np.int32)

    def kept(self, subject: Subject) -> str:
        counts = self.matches(with_doubt=False)[subject.track.cells + 1] & subject.inside(self.phase)
        starts, lengths = runs(counts.astype(np.int8))
        longest = int(lengths[counts[starts]].max(initial=0)) * subject.track.step_s
        span = clock(round(int(subject.inside(self.phase).sum()) * subject.track.step_s))
        return f"In {span}, " + (f"the longest such stay was {longest:g} s." if longest else "there was no such cell.")

    def _span(self, subject: Subject, window: int) -> str:
        step_s = subject.track.step_s
        first = window + 1 - cells_lasting(self.seconds, step_s)
        return f"{subject.clock(first * step_s)} to {subject.clock((window + 1) * step_s)}"

    def broken(self, subject: Subject, window: int) -> str:
        return f"It was {self.level_words} from {self._span(subject, window)}."

    def left_open(self, subject: Subject, window: int) -> str:
        return f"Lost signal may hide such a stay from {self._span(subject, window)}."


@dataclass(frozen=True)
class After(Rule):
    """The level must have lasted ``seconds`` by the deadline. That stay may have begun before the marker."""

    marker: str
    within: float
    seconds: float

    @property
    def claim(self) -> str:
        stay = f" for {self.seconds:g} s on end" * bool(self.seconds)
        return f"{self.level_words}{stay} within {self.within:g} s of each {self.marker!r}"

    def _sizes(self, step_s: float) -> tuple[int, int]:
        if not (deadline := cells_within(self.within, step_s)):
            raise Undecided(f"A cell lasts {step_s:g} s, which is longer than the rule allows. Use shorter cells.")
        return deadline, cells_lasting(self.seconds, step_s)

    def awaits_more(self, subject: Subject) -> bool:
        name = self.marker.casefold()
        return name in subject.unfinished if name in subject.phases else bool(subject.unfinished)

    def _times(self, subject: Subject) -> list[float]:
        if not (times := [time for time, name in subject.track.cues if name.casefold() == self.marker.casefold()]):
            raise subject.lacking(self.marker)
        return times

    def word(self, subject: Subject) -> Word:
        """Only the cells near a marker."""
        cells, step_s = subject.track.cells, subject.track.step_s
        (deadline, stay), is_near = self._sizes(step_s), np.zeros(len(cells), bool)
        marks = np.minimum([cell_at(time, step_s) for time in self._times(subject)], len(cells))
        for mark in marks.tolist():
            is_near[max(0, mark - stay + 1) : mark + deadline] = True
        windows = np.flatnonzero(is_near)
        places = np.searchsorted(windows, marks)
        return Word(
            (*SYMBOLS, f"marker {self.marker}", "end"),
            np.append(np.insert(cells[windows] + 1, places, OTHER), [END]),
            np.append(np.insert(windows, places, marks), len(cells)),
        )

    def table(self, subject: Subject, is_strict: bool) -> Table:
        """The state has the cells that are left for the oldest marker, or 0, and the length of the stay so far."""
        deadline, stay = self._sizes(subject.track.step_s)
        left, run = np.divmod(np.arange(_within_limit((deadline + 1) * stay)), stay)
        waiting = np.where(left == 1, REFUSED, np.maximum(left - 1, 0) * stay)
        staying = np.where(run == stay - 1, run, np.where(left == 1, REFUSED, waiting + run + 1))
        of_cells = np.where(self.matches(not is_strict), staying[:, None], waiting[:, None])
        marked, ended = np.where(left, left, deadline) * stay + run, np.where(is_strict & (left > 0), REFUSED, 0)
        return np.column_stack([of_cells, marked, ended]).astype(np.int32)

    def kept(self, subject: Subject) -> str:
        return f"That held at {plural(len(self._times(subject)), 'marker')}."

    def _since(self, subject: Subject, window: int) -> str:
        """The marker whose time ran out in this cell."""
        step_s = subject.track.step_s
        first = window + 1 - self._sizes(step_s)[0]
        time = next(time for time in self._times(subject) if cell_at(time, step_s) >= first)
        return f"{self.marker!r} at {subject.clock(time)}"

    def broken(self, subject: Subject, window: int) -> str:
        by = subject.clock(self.moment(window, subject.track.step_s))
        return f"After {self._since(subject, window)}, that had not come by {by}."

    def left_open(self, subject: Subject, window: int) -> str:
        if window < len(subject.track.cells):
            return f"Lost signal may hide the answer to {self._since(subject, window)}."
        last = subject.clock(self._times(subject)[-1])
        return f"The session ends before the time is up for {self.marker!r} at {last}."


def events_of(rules: Sequence[Rule], track: Track) -> frozenset[str]:
    """The markers that rules wait after, unless something shows that they begin a phase."""
    names = {name.casefold() for _, name in track.cues}
    phases = {rule.phase.casefold() for rule in rules if rule.phase}
    phases |= {name.removesuffix(END_SUFFIX) for name in names if name.endswith(END_SUFFIX)}
    rests = track.measure.rest_names if track.measure else ()
    waited = {rule.marker.casefold() for rule in rules if isinstance(rule, After)}
    return frozenset(name for name in (waited & names) - phases if not is_rest(name, rests))


@dataclass(frozen=True)
class Share(Rule):
    is_pooled = True

    share: float

    @property
    def claim(self) -> str:
        what = "a usable signal" if self.is_of_signal else self.level_words
        return f"{what} for at least {100 * self.share:g}% of the time{self.scope_words}"

    def word(self, subject: Subject) -> Word:
        """Only the cells that may count against it."""
        letters = subject.track.cells + 1
        windows = np.flatnonzero(subject.inside(self.phase) & ~self.matches(with_doubt=False)[letters])
        return Word(tuple(SYMBOLS), letters[windows].astype(np.int32), windows)

    def table(self, subject: Subject, is_strict: bool) -> Table:
        """The state is the number of cells that missed."""
        total = int(subject.inside(self.phase).sum())
        states = np.arange(total - math.ceil(round(self.share * total, 6)) + 1)
        more = np.append(states[1:], REFUSED)
        return np.where(self.matches(not is_strict), states[:, None], more[:, None]).astype(np.int32)

    def kept(self, subject: Subject) -> str:
        cells = subject.track.cells[subject.inside(self.phase)]
        share, lost = self.matches(with_doubt=False)[cells + 1].mean(), np.mean(cells >= NOTHING)
        beside = f", and {lost:.1%} had no signal" if lost and not self.is_of_signal else ""
        return f"The share was {share:.1%} of {clock(round(len(cells) * subject.track.step_s))}{beside}."

    def broken(self, subject: Subject, window: int) -> str:
        moment = subject.clock(self.moment(window, subject.track.step_s))
        return f"{self.kept(subject)} From {moment} it was out of reach."

    def left_open(self, subject: Subject, window: int) -> str:
        return f"Lost signal decides it. {self.kept(subject)}"

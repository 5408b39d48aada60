"""The rule that a marked condition, pooled, lies at a level."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..budget import Undecided
from ..cells import WORDS, usable_share
from ..sessions.parts.conditions import LEAST_S, SHORTEST_BLOCK_S
from ..sessions.parts.effects import against_baseline
from ..sessions.parts.estimates import Z
from ..sessions.parts.part import LEAST_ERROR, Part
from .rule import LEVELS, REFUSED, Rule, Subject, Table, Word, cell_at

_NEAR = len(LEVELS)
_ONE_SIDED = 1.645
"""Errors between rest and an effect in the stated direction, at 95%."""


def _levels_between(low: float, high: float) -> set[str]:
    return {
        level for level, is_met in zip(LEVELS, (low < -1, low <= 1 and high >= -1, high > 1), strict=True) if is_met
    }


@dataclass(frozen=True)
class During(Rule):
    is_pooled = True

    phase: str

    @property
    def claim(self) -> str:
        return f"{self.level_words}{self.scope_words}"

    def _part(self, subject: Subject) -> Part:
        name, blocks, effects = self.phase.casefold(), subject.blocks(self.phase), subject.effects
        if (share := usable_share(subject.track.cells[subject.inside(self.phase)])) < subject.min_usable:
            raise Undecided(f"Only {math.floor(100 * share)}% of the cells of {self.phase!r} have a value.")
        long = [(start, stop) for start, stop in blocks if stop - start >= SHORTEST_BLOCK_S]
        part = effects.parts.get(name) if name in effects.conditions else against_baseline(subject.track, name, long)
        if part is None:
            raise Undecided(
                f"{self.phase!r} has under {LEAST_S:g} s of usable signal in blocks of {SHORTEST_BLOCK_S:g} s or more. "
                f"A phase lasts until the marker {self.phase + ' end'!r}, or else until the next of any name."
            )
        return part

    def _is_near(self, part: Part) -> bool:
        """To break the rule, its whole interval must lie outside. An effect that keeps it must be clear of rest."""
        width = Z * max(part.error, LEAST_ERROR)
        possible, level = _levels_between(part.value - width, part.value + width), LEVELS[part.level + 1]
        if level not in self.levels:
            return bool(possible & set(self.levels))
        return not (possible <= set(self.levels) or (level != "0" and abs(part.value) > _ONE_SIDED * part.error))

    def word(self, subject: Subject) -> Word:
        part = self._part(subject)
        letters = np.array([_NEAR + 1, _NEAR if self._is_near(part) else part.level + 1], np.int32)
        windows = np.full(2, cell_at(part.spans[0][0], subject.track.step_s))
        return Word((*LEVELS, "too close to call", f"during {self.phase}"), letters, windows)

    def table(self, subject: Subject, is_strict: bool) -> Table:
        allowed = [*(level in self.levels for level in LEVELS), not is_strict, False]
        return np.array([[*[REFUSED] * (_NEAR + 1), 1], np.where(allowed, 0, REFUSED)], np.int32)

    def moment(self, window: int, step_s: float) -> float:
        """It is of all its blocks, so the start of the first."""
        return window * step_s

    def kept(self, subject: Subject) -> str:
        part, effects = self._part(subject), subject.effects
        low, high = (part.value + side * Z * part.error for side in (-1, 1))
        zero = "the baseline" if subject.track.measure else "neutral"
        zero = "the session's own rests" if effects.has_own_rest and part.condition in effects.conditions else zero
        return (
            f"It was {WORDS[part.level]}: {part.value:+.2f} (95% interval {low:+.2f} to {high:+.2f}), where 0 is "
            f"{zero} and levels begin at +1 and -1."
        )

    def broken(self, subject: Subject, window: int) -> str:
        return self.kept(subject)

    def left_open(self, subject: Subject, window: int) -> str:
        return f"Too close to call. {self.kept(subject)} More or longer blocks make it surer."

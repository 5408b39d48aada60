"""The stretches of time that stand behind a negative verdict, and what they add up to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...models.cells import NOTHING, runs
from ...models.helpers.words import clock, plural
from ...models.sessions.model import Model
from ...models.sessions.track import Mask, Pair, Track

NO_VERDICT = "Nothing is shaded, as there is no verdict."
NO_PAIR = "Nothing is shaded: this verdict is on the transition systems, and not on stretches of time."
SAME = "Nothing is shaded: whatever differs in these curves is no difference to this model."
_NOWHERE = "Nothing is shaded: the difference that the answer names cannot be tied to a stretch of differing levels."


@dataclass(frozen=True, eq=False)
class Shading:
    """Of one session. A stretch is in seconds from the first cell, and may reach across cells that are not shaded."""

    cells: Mask
    stretches: list[tuple[float, float]]
    seconds: float

    @classmethod
    def of(cls, found: Mask, step_s: float, is_judged: Mask | bool = True) -> Shading:
        cells, (starts, lengths) = found & is_judged, runs(found.astype(np.int8))
        so_far = np.append(0, np.cumsum(cells))
        edges = np.column_stack([starts, starts + lengths])[so_far[starts + lengths] > so_far[starts]]
        return cls(cells, [(start, stop) for start, stop in (edges * step_s).tolist()], int(so_far[-1]) * step_s)

    @classmethod
    def none(cls, session: Track) -> Shading:
        return cls(np.zeros(len(session.cells), bool), [], 0.0)

    @property
    def total(self) -> str:
        """Such as "0:30 of 2:00 (25%), in 2 stretches"."""
        share = float(self.cells.mean()) if self.seconds else 0.0
        if not share:
            return "nothing is shaded"
        percent = "under 1%" if share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
        count = plural(len(self.stretches), "stretch", "stretches")
        return f"{clock(self.seconds)} of {clock(self.seconds / share)} ({percent}), in {count}"


@dataclass(frozen=True, eq=False)
class Differences:
    """``meaning`` says what is shaded, or why nothing is. ``sides`` has a `Shading` for each session."""

    meaning: str
    sides: tuple[Shading, ...]
    word: str = "differs"
    """What is said of one shaded cell."""

    def __bool__(self) -> bool:
        return any(side.stretches for side in self.sides)

    @classmethod
    def none(cls, sessions: Sequence[Track], why: str) -> Differences:
        return cls(why, tuple(map(Shading.none, sessions)))

    @classmethod
    def between(cls, pair: Pair, model: Model) -> Differences:
        """Of two whose systems differ. A cell without a signal is never shaded."""
        sides = (Shading.of(model.differing(pair, at), one.step_s, one.cells != NOTHING) for at, one in enumerate(pair))
        found = cls(f"Shaded are {model.difference}", tuple(sides))
        return found or cls.none(pair, _NOWHERE if model.difference else NO_PAIR)

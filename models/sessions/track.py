"""A session's cells over time, which is all that a model is given."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ..cells import Cells, to_text
from ..words import clock


@dataclass(frozen=True, eq=False)
class Caveats:
    """What is known of a session, beyond its cells, that can make a verdict on it mislead."""

    doubt: str | None = None
    """The decoder's reason not to judge it: the rest of a sentence that begins with the session's name."""
    nudged: tuple[Cells, ...] = ()
    """The cells, had the thresholds lain a little to either side."""
    is_self_centred: bool = False
    """Whether its baseline was cut from itself by times, so that nobody has said that it was rest."""


@dataclass(frozen=True, eq=False)
class Track:
    """Cells ``step_s`` apart, from ``start_s`` on the recording's own clock.

    ``cues`` are (seconds after the first cell's start, name), in order. ``scores`` has each metric's focus.
    """

    cells: Cells = field(repr=False)
    step_s: float = 1.0
    cues: tuple[tuple[float, str], ...] = field(default=(), repr=False)
    name: str = ""
    start_s: float = field(default=0.0, repr=False)
    scores: NDArray[np.float64] | None = field(default=None, repr=False)
    caveats: Caveats = field(default=Caveats(), repr=False)

    @property
    def trits(self) -> str:
        return to_text(self.cells)

    @property
    def focus(self) -> NDArray[np.float64]:
        """The first metric's score for each cell."""
        return np.full(len(self.cells), np.nan) if self.scores is None else self.scores[:, 0]

    def focus_at(self, window: int) -> float | None:
        is_known = window < len(self.cells) and self.scores is not None and math.isfinite(self.focus[window])
        return float(self.focus[window]) if is_known else None

    def clock_at(self, window: float) -> str:
        return clock(self.start_s + window * self.step_s)

    def cells_in(self, seconds: float) -> int:
        """A duration as a number of cells, at least one."""
        return max(1, round(seconds / self.step_s))

    def bare(self) -> Track:
        """What a `.trits` file keeps of it."""
        return Track(self.cells, self.step_s, self.cues, self.name, caveats=self.caveats)

    def cropped(self, start_s: float, end_s: float | None) -> Track:
        """Of a bare one."""
        first = round(start_s / self.step_s)
        part = slice(first, None if end_s is None else round(end_s / self.step_s))
        within = (cue for cue in self.cues if start_s <= cue[0] < (math.inf if end_s is None else end_s))
        cues = tuple((max(0.0, time - first * self.step_s), marker) for time, marker in within)
        caveats = replace(self.caveats, nudged=tuple(cells[part] for cells in self.caveats.nudged))
        return replace(self, cells=self.cells[part], cues=cues, start_s=start_s, caveats=caveats)


Pair = tuple[Track, Track]

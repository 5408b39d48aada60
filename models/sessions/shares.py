"""One session's cells in plain words."""

from __future__ import annotations

import numpy as np

from ...pipeline.config.settings import Settings
from ...pipeline.config.spans import clock
from ..cells import NOTHING, SYMBOLS, WORDS, Cells, runs
from . import Session
from .chains import change_windows

_MOST_LEVELS, _MOST_RUNS = 8, 4


def word_of(symbol: str) -> str:
    return WORDS[SYMBOLS.index(symbol) - 1]


def shares(cells: Cells) -> dict[int, float]:
    """Of the cells that have a level, highest level first."""
    valued = cells[cells < NOTHING]
    return {level: float(np.mean(valued == level)) if len(valued) else 0.0 for level in (1, 0, -1)}


def shares_words(cells: Cells) -> str:
    return ", ".join(f"{share:.0%} {WORDS[level]}" for level, share in shares(cells).items() if share >= 0.005)


def course_words(session: Session, settings: Settings) -> str:
    """What follows "was": the levels that `changes` counts or, under another model, the runs or the shares."""
    if not np.any(session.cells < NOTHING):
        return "without a usable signal"
    if settings.model == "changes":
        levels = [WORDS[level] for level in session.cells[change_windows(session, settings)].tolist()]
        more = f", and so on through {len(levels):,} levels" * (len(levels) > _MOST_LEVELS)
        return ", then ".join(levels[:_MOST_LEVELS]) + more + " throughout" * (len(levels) == 1)
    valued = session.cells[session.cells != NOTHING]
    starts, lengths = runs(valued)
    if len(starts) > _MOST_RUNS:
        return shares_words(session.cells)
    stays = zip(valued[starts].tolist(), lengths.tolist(), strict=True)
    return ", then ".join(f"{WORDS[level]} for {clock(length * session.step_s)}" for level, length in stays)

"""The `sequence` and `changes` models."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ..budget import Undecided
from ..cells import NOTHING, SYMBOLS, Cells, runs
from ..lts import LTS
from .session import ModelSettings, Session


def chain(cells: Cells) -> LTS:
    """One transition per cell."""
    n = len(cells)
    offsets = np.minimum(np.arange(n + 2, dtype=np.int32), n)
    return LTS(offsets, cells.astype(np.int32) + 1, np.arange(1, n + 1, dtype=np.int32), tuple(SYMBOLS))


def sequence(session: Session, settings: ModelSettings) -> LTS:
    return chain(session.cells)


def change_windows(session: Session, settings: ModelSettings) -> NDArray[np.intp]:
    """The window at which each new level begins. A level counts once it has lasted for ``dwell``."""
    windows = np.flatnonzero(session.cells != NOTHING)
    starts, lengths = runs(session.cells[windows])
    held = windows[starts[lengths >= session.cells_in(settings.dwell)]]
    return held[runs(session.cells[held])[0]]


def changes(session: Session, settings: ModelSettings) -> LTS:
    windows = change_windows(session, settings)
    if settings.dwell and not len(windows):
        raise Undecided(f"holds no level for {settings.dwell:g} s. Record for longer, or lower --dwell.")
    return chain(session.cells[windows])

"""The sessions of a result as its figures show them. No place is marked at which two agree."""

from __future__ import annotations

from dataclasses import dataclass

from ....models.cells import thinned
from ...cells.encoded import Encoded
from ...cells.signal import Signal
from ..comparison import Comparison
from ..differences import Shading

_NEAR_S = 20.0


@dataclass(frozen=True)
class Side:
    """``mark`` is the window of the divergence."""

    role: str
    session: Encoded
    shading: Shading
    mark: int | None = None

    @property
    def signal(self) -> Signal | None:
        signal = self.session.signal
        return signal if signal and len(signal.faults) else None


def marked_windows(result: Comparison) -> list[int | None]:
    """For each session, the window of the divergence. Parts are only shaded."""
    windows = [None, None] if result.parts else (result.divergence or {}).get("windows", [None, None])
    if not result.pair or result.model.counts_cells or result.model.needs_markers:
        return list(windows)

    def differs(own: Encoded, other: Encoded, window: int) -> bool:
        near = slice(window, window + own.cells_in(_NEAR_S))
        mine, theirs = own.cells[near], own.beside(other, other.cells)[near]
        return bool(mine[0] != theirs[0] and mine[0] != thinned(theirs, 1)[0])

    return [
        window if window is not None and differs(result.pair[side], result.pair[1 - side], window) else None
        for side, window in enumerate(windows)
    ]


def sides_of(result: Comparison) -> list[Side]:
    """In the order of reading. There are none if no session has a cell."""
    if not any(len(session.cells) for session in result.sessions):
        return []
    sides = list(map(Side, result.session_roles, result.sessions, result.differences.sides, marked_windows(result)))
    return result.as_read(sides)

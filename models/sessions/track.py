"""What a session model is given."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from ..cells import Cells


@dataclass(frozen=True, eq=False)
class Session:
    """Cells ``step_s`` apart, and cues as (seconds after the first cell's start, name), in order."""

    cells: Cells
    step_s: float = 1.0
    cues: tuple[tuple[float, str], ...] = ()

    def cells_in(self, seconds: float) -> int:
        """A duration as a number of cells, at least one."""
        return max(1, round(seconds / self.step_s))


class ModelSettings(Protocol):
    """The settings that models read."""

    @property
    def dwell(self) -> float: ...

    @property
    def context(self) -> int: ...

    @property
    def min_count(self) -> int | None: ...

    @property
    def response_time(self) -> float: ...

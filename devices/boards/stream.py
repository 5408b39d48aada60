"""What the live loop needs of anything that streams."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ...models.helpers.errors import NeurobisimError
from ..loss import PacketCounter, Stamps
from ..recording import Marker, Samples


class Cancelled(NeurobisimError):
    """Of a stream that was being opened."""


@dataclass(frozen=True)
class StreamInfo:
    """An ``exact`` stream counts positions in time itself, and brings ``markers`` of its own.

    ``length`` is the number of positions, where that is known.
    """

    board: str
    sfreq: float
    channels: tuple[str, ...]
    rails: tuple[float, ...] = ()
    named: bool = True
    counter: PacketCounter | None = None
    smear: int = 1
    exact: bool = False
    markers: tuple[Marker, ...] = ()
    speed: float = 1.0
    length: float = math.inf
    notes: tuple[str, ...] = ()
    why_no_return: str = ""
    """Why a silent link is not reopened, if so."""
    has_wall_clock: bool = True
    """Whether its stamps are the computer's time of day, which can be set."""
    name: str = "the board"
    """What a message calls it."""


@dataclass(frozen=True, eq=False)
class Chunk:
    """New samples in microvolts. ``restarted`` marks the first after a reconnection.

    ``markers`` are those that have come since the last chunk, each with its time on the clock of ``stamps``.
    ``row_markers`` came with a sample, and have its row.
    """

    samples: Samples
    stamps: Stamps
    counts: NDArray[np.int64]
    restarted: bool = False
    markers: tuple[tuple[float, str], ...] = ()
    notices: tuple[str, ...] = ()
    row_markers: tuple[tuple[int, str], ...] = ()


class BoardStream(Protocol):
    info: StreamInfo
    finished: bool

    def open(self) -> None: ...

    def read(self) -> Chunk | None:
        """What has arrived. Never waits."""

    @property
    def is_reconnecting(self) -> bool: ...

    def reconnect(self) -> None:
        """Start to reopen a silent link, unless that is under way. Never waits."""

    def close(self) -> None: ...

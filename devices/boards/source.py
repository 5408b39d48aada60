"""What the live loop needs of anything that streams."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..loss import Counter, Stamps
from ..recording import Marker, Samples


@dataclass(frozen=True)
class StreamInfo:
    """An ``exact`` stream counts positions in time itself, and brings ``markers`` of its own."""

    board: str
    sfreq: float
    channels: tuple[str, ...]
    rails: tuple[float, ...] = ()
    named: bool = True
    counter: Counter | None = None
    smear: int = 1
    exact: bool = False
    markers: tuple[Marker, ...] = ()
    speed: float = 1.0


@dataclass(frozen=True, eq=False)
class Chunk:
    """New samples in microvolts. ``restarted`` marks the first after a reconnection."""

    samples: Samples
    stamps: Stamps
    counts: NDArray[np.int64]
    restarted: bool = False


class Source(Protocol):
    info: StreamInfo
    finished: bool

    def open(self) -> None: ...

    def read(self) -> Chunk | None:
        """What has arrived. Never waits."""

    def reconnect(self) -> bool:
        """Start to reopen a silent link, and return whether that was already under way. Never waits."""

    def close(self) -> None: ...

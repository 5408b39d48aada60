"""The phases of a live session that calibrate, as one recording on the session's own clock."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...devices.boards.stream import StreamInfo
from ...devices.recording import Marker, Recording, Samples, gaps_between
from ...models.helpers.phases import END_SUFFIX
from ..inputs.options.spans import Span


@dataclass(frozen=True, eq=False)
class HeardBlock:
    role: str
    start: int
    rows: Samples
    lost: NDArray[np.bool_]


def as_recording(blocks: Sequence[HeardBlock], info: StreamInfo) -> Recording:
    """What lies between the blocks is a gap."""
    samples = np.concatenate([block.rows[~block.lost] for block in blocks])
    positions = np.concatenate([block.start + np.flatnonzero(~block.lost) for block in blocks])
    gaps = gaps_between(np.append(positions, blocks[-1].start + len(blocks[-1].lost)))
    markers = tuple(
        Marker(block.start + offset, block.role + suffix)
        for block in blocks
        for offset, suffix in ((0, ""), (len(block.lost), END_SUFFIX))
    )
    return Recording(
        samples, info.sfreq, info.channels, "live", gaps=gaps, markers=markers, rails=info.rails, named=info.named
    )


def spans_of(blocks: Iterable[HeardBlock], sfreq: float, *roles: str) -> list[Span]:
    return [(block.start / sfreq, (block.start + len(block.lost)) / sfreq) for block in blocks if block.role in roles]

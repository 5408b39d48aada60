"""BrainFlow's arrays, which have a row for each of a board's channels, its counter, its clock and its markers."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .catalogue import Board, Layout, has_fixed_electrodes
from .stream import Chunk, StreamInfo


def info_of(board: Board, layout: Layout) -> StreamInfo:
    named = has_fixed_electrodes(board, layout)
    return StreamInfo(board.name, layout.sfreq, layout.channels, board.rails, named, board.counter, board.smear)


def chunk_of(data: NDArray[Any], board: Board, layout: Layout) -> Chunk | None:
    """A copy. None if it holds no sample."""
    data = data[:, board.is_sample(data[layout.count])]
    if not data.shape[1]:
        return None
    marks = np.nan_to_num(data[layout.marker]) if layout.marker is not None else np.zeros(0)
    return Chunk(
        np.ascontiguousarray(data[list(layout.eeg)].T, np.float32),
        data[layout.stamp].astype(np.float64),
        np.nan_to_num(data[layout.count]).astype(np.int64),
        row_markers=tuple((int(row), f"{marks[row]:.15g}") for row in np.flatnonzero(marks)),
    )

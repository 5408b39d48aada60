"""What BrainFlow's `get_board_data` returns, given whole as an array."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...models.helpers.errors import NeurobisimError
from ..boards.board_data import chunk_of
from ..boards.catalogue import BOARDS, find_board, layout_of
from ..recording import Recording
from .brainflow_file import from_columns
from .columns import Columns
from .options import ReadOptions
from .timing import to_seconds

_UNIX_TIME = (1e9, 4e9)


def _clock_columns(rows: NDArray[Any]) -> list[int]:
    """No EEG in any unit stays at such values."""
    ends = rows[[0, len(rows) // 2, -1]]
    return np.flatnonzero(((ends > _UNIX_TIME[0]) & (ends < _UNIX_TIME[1])).all(axis=0)).tolist()


def has_clock(rows: NDArray[Any]) -> bool:
    return bool(_clock_columns(rows))


def read(rows: NDArray[Any], sfreq: float, name: str, options: ReadOptions) -> Recording:
    """``rows`` has a row per sample."""
    shape, clocks = (rows.shape[1], sfreq), _clock_columns(rows)
    fitting = [one for one in BOARDS if one.file_layout and one.file_layout[:2] == shape]
    board = find_board(options.board) if options.board else fitting[0] if len(fitting) == 1 else None
    layout = layout_of(board) if board else None
    if not (board and layout and layout.rows == rows.shape[1] and layout.stamp in clocks):
        raise NeurobisimError(
            f"{name}: its channel {clocks[0] + 1} of {rows.shape[1]} holds times, so it is not all EEG. If it is "
            "BrainFlow's array, name its board as board=. Otherwise give the EEG alone."
        )
    if rows.dtype != np.float64:
        raise NeurobisimError(
            f"{name}: is BrainFlow's array as {rows.dtype}, which blurs its times. Give it as it came."
        )
    if (chunk := chunk_of(rows.T, board, layout)) is None:
        raise NeurobisimError(f"{name}: holds no EEG, only an impedance check.")
    notes = [] if options.board else [f"It is read as BrainFlow's array for {board.name} (board= overrides)."]
    columns = Columns(chunk.samples, chunk.stamps, chunk.counts.astype(np.int32), list(chunk.row_markers), notes)
    to_seconds(columns, sfreq)
    return from_columns(name, columns, board, sfreq, options)

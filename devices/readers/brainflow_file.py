"""BrainFlow's own files: a column per row of the board's data, and no header."""

from __future__ import annotations

import math

import numpy as np

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ..boards.catalogue import ATHENA_RAILS, BOARDS, Board, find_board, has_fixed_electrodes, layout_of
from ..recording import Recording
from .columns import Columns, read_columns
from .looks import Look, look_of
from .options import ReadOptions
from .table import Table
from .timing import assemble, table_rate, to_seconds

_TOLERANCE = math.log(2) / 2
_WIDEST = 300
_OLD_ATHENA_GAIN = 4.5526


def matches(table: Table) -> bool:
    return not table.header and bool(table.rows) and table.width > 1


def _offset(table: Table) -> int:
    """1 if the first column only numbers the rows, so that the board's own counter is the second."""
    first, second = (np.diff(table.numbers(column)) for column in (0, 1))
    counts_twice = len(first) > 8 and np.all(first == 1) and second.any() and np.isin(second, (0, 1, 2)).mean() > 0.9
    return int(table.has_index or (counts_twice and not table.is_epoch(1)))


def _fits(table: Table, rows: int) -> bool:
    """Files from before BrainFlow had markers end at the timestamp."""
    width = table.width - _offset(table)
    return width == rows or (width == rows - 1 and table.is_epoch(table.width - 1))


def infer_board(table: Table, option: str = "--board") -> tuple[Board, str]:
    """The OpenBCI, Muse or synthetic board of this width and pace, and a note that says so."""
    if table.width > max(_WIDEST, len(table.rows)):
        raise NeurobisimError(
            f"{table.path}: has {table.width:,} columns, so it seems to hold a channel in each row. "
            "Save it transposed, with a sample in each row."
        )
    stamp = next(filter(table.is_epoch, range(table.width - 1, 0, -1)), None)
    layouts = {board: board.file_layout for board in BOARDS if board.file_layout}
    boards = [b for b, (rows, _, _) in layouts.items() if _fits(table, rows) and stamp == rows - 2 + _offset(table)]
    pace = None
    if boards and stamp is not None:
        columns = read_columns(table, [0], stamp)
        pace = to_seconds(columns, 250.0)
    if pace:
        boards = [board for board in boards if abs(math.log(pace / layouts[board][1])) < _TOLERANCE]
    if len(boards) != 1:
        options = f" It could be {' or '.join(board.name for board in boards)}." if boards else ""
        timing = f" at {pace:.0f} rows a second" if pace else ""
        raise NeurobisimError(
            f"{table.path}: has {table.width} columns{timing} and no names, which does not tell the board.{options} "
            f"For a BrainFlow file give {option}; for another table add a row of column names."
        )
    basis = f"{table.width} columns" + (f" at {pace:.0f} rows a second" if pace else "")
    return boards[0], f"The file names no board; {boards[0].name} is assumed from {basis} ({option} overrides)."


def _why_unlike(table: Table, columns: Columns, eeg: list[int], stamp: int, sfreq: float, pace: float | None) -> str:
    """How a file of the right width differs from what the board writes, if it does."""
    if clocks := [column for column in eeg if table.is_epoch(column)]:
        return f"its column {clocks[0] + 1} holds times where EEG should be"
    if columns.stamps is not None and not table.is_epoch(stamp) and look_of(columns.stamps) == Look.SIGNAL:
        return f"its column {stamp + 1} should hold times, and does not"
    if pace and table.is_epoch(stamp) and len(columns.samples) > 2 * pace and not 0.55 < pace / sfreq < 1.8:
        return f"it has {pace:.0f} rows a second, and not {sfreq:g} (if the board was set so, give --sfreq)"
    return ""


def _mend_athena(columns: Columns, options: ReadOptions) -> tuple[float, ...]:
    """Its values count from the lower rail, so their middle shows their scale. Returns the rails."""
    head, top = columns.samples[:20_000], 2 * ATHENA_RAILS[1]
    middle = float(np.median(head[np.isfinite(head)])) if np.isfinite(head).any() else 0.0
    if middle <= top:
        return (0.0, top) if middle > top / 4 else ATHENA_RAILS
    if options.unit:
        return (0.0, top * _OLD_ATHENA_GAIN)
    columns.samples /= _OLD_ATHENA_GAIN
    columns.notes.append(
        f"The values lie beyond an Athena's range, as BrainFlow before 5.23 wrote them {_OLD_ATHENA_GAIN:.2f} times "
        "too large. They are corrected (--unit overrides)."
    )
    return (0.0, top)


def read(table: Table, options: ReadOptions) -> Recording:
    board, note = (find_board(options.board), "") if options.board else infer_board(table)
    layout, offset = layout_of(board), _offset(table)
    if not _fits(table, layout.rows):
        raise NeurobisimError(
            f"{table.path}: has {table.width} columns, but {board.name} has {layout.rows}. Check --board."
        )
    eeg, stamp = [column + offset for column in layout.eeg], layout.stamp + offset
    markers = [column + offset for column in [layout.marker] if column is not None and column + offset < table.width]
    columns = read_columns(table, eeg, stamp, layout.count + offset, markers)
    columns.notes += [note] if note else []
    sfreq = options.sfreq or layout.sfreq
    if columns.counts is not None:
        columns.keep(board.is_sample(columns.counts))
    pace = to_seconds(columns, sfreq)
    if why := _why_unlike(table, columns, eeg, stamp, sfreq, None if options.sfreq else pace):
        raise NeurobisimError(
            f"{table.path}: does not look like a BrainFlow file of {board.name}: {why}. "
            "Check --board; for another table add a row of column names."
        )
    if not len(columns.samples):
        raise NeurobisimError(f"{table.path}: holds no EEG, only an impedance check or a cut row.")
    return from_columns(table.path, columns, board, sfreq, options)


def from_columns(name: PathLike, columns: Columns, board: Board, sfreq: float, options: ReadOptions) -> Recording:
    layout, sfreq = layout_of(board), table_rate(columns, sfreq, options.sfreq, board.counter)
    rails = _mend_athena(columns, options) if board.rails == ATHENA_RAILS else board.rails
    return assemble(
        name, columns, sfreq, (board.counter,), board.smear,
        channels=layout.channels, format="brainflow", rails=rails, named=has_fixed_electrodes(board, layout),
    )  # fmt: skip

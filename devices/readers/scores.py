"""A table of ready-made focus scores, one row per window."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..channels import is_electrode, is_numbered
from ..loss import Stamps
from ..recording import MIN_SFREQ, Recording, gaps_between
from . import named_table
from .columns import Columns, read_columns
from .looks import Look, look_of
from .options import ReadOptions
from .table import Table
from .timing import assemble, marker_columns, stated_time_unit, time_column, to_seconds

_NAMES = (r"focus( ?(score|level|index|value))?", "focus probability", r"scores?")
_LONGEST_PLAIN_STEP = 31.6
"""A longer step with no unit is as near to a second when it is read as milliseconds."""


def _column(table: Table) -> int | None:
    return next((column for name in _NAMES if (column := table.find(name)) is not None), None)


def matches(table: Table) -> bool:
    has_eeg = any(is_electrode(name) or is_numbered(name) for name in table.header)
    return _column(table) is not None and not has_eeg


def _has_eeg_beside(table: Table, scores: Columns, options: ReadOptions) -> bool:
    """Whether another column moves as EEG does, and the rows come fast enough or the score is held over many."""
    if not (others := named_table.choice_in(table, options).columns):
        return False
    stamp = time_column(table)
    copy = replace(scores, stamps=None if scores.stamps is None else scores.stamps.copy())
    is_held = look_of(scores.samples[:, 0]) != Look.SIGNAL and len(scores.samples) > 10 * MIN_SFREQ
    pace = options.sfreq or to_seconds(copy, 250.0 if is_held else 1.0, stated_time_unit(table, stamp))
    if not (pace > MIN_SFREQ if pace else is_held):
        return False
    return any(look_of(column) == Look.SIGNAL for column in read_columns(table, others).samples.T)


def _drop_rows_of_others(table: Table, columns: Columns) -> None:
    """Where a score hardly ever follows another, the rows between belong to faster values, and are no lost scores."""
    has_score = np.isfinite(columns.samples[:, 0])
    steps = np.diff(np.flatnonzero(has_score))
    if table.width > 2 and len(steps) > 1 and np.mean(steps > 1) > 0.8:
        columns.notes = [note for note in columns.notes if "count as NaN" not in note]
        columns.notes.append(f"Only one row in {np.median(steps):g} has a score, so the scores have their own rate.")
        columns.keep(has_score)


def _usual_step(stamps: Stamps) -> tuple[float, bool] | None:
    """From one row's time to the next, and whether nearly all steps are whole multiples of it."""
    steps = np.diff(stamps)
    if not len(steps) or np.mean(steps > 0) < 0.7:
        return None
    steps = steps[steps > 0]
    step = float(np.quantile(steps, 0.25, method="lower"))
    if np.mean(np.abs(steps / step - np.round(steps / step)) < 0.15) > 0.9:
        return float(steps[np.round(steps / step) == 1].mean()), True
    return step, False


def _rounded(pace: float) -> float:
    """To two digits: of the rate or of the step, whichever is nearer."""
    return min(float(f"{pace:.2g}"), 1 / float(f"{1 / pace:.2g}"), key=lambda rate: round(abs(rate / pace - 1), 6))


def _rate(table: Table, columns: Columns, options: ReadOptions) -> tuple[float | None, bool]:
    """Scores a second by the time column, which is brought to seconds, and whether each step is a whole number."""
    unit = stated_time_unit(table, time_column(table))
    stamps = np.zeros(0) if columns.stamps is None else columns.stamps
    if np.count_nonzero(known := np.isfinite(stamps)) > 1:
        stamps[~known] = np.interp(np.flatnonzero(~known), np.flatnonzero(known), stamps[known])
    if not (usual := _usual_step(stamps)):
        pace = to_seconds(columns, options.sfreq or 1.0, unit)
        return pace and float(f"{pace:.2g}"), False
    (step, is_regular), before = usual, float(np.ptp(stamps))
    is_doubtful = unit is None and not options.sfreq and step > _LONGEST_PLAIN_STEP and abs(stamps[0]) < 1e9
    in_minutes = math.isclose(step, 15 * round(step / 15), rel_tol=0.005) and step < 1000
    pace = to_seconds(columns, options.sfreq or 1.0, 1.0 if is_doubtful and in_minutes else unit)
    step_s = step * (float(np.ptp(stamps)) / before)
    if is_doubtful:
        columns.notes.append(f"The times have no unit; a step of {step_s:.4g} s is assumed (--sfreq overrides).")
    pace = 1 / step_s if is_regular else pace
    return (_rounded(pace), is_regular) if pace else (None, False)


def read(table: Table, options: ReadOptions) -> Recording:
    column, stamp = _column(table) or 0, time_column(table)
    count = table.find(r"window|index|row|") if table.width > 1 else None
    columns = read_columns(table, [column], stamp, count, marker_columns(table), dtype=np.float64, is_tidied=False)
    if _has_eeg_beside(table, columns, options):
        return named_table.read(table, options)
    _drop_rows_of_others(table, columns)
    rate, is_regular = _rate(table, columns, options)
    sfreq = options.sfreq or rate or 1.0
    if not (options.sfreq or rate):
        columns.notes.append("The file states no rate; one score a second is assumed (--sfreq overrides).")
    steps = None
    if is_regular and columns.stamps is not None and rate and math.isclose(sfreq, rate, rel_tol=0.1):
        # A row with an earlier row's time takes the next place, and so fills the jump that follows it.
        rows = np.arange(len(columns.stamps))
        places = np.cumsum([0, *np.round(np.diff(columns.stamps) * sfreq)])
        steps = np.diff(np.maximum.accumulate(places - rows)) + 1
    elif not rate and columns.counts is not None and table.find("window") == count:
        steps = np.diff(columns.counts)
        steps = steps // np.gcd.reduce(steps) if len(steps) and np.all(steps > 0) else None
    others = {name: f"the scores are those of {table.header[column]}" for name in table.header if name}
    del others[table.header[column]]
    fields: dict[str, Any] = {"format": "focus-scores", "is_scores": True, "left_out": others}
    positions = None if steps is None else np.cumsum([0, *np.minimum(steps, 1e12)]).astype(np.int64)
    gaps = None if positions is None else gaps_between(positions)
    return assemble(table.path, columns, sfreq, gaps=gaps, channels=("focus",), **fields)

"""A table of ready-made focus scores, one row per window."""

from __future__ import annotations

import numpy as np

from ..channels import is_electrode, is_numbered
from ..recording import Recording
from .columns import read_columns
from .options import ReadOptions
from .table import Table
from .timing import assemble, marker_columns, stated_time_unit, time_column, to_seconds

_NAME = r"focus( ?(score|level|index|value))?|scores?"


def matches(table: Table) -> bool:
    has_eeg = any(is_electrode(name) or is_numbered(name) for name in table.header)
    return table.find(_NAME) is not None and not has_eeg


def read(table: Table, options: ReadOptions) -> Recording:
    stamp = time_column(table)
    count = table.find(r"window|index|row|") if table.width > 1 else None
    columns = read_columns(table, [table.find(_NAME) or 0], stamp, count, marker_columns(table), dtype=np.float64)
    unit = stated_time_unit(table, stamp)
    pace = to_seconds(columns, options.sfreq or 1.0, unit)
    sfreq = options.sfreq or (float(f"{pace:.2g}") if pace else 1.0)
    if not (options.sfreq or pace):
        columns.notes.append("The file states no rate; one score a second is assumed (--sfreq overrides).")
    return assemble(table, columns, sfreq, channels=("focus",), format="focus-scores", is_scores=True)

"""A study as tidy tables: of windows, and beside it of phases, of conditions, and of times around a marker."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ..cells.table import TEXTS, as_frame, write_table
from .members import Member, by_person

BESIDE = ("phases", "effects", "courses", "bands")


def file_beside(table: PathLike, kind: str) -> Path:
    return Path(table).with_stem(f"{Path(table).stem}-{kind}")


def _by_column(rows: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        name: [np.nan if row[name] is None and name not in TEXTS else row[name] for row in rows] for name in rows[0]
    }


def write_tables(members: Sequence[Member], table: PathLike) -> None:
    import polars as pl

    windows, beside = [], {kind: list[dict[str, Any]]() for kind in BESIDE}
    for own in by_person(members).values():
        for number, member in zip(accumulate(not one.serves_as for one in own), own, strict=True):
            if member.digest and member.digest.phases:
                whose = {
                    "path": member.path,
                    "subject": member.subject,
                    "session": 0 if member.serves_as else int(number),
                    "arm": member.arm,
                }
                columns = member.digest.windows
                windows.append(
                    as_frame({key: [value] * len(columns["cell"]) for key, value in whose.items()} | columns)
                )
                for kind, rows in beside.items():
                    rows += [whose | row for row in getattr(member, kind)]
    if not windows:
        raise NeurobisimError(f"{table}: is not written, as no session has a window. Leave out --table to see why.")
    write_table(pl.concat(windows), table)
    for kind, rows in beside.items():
        if rows:
            write_table(as_frame(_by_column(rows)), file_beside(table, kind))
        else:  # one from an earlier run would pass for this one's
            file_beside(table, kind).unlink(missing_ok=True)

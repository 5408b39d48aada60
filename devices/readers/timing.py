"""From a table's time and counter columns to a rate, gaps and a recording."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ..loss import PacketCounter, find_gaps
from ..recording import Gaps, Marker, Recording, Samples, positions_of
from .columns import Columns
from .contact import blanked
from .pace import SINCE_1970, misfit, settled_rate
from .table import Table
from .triggers import is_trigger

_SECONDS_PER_UNIT = (1.0, 1e-3, 1e-6, 1e-9, 86_400.0)
TIME_NAME = (
    r"(lsl |unix |local |sample |elapsed )*(time ?stamps?|times?|ts|t|seconds|secs?|ms|date ?time)"
    r"( ?[(\[]\w+[)\]]| [a-z]{1,7})?"
)
_JOINED_TIME_NAME = r"(time ?stamps?|time)(ms|us|ns|s|secs?|millis|:[\d.]+hz)"
_MOST_REPEATS = 8
_TURNS = (128, 129, 256, 65_536)
"""An EPOC counts to 128, and other Emotivs to 127."""
_TIME_UNITS = {"s": 1.0, "sec": 1.0, "secs": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_HOLDS_TEXT = r"(annotations?|elements|labels?|cues?) ?(\d*|channel)"
"""Columns of markers that only a table can have."""


def time_column(table: Table) -> int | None:
    """The device's own clock if there is one, else the first column of times."""
    columns = (
        table.find(r"lsl.*(ts|time.*)"),
        table.find(TIME_NAME),
        table.find(_JOINED_TIME_NAME),
    )
    found = (column for column in columns if column is not None)
    named = next((column for column in found if table.is_numeric(column) or table.is_clock(column)), None)
    return named if named is not None else next(filter(table.is_clock, range(table.width)), None)


def marker_columns(table: Table) -> list[int]:
    """Those named so, and those past the last name that are empty or 0 at first: muse-lsl adds one as it goes."""
    named = [column for column, name in enumerate(table.names) if is_trigger(name) or re.fullmatch(_HOLDS_TEXT, name)]
    end = max((column + 1 for column, name in enumerate(table.names) if name), default=0)
    unnamed = [
        column
        for column in range(end, max([end + 1, *map(len, table.rows)]))
        if sum(bool(cell.strip("0.,")) for cell in table.cells(column)) <= 0.5 * len(table.rows[:50])
    ]
    return named + unnamed


def counter_in(counts: NDArray[np.int32] | None) -> tuple[PacketCounter, ...]:
    """What a column named as a counter is, if it rises by one and either never turns or turns as known ones do."""
    if counts is None or not len(counts):
        return ()
    if np.all(np.diff(counts) >= 0):
        return (PacketCounter(2**31 - 1),)
    return (PacketCounter(int(counts.max()) + 1),) if counts.min() == 0 and counts.max() + 1 in _TURNS else ()


def unit_below(table: Table, column: int) -> str:
    return table.units[column].strip("()[]") if column < len(table.units) else ""


def stated_time_unit(table: Table, column: int | None) -> float | None:
    """Seconds per unit, where the column's name, its unit or its form says."""
    if column is None or table.is_clock(column):
        return 1.0
    joined = re.fullmatch(_JOINED_TIME_NAME, table.names[column])
    last = (
        [re.sub(r":.*", "s", joined[2])] if joined and joined[2] != "s" else re.findall(r"[a-z]+", table.names[column])
    )
    words = [*last[-1:], unit_below(table, column).lower()]
    return next((_TIME_UNITS[word] for word in words if word in _TIME_UNITS), None)


def to_seconds(columns: Columns, expected_rate: float, unit: float | None = None) -> float | None:
    """Rescale the timestamps, and return their pace. An unstated unit is the one that best fits the rate."""
    pace = columns.pace
    if pace is None or columns.stamps is None:
        return None
    size = abs(float(np.nanmedian(columns.stamps[:1000]))) if np.isfinite(columns.stamps[:1000]).any() else 0.0
    since_1970 = [unit for unit in _SECONDS_PER_UNIT if SINCE_1970[0] < size * unit < SINCE_1970[1] and unit <= 1]
    is_known = bool(unit or since_1970)
    unit = unit or min(since_1970 or _SECONDS_PER_UNIT, key=lambda u: abs(math.log(pace / u / expected_rate)))
    columns.is_unit_guessed = not is_known and unit != 1
    if unit != 1:
        columns.stamps *= unit
        columns.pace = pace / unit
    return pace / unit


def table_rate(columns: Columns, stated: float, given: float | None, counter: PacketCounter | None = None) -> float:
    """As `settled_rate`, for stamps in seconds. They have no say if their unit is a guess, or over much loss."""
    stamps, pace = columns.stamps, columns.pace
    is_timed = stamps is not None and pace and 0.4 < pace / stated < 2.5 and not columns.is_unit_guessed
    if is_timed and counter and columns.counts is not None and _fits(counter, columns):
        is_timed = np.maximum(counter.lost(columns.counts[:20_000]), 0).mean() < 0.01
    return settled_rate(stated, stamps if is_timed else None, given, columns.notes)


def without_repeats(columns: Columns, pace: float | None, rate: float | None) -> float | None:
    """Drop rows that repeat the one before or are empty, where they are what makes the pace exceed the rate."""

    def surplus(samples: Samples) -> NDArray[np.bool_]:
        is_repeat = np.concatenate([[False], (samples[1:] == samples[:-1]).all(axis=1)])
        return is_repeat | np.isnan(samples).all(axis=1)

    if not pace or surplus(columns.samples[:4096]).mean() < 0.02:
        return pace
    extra = surplus(columns.samples)
    # A long run is a flat or missing signal, which does take time.
    lengths = np.diff(np.flatnonzero(~extra), prepend=0, append=len(extra))
    extra &= lengths[np.cumsum(~extra)] <= _MOST_REPEATS
    share, is_sure = float(extra.mean()), columns.samples.shape[1] > 2 and not rate
    if share < 0.02 or (misfit(pace, rate) < 0.015 and not (is_sure and share > 0.4)):
        return pace
    if misfit(pace * (1 - share), rate) > 0.02:
        columns.notes.append(f"{share:.0%} of the rows repeat the one before or are empty, so the rate may be lower.")
        return pace
    columns.notes.append(f"{extra.sum():,} rows that repeat the one before or are empty were left out.")
    columns.keep(~extra)
    return columns.pace


def _fits(counter: PacketCounter, columns: Columns) -> bool:
    """Whether the counter column behaves as that kind of counter."""
    counts = columns.counts[:20_000] if columns.counts is not None else np.zeros(0, np.int32)
    advances = np.diff(counts) % counter.period
    return bool(np.count_nonzero(advances == counter.step) > 0.7 * len(advances) / counter.samples)


def _gaps(columns: Columns, sfreq: float, counters: tuple[PacketCounter | None, ...], smear: int) -> Gaps:
    stamps, pace = columns.stamps, columns.pace
    if stamps is not None and not (pace and 0.4 < pace / sfreq < 2.5):
        stamps = None
        if len(columns.samples) > 2 * sfreq:
            columns.notes.append(f"The timestamps do not advance at {sfreq:g} Hz, so they are not used to find gaps.")
    elif pace and abs(pace / sfreq - 1) > 0.05 and len(columns.samples) > 30 * sfreq:
        columns.notes.append(f"Rows arrive at {pace:.1f} a second, not {sfreq:g}. Check the rate and the link.")
    counter = next((counter for counter in counters if counter and _fits(counter, columns)), None)
    return find_gaps(sfreq, stamps, columns.counts, counter, smear)


def assemble(
    name: PathLike,
    columns: Columns,
    sfreq: float,
    counters: tuple[PacketCounter | None, ...] = (),
    smear: int = 1,
    gaps: Gaps | None = None,
    **fields: Any,
) -> Recording:
    """Timestamps must be in seconds by now. Unless ``gaps`` are known, the first fitting counter helps find them."""
    if not len(columns.samples):
        raise NeurobisimError(f"{name}: has no complete row of samples.")
    gaps = _gaps(columns, sfreq, counters, smear) if gaps is None else gaps
    last = len(columns.samples) - 1
    places = positions_of([min(index, last) for index, _ in columns.events], gaps).tolist()
    markers = tuple(Marker(place, text) for place, (_, text) in zip(places, columns.events, strict=True))
    fields = {"started": columns.started} | fields
    samples = blanked(columns.samples, columns.ratings, fields["channels"], columns.notes)
    return Recording(samples, sfreq, name=str(name), gaps=gaps, markers=markers, notes=tuple(columns.notes), **fields)

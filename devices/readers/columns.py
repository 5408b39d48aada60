"""Read chosen columns of a table with Polars, a block at a time, into compact arrays."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.progress import progress
from ...models.helpers.text import text_blocks
from ..carried import unwrapped
from ..loss import Stamps
from ..recording import Samples, check_size, marker_name
from .contact import is_rating
from .pace import date_of, in_order, rows_per_second, run_on
from .table import PAIR, PAIRED, TRAILING_SIGN, Table, split_line

_BLOCK_BYTES = 8 << 20
_HOUR_S, _DAY_S = 3600, 86_400
_NO_MARKER = ("", "0", "-0", "nan", "na", "null", "none", "[]")
_TOTALS = re.compile(rb"[\W_]*(grand )?(totals?|sum|summe|mean|average|min|max|median|count|std?(dev)?)\b.*\d", re.I)


@dataclass
class Columns:
    """``events`` pairs a sample's index with a marker's name."""

    samples: Samples
    stamps: Stamps | None
    counts: NDArray[np.int32] | None
    events: list[tuple[int, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_unit_guessed: bool = False
    """Of the stamps."""
    is_clock: bool = False
    """Whether they were written as times of day, which belong to no known zone."""
    ratings: dict[str, NDArray[np.float32]] = field(default_factory=dict)
    """The device's own, of its contact."""

    @property
    def started(self) -> str | None:
        """If the stamps are in seconds by now, and have a date."""
        return None if self.stamps is None else date_of(self.stamps, self.is_clock)

    @cached_property
    def pace(self) -> float | None:
        """Rows in one unit of the timestamps."""
        return None if self.stamps is None else rows_per_second(self.stamps)

    def keep(self, rows: NDArray[np.bool_]) -> None:
        if not rows.all():
            before = np.concatenate([[0], np.cumsum(rows)])
            self.events = [(int(before[index]), name) for index, name in self.events]
            self._take(rows)
            vars(self).pop("pace", None)

    def _take(self, rows: NDArray[Any]) -> None:
        self.samples = self.samples[rows]
        self.stamps = None if self.stamps is None else self.stamps[rows]
        self.counts = None if self.counts is None else self.counts[rows]
        self.ratings = {name: values[rows] for name, values in self.ratings.items()}

    def tidy(self) -> None:
        """Put rows in the order of their stamps, and drop those without a signal that take no time."""
        if self.stamps is None:
            return
        if (order := in_order(self.stamps)) is not None:
            places = np.append(np.argsort(order), len(order))
            self.events = sorted((int(places[index]), name) for index, name in self.events)
            self._take(order)
            self.notes.append("Some rows were written out of order, and are sorted by their stamps.")
        is_empty = np.isnan(self.samples[:, 0])
        is_empty[is_empty] = np.isnan(self.samples[is_empty]).all(axis=1)
        if 0 < is_empty.sum() < len(is_empty) - 2:
            present = np.flatnonzero(~is_empty)
            steps = np.diff(self.stamps[present])
            usual = np.median(steps[:4096])
            if np.mean(np.abs(steps[:4096] - usual) < 0.3 * usual) > 0.9:
                is_between = np.append(steps < 1.5 * usual, False)[np.cumsum(~is_empty) - 1]
                self.without_others(is_empty & is_between)

    def without_others(self, rows: NDArray[np.bool_]) -> None:
        if rows.any():
            self.notes.append(f"{rows.sum():,} rows hold no signal, but only scores or the like, and are no samples.")
            self.keep(~rows)


def _blocks(table: Table, notes: list[str]) -> Iterator[bytes]:
    """The data lines, without a last line that was cut."""
    skip, held = table.skip, b""
    for block in text_blocks(table.path, _BLOCK_BYTES):
        if skip:
            parts = block.split(b"\n", skip)
            skip, block = skip - len(parts) + 1, parts[-1] if len(parts) > skip else b""
        if held and len(block) > 1 << 16:
            yield held
            held = b""
        held += block
    text = held.rstrip(b"\r\n ")
    while _is_totals(table, text[(start := text.rfind(b"\n") + 1) :]):
        notes.append("A last row of totals was left out.")
        held = text[:start]
        text = held.rstrip(b"\r\n ")
    start = text.rfind(b"\n") + 1
    after_remark = text.startswith(b"%", text.rfind(b"\n", 0, max(0, start - 1)) + 1)
    if not after_remark and _is_cut(table, text[start:].decode(), held.endswith(b"\n")):
        notes.append("The last line is cut short and was left out.")
        held = text[:start]
    if held and not held.isspace():
        yield held


def _is_totals(table: Table, line: bytes) -> bool:
    return bool(_TOTALS.match(line)) and (table.is_numeric(0) or table.is_clock(0))


def _is_cut(table: Table, line: str, has_end: bool) -> bool:
    """Whether the last line has fewer cells than rows commonly have, or stops within one."""
    if not re.match(r"\W*\w", line):
        return False
    widths = Counter(map(len, table.rows[:-1] or table.rows))
    fewest = min(width for width, count in widths.items() if 5 * count >= max(widths.values()))
    cells = split_line(line + " ", table.delimiter)  # a last comma may have lost its space
    lacks_last = not has_end and not cells[-1] and all(row[-1] for row in table.rows[:-1])
    return len(cells) < fewest or lacks_last or line.count('"') % 2 == 1


def frames(table: Table, numbers: Sequence[int], texts: Sequence[int], notes: list[str]) -> Iterator[pl.DataFrame]:
    """Blocks of rows, with columns named by their index. A cell that is no number is null."""
    wanted = sorted({*numbers, *texts})
    delimiter = {", ": ";", " ": ";", PAIRED: ","}.get(table.delimiter, table.delimiter)

    def parse(block: bytes, as_numbers: bool, quote: str | None) -> pl.DataFrame:
        schema = {str(i): pl.Float64 if as_numbers and i in numbers else pl.String for i in range(wanted[-1] + 1)}
        return (
            pl.scan_csv(
                block,
                has_header=False,
                schema=schema,
                separator=delimiter,
                quote_char=quote,
                decimal_comma=table.decimal_comma and delimiter != ",",
                truncate_ragged_lines=True,
                missing_columns="insert",
                extra_columns="ignore",
            )
            .select(map(str, wanted))
            .collect()
        )

    def tidied(column: int) -> pl.Expr:
        text = pl.col(str(column)).str.replace_all("[\\s\"']", "").str.replace("\N{MINUS SIGN}", "-")
        text = text.str.replace(TRAILING_SIGN, "-$1")
        if table.decimal_comma:
            commas = text.str.replace_all(".", "", literal=True).str.replace(",", ".")
            text = pl.when(text.str.contains(",")).then(commas).otherwise(text)
        return text.str.replace_all(",", "").cast(pl.Float64, strict=False).alias(str(column))

    for block in _blocks(table, notes):
        if table.delimiter == ", ":
            block = block.replace(b", ", b";")
        elif table.delimiter == PAIRED:
            block = re.sub(PAIR.encode(), rb"\1.\2", block)
        elif table.delimiter == " ":
            block = re.sub(rb"[ \t]+", b";", re.sub(rb"(?m)^[ \t]+", b"", block))
        quote = '"' if b'"' in block else None
        for as_numbers, quoting in ((True, quote), (False, quote), (False, None)):
            try:
                frame = parse(block, as_numbers, quoting)
                break
            except pl.exceptions.PolarsError as error:
                cause = str(error).splitlines()[0]
        else:
            raise NeurobisimError(f"{table.path}: cannot be read as a table ({cause}).")
        yield frame if as_numbers else frame.with_columns(map(tidied, numbers))


def _clock_seconds(column: pl.Series) -> pl.Series:
    """Seconds from a time of day, plus the days of a year-first date before it."""
    parts = column.str.extract_groups(r"(?:(\d{1,2}):)?(\d{1,2}):(\d\d(?:[.,]\d+)?)").struct.unnest()
    hours, minutes, seconds = (part.str.replace(",", ".").cast(pl.Float64, strict=False) for part in parts)
    date = column.str.strip_chars().str.slice(0, 10).str.replace_all("/", "-").str.to_date("%Y-%m-%d", strict=False)
    days = date.cast(pl.Float64).fill_null(strategy="forward").fill_null(strategy="backward").fill_null(0)
    is_am, is_pm = (column.str.contains(f"(?i){half}\\s*$") for half in ("AM", "PM"))
    hours = hours.fill_null(0)
    hours += 12 * (is_pm.cast(pl.Float64) - ((hours == 12) & (is_am | is_pm)).cast(pl.Float64))
    return days * _DAY_S + hours * _HOUR_S + minutes * 60 + seconds


def _events(values: pl.Series, is_sample: pl.Series, before: int, heading: str) -> list[tuple[int, str]]:
    """The markers of one column, each with the index of its sample or of the next one."""
    names = {}
    for text in values.unique().drop_nulls():
        name = re.sub(r"^'(?=[-=+@])|(?<=\d)[.,]0*$", "", text.strip(' \r"'))
        if " ".join(name.lower().split()) not in (
            *_NO_MARKER,
            " ".join(heading.lower().split()),
        ):  # joined parts repeat their header
            names[text] = marker_name(unwrapped(name))
    if not names:
        return []
    rows = values.is_in(list(names)).fill_null(False)
    indexes = (is_sample.cum_sum() - is_sample).filter(rows)
    return [(before + index, names[text]) for index, text in zip(indexes, values.filter(rows), strict=True)]


def read_columns(
    table: Table,
    signals: Sequence[int],
    stamp: int | None = None,
    count: int | None = None,
    markers: Sequence[int] = (),
    event_rows: bool = False,
    dtype: type[np.floating[Any]] = np.float32,
    is_tidied: bool = True,
) -> Columns:
    """A row is a sample if it has a signal value, or a time or count and ``event_rows`` is false."""
    table.require_rows()
    clock = stamp is not None and table.is_clock(stamp)
    keys = [column for column in (stamp, count) if column is not None]
    rated = {at: list[pl.Series]() for at, name in enumerate(table.header) if is_rating(name) and at not in signals}
    numbers = [*signals, *rated, *(column for column in keys if not (clock and column == stamp))]
    texts = [column for column in (*keys, *markers) if column not in numbers]
    values, times, counts = bytearray(), bytearray(), bytearray()  # these grow in place, with no second copy
    events: list[list[tuple[int, str]]] = [[] for _ in markers]
    notes: list[str] = []
    total = blanks = 0
    for frame in frames(table, numbers, texts, notes):
        if clock:
            frame = frame.with_columns(_clock_seconds(frame[str(stamp)]).alias(str(stamp)))
        evidence = [*signals, *([] if event_rows else keys)]
        is_sample = frame.select(pl.any_horizontal(pl.col(map(str, evidence)).is_not_null())).to_series()
        if keys and frame.height and all(frame[str(key)][-1] is None for key in keys) and is_sample[-1]:
            frame, is_sample = frame[:-1], is_sample[:-1]  # a row of totals, whose sum of markers is none
        for column, found in zip(markers, events, strict=True):
            found += _events(
                frame[str(column)].cast(pl.String), is_sample, total, "".join(table.header[column : column + 1])
            )
        frame = frame if is_sample.all() else frame.filter(is_sample)
        signal = frame.select(pl.col(map(str, signals)).cast(pl.Float32 if dtype == np.float32 else pl.Float64))
        blanks += sum(signal.null_count().row(0))
        values += signal.to_numpy(order="c").ravel().data
        if stamp is not None:
            times += frame[str(stamp)].to_numpy().data
        if count is not None:
            counted = frame[str(count)].cast(pl.Int32, strict=False).fill_null(strategy="forward").fill_null(0)
            counts += counted.to_numpy().data
        for column, parts in rated.items():
            parts.append(frame[str(column)].cast(pl.Float32))
        total += frame.height
        check_size(str(table.path), total, len(signals))
        progress("Reading %s: %s rows", table.path.name, f"{total:,}")
    if blanks:
        notes.append(f"{blanks:,} cells are empty or not numbers; they count as NaN.")
    stamps = np.frombuffer(times) if stamp is not None else None
    if stamps is not None:
        stamps[~(np.abs(stamps) < 1e20)] = np.nan
        if clock:
            run_on(stamps, _HOUR_S if table.cells(stamp or 0)[0].count(":") == 1 else _DAY_S)
    onsets = [
        event
        for found in events
        for before, event in zip([(-2, ""), *found], found, strict=False)
        if (before[0] + 1, before[1]) != event
    ]
    samples = np.frombuffer(values, dtype).reshape(total, len(signals))
    counted_rows = np.frombuffer(counts, np.int32) if count is not None else None
    ratings = {
        table.header[at]: pl.concat(own).fill_null(strategy="forward").to_numpy() for at, own in rated.items() if own
    }
    columns = Columns(samples, stamps, counted_rows, sorted(onsets), notes, is_clock=clock, ratings=ratings)
    if is_tidied:
        columns.tidy()
    return columns

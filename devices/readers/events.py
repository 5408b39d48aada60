"""Markers from a table of times and names: BIDS `events.tsv`, or any CSV."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import replace
from pathlib import Path

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ...models.helpers.phases import END_SUFFIX
from ...models.helpers.text import read_text
from ...models.helpers.words import some
from ..recording import Marker, Recording, marker_name

MAX_BYTES = 16 << 20
_TIME, _LENGTH = r"onset|start|begin|time|seconds?$|latency|sample|t$", r"duration|length"
_END = r"end|stop|offset"
_NAMES = (
    r"trial.?type",
    r"name|label|condition|phase|description|marker|annotation|event(?!.?(id|time))|type",
    r"value|code|event",
)
"""In order of preference."""
_MOST_TITLES = 20
_SHEET_ERROR = re.compile(r"#(N/A|[A-Z][A-Z/0]+[!?]|#{2,}(?=[\t;,|]))")
_ABSENT = ("", "n/a", "na", "nan")
_NUMBER = re.compile(r"(?:(?:(\d+):)?(\d+):)?([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)", re.I)


def is_events_table(name: str) -> bool:
    return name.lower().endswith(("_events.tsv", "_events.csv"))


def events_beside(file: Path) -> Path | None:
    """`NAME_events.tsv` or `.csv`, where BIDS drops the `_eeg` from the name."""
    stem = file.name.partition(".")[0].removesuffix("_eeg")
    return next(filter(Path.is_file, (file.parent / f"{stem}_events.{kind}" for kind in ("tsv", "csv"))), None)


def with_events(recording: Recording, table: PathLike | None) -> Recording:
    """With the table's markers in place of its own. An event that lasts also gets a marker `NAME end`."""
    if table is None:
        return recording
    events = _events(table, recording.sfreq)
    within = [event for event in events if -1 / recording.sfreq < event[0] <= recording.duration]
    if not within:
        raise NeurobisimError(
            f"{table}: none of its events lies within the {recording.duration:g} s of {recording.name}. Times are in "
            "seconds from the first sample, unless the column's name says ms or samples."
        )
    if len(within) < len(events) and min(events)[0] > -1 and 2 * len(within) < len(events):
        raise NeurobisimError(
            f"{table}: most of its events lie past the {recording.duration:g} s of {recording.name}. Check that it "
            "is this recording's, and that its times are in seconds."
        )
    ends = [(end, name + END_SUFFIX) for start, end, name in within if start < end <= recording.duration]
    timed = sorted(
        [*ends, *((start, name) for start, _, name in within)], key=lambda event: round(event[0] * recording.sfreq)
    )
    markers = tuple(Marker(max(0, round(time * recording.sfreq)), name) for time, name in timed)
    outside = f" {len(events) - len(within)} outside the recording are left out." * (len(within) < len(events))
    return replace(
        recording, markers=markers, notes=(*recording.notes, f"The markers are from {Path(table).name}.{outside}")
    )


def _is_header(line: str) -> bool:
    names = [name.strip(' "') for name in re.split("[\t;,|]", line.lower())]
    return len(names) > 1 and all(any(re.match(kind, name) for name in names) for kind in (_TIME, "|".join(_NAMES)))


def _is_comment(line: str) -> bool:
    """One that holds a time or a spreadsheet's error may be an event, and must not vanish."""
    cells = [cell.strip(' "') for cell in re.split("[\t;,|]", line.lstrip("#"))]
    is_row = len(cells) > 1 and any(_seconds(cell) is not None for cell in cells)
    return line.startswith("#") and not (is_row or _SHEET_ERROR.match(line))


def _rows(table: PathLike) -> list[list[str]]:
    lines = [line for line in read_text(table, MAX_BYTES).splitlines() if line.strip() and not line.startswith("sep=")]
    lines = [line for line in lines if not _is_comment(line)]
    lines = lines[next((at for at, line in enumerate(lines[:_MOST_TITLES]) if _is_header(line)), 0) :]
    delimiter = next((mark for mark in "\t;,|" if lines and mark in lines[0]), " ")
    try:
        rows = csv.reader(
            io.StringIO("\n".join(line.strip(" ") for line in lines)), delimiter=delimiter, skipinitialspace=True
        )
        return [cells for row in rows if any(cells := [cell.strip() for cell in row])]
    except csv.Error as error:
        raise NeurobisimError(f"{table}: cannot be read as a table of events ({error}).") from error


def _seconds(cell: str) -> float | None:
    """Also from m:ss and h:mm:ss."""
    if not (match := _NUMBER.fullmatch(cell)):
        return None
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds


def _events(table: PathLike, sfreq: float) -> list[tuple[float, float, str]]:
    """The start, end and name of each."""
    rows = _rows(table)
    header = [name.lower() for name in rows[0]] if rows else []
    if any(_seconds(cell) is not None for cell in header):
        timed = [_seconds(cell) is not None for cell in header]
        if len(timed) != 2:
            raise NeurobisimError(f"{table}: has no header. Name its columns, such as onset, duration and name.")
        header = ["onset", "name"] if timed[0] else ["name", "onset"]
    else:
        rows = rows[1:]

    def column(*patterns: str) -> int | None:
        return next((at for pattern in patterns for at, name in enumerate(header) if re.match(pattern, name)), None)

    start, length, end, name = column(*_TIME.split("|")), column(_LENGTH), column(_END), column(*_NAMES)
    if start is None or name is None or not rows:
        raise NeurobisimError(
            f"{table}: needs rows with a time and a name, under headings such as onset and trial_type. It has: "
            f"{some(header) or 'nothing'}."
        )

    def time_at(row: list[str], at: int | None) -> float | None:
        if at is None or at >= len(row) or row[at].lower() in _ABSENT:
            return None
        if (value := _seconds(row[at])) is None or any(row[len(header) :]):
            raise NeurobisimError(f"{table}: cannot read the {header[at]} in the row {' | '.join(row)[:60]!r}.")
        return value / (
            sfreq if "sample" in header[at] else 1000 if re.search(r"(\b|_)(ms|msec|milli)", header[at]) else 1
        )

    found = []
    for row in rows:
        onset = time_at(row, start)
        if name >= len(row) or row[name].lower() in _ABSENT:
            continue
        if _SHEET_ERROR.fullmatch(row[name]):
            raise NeurobisimError(f"{table}: an event is named {row[name]}, which is a spreadsheet's error. Mend it.")
        if onset is None:  # without it, the phase before would seem to go on
            raise NeurobisimError(
                f"{table}: the event {row[name][:40]!r} has no {header[start]}. Give it one, or delete it."
            )
        found.append((onset, time_at(row, end) or onset + (time_at(row, length) or 0), marker_name(row[name])))
    return found

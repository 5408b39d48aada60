"""The shape of a delimited text file, however it was saved: delimiter, decimal mark, preamble and header."""

from __future__ import annotations

import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ...models.helpers.text import text_blocks
from .units import microvolts_per

_HEAD_BYTES = 1 << 18
_HEAD_LINES = 200
_SAMPLE_ROWS = 50
_DELIMITERS = (";", "\t", "|", ", ", ",", " ")
"""In order of preference. Comma and space is what OpenBCI's GUI writes around decimal commas."""
PAIRED = ",,"
"""Stands for commas both between cells and as decimal marks, which BrainFlow once wrote, always with six decimals."""
PAIR = r"(-?\d+),(\d{6})\b"
_LABELS = re.compile(r"\blabels: ?(\w+(?: [\w.]+)+)", re.I)
"""Emotiv's older CSV names its columns within one cell."""
_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
"""A spreadsheet's, which starts no comment."""
_NUMBER = re.compile(
    r"[-+\u2212]?(\d[\d.,'\u00a0\u202f]*|[.,]\d+)(e[-+]?\d+)?|\([\d.,]+\)|[\d.,]+-|[-+]?(nan|inf|infinity)|n/?a|null",
    re.I,
)
_HEX = re.compile(r"[0-9a-f]{6}|\d[0-9a-f]{3}|f{2}[0-9a-f]{2}", re.I)
CLOCK = re.compile(r"([\w./,-]+[ T]){0,3}\d{1,2}:\d\d(:\d\d)?([.,]\d+)?( ?(Z|UTC|[AP]M|[-+]\d\d:?\d\d))?", re.I)
_DECIMAL_COMMA = re.compile(r"[-+\u2212]?[\d. ]*,\d+(e[-+]?\d+)?", re.I)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")
TRAILING_SIGN = r"^\(?([\d.,]+)[-)]$"
"""How accounting formats write a negative number: 5- or (5)."""
_TIME_UNITS = ("s", "sec", "seconds", "ms", "us", "ns")


def _is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _HEX.fullmatch(cell) or (":" in cell and CLOCK.fullmatch(cell)))


def split_line(line: str, delimiter: str) -> list[str]:
    if delimiter == PAIRED:
        return re.sub(PAIR, r"\1.\2", line.strip()).split(",")
    if delimiter == " " and '"' not in line:
        return line.split()
    if '"' not in line or len(delimiter) > 1:
        return [cell.strip() for cell in line.split(delimiter)]
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return [line]


def _fit(lines: list[str], delimiter: str) -> float:
    """The share of characters that fall in values when lines are split so, or 0 for a single column.

    General sniffers split at decimal commas that stand between spaces, and give up on the uneven rows of an SD card.
    """
    rows = [split_line(line, delimiter) for line in lines]
    if sum(len(row) > 1 for row in rows) * 2 <= len(rows):
        return 0.0
    cells = [cell for row in rows for cell in row]
    return sum(len(cell) for cell in cells if _is_value(cell) and cell.count(",") < 2) / max(1, sum(map(len, cells)))


def _is_unit(cell: str) -> bool:
    bare = cell.strip("()[]")
    return bool(microvolts_per(bare)) or bare.lower() in _TIME_UNITS or len(bare) == len(cell) - 2


def _numbered_columns(row: list[str]) -> int:
    """How many columns this row numbers in order, if it is such a header as pandas gives an array."""
    cells = [cell.removesuffix(".0") for cell in row if cell]
    while len(cells) > 3 and cells[-1][0].isalpha() and not _is_value(cells[-1]):
        cells.pop()
    has_name = bool(cells) and not _is_value(cells[0])
    cells = cells[1:] if has_name or cells[1:2] == ["0"] else cells
    orders = [list(map(str, range(first, first + len(cells)))) for first in range(1 + has_name)]
    return len(cells) if len(cells) > 2 and cells in orders else 0


def _are_channels(numbers: list[str], row: list[str]) -> bool:
    """Whether numbered columns are channels, and not a board's array with its clock among them."""
    return not any(re.match(r"\d{10}|\d\.\d+e\+?(09|9|12)$", cell, re.I) for cell in row[not _is_value(numbers[0]) :])


def _lacks_first_name(header: list[str], rows: list[list[str]]) -> bool:
    """R numbers the rows from 1, and gives that column no name at all."""
    is_wider = all(len(row) == len(header) + 1 and row[-1] for row in rows[:3])
    return is_wider and [row[0] for row in rows[:3]] == ["1", "2", "3"]


@dataclass(frozen=True)
class Table:
    """``rows`` are the first data rows, which start after ``skip`` lines."""

    path: Path
    delimiter: str
    decimal_comma: bool
    preamble: str
    header: list[str]
    units: list[str]
    rows: list[list[str]]
    skip: int
    has_index: bool = False
    """Whether pandas numbered the columns, and left the first for the rows' own numbers."""

    @classmethod
    def sniff(cls, path: PathLike) -> Table:
        head = b""
        for block in text_blocks(path, _HEAD_BYTES):
            head += block
            if len(head) >= _HEAD_BYTES // 2:
                break
        lines = [(number, line) for number, line in enumerate(head.decode().split("\n")) if line.strip(' \t\r,;"')]
        lines = lines[:_HEAD_LINES]
        plain = [line for _, line in lines if line.lstrip('" ')[:1] not in "%#"]
        delimiter = cls._delimiter(plain)
        rows = {number: split_line(line, delimiter) for number, line in lines}
        values = {
            n: sum(map(_is_value, row))
            for n, row in rows.items()
            if row[0][:1] not in ("%", "#") or _ERROR.fullmatch(row[0])
        }
        counts = sorted(count for count in values.values() if count)
        usual = counts[len(counts) // 4] if counts else 1
        data = [n for n, count in values.items() if count >= max(1, 0.6 * usual)]
        has_index, numbers_at = False, None
        if len(data) > 1 and (numbered := _numbered_columns(rows[data[0]])):
            has_names = rows[data[0]][-1][:1].isalpha()
            has_index = not has_names and len(rows[data[1]]) > numbered and bool(rows[data[1]][numbered])
            numbers_at = data.pop(0)
        first_whole = next((n for n in data if values[n] >= usual), len(head))
        at, header = cls._header({n: row for n, row in rows.items() if n < first_whole}, usual)
        if numbers_at is not None and (has_names or _are_channels(rows[numbers_at], rows[data[0]])):
            at, header = numbers_at, rows[numbers_at]
        # Below a header any row with a value is data, however dirty. Without one, most cells must be values.
        first = (
            next((n for n, count in values.items() if n > at and count), len(head)) if header else min(data, default=0)
        )
        body = [rows[n] for n in data if n >= first]
        units = next((row for n, row in rows.items() if at < n < first and any(map(_is_unit, row))), [])
        preamble = "\n".join(line for n, line in lines if (n < first or not body) and n != at)
        if labels := next(filter(None, (_LABELS.search(line) for n, line in lines if n < first)), None):
            header, preamble = labels[1].split(), labels.string
        elif header and _lacks_first_name(header, body):
            header = ["", *header]
        commas = cls._has_decimal_commas(path, body)
        return cls(Path(path), delimiter, commas, preamble, header, units, body, first, has_index)

    @staticmethod
    def _delimiter(lines: list[str]) -> str:
        tail = lines[len(lines) // 2 :][:40]
        if tail and all(
            re.fullmatch(rf"{PAIR}(,{PAIR}){{5,}}", line.strip()) for line in tail[: max(1, len(tail) - 1)]
        ):
            return PAIRED
        fits = {delimiter: _fit(tail, delimiter) for delimiter in _DELIMITERS}
        best = max(_DELIMITERS, key=lambda delimiter: round(fits[delimiter], 3))
        if fits[best] < 0.2:
            return max(_DELIMITERS[:-1], key=lambda delimiter: lines[-1].count(delimiter) if lines else 0)
        if best == " " and tail[0].count(", ") >= len(tail[0].split()) / 2:
            best = ", "
        if best == ", " and not any(
            re.search(r"\d,\d", line) and "." not in line.split(", ")[1] and line.count(".") < 4
            for line in tail
            if ", " in line
        ):
            return ","
        one_name = not any(mark in lines[0] for mark in ",0123456789") and all(line.count(",") <= 1 for line in lines)
        return ";" if best == "," and one_name else best

    @staticmethod
    def _header(above: dict[int, list[str]], width: int) -> tuple[int, list[str]]:
        """The line number and cells of the row with the most distinct names, and of equals the last."""

        def names(number: int) -> int:
            row = [] if above[number][0].startswith("%") else above[number]
            return len({cell for cell in row if cell and not _is_value(cell) and not _is_unit(cell)})

        best = max(reversed(above), key=names, default=None)
        if best is None or names(best) < max(1, 0.5 * width):
            return -1, []
        return best, [above[best][0].lstrip("# "), *above[best][1:]]

    @staticmethod
    def _has_decimal_commas(path: PathLike, rows: list[list[str]]) -> bool:
        cells = [cell for row in rows[:100] for cell in row]
        commas = [cell for cell in cells if "," in cell and _DECIMAL_COMMA.fullmatch(cell)]
        if commas and all(_THOUSANDS.fullmatch(cell) for cell in commas):
            if any("." in cell and _NUMBER.fullmatch(cell) for cell in cells):
                return False
            if any(re.fullmatch(r"-?\d{1,3}", cell) and cell != "0" for row in rows[:100] for cell in row[1:]):
                raise NeurobisimError(
                    f"{path}: {commas[0]!r} may have a decimal comma or a thousands separator. "
                    "Save it without thousands separators."
                )
        return bool(commas)

    @property
    def width(self) -> int:
        """The usual number of cells in a data row, less columns that are empty to the end."""
        if not self.rows:
            return len(self.header)
        width = Counter(map(len, self.rows)).most_common(1)[0][0]
        while width > 1 and not any(self.cells(width - 1)):
            width -= 1
        return width

    @property
    def names(self) -> list[str]:
        """The header in lower case, with single spaces for underscores and runs of space."""
        return [" ".join(name.casefold().replace("_", " ").split()) for name in self.header]

    def find(self, pattern: str) -> int | None:
        """The first column whose name, in the form of `names`, matches in full."""
        return next((index for index, name in enumerate(self.names) if re.fullmatch(pattern, name)), None)

    def cells(self, column: int) -> list[str]:
        """One column of the first rows, without its empty cells."""
        return [row[column] for row in self.rows[:_SAMPLE_ROWS] if column < len(row) and row[column]]

    def numbers(self, column: int) -> list[float]:
        found = []
        for cell in self.cells(column):
            text = cell.replace(".", "").replace(",", ".") if self.decimal_comma and "," in cell else cell
            text = re.sub(r"[,'\s]", "", text).replace("\N{MINUS SIGN}", "-")
            with suppress(ValueError):
                found.append(float(re.sub(TRAILING_SIGN, r"-\1", text)))
        return found

    def is_numeric(self, column: int) -> bool:
        return len(self.numbers(column)) * 2 > len(self.cells(column))

    def is_clock(self, column: int) -> bool:
        cells = self.cells(column)
        return sum(bool(CLOCK.fullmatch(cell)) for cell in cells) * 2 > len(cells)

    def is_epoch(self, column: int) -> bool:
        """Whether a column holds seconds, or finer units, since 1970."""
        return sum(number > 1e9 for number in self.numbers(column)) * 2 > max(1, len(self.cells(column)) - 1)

    def require_rows(self) -> None:
        if not self.rows:
            raise NeurobisimError(
                f"{self.path}: has a header but no samples. The recording stopped before any data came."
            )

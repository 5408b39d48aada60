"""Excel workbooks, through openpyxl. A sheet is read as the table that it would be as CSV."""

from __future__ import annotations

import csv
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...models.helpers.errors import NeurobisimError
from ..recording import Recording
from . import read_recording
from .options import ReadOptions


def _as_csv(sheet: Any, copy: Path) -> None:
    sheet.reset_dimensions()  # some writers state a wrong size
    with copy.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out)
        for row in sheet.iter_rows(values_only=True):
            if len(row) == 1 and isinstance(row[0], str):  # a CSV file that was opened without being split
                out.write(row[0] + "\r\n")
            else:
                writer.writerow(row)


def _first_recording(file: Path, sheets: list[Any], options: ReadOptions) -> tuple[Recording, str]:
    """If no sheet is a recording, the cause is that of the largest."""
    causes = []
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "sheet.csv")
        for sheet in sheets:
            _as_csv(sheet, copy)
            try:
                return read_recording(copy, options), sheet.title
            except NeurobisimError as error:
                causes.append((copy.stat().st_size, str(error).replace(str(copy), f"{file}, sheet {sheet.title}")))
    raise NeurobisimError(max(causes)[1])


def read(file: Path, options: ReadOptions) -> Recording:
    import openpyxl

    try:
        with file.open("rb") as stream, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            sheets = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False).worksheets
            listing, key = f"Sheets for --stream: {', '.join(s.title for s in sheets)}.", str(options.stream).lower()
            chosen = [s for n, s in enumerate(sheets, 1) if options.stream is None or key in (str(n), s.title.lower())]
            if not chosen:
                raise NeurobisimError(f"{file}: has no sheet {options.stream!r}. {listing}")
            chosen.sort(key=lambda sheet: -(sheet.max_row or 0))
            recording, title = _first_recording(file, chosen, options)
    except (NeurobisimError, MemoryError):
        raise
    except Exception as error:  # openpyxl raises many types on damaged files
        raise NeurobisimError(f"{file}: is a damaged workbook ({str(error)[:120]}). Save the sheet as CSV.") from error
    notes = [f"The sheet {title} is used. {listing}"] if len(chosen) > 1 else []
    return replace(recording, name=str(file), notes=(*notes, *recording.notes))

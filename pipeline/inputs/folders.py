"""Which files in a folder are sessions."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...devices.readers.events import is_events_table
from ...devices.readers.file_types import SUFFIXES, by_name, is_our_table, parts_in
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.text import first_text

_NO_RECORDINGS = (".trits", ".aut")
RECORDING_SUFFIXES = [suffix for suffix in SUFFIXES if suffix not in _NO_RECORDINGS]


def natural(text: str) -> list[tuple[int, str]]:
    """A sort key that puts ses-2 before ses-10."""
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in re.split(r"(\d{1,18})", text)]


def _is_our_table(path: Path) -> bool:
    """An earlier run's CSV output is no session."""
    return path.suffix == ".csv" and is_our_table(first_text(path))


def is_folder(path: Path) -> bool:
    """An EGI recording is a folder too, and so is a session of OpenBCI's GUI in several parts."""
    return path.is_dir() and path.suffix != ".mff" and not _is_in_parts(path)


def _is_in_parts(path: Path) -> bool:
    return path.name.startswith("OpenBCISession") and len(parts_in(path)) > 1


def listing(folder: Path) -> Iterator[Path]:
    """Its sessions and its folders, in order, without hidden ones and links to other folders."""
    for path in sorted(folder.iterdir(), key=lambda path: natural(path.name)):
        if path.name.startswith((".", "__MACOSX")):
            continue
        if (
            not path.is_symlink()
            if is_folder(path)
            else _is_in_parts(path) or (by_name(path) and not _is_our_table(path))
        ):
            yield path


def _recordings_in(folder: Path) -> Iterator[Path]:
    for path in listing(folder):
        if is_folder(path):
            yield from _recordings_in(path)
        elif path.suffix not in _NO_RECORDINGS and not is_events_table(path.name):
            yield path


def with_folders_opened(values: Iterable[Any]) -> list[Any]:
    """The same values, with the recordings at any depth in place of each folder."""
    found: list[Any] = []
    for value in values:
        if not (isinstance(value, str | os.PathLike) and is_folder(Path(value))):
            found.append(value)
        elif files := list(_recordings_in(Path(value))):
            found += files
        else:
            raise NeurobisimError(f"{value}: holds no recording. These are looked for: {' '.join(RECORDING_SUFFIXES)}.")
    return found

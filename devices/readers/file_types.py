"""The one table of file types: how each is recognised, what reads it, and which other files belong to it."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import TypeVar

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import byte_blocks
from ...models.helpers.text import first_text

AnyPath = TypeVar("AnyPath", bound=PurePath)
MNE = ".lab"


@dataclass(frozen=True)
class FileType:
    name: str
    suffixes: tuple[str, ...]
    reader: str = ""
    """The module whose ``read(path, options)`` takes it. Tables, cells and systems have none."""
    magic: bytes = b"(?!)"
    """A pattern for its first bytes."""
    is_certain: bool = True
    """Whether the suffix alone says that it is a session or a system."""
    companions: tuple[str, ...] = ()
    """The suffixes of files that belong to one of the same stem."""
    names_companions: str = ""
    """A pattern for the names of more such files, within its text."""
    is_split: bool = False
    """Whether it may go on in files numbered from 1."""
    in_bids: bool = False


BRAINVISION = FileType(
    "brainvision",
    (".vhdr",),
    MNE,
    rb"(\xef\xbb\xbf)?Brain ?Vision",
    companions=(".eeg", ".vmrk", ".dat"),
    names_companions=r"(?m)^(?:Data|Marker)File=(.+?)\s*$",
    in_bids=True,
)
MATLAB = FileType("matlab", (".mat",), ".matlab", is_certain=False)
"""It begins as an EEGLAB file does, so its name tells them apart."""
WORKBOOK = FileType("workbook", (".xlsx",), ".workbook", is_certain=False)
FILE_TYPES = (
    FileType("session", (".nbs",), "..store.reader", rb"SQLite format 3\0", companions=(".nbs-wal",)),
    FileType("session", (".db", ".sqlite"), is_certain=False),
    FileType("xdf", (".xdf",), ".xdf", rb"XDF:"),
    FileType("edf", (".edf",), MNE, rb"0 {7}(?s:.{160})[\d ]\d\D", in_bids=True),
    FileType("bdf", (".bdf",), MNE, rb"\xffBIOSEMI", in_bids=True),
    FileType("gdf", (".gdf",), MNE, rb"GDF "),
    FileType("fif", (".fif",), MNE, rb"\0\0\0\x64", is_split=True, in_bids=True),
    BRAINVISION,
    FileType("eeglab", (".set",), MNE, rb"MATLAB ", companions=(".fdt",), in_bids=True),
    *(FileType(name, (f".{name}",), MNE, is_certain=False) for name in ("cnt", "cdt", "mff", "nxe")),
    MATLAB,
    WORKBOOK,
    FileType("table", (".csv", ".tsv", ".txt", ".zip"), is_certain=False),
    FileType("trits", (".trits",)),
    FileType("aut", (".aut",)),
)
_BY_SUFFIX = {suffix: kind for kind in FILE_TYPES for suffix in kind.suffixes}
SUFFIXES = tuple(_BY_SUFFIX)
CLASSES_COLUMNS = ("path", "subject", "class", "status", "reason", "started", "cells", "usable", "settings")
"""Of the table that `group` writes."""
_OUR_TABLES = f"{','.join(CLASSES_COLUMNS)}|path,subject,session,|seconds,session_seconds,cell,"
_GUI_PART = re.compile(r"OpenBCI-RAW-[\d_-]+")
_BRAINVISION_PARTS = (".eeg", ".vmrk")
"""Either may be named in place of its header."""


def by_name(file: PurePath) -> FileType | None:
    """Whatever the letter case, and looking through ``.gz``."""
    return _BY_SUFFIX.get(PurePath(file.name.lower().removesuffix(".gz")).suffix)


def by_content(head: bytes) -> FileType | None:
    return next((kind for kind in FILE_TYPES if re.match(kind.magic, head)), None)


def start_of_text(file: Path) -> str:
    """Nothing for a file that its name or its first bytes show to be a binary recording."""
    with suppress(NeurobisimError):
        if not (is_named_for_mne(file) or by_content(next(byte_blocks(file, 512), b""))):
            return first_text(file)
    return ""


def is_our_table(start: str) -> bool:
    """Whether a text begins as one of our tables does. They have rows of numbers, and are no recordings."""
    return re.match(_OUR_TABLES, start) is not None


def is_named_for_mne(file: PurePath) -> bool:
    kind = by_name(file)
    return kind.reader == MNE if kind else file.suffix.lower() in _BRAINVISION_PARTS


def main_file(file: Path) -> Path:
    """The header, if a part of a BrainVision recording was named."""
    header = file.with_suffix(BRAINVISION.suffixes[0]) if file.suffix.lower() in _BRAINVISION_PARTS else file
    return header if header.exists() else file


def companions(file: AnyPath, exists: Callable[[AnyPath], bool], text: Callable[[AnyPath], str]) -> list[AnyPath]:
    """The other files of a recording, in any tree of files that these two functions can see into."""
    if (kind := by_name(file)) is None:
        return []
    found = [file.with_suffix(suffix) for suffix in kind.companions]
    if kind.names_companions and exists(file):
        found += [file.parent / name for name in re.findall(kind.names_companions, text(file))]
    if kind.is_split:
        found += itertools.takewhile(exists, (file.with_stem(f"{file.stem}-{n}") for n in itertools.count(1)))
    return sorted(set(filter(exists, found)))


def parts_in(folder: Path) -> list[Path]:
    """The files into which OpenBCI's GUI cut a session, if this is a folder of them, and none has been renamed."""
    texts = sorted(file for file in folder.glob("*.txt") if not file.name.startswith(".")) if folder.is_dir() else []
    return texts if all(_GUI_PART.fullmatch(file.stem) for file in texts) else []


def files_of(file: Path) -> list[Path]:
    """Every file on disk that reading this one may use, itself first."""
    if parts := parts_in(file):
        return parts
    main = main_file(file)
    return list(dict.fromkeys([file, main, *companions(main, Path.is_file, first_text)]))

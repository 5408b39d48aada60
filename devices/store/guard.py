"""The one rule of what an output may replace."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ..readers.file_types import CLASSES_COLUMNS, files_of

_START_BYTES = 512
_KINDS = {
    "witness": r'\{\s*"format":\s*"neurobisim-witness"',
    "game log": r'\{\s*"format":\s*"neurobisim-game"',
    "calibration": r'(?s)\{.{0,200}"format":\s*"neurobisim-calibration"',
    "report": "<!doctype html>",
    ".trits file": "# neurobisim trits",
    "system": r"des \(|digraph lts \{",
    "table of classes": ",".join(CLASSES_COLUMNS),
    "table of phases": "path,subject,session,arm,phase,",
    "table of effects": "path,subject,session,arm,condition,",
    "table of courses": "path,subject,session,arm,marker,",
    "table of bands": "path,subject,session,arm,part,",
    "table": "(path,subject,session,arm,)?seconds,session_seconds,cell,",
}
"""How each kind of output begins."""


def check_outputs(
    outputs: Mapping[str, PathLike | None], reads: Iterable[Any] = (), overwrite: bool | None = None
) -> None:
    """Refuse, before any work, an output that would cost data or that cannot be written.

    ``outputs`` are by their kind. ``reads`` is all that the command was given; what is no file is passed over.
    ``overwrite`` is None for a command without that option, which replaces only an earlier output of the same kind.
    """
    paths = {kind: Path(output) for kind, output in outputs.items() if output}
    paths = {kind: path for kind, path in paths.items() if not (path.is_char_device() or path.is_fifo())}
    if not paths:
        return
    given = [Path(value) for value in reads if isinstance(value, str | os.PathLike) and os.path.isfile(value)]
    sources = [file for path in given for file in files_of(path)] if any(map(Path.exists, paths.values())) else []
    for kind, path in paths.items():
        if any(_is_same(path, other) for name, other in paths.items() if name != kind):
            raise NeurobisimError(f"{path}: is given for two outputs. Give each a name of its own.")
        if any(_is_same(path, source) for source in sources):
            raise NeurobisimError(f"{path}: is an input, and would be overwritten. Choose another name.")
        _check_one(path, overwrite, kind)


def _is_same(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else os.path.realpath(a) == os.path.realpath(b)


def _check_one(path: Path, overwrite: bool | None, kind: str) -> None:
    if path.is_dir():
        raise NeurobisimError(f"{path}: is a folder. Give a file name.")
    if not path.parent.is_dir():
        raise NeurobisimError(f"{path}: its folder does not exist. Create it first.")
    if not path.exists():
        return
    if not (path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) and os.access(path, os.W_OK)):
        raise NeurobisimError(f"{path}: is read-only, so it is not replaced. Choose another name.")
    if overwrite is None and path.stat().st_size and kind_of_output(path) != kind:
        raise NeurobisimError(f"{path}: is no earlier {kind} of ours, so it is not replaced. Choose another name.")
    if overwrite is not None and not overwrite:
        raise NeurobisimError(f"{path}: already exists. Choose another name, or pass --overwrite.")
    from .database import is_in_use

    if is_in_use(path):
        raise NeurobisimError(f"{path}: is still being recorded, or is open in another program. Choose another name.")


def kind_of_output(path: Path) -> str | None:
    with path.open("rb") as stream:
        start = stream.read(_START_BYTES)
        stream.seek(max(0, path.stat().st_size - _START_BYTES))
        is_our_page = b"Made by neurobisim" in stream.read()
    text = _parquet_columns(path) if start.startswith(b"PAR1") else start.decode("utf-8-sig", "replace")
    kind = next((kind for kind, pattern in _KINDS.items() if re.match(pattern, text)), None)
    return None if kind == "report" and not is_our_page else kind


def _parquet_columns(path: Path) -> str:
    import polars as pl

    try:
        return ",".join(pl.read_parquet_schema(path))
    except (pl.exceptions.PolarsError, OSError):
        return ""

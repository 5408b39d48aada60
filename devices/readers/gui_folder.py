"""A session that OpenBCI's GUI cut into several files, read as one."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.text import text_blocks
from ..recording import Recording
from .file_types import parts_in
from .options import ReadOptions
from .table import Table


def read(folder: Path, options: ReadOptions, read_file: Callable[[Path, ReadOptions], Recording]) -> Recording:
    """The parts are joined end to end, and their stamps show the time between them."""
    tables = [table for table in map(Table.sniff, parts_in(folder)) if table.rows]
    forms = {(table.preamble, tuple(table.header), table.delimiter): table.path.name for table in tables}
    if len(forms) != 1:
        cause = f"{' and '.join(list(forms.values())[:2])} have other settings" if forms else "no part has samples"
        raise NeurobisimError(f"{folder}: cannot be read as one session, as {cause}. Name one file.")
    with tempfile.TemporaryDirectory() as scratch:
        with (joined := Path(scratch, "parts.txt")).open("wb") as out:
            for table in tables:
                out.writelines([*text_blocks(table.path), b"\n"])
        try:
            whole = read_file(joined, options)
        except NeurobisimError as error:
            raise NeurobisimError(str(error).replace(str(joined), str(folder))) from error
    return replace(whole, name=str(folder), notes=(f"Its {len(tables)} files are read as one session.", *whole.notes))

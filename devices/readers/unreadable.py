"""Tables that hold EEG in a form that we do not read, each with its true cause."""

from __future__ import annotations

import re

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import byte_blocks
from ...models.helpers.text import unknown_binary
from .table import Table

_OFFSET_IN_NAME, _MOST_OFFSETS = re.compile(r".+[ _]-?[\d.]+ ?ms"), 16
_BINARY = re.compile(rb"(?s)(?!\xff\xfe|\xfe\xff).*[\0-\x08\x7f]")
"""Small binary numbers can pass for text, but then for none with a row of numbers."""
_PACKET = re.compile(r"\b[0-9a-f]{80,}", re.I)


def refuse_known_forms(table: Table) -> None:
    if not table.rows and _BINARY.match(next(byte_blocks(table.path, 1 << 16), b"")):
        raise unknown_binary(table.path)
    if sum(bool(_OFFSET_IN_NAME.fullmatch(name)) for name in table.header) > _MOST_OFFSETS:
        raise NeurobisimError(
            f"{table.path}: has a whole epoch in each row, with a column for each moment, and its epochs may overlap. "
            "Save the continuous signal, with a sample in each row."
        )
    if _PACKET.search(" ".join(table.rows[-1]) if table.rows else table.preamble[-4000:]):
        raise NeurobisimError(
            f"{table.path}: holds undecoded packets in hexadecimal, as `OpenMuse record` writes. Decode them with the "
            "program that recorded them, and save the EEG as CSV."
        )

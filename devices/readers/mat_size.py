"""Refuse a MATLAB file that unpacks past the limits, before any reader holds it in memory."""

from __future__ import annotations

import zlib
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Literal

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import check_unpacked_size

_HEADER_BYTES, _COMPRESSED, _BLOCK = 128, 15, 1 << 14


def is_hdf5(file: Path) -> bool:
    """Whether it is of MATLAB's version 7.3. That is refused where its reader could not be installed."""
    with file.open("rb") as stream:
        found = stream.read(_HEADER_BYTES).startswith(b"MATLAB 7.3")
    if found and not find_spec("pymatreader"):
        raise NeurobisimError(
            f"{file}: is of MATLAB's version 7.3, which needs `pip install pymatreader`. Or save it with -v7."
        )
    return found


def check_mat_size(file: Path) -> None:
    """Damage is left for the reader to name."""
    with suppress(OSError, zlib.error), file.open("rb") as stream:
        header, size = stream.read(_HEADER_BYTES), file.stat().st_size
        if is_hdf5(file):
            check_unpacked_size(file, _size_of_hdf5(file), size)
        elif header.startswith(b"MATLAB"):
            check_unpacked_size(file, _size_of_variables(stream, "little" if header.endswith(b"IM") else "big"), size)


def _size_of_variables(stream: IO[bytes], order: Literal["little", "big"]) -> int:
    """A packed variable begins with its own unpacked size, and SciPy reads no more than that."""
    total = 0
    while len(tag := stream.read(8)) == 8:
        kind, size, start = int.from_bytes(tag[:4], order), int.from_bytes(tag[4:], order), stream.tell()
        inner = zlib.decompressobj().decompress(stream.read(min(size, _BLOCK)), 8) if kind == _COMPRESSED else tag
        total += int.from_bytes(inner[4:], order)
        stream.seek(start + size)
    return total


def _size_of_hdf5(file: Path) -> int:
    import h5py

    sizes: list[int] = []
    with h5py.File(file) as root:
        root.visititems(lambda _, item: sizes.append(item.nbytes if isinstance(item, h5py.Dataset) else 0))
    return sum(sizes)

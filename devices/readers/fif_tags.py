"""Walk a FIF file's chain of tags before MNE does, which would follow a damaged one for ever."""

from __future__ import annotations

import struct
from pathlib import Path

from ...models.helpers.errors import NeurobisimError

_TAG = struct.Struct(">iiii")
"""Kind, type, size, and the place of the next tag: 0 for straight on, -1 for none."""
_BLOCK_START, _BLOCK_END = 104, 105


def is_cut(file: Path, allow_truncated: bool) -> bool:
    """Whether the file ends early. Raises if that is not allowed, or if the chain is damaged."""
    end, place, depth, seen = file.stat().st_size, 0, 0, set()
    with file.open("rb") as stream:
        while 0 <= place <= end - _TAG.size:
            stream.seek(place)
            kind, _, size, following = _TAG.unpack(stream.read(_TAG.size))
            if place in seen or size < 0 or following < -1:
                raise NeurobisimError(f"{file}: is damaged at byte {place:,}. Copy it again.")
            seen.add(place)
            depth += (kind == _BLOCK_START) - (kind == _BLOCK_END)
            place = following or place + _TAG.size + size
    cut = depth > 0 or place > end
    if cut and not allow_truncated:
        raise NeurobisimError(f"{file}: is truncated or damaged. Copy it again, or pass --allow-truncated.")
    return cut

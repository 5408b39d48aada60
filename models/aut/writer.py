"""Write `.aut`."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..budget import Budget
from ..helpers.errors import NeurobisimError
from ..helpers.files import PathLike, replacing
from ..helpers.progress import note
from ..labels import CADP_HIDDEN, TAU
from ..lts import LTS
from . import kernels

_BLOCK_BYTES = 8 << 20
_LINE_BYTES = 24
"""Two numbers, two brackets and a newline."""


def _misread(lts: LTS) -> Iterator[str]:
    """What mCRL2 would not read back as it is meant."""

    def used(names: list[str]) -> list[str]:
        counts = np.bincount(lts.label, minlength=len(lts.labels)) if names else np.zeros(0)
        return [name for name in names if counts[lts.labels.index(name)]][:1]

    for name in used([name for name in lts.labels if '"' in name or not all(name.split("|"))][:100]):
        yield f"mCRL2 cannot read the label {name!r}. --rename can change it."
    for name in used([CADP_HIDDEN] if CADP_HIDDEN in lts.labels else []):
        yield f"mCRL2 takes the label {name} for a visible one. Give it --tau={name}, or use --rename {name}={TAU}."


def write_aut(lts: LTS, path: PathLike) -> None:
    """Write an Aldebaran file. The format has no place for state names or colours.

    Parameters
    ----------
    lts : LTS
    path : path

    Returns
    -------
    None

    Examples
    --------
    >>> from neurobisim.models import LTS, write_aut
    >>> write_aut(LTS.from_triples([("off", "press", "on")]), "switch.aut")
    """
    if broken := [name for name in lts.labels if "\n" in name or "\r" in name]:
        raise NeurobisimError(f"{path}: the label {broken[0]!r} has a line break, which .aut cannot hold.")
    for caution in _misread(lts):
        note(f"{path}: {caution}")
    names = [f',"{name}",'.encode() for name in lts.labels]
    starts = np.cumsum([0, *map(len, names)], dtype=np.int32)
    text = np.frombuffer(b"".join(names), np.uint8)
    widest = _LINE_BYTES + max(map(len, names), default=0)
    step = max(1, _BLOCK_BYTES // widest)
    out, sources = np.empty(step * widest, np.uint8), lts.sources()
    format_lines = kernels.format_lines.sized(lts.n_transitions, Budget())
    with replacing(path) as scratch, scratch.open("wb") as stream:
        stream.write(f"des ({lts.initial},{lts.n_transitions},{lts.n_states})\n".encode())
        for first in range(0, lts.n_transitions, step):
            columns = [column[first : first + step] for column in (sources, lts.label, lts.target)]
            stream.write(out[: format_lines(len(columns[0]), *columns, text, starts, out)].data)

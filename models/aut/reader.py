"""Read `.aut`. A compiled scanner takes large, regular blocks; a pattern takes the rest and words the errors."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from ..budget import Budget
from ..helpers.errors import NeurobisimError
from ..helpers.files import PathLike, existing_file
from ..helpers.progress import progress
from ..helpers.text import text_blocks
from ..labels import in_order
from ..lts import LTS, MAX_STATES, MAX_TRANSITIONS
from ..native import I32
from . import kernels

MAX_ISOLATED_STATES = 5_000_000
"""How many states a header may claim beyond those that its transitions could mention."""

_HEADER = re.compile(rb"des\s*\(\s*(\d{1,30})\s*,\s*(\d{1,30})\s*,\s*(\d{1,30})\s*\)", re.IGNORECASE)
_LINE = re.compile(rb"\(\s*(\d{1,30})\s*,(.*),\s*(\d{1,30})\s*\)")
_FRACTION = re.compile(rb"\d\s+\d+/\d+\s+\d")
_BLOCK_BYTES = 1 << 19


def read_aut(path: PathLike, budget: Budget | None = None) -> LTS:
    """Read an Aldebaran file, plain or gzipped. Labels may be quoted or bare, and ``b|a`` is read as ``a|b``.

    Parameters
    ----------
    path : path
    budget : Budget
        The time limit of a decision that this is part of.

    Returns
    -------
    LTS

    Examples
    --------
    >>> from neurobisim import data
    >>> from neurobisim.models import read_aut
    >>> read_aut(data.folder / "late-choice.aut").labels
    ('a', 'b', 'c')
    """
    lts = _as_spelt(path, budget or Budget())
    return lts.with_labels(list(map(in_order, lts.labels)))


def _as_spelt(path: PathLike, budget: Budget) -> LTS:
    file = existing_file(path)
    blocks = text_blocks(file, _BLOCK_BYTES)
    (initial, m, n), rest = _header(file, blocks)
    compiled = kernels.scan.pays(min(m, file.stat().st_size), budget)
    scan = kernels.scan.compiled(budget) if compiled else None
    body = _Body(file, m, n, kernels.renumber.sized(m * compiled, budget))
    for block in itertools.chain([rest], blocks):
        budget.check()
        progress("Reading %s: %d%%", file.name, 100 * body.count // max(m, 1))
        if not (scan and body.scan(block, scan)):
            body.match(block)
    if body.count != m:
        raise NeurobisimError(
            f"{file}: the header says {m:,} transitions but the file holds {body.count:,}. "
            "It is truncated, or its header needs correcting."
        )
    if not compiled:
        return LTS.from_arrays(body.source, body.label, body.target, list(body.labels), n, initial)
    return LTS._trusted(*body.by_source(budget), tuple(body.labels), initial)


def _header(file: Path, blocks: Iterator[bytes]) -> tuple[tuple[int, int, int], bytes]:
    line, _, rest = next((block for block in blocks if block.strip()), b"").lstrip().partition(b"\n")
    header = _HEADER.fullmatch(line.strip())
    if not header:
        _refuse_probabilities(file, line)
        raise NeurobisimError(f"{file}: must start with `des (initial, transitions, states)`.")
    initial, m, n = map(int, header.groups())
    if n > MAX_STATES or m > MAX_TRANSITIONS:
        raise NeurobisimError(
            f"{file}: the header claims {n:,} states and {m:,} transitions. "
            f"The limits are {MAX_STATES:,} states and {MAX_TRANSITIONS:,} transitions."
        )
    if n > 2 * m + MAX_ISOLATED_STATES:
        raise NeurobisimError(f"{file}: the header claims {n:,} states for {m:,} transitions. Correct it.")
    if initial >= n:
        raise NeurobisimError(f"{file}: the initial state {initial} is out of range for {n:,} states.")
    return (initial, m, n), rest


def _refuse_probabilities(file: Path, line: bytes) -> None:
    if _FRACTION.search(line):
        raise NeurobisimError(f"{file}: is a probabilistic system. Only plain transition systems are read.")


class _Body:
    """The transitions read so far."""

    def __init__(self, file: Path, m: int, n: int, renumber: Callable[..., int]) -> None:
        self.file, self.m, self.n = file, m, n
        self.source, self.label, self.target = (np.empty(m, np.int32) for _ in range(3))
        self.labels: dict[str, int] = {}
        self.count, self._slots, self._renumber = 0, 1024, renumber

    def _number(self, name: bytes) -> int:
        return self.labels.setdefault(name.decode(), len(self.labels))

    def scan(self, block: bytes, scan: Callable[..., int]) -> bool:
        text = np.frombuffer(block if block.endswith(b"\n") else block + b"\n", np.uint8)
        columns = [column[self.count :] for column in (self.source, self.label, self.target)]
        while True:
            table, spans = np.zeros(self._slots, np.int32), np.zeros(self._slots + 4, np.int32)
            found = scan(text, len(text), self.n, self.m - self.count, *columns, table, self._slots - 1, spans)
            if found != kernels.TABLE_FULL:
                break
            self._slots *= 8
        if found < 0:
            return False
        places = spans[1 : 1 + 2 * spans[0]].reshape(-1, 2).tolist()
        numbers = np.array([self._number(block[at : at + length]) for at, length in places], np.int32)
        self._renumber(found, columns[1], numbers)
        self.count += found
        return True

    def match(self, block: bytes) -> None:
        rows: list[tuple[int, int, int]] = []
        for line in filter(None, map(bytes.strip, block.split(b"\n"))):
            parts = _LINE.fullmatch(line)
            name = parts[2].strip() if parts else b""
            quoted = name.startswith(b'"')
            if not parts or not name or (quoted and not name[1:].endswith(b'"')):
                _refuse_probabilities(self.file, line)
                raise self._error(len(rows), line, 'is not of the form (from, "label", to)')
            source, target = int(parts[1]), int(parts[3])
            if max(source, target) >= self.n:
                raise self._error(len(rows), line, f"has a state out of range (0 to {self.n - 1})")
            if self.count + len(rows) == self.m:
                raise self._error(len(rows), line, f"is past the {self.m:,} transitions that the header says")
            rows.append((source, self._number(name[1:-1] if quoted else name), target))
        here = slice(self.count, self.count + len(rows))
        self.source[here], self.label[here], self.target[here] = np.array(rows, np.int32).reshape(-1, 3).T
        self.count = here.stop

    def _error(self, index: int, line: bytes, cause: str) -> NeurobisimError:
        number = self.count + index + 1
        return NeurobisimError(f"{self.file}: transition {number:,}, {line.decode()[:80]!r}, {cause}.")

    def by_source(self, budget: Budget) -> tuple[I32, I32, I32]:
        """Offsets, labels and targets in order of source, with one spare array at a time."""
        offsets = np.zeros(self.n + 1, np.int32)
        if kernels.count_by_source.compiled(budget)(self.m, self.n, self.source, offsets):
            return offsets, self.label, self.target
        kernels.to_places.compiled(budget)(self.m, self.source, offsets.copy())
        scatter, label = kernels.scatter.compiled(budget), np.empty(self.m, np.int32)
        scatter(self.m, self.source, self.label, label)
        scatter(self.m, self.source, self.target, self.label)
        return offsets, label, self.label

"""The CellValue lattice, as single values and as arrays, and `.trits` files."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .helpers.errors import NeurobisimError
from .helpers.files import PathLike, write_text
from .helpers.text import read_text

Cells = NDArray[np.int8]
"""One code per window: the trits -1, 0 and +1, `NOTHING` or `CONTRADICTION`."""

NOTHING = 2
CONTRADICTION = 3
SYMBOLS = "-0+.!"
"""The text of each code, indexed by the code plus one."""
LOW, HIGH = 0.33, 0.66
WORDS = {-1: "unfocused", 0: "neutral", 1: "focused", NOTHING: "no signal", CONTRADICTION: "contradictory"}
TRITS_HEADER = "# neurobisim trits, version 1"
MAX_TRITS_BYTES = 128 << 20


@dataclass(frozen=True)
class CellValue:
    """``nothing`` < ``value(trit)`` < ``contradiction(a, b)``."""

    kind: Literal["nothing", "value", "contradiction"]
    parts: tuple[float, ...] = ()

    @classmethod
    def nothing(cls) -> CellValue:
        return cls("nothing")

    @classmethod
    def value(cls, trit: int) -> CellValue:
        if trit not in (-1, 0, 1):
            raise NeurobisimError(f"a trit is -1, 0 or +1, not {trit!r}.")
        return cls("value", (int(trit),))

    @classmethod
    def contradiction(cls, a: float, b: float) -> CellValue:
        return cls("contradiction", tuple(sorted((a, b))))

    @classmethod
    def from_focus(cls, focus: float | None) -> CellValue:
        """Quantize one score. A score outside [0, 1] contradicts the bound that it passed."""
        code = int(quantize([np.nan if focus is None else focus])[0])
        if focus is None or code == NOTHING:
            return cls.nothing()
        return cls.contradiction(focus, float(focus > 1)) if code == CONTRADICTION else cls.value(code)

    @property
    def code(self) -> int:
        if self.kind == "value":
            return int(self.parts[0])
        return NOTHING if self.kind == "nothing" else CONTRADICTION

    def merge(self, other: CellValue) -> CellValue:
        """The least upper bound. Of two contradictions, the first is kept."""
        if self.kind == "contradiction" or other.kind == "nothing" or self == other:
            return self
        if other.kind == "contradiction" or self.kind == "nothing":
            return other
        return CellValue.contradiction(self.parts[0], other.parts[0])

    def __str__(self) -> str:
        return SYMBOLS[self.code + 1]


def quantize(focus: ArrayLike) -> Cells:
    """Cells from focus scores, with NaN where there is none. Both thresholds belong to 0."""
    score = np.asarray(focus, np.float64)
    cells = (score > HIGH).astype(np.int8) - (score < LOW)
    cells[(score < 0) | (score > 1)] = CONTRADICTION
    cells[np.isnan(score)] = NOTHING
    return cells


def merge(a: Cells, b: Cells) -> Cells:
    """`CellValue.merge`, window by window."""
    merged = np.where((a == b) | (b == NOTHING), a, CONTRADICTION)
    return np.where(a == NOTHING, b, merged).astype(np.int8)


def usable_share(cells: Cells) -> float:
    """The share of windows that hold a trit."""
    return float(np.mean(cells < NOTHING)) if len(cells) else 0.0


def hits(cells: Cells) -> NDArray[np.float64]:
    """1 for each `+`, 0 for the other levels, and NaN for a cell without one."""
    return np.where(cells < NOTHING, cells == 1, np.nan)


def time_in_target(cells: Cells) -> float | None:
    """The share of `+` among the cells that have a level, if any has."""
    return round(float(np.nanmean(hits(cells))), 4) if np.any(cells < NOTHING) else None


def runs(cells: Cells) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The start and the length of each run of equal cells."""
    starts = np.flatnonzero(np.diff(cells, prepend=np.int8(-9)))
    return starts, np.diff(starts, append=len(cells))


def to_text(cells: Cells) -> str:
    return np.frombuffer(SYMBOLS.encode(), np.uint8)[cells + 1].tobytes().decode()


def from_text(text: str, source: str = "trits") -> Cells:
    """Parse ``+0-.!``, ignoring white space and ``#`` comments."""
    body = re.sub(r"#[^\n]*", "", text)
    if stray := re.search(r"[^-0+.!\s]", body):
        line = body.count("\n", 0, stray.start()) + 1
        raise NeurobisimError(
            f"{source}: line {line} has {stray.group()!r}. Only + 0 - . ! and # comments are allowed."
        )
    codes = np.zeros(128, np.int8)
    codes[list(SYMBOLS.encode())] = np.arange(-1, 4)
    return codes[np.frombuffer("".join(body.split()).encode(), np.uint8)]


def read_trits(path: PathLike) -> Cells:
    return read_commented_trits(path)[0]


def read_commented_trits(path: PathLike) -> tuple[Cells, list[str]]:
    """The cells, and the text of each comment."""
    text = read_text(path, MAX_TRITS_BYTES)
    cells = from_text(text, str(path))
    if not len(cells):
        raise NeurobisimError(f"{path}: holds no cells. A .trits file is text made of + 0 - . and !.")
    return cells, [comment.strip() for comment in re.findall(r"#([^\n]*)", text)]


def write_trits(path: PathLike, cells: Cells, comment: str = "") -> None:
    text = to_text(cells)
    lines = [TRITS_HEADER, *(f"# {line}" for line in comment.splitlines())]
    lines += [text[start : start + 60] for start in range(0, len(text), 60)]
    write_text(path, "\n".join(lines) + "\n")


def thinned(cells: Cells, bins: int) -> Cells:
    """At most ``bins`` cells, with the same shares. Each is one of its stretch: the one that is most owed so far."""
    if len(cells) <= bins:
        return cells
    counts = np.bincount(np.arange(len(cells)) * bins // len(cells) * 5 + cells + 1, minlength=5 * bins)
    stretches, owed, found = counts.reshape(bins, 5), np.zeros(5), np.zeros(bins, np.int8)
    for at, own in enumerate(stretches / stretches.sum(axis=1, keepdims=True)):
        owed += own
        found[at] = np.where(own > 0, owed, -np.inf).argmax()
        owed[found[at]] -= 1
    return found - np.int8(1)


def word_of(symbol: str) -> str:
    return WORDS[SYMBOLS.index(symbol) - 1]


def shares(cells: Cells) -> dict[int, float]:
    """Of the cells that have a level, highest level first."""
    valued = cells[cells < NOTHING]
    return {level: float(np.mean(valued == level)) if len(valued) else 0.0 for level in (1, 0, -1)}


def shares_words(cells: Cells) -> str:
    return ", ".join(f"{share:.0%} {WORDS[level]}" for level, share in shares(cells).items() if share >= 0.005)


def filling_level(cells: Cells) -> int | None:
    """The one level that over 95% of the cells with a value have, if there is one."""
    counts = np.bincount(cells[cells < NOTHING] + 1, minlength=1)
    return int(counts.argmax()) - 1 if counts.max() > 0.95 * counts.sum() else None

"""What goes into, and comes out of, the procedure for one relation."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..budget import Budget
from ..lts import LTS
from ..native import I32
from ..proof.formula import Formula
from ..proof.line import Line
from ..proof.walker import Walker


@dataclass(frozen=True)
class Question:
    """Two states of one system. For a preorder, the first is the implementation."""

    lts: LTS
    pair: tuple[int, int]
    budget: Budget
    engine: str

    def is_within(self, block: I32) -> bool:
        """Whether both states are in one block."""
        return bool(block[self.pair[0]] == block[self.pair[1]])

    def on(self, lts: LTS, block: I32) -> Question:
        """The same, of a system whose states are these blocks."""
        return replace(self, lts=lts, pair=(int(block[self.pair[0]]), int(block[self.pair[1]])))


@dataclass(frozen=True)
class Holds:
    """``block`` is a bisimulation. Where that does not relate the pair, ``extra`` goes on from its quotient."""

    block: I32
    extra: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Fails:
    """``line`` runs on the walker's system: the question's own, or its quotient by ``block``.

    A formula can be far larger than the line, so it is built only when it is asked for.
    """

    formula: Callable[[Budget], Formula]
    line: Line
    walker: Walker
    block: I32 | None = None

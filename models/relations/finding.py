"""What goes into, and comes out of, the procedure for one relation."""

from __future__ import annotations

from dataclasses import dataclass, field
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


@dataclass(frozen=True)
class Holds:
    """``block`` is a bisimulation. Where that does not relate the pair, ``extra`` goes on from its quotient."""

    block: I32
    extra: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Fails:
    """``line`` runs on the walker's system: the question's own, or its quotient by ``block``."""

    formula: Formula
    line: Line
    walker: Walker
    block: I32 | None = None

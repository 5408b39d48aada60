"""Modal formulas as shared DAGs in flat arrays. Nothing here recurses."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Generator, Hashable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..budget import Budget
from ..cells import SYMBOLS
from ..native import I32


class Op(IntEnum):
    """A diamond is over the conjunction of its children, and a box over their disjunction."""

    AND = 0
    OR = 1
    NOT = 2
    DIAMOND = 3
    BOX = 4
    WEAK_DIAMOND = 5
    WEAK_BOX = 6
    UNTIL = 7
    TRIT = 8


_NAMES = [op.name.lower().replace("_", "-") for op in Op]
_BRACKETS = {Op.DIAMOND: "<{}>", Op.BOX: "[{}]", Op.WEAK_DIAMOND: "<<{}>>", Op.WEAK_BOX: "[[{}]]"}
_DISJUNCTIVE = (Op.OR, Op.BOX, Op.WEAK_BOX)


@dataclass(frozen=True, eq=False)
class Formula:
    """Node ``i`` has the children ``children[offsets[i]:offsets[i + 1]]``, all before it. The root is last.

    ``argument`` is an index into ``labels`` for a modality, and a cell code for `Op.TRIT`.
    """

    op: I32
    argument: I32
    offsets: I32
    children: I32
    labels: tuple[str, ...]
    depth: int

    def to_json(self) -> dict[str, Any]:
        return {
            "labels": list(self.labels),
            "op": [_NAMES[op] for op in self.op.tolist()],
            "argument": self.argument.tolist(),
            "arity": np.diff(self.offsets).tolist(),
            "children": self.children.tolist(),
        }

    def under(self, ops: ArrayLike, arguments: ArrayLike) -> Formula:
        """Within a chain of one-child nodes, given from the outside in. One operator may stand for all."""
        arguments = np.asarray(arguments, np.int32)[::-1]
        ops = np.broadcast_to(np.asarray(ops, np.int32), arguments.shape)[::-1]
        places, root = np.arange(len(ops), dtype=np.int32), len(self.op) - 1
        return Formula(
            np.concatenate([self.op, ops]),
            np.concatenate([self.argument, arguments]),
            np.concatenate([self.offsets, self.offsets[-1] + 1 + places]),
            np.concatenate([self.children, root + places]),
            self.labels,
            self.depth + int(np.count_nonzero(ops != Op.NOT)),
        )

    def text(self, limit: int = 400) -> str:
        """The formula written out, cut with an ellipsis after ``limit`` characters."""
        pieces, length = [], 0
        stack: list[int | str] = [len(self.op) - 1]
        while stack and length <= limit:
            item = stack.pop()
            if isinstance(item, str):
                pieces.append(item)
                length += len(item)
            else:
                stack += reversed(self._parts(item, limit))
        text = "".join(pieces)
        return text if len(text) <= limit else text[:limit] + "..."

    def __str__(self) -> str:
        return self.text()

    def _parts(self, node: int, limit: int) -> list[int | str]:
        op, argument = Op(self.op[node]), int(self.argument[node])
        children = self.children[self.offsets[node] : self.offsets[node + 1]][: limit + 2].tolist()
        if op == Op.TRIT:
            return [f"trit({SYMBOLS[argument + 1]})"]
        if op == Op.UNTIL:
            return ["(", children[0], f" until <{self.labels[argument]}> ", children[1], ")"]
        if op == Op.NOT:
            return ["!", children[0]]
        head = _BRACKETS[op].format(self.labels[argument]) if op in _BRACKETS else ""
        if len(children) < 2:
            return [head, *(children or ["false" if op in _DISJUNCTIVE else "true"])]
        joint = " || " if op in _DISJUNCTIVE else " && "
        return [head, "(", *[part for child in children for part in (joint, child)][1:], ")"]


_Goal = TypeVar("_Goal", bound=Hashable)


class FormulaBuilder:
    """Adds nodes bottom up, sharing equal ones."""

    def __init__(self, labels: tuple[str, ...], budget: Budget) -> None:
        self._labels, self._budget = labels, budget
        self._op, self._argument, self._children, self._depth = (array("i") for _ in range(4))
        self._offsets = array("i", [0])
        self._known: dict[tuple[int, ...], int] = {}

    def add(self, op: Op, argument: int = 0, children: Sequence[int] = ()) -> int:
        if op != Op.UNTIL:
            children = sorted(set(children))
        if op in (Op.AND, Op.OR) and len(children) == 1:
            return children[0]
        node = self._known.setdefault((op, argument, *children), len(self._op))
        if node == len(self._op):
            self._op.append(op)
            self._argument.append(argument)
            self._children.extend(children)
            self._offsets.append(len(self._children))
            below = max((self._depth[child] for child in children), default=0)
            self._depth.append(below + (Op.DIAMOND <= op <= Op.UNTIL))
        return node

    def solve(self, goal: _Goal, prove: Callable[[_Goal], Generator[_Goal, int, int]]) -> int:
        """The node for ``goal``. ``prove`` yields the goals that it needs and is sent their nodes."""
        proved: dict[_Goal, int] = {}
        stack = [(goal, prove(goal))]
        node: Any = None
        while stack:
            try:
                needed = stack[-1][1].send(node)
            except StopIteration as done:
                node = proved[stack.pop()[0]] = done.value
                continue
            node = proved.get(needed)
            if node is None:
                self._budget.check_size(len(proved) + len(stack), "Building the formula")
                stack.append((needed, prove(needed)))
        return proved[goal]

    def finish(self, root: int) -> Formula:
        size, used = root + 1, self._offsets[root + 1]
        parts = (self._op[:size], self._argument[:size], self._offsets[: size + 1], self._children[:used])
        op, argument, offsets, children = (np.array(part, np.int32) for part in parts)
        return Formula(op, argument, offsets, children, self._labels, self._depth[root])

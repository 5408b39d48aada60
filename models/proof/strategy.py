"""The attacker's quickest win, read from the rounds of strong refinement. It gives least-depth formulas."""

from __future__ import annotations

from collections.abc import Generator
from typing import Literal, NamedTuple

import numpy as np

from ..budget import Budget
from ..lts import LTS
from ..refine.partition import Ancestry, Partition
from .formula import Formula, FormulaBuilder, Op
from .line import Line
from .strategy_kernels import forced_run


class Attack(NamedTuple):
    side: int
    label: int
    target: int
    answers: list[int]
    """The other side's targets under that label, one of each kind."""

    def pair(self, answer: int) -> tuple[int, int]:
        return (answer, self.target) if self.side else (self.target, answer)


class Strategy:
    """Best play on one system, given its strong partition."""

    def __init__(self, lts: LTS, partition: Partition) -> None:
        self.lts, self.partition = lts, partition
        self.history = Ancestry(partition.block, partition)

    def attack(self, s: int, t: int) -> Attack:
        """A move after which every answer has parted a round sooner, with as few answers as possible."""
        time = self.history.parted(s, t) - 1
        sides: list[dict[int, dict[int, int]]] = [{}, {}]
        for state, options in zip((s, t), sides, strict=True):
            for label, target in self.lts.moves(state):
                options.setdefault(label, {}).setdefault(self.history.block_at(target, time), target)
        _, side, label, target = min(
            (len(answers), side, label, target)
            for side in (0, 1)
            for label, targets in sides[side].items()
            for answers in [sides[1 - side].get(label, {})]
            for block, target in targets.items()
            if block not in answers
        )
        return Attack(side, label, target, list(sides[1 - side].get(label, {}).values()))

    def best_answer(self, target: int, answers: list[int]) -> int:
        """The answer that stays with ``target`` longest."""
        return max(answers, key=lambda answer: self.history.parted(target, answer))

    def refute(self, pair: tuple[int, int], budget: Budget, modality: Op) -> tuple[Formula, Line]:
        """A formula that holds of ``pair[0]`` only, and its main line.

        ``modality`` is `Op.DIAMOND`, or `Op.WEAK_DIAMOND` on a saturated system.
        """
        lts, partition, depth = self.lts, self.partition, self.history.parted(*pair)
        events, lefts, rights = (np.zeros(depth + 1, np.int32) for _ in range(3))
        lefts[0], rights[0] = pair
        tables = (lts.offsets, lts.label, lts.target, partition.block, partition.parent, partition.born)
        forced = step = forced_run.sized(depth, budget)(depth, *tables, events, lefts, rights)
        pair = fork = int(lefts[step]), int(rights[step])
        side, last = 0, -1
        while step < depth:
            budget.check()
            move = self.attack(*pair)
            if not move.answers:
                side, last = move.side, move.label
                break
            pair = move.pair(self.best_answer(move.target, move.answers))
            events[step], lefts[step + 1], rights[step + 1] = move.label, *pair
            step += 1
        ending: Literal["event", "trit"] = "event" if last >= 0 else "trit"
        line = Line(events[:step], lefts[: step + 1], rights[: step + 1], ending, side, last, (), forced)
        return self._formula(fork, events[:forced], budget, modality), line

    def _formula(self, fork: tuple[int, int], before: np.ndarray, budget: Budget, modality: Op) -> Formula:
        builder, history = FormulaBuilder(self.lts.labels, budget), self.history
        examples: dict[tuple[int, int], tuple[int, int]] = {}

        def goal(s: int, t: int) -> tuple[int, int]:
            """One pair stands for all that were in the same two blocks when they parted."""
            time = history.parted(s, t)
            return examples.setdefault((history.block_at(s, time) + (time << 32), history.block_at(t, time)), (s, t))

        def prove(pair: tuple[int, int]) -> Generator[tuple[int, int], int, int]:
            if history.parted(*pair) == 0:
                return builder.add(Op.TRIT, self.lts.colour(pair[0]))
            move, children = self.attack(*pair), []
            for answer in move.answers:
                children.append((yield goal(*move.pair(answer))))
            return builder.add(Op(modality + move.side), move.label, children)

        return builder.finish(builder.solve(fork, prove)).under(modality, before)

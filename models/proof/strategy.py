"""The attacker's win, read from the history of a refinement. Under strong bisimilarity it is the quickest.

Under branching, ``f until <a> g`` holds if hidden steps through states with ``f`` lead to an ``a`` into a state with
``g``. For ``a`` = tau, that last step may be left out.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from ..budget import Budget
from ..cells import NOTHING
from ..lts import LTS
from ..native import I32
from ..refine.partition import Ancestry, Partition
from . import strategy_kernels as kernels
from .formula import Formula, Op
from .line import Line
from .strategy_kernels import AIM, LABEL, LEFT, N_ANSWERS, N_EXITS, N_PATH, RIGHT, SIDE, TIME, WIDTH

_FIRST_ROOM, _GROWTH, _LINKS_A_GOAL = 1024, 8, 16
_Pair = tuple[int, int]


class Attack(NamedTuple):
    side: int
    label: int
    target: int


def _ints(size: int) -> I32:
    return np.zeros(size, np.int32)


class Strategy:
    """Best play on one system, given its partition. The ``modality`` is a diamond, or `Op.UNTIL` for branching.

    `Op.WEAK_DIAMOND` is for a saturated system, and `Op.UNTIL` for one without hidden cycles.
    """

    def __init__(self, lts: LTS, partition: Partition, modality: Op = Op.DIAMOND, engine: str = "auto") -> None:
        self.history = Ancestry(partition.block, partition)
        self._lts, self._modality, self._engine = lts, modality, engine
        self._tau, rounds = (lts.tau, partition.rounds) if modality == Op.UNTIL else (-1, kernels.NEVER)
        self._task = (rounds, self._tau, *lts.arrays, partition.block, partition.parent, partition.born)

    def _attacks(self, pair: _Pair, room: int, budget: Budget, is_line: bool) -> tuple[I32, I32] | None:
        """Goals and their links, or None if a formula needs more room. What is never touched takes no memory."""
        lts, slots = self._lts, 2 if is_line else 2 << room.bit_length()
        n, m, width = lts.n_states, lts.n_transitions, len(lts.labels)
        goals, links = _ints(WIDTH * (room + 1)), _ints(0 if is_line else min(_LINKS_A_GOAL * room, kernels.NEVER))
        goals[LEFT], goals[RIGHT] = pair
        scratch = (*map(_ints, (2 * n, 2 * n, 8 * m + 8, 4 * width, width)), np.zeros(2 * n, np.int64))
        outputs = (np.zeros(4, np.int64), _ints(4 * n), _ints(n), goals, links, np.zeros(2 * slots, np.int64))
        find = kernels.attacks.sized(n + m, budget, self._engine)
        arguments = (is_line, room, len(links), slots - 1, *self._task, *scratch, *outputs, budget.stop)
        (count,) = budget.run(partial(find, *arguments)) if room > 1 else [find(*arguments)]
        return None if count == kernels.FULL else (goals[: WIDTH * count].reshape(-1, WIDTH), links)

    def _steps(self, pair: _Pair, most: int, budget: Budget) -> I32:
        found = self._attacks(pair, most, budget, is_line=True)
        assert found
        return found[0]

    def attack(self, s: int, t: int) -> Attack:
        """A move after which every answer has parted a round sooner, with as few answers as possible."""
        return Attack(*self._steps((s, t), 1, Budget())[0, [SIDE, LABEL, AIM]].tolist())

    def line(self, pair: _Pair, budget: Budget) -> Line:
        """Without an answer to a move, the defender can still give up its place by a hidden step."""
        steps = self._steps(pair, self.history.parted(*pair) + 1, budget)
        events = np.where(steps[:-1, N_ANSWERS] > 0, steps[:-1, LABEL], self._tau)
        lefts, rights, (time, side, last) = (
            steps[:, LEFT].copy(),
            steps[:, RIGHT].copy(),
            steps[-1, [TIME, SIDE, LABEL]],
        )
        return (
            Line(events, lefts, rights, "event", int(side), int(last)) if time else Line(events, lefts, rights, "trit")
        )

    def formula(self, pair: _Pair, budget: Budget) -> Formula:
        """One that holds of ``pair[0]`` only."""
        room = min(budget.max_states, max(_FIRST_ROOM, self._lts.n_states))
        while not (found := self._attacks(pair, room, budget, is_line=False)):
            budget.check_size(room + 1, "Building the formula")
            room = min(budget.max_states, _GROWTH * room)
        (goals, links), lts = found, self._lts
        paths, exits, answers = goals[:, [N_PATH, N_EXITS, N_ANSWERS]].T.astype(np.int64)
        most = len(goals) + (int(paths.sum()) + 3 * len(goals)) * (self._modality == Op.UNTIL)
        widest, slots = int(np.max(paths + exits + answers)) + 4, 2 << most.bit_length()
        nodes = op, argument, offsets, children, depths = (
            *map(_ints, (most, most, most + 1)),
            _ints(int(np.sum(paths * exits + answers)) + most),
            _ints(most),
        )
        order = np.argsort(goals[:, TIME], kind="stable").astype(np.int32)
        colour = np.full(lts.n_states, NOTHING, np.int32) if lts.colours is None else lts.colours.astype(np.int32)
        scratch = (_ints(len(goals)), _ints(widest), np.zeros(widest, np.int64))
        make = kernels.make_nodes.sized(8 * most, budget, self._engine)
        task = (len(goals), self._modality, slots - 1, order, goals.ravel(), links, colour)
        size = 1 + make(*task, *scratch, *nodes, _ints(slots + 1))
        parts = op[:size], argument[:size], offsets[: size + 1], children[: offsets[size]]
        return Formula(*parts, lts.labels, int(depths[size - 1]))

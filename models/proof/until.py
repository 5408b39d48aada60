"""Formulas that separate states which are not branching bisimilar.

``f until <a> g`` holds if hidden steps through states with ``f`` lead to an ``a`` into a state with ``g``.
For ``a`` = tau, that last step may be left out.
"""

from __future__ import annotations

from collections.abc import Generator
from typing import NamedTuple

from ..budget import Budget
from ..lts import LTS
from ..refine.partition import Ancestry, Partition
from ..refine.signatures import PastSignatures
from .formula import Formula, FormulaBuilder, Op
from .line import Line

_Pair = tuple[int, int]
_SMALL_REACH = 64


class _Reach(NamedTuple):
    """What a state reaches by hidden steps within its block, and the steps out of there."""

    before: dict[int, int]
    moves: dict[int, dict[int, _Pair]]
    """Label, then block of the target, then the nearest such (source, target)."""
    targets: dict[int, set[int]]


class _Attack(NamedTuple):
    flipped: bool
    path: list[int]
    label: int
    target: int
    answers: set[int]
    exits: set[int]


class UntilProver:
    """Works on a system without hidden cycles, given the partition of its states.

    States of one block after a whole round have one signature, so a formula for two such blocks serves all their
    members, and needs only one target in each block. After that, states are proved apart pair by pair.
    """

    def __init__(self, lts: LTS, partition: Partition, budget: Budget, engine: str) -> None:
        self._lts, self._budget, self._tau, self._rounds = lts, budget, lts.tau, partition.rounds
        self._history = Ancestry(partition.block, partition)
        self._signature = PastSignatures(lts, partition, budget, engine)
        self._examples: dict[tuple[int, int, int], _Pair] = {}
        self._attacks: dict[_Pair, _Attack] = {}

    def _reach(self, state: int, time: int, limit: int) -> _Reach | None:
        """None if more than ``limit`` states are in reach."""
        block_at = self._history.block_at
        home, queue, reach = block_at(state, time), [state], _Reach({state: -1}, {}, {})
        for source in queue:
            if len(queue) > limit:
                return None
            for label, target in self._lts.moves(source):
                block = block_at(target, time)
                if label != self._tau or block != home:
                    reach.moves.setdefault(label, {}).setdefault(block, (source, target))
                    reach.targets.setdefault(label, set()).add(target)
                elif target not in reach.before:
                    reach.before[target] = source
                    queue.append(target)
        return reach

    def _attack_at(self, s: int, t: int, time: int, limit: int) -> _Attack | None:
        """The cheapest move that the partition at ``time`` shows to have no answer."""
        self._budget.check()
        left = self._reach(s, time, limit)
        right = left and self._reach(t, time, limit)
        if not (left and right):
            return None
        options = [
            (len(other.targets.get(label, ())) + len(other.targets.get(self._tau, ())), side, label, move)
            for side, (own, other) in enumerate([(left, right), (right, left)])
            for label, moves in own.moves.items()
            for block, move in moves.items()
            if block not in other.moves.get(label, ())
        ]
        if not options:
            return None
        _, side, label, (source, target) = min(options, key=lambda option: option[0])
        own, other = (right, left) if side else (left, right)
        path = [source]
        while own.before[path[-1]] >= 0:
            path.append(own.before[path[-1]])
        answers = other.targets.get(label, set()) | (other.before.keys() if label == self._tau else set())
        return _Attack(bool(side), path, label, target, answers, other.targets.get(self._tau, set()))

    def _attack_in_round(self, s: int, t: int, time: int) -> _Attack:
        self._budget.check()
        sides = self._signature(s, time), self._signature(t, time)
        _, side, label, target = min(
            (len(other.get(label, ())) + len(other.get(self._tau, ())), side, label, target)
            for side, (own, other) in enumerate([sides, sides[::-1]])
            for label, moves in own.items()
            for block, target in moves.items()
            if block not in other.get(label, ())
        )
        (mine, theirs), other = (t, s) if side else (s, t), sides[1 - side]
        answers = set(other.get(label, {}).values()) | ({theirs} if label == self._tau else set())
        return _Attack(bool(side), [mine], label, target, answers, set(other.get(self._tau, {}).values()))

    def _goal(self, s: int, t: int) -> _Pair:
        """One pair stands for all that a round put in the same two blocks."""
        if (time := self._history.parted(s, t)) > self._rounds:
            return s, t
        return self._examples.setdefault(
            (time, self._history.block_at(s, time), self._history.block_at(t, time)), (s, t)
        )

    def _attack(self, s: int, t: int) -> _Attack:
        """The partition just before the two parted always shows a move. A coarser one leaves less to prove."""
        if (s, t) in self._attacks:
            return self._attacks[s, t]
        last = self._history.parted(s, t) - 1
        if last < self._rounds:
            return self._attacks.setdefault((s, t), self._attack_in_round(s, t, last))
        attack = self._attack_at(s, t, last, self._lts.n_states)
        if attack is None:
            raise RuntimeError("two states were split without a cause")
        time = 0
        while time < last and len(attack.answers) + len(attack.exits) > 1:
            if sooner := self._attack_at(s, t, time, _SMALL_REACH):
                attack = sooner
                break
            time = 2 * time + 1
        self._attacks[s, t] = attack
        return attack

    def formula(self, pair: _Pair) -> Formula:
        builder = FormulaBuilder(self._lts.labels, self._budget)

        def against(state: int, others: set[int]) -> Generator[_Pair, int, int]:
            children = []
            for other in others:
                children.append((yield self._goal(state, other)))
            return builder.add(Op.AND, 0, children)

        def prove(goal: _Pair) -> Generator[_Pair, int, int]:
            if self._history.parted(*goal) == 0:
                return builder.add(Op.TRIT, self._lts.colour(goal[0]))
            attack, stays = self._attack(*goal), []
            for state in attack.path:
                stays.append((yield from against(state, attack.exits)))
            after = yield from against(attack.target, attack.answers)
            node = builder.add(Op.UNTIL, attack.label, [builder.add(Op.OR, 0, stays), after])
            return builder.add(Op.NOT, 0, [node]) if attack.flipped else node

        return builder.finish(builder.solve(pair, prove))

    def line(self, pair: _Pair) -> Line:
        events: list[int] = []
        lefts, rights = [pair[0]], [pair[1]]
        while self._history.parted(lefts[-1], rights[-1]) > 0:
            attack = self._attack(lefts[-1], rights[-1])
            if attack.answers:
                event, mine, choices = attack.label, attack.target, attack.answers
            elif attack.exits:  # the defender can only answer by first giving up its place
                event, mine, choices = self._tau, attack.path[0], attack.exits
            else:
                return Line(events, lefts, rights, "event", attack.flipped, attack.label)
            theirs = max(choices, key=lambda choice: self._history.parted(mine, choice))
            events.append(event)
            lefts.append(theirs if attack.flipped else mine)
            rights.append(mine if attack.flipped else theirs)
        return Line(events, lefts, rights, "trit")

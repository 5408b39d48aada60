"""The rules. The Arbiter sees only the two systems, never a strategy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from ..checker import Rejected
from ..lts import LTS

ATTACKER, ARBITER, DEFENDER = -1, 0, 1
SIDES = ("A", "B")


class Move(NamedTuple):
    """A transition of side ``"A"`` or ``"B"``."""

    side: str
    source: int
    event: str
    target: int


@dataclass(frozen=True)
class Round:
    """An attack, and its answer if there is one."""

    number: int
    attack: Move
    answer: Move | None

    @property
    def trits(self) -> tuple[int, int, int]:
        """Attacker, Defender and Arbiter. A Defender who does not move adds nothing."""
        return ATTACKER, DEFENDER if self.answer else 0, ARBITER

    @property
    def conserved(self) -> bool:
        return sum(self.trits) % 3 == 0

    def to_json(self) -> dict[str, Any]:
        return {
            "round": self.number,
            "attacker": self.attack._asdict(),
            "defender": self.answer._asdict() if self.answer else None,
            "trits": list(self.trits),
            "conserved": self.conserved,
        }


class Arbiter:
    """Keeps the position, and accepts a round only if both of its moves exist."""

    def __init__(self, a: LTS, b: LTS) -> None:
        self.systems = {"A": a, "B": b}
        self.position = {"A": a.initial, "B": b.initial}
        self.rounds: list[Round] = []

    @property
    def attacker_has_won(self) -> bool:
        if self.rounds:
            return not self.rounds[-1].conserved
        return len({self.systems[side].colour(self.position[side]) for side in SIDES}) == 2

    def _moves(self, side: str) -> list[Move]:
        lts, state = self.systems[side], self.position[side]
        return list(dict.fromkeys(Move(side, state, lts.labels[a], target) for a, target in lts.moves(state)))

    def attacks(self) -> list[Move]:
        return [] if self.attacker_has_won else self._moves("A") + self._moves("B")

    def answers(self, attack: Move) -> list[Move]:
        """The other side's moves with the same event, into a state of the same trit."""
        side = "B" if attack.side == "A" else "A"
        wanted = (attack.event, self.systems[attack.side].colour(attack.target))
        return [m for m in self._moves(side) if (m.event, self.systems[side].colour(m.target)) == wanted]

    def judge(self, attack: Move, answer: Move | None) -> Round:
        number = len(self.rounds) + 1
        if attack not in self.attacks():
            raise Rejected(f"round {number}: the Attacker's move does not exist in that position")
        answers = self.answers(attack)
        if answer is None and answers:
            raise Rejected(f"round {number}: it is left unanswered, but the Defender has an answer")
        if answer is not None:
            if answer not in answers:
                raise Rejected(f"round {number}: the Defender's move does not exist or does not match")
            self.position = {attack.side: attack.target, answer.side: answer.target}
        self.rounds.append(Round(number, attack, answer))
        return self.rounds[-1]

"""Play the game with strategies from the refinement, and replay a saved log."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..budget import Budget
from ..checker import Rejected
from ..lts import LTS, union
from ..proof.strategy import Strategy
from ..refine.partition import NEVER
from ..refine.strong import refine_strong
from .arbiter import SIDES, Arbiter, Move, Round

FORMAT, VERSION = "neurobisim-game", 1
SHOWN_ROUNDS = 10
"""Rounds played between bisimilar systems when no limit is given."""

Chooser = Callable[[Arbiter, Move | None, list[Move]], Move | None]
"""A player: given the attack to answer, if any, and the legal moves, picks one, or None to stop."""


@dataclass(frozen=True)
class Game:
    """A finished game. ``depth`` is the fewest rounds in which the Attacker can win, if it can."""

    rounds: tuple[Round, ...]
    depth: int | None
    attacker_won: bool
    cut_short: bool
    fingerprints: tuple[str, str]
    settings: dict[str, Any] = field(default_factory=dict)
    """How the two systems were made. The fingerprints, and not these, tie a log to them."""

    @property
    def verdict(self) -> str:
        """What the refinement proves, however well the game was played."""
        return "bisimilar" if self.depth is None else "not-bisimilar"

    @property
    def result(self) -> str:
        """What this game shows. Surviving N rounds shows no more than bisimilarity to depth N."""
        if self.depth is None and not self.cut_short:
            return "bisimilar"
        if self.depth is not None and self.attacker_won:
            return "not-bisimilar"
        return f"bisimilar to depth {min(len(self.rounds), (self.depth or NEVER) - 1)}"

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION,
            "inputs": list(self.fingerprints),
            "settings": self.settings,
            "result": self.result,
            "verdict": self.verdict,
            "winner": "attacker" if self.attacker_won else "defender",
            "cut_short": self.cut_short,
            "rounds_played": len(self.rounds),
            "max_distinguishing_depth": self.depth,
            "gf3_conservation": all(played.conserved for played in self.rounds),
            "game_log": [played.to_json() for played in self.rounds],
        }


class _Machine:
    """Best play in both roles."""

    def __init__(self, a: LTS, b: LTS, budget: Budget) -> None:
        self._lts, firsts = union([a, b])
        self._first = dict(zip(SIDES, firsts, strict=True))
        pair = (a.initial, firsts[1] + b.initial)
        self._strategy = Strategy(self._lts, refine_strong(self._lts, budget))
        depth = self._strategy.history.parted(*pair)
        self.depth = None if depth == NEVER else depth
        self._fingerprints = (a.fingerprint(), b.fingerprint())

    def __call__(self, arbiter: Arbiter, attack: Move | None, moves: list[Move]) -> Move:
        first, history = self._first, self._strategy.history
        if attack is not None:
            reached = first[attack.side] + attack.target
            return max(moves, key=lambda move: history.parted(reached, first[move.side] + move.target))
        s, t = (first[side] + arbiter.position[side] for side in SIDES)
        if history.parted(s, t) == NEVER:  # nothing wins, so try each move in turn
            return moves[len(arbiter.rounds) % len(moves)]
        best = self._strategy.attack(s, t)
        side = SIDES[best.side]
        return Move(side, arbiter.position[side], self._lts.labels[best.label], best.target - first[side])

    def game(self, arbiter: Arbiter, stopped: bool) -> Game:
        cut_short = stopped and bool(arbiter.attacks())
        return Game(tuple(arbiter.rounds), self.depth, arbiter.attacker_has_won, cut_short, self._fingerprints)


def play(
    a: LTS,
    b: LTS,
    rounds: int | None = None,
    attacker: Chooser | None = None,
    defender: Chooser | None = None,
    budget: Budget | None = None,
) -> Game:
    """Play the strong game for at most ``rounds``. A role without a player is played perfectly."""
    budget = budget or Budget()
    machine, arbiter = _Machine(a, b, budget), Arbiter(a, b)
    is_display = rounds is None and machine.depth is None and not (attacker or defender)
    limit = SHOWN_ROUNDS if is_display else rounds
    while len(arbiter.rounds) != limit and (moves := arbiter.attacks()):
        budget.check()
        attack = (attacker or machine)(arbiter, None, moves)
        if attack is None:
            break
        answers = arbiter.answers(attack)
        answer = (defender or machine)(arbiter, attack, answers) if answers else None
        if answers and answer is None:
            break
        arbiter.judge(attack, answer)
    return machine.game(arbiter, stopped=not is_display)


def replay(a: LTS, b: LTS, log: Any, budget: Budget | None = None) -> Game:
    """Put a saved game before the Arbiter again. Raises `Rejected` if any move or claim is false."""
    arbiter = Arbiter(a, b)
    try:
        if log["inputs"] != [a.fingerprint(), b.fingerprint()]:
            raise Rejected("the log is of a game on other systems, or these inputs read differently now; play again")
        for entry in log["game_log"]:
            arbiter.judge(Move(**entry["attacker"]), entry["defender"] and Move(**entry["defender"]))
        machine = _Machine(a, b, budget or Budget())
        game = machine.game(arbiter, stopped=log["cut_short"] or machine.depth is not None)
        if false := [key for key, value in game.to_json().items() if key != "settings" and log[key] != value]:
            raise Rejected(f"the log's {false[0]} is not what its moves give")
    except (KeyError, TypeError, AttributeError) as error:
        raise Rejected(f"the log is malformed ({error})") from error
    return game

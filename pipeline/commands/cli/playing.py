"""`game`."""

import sys
from typing import Any

from .... import pipeline
from ....models.budget import Undecided
from ....models.checker import Rejected
from ....models.game import Game, Move, Round
from ....models.game.arbiter import Arbiter
from ....models.helpers.errors import NeurobisimError, one_of
from ....models.helpers.words import plural, printable
from ...answers.comparison import EXIT_CODES
from ...inputs.options.keywords import GameOptions
from .output import answer_with, emit_json, headline, say
from .shared import PAIR, command, flag

_SHOWN_AT_EACH_END = 15


def _move_text(move: Move) -> str:
    return printable(f"{move.side}: {move.source} --{move.event}--> {move.target}")


def _round_text(played: Round) -> str:
    answer = f"Defender (+1) answers {_move_text(played.answer)}" if played.answer else "Defender has no answer"
    ruling = "-1 + 1 + 0 = 0 (mod 3), conserved" if played.conserved else "-1 + 0 + 0 = 2 (mod 3), broken"
    attack = f"Attacker (-1) plays   {_move_text(played.attack)}"
    return f"Round {played.number}\n  {attack}\n  {answer}\n  Arbiter (0): {ruling}"


def _ask(arbiter: Arbiter, attack: Move | None, moves: list[Move]) -> Move | None:
    """A person's move. The dialogue is on standard error, so that the result stays clean."""
    if arbiter.rounds:
        say(_round_text(arbiter.rounds[-1]), err=True)
    say(f"The Attacker plays {_move_text(attack)}. Your answers:" if attack else "Your attacks:", err=True)
    say(*(f"  {number}. {_move_text(move)}" for number, move in enumerate(moves, 1)), err=True)
    while True:
        print(f"Choose 1 to {len(moves)}, or q to stop: ", end="", file=sys.stderr, flush=True)
        reply = sys.stdin.readline()
        if not reply or reply.strip().lower() == "q":
            return None
        if reply.strip().isdecimal() and 1 <= int(reply) <= len(moves):
            return moves[int(reply) - 1]


def _conclusion(game: Game) -> str:
    played = plural(len(game.rounds), "round")
    if game.attacker_won and game.depth == 0:
        return "The initial states carry different trits."
    if game.attacker_won and game.depth is None:
        return f"The Attacker won in {played}, but only by the Defender's mistake: the systems are related."
    if game.attacker_won:
        return f"The Attacker wins in {played}; the fewest possible is {game.depth:,}."
    if game.depth is None:
        return f"The Defender survived {played}. The refinement, not the game, proves that it always can."
    return f"The Defender survived {played}, but a perfect Attacker wins in {game.depth:,}."


@command(*PAIR, flag("--play", "Take a role at the terminal: attacker or defender."), takes=GameOptions)
def game(a: str, b: str, play: str | None, as_json: bool, **options: Any) -> int:
    """With --replay, the exit code is 0 if the saved game is genuine and 1 if it is forged."""
    if play and one_of("role", play, ("attacker", "defender")) and not sys.stdin.isatty():
        raise NeurobisimError("--play needs a terminal. Leave it out to see the best play of both roles.")
    replay, options = "replay_log" in options, options | ({play: _ask} if play else {})
    try:
        played = pipeline.game(a, b, **options)
    except Rejected as cause:
        return _stopped({"valid": False, "result": "forged"}, False, f"The log does not hold: {cause}.", as_json)
    except NeurobisimError as error:
        if not isinstance(error.__cause__, Undecided):
            raise
        return _stopped({"result": "unknown"}, None, str(error), as_json)
    holds = True if played.depth is None else False if played.attacker_won else None
    if as_json:
        emit_json(played.to_json() | ({"valid": True} if replay else {}))
    else:
        shown = list(map(_round_text, played.rounds[-1:] if play else played.rounds[:_SHOWN_AT_EACH_END]))
        rest = () if play else played.rounds[_SHOWN_AT_EACH_END:]
        if len(rest) > _SHOWN_AT_EACH_END:
            shown.append(f"({len(rest) - _SHOWN_AT_EACH_END:,} rounds not shown)")
        say(*shown, *map(_round_text, rest[-_SHOWN_AT_EACH_END:]), headline(played.result, holds, _conclusion(played)))
        if replay:
            say("The log is genuine: the Arbiter accepts every round.")
    return 0 if replay else EXIT_CODES[holds]


def _stopped(facts: dict[str, Any], holds: bool | None, reason: str, as_json: bool) -> int:
    answer_with(facts | {"reason": reason}, as_json, headline(facts["result"], holds, reason))
    return EXIT_CODES[holds]

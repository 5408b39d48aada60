"""`game`."""

from __future__ import annotations

import json
from copy import copy
from dataclasses import replace
from typing import Any, Unpack

from ...devices.readers.first_rules import as_first_read
from ...devices.store.guard import check_outputs
from ...models.budget import Budget, Undecided, limits_as_errors
from ...models.checker import Rejected
from ...models.documents import read_document
from ...models.errors import NeurobisimError
from ...models.files import write_text
from ...models.game import Chooser, Game, play, replay
from ...models.game.play import FORMAT as GAME_FORMAT
from ...models.game.play import VERSION as GAME_VERSION
from ...models.progress import note
from ..config.keywords import (
    GameOptions,
)
from ..config.options import Options
from ..config.signatures import takes
from ..encoding.offline import encode
from ..encoding.pairs import pair_notes, systems_of, why_unmatched
from ..encoding.systems import EncodedInput, Source, encode_inputs


@takes(GameOptions)
def game(
    a: Source,
    b: Source,
    *,
    attacker: Chooser | None = None,
    defender: Chooser | None = None,
    **options: Unpack[GameOptions],
) -> Game:
    """Play the bisimulation game on two inputs, or check a saved game. A forged one raises `NeurobisimError`.

    Parameters
    ----------
    a, b : any input of `compare`
    attacker, defender : callable
        Plays that role in place of the best strategy. It is given the arbiter, the attack to answer if any,
        and the legal moves, and returns one of them, or None to stop.

    Returns
    -------
    Game

    Examples
    --------
    >>> from neurobisim.models import Prefix, Stop
    >>> from neurobisim.pipeline import game
    >>> game(Prefix("tea", Stop()), Stop()).result
    'not-bisimilar'
    """
    chosen = Options("game", options, GameOptions)
    budget, rounds, log, replay_log = chosen.budget(), chosen["rounds"], chosen["log"], chosen["replay_log"]
    check_outputs([log], (a, b, *chosen.reads))
    with limits_as_errors():
        if replay_log:
            played, sides = _replayed((a, b), chosen, read_document(replay_log, GAME_FORMAT, GAME_VERSION), budget)
        else:
            sides = _encoded((a, b), chosen, budget)
            left, right = systems_of(sides)
            played = play(left, right, rounds, attacker, defender, budget)
            if played.depth is None and (unmatched := why_unmatched(sides)):
                raise Undecided(unmatched)
    played = replace(played, settings=chosen.recorded(sides[0].plan.settings))
    if log:
        write_text(log, json.dumps(played.to_json()) + "\n")
    return played


def _encoded(sources: tuple[Source, Source], options: Options, budget: Budget) -> list[EncodedInput]:
    sides, notes = encode_inputs(sources, options, budget)
    for text in (*notes, *pair_notes(sides)):
        note(text)
    return sides


def _replayed(
    sources: tuple[Source, Source], options: Options, log: dict[str, Any], budget: Budget
) -> tuple[Game, list[EncodedInput]]:
    """A log of the first release is genuine if it holds for the files and cells as that release read them."""
    try:
        sides = _encoded(sources, options, budget)
        return replay(sides[0].lts(), sides[1].lts(), log, budget), sides
    except (Rejected, NeurobisimError) as failure:
        options = copy(options)
        options.reading = as_first_read(options.reading)
        try:
            sides, _ = encode_inputs(sources, options, budget)
            left, right = (replace(s, encoding=s.encoding and encode(s.input.untimed(), s.plan, budget)) for s in sides)
            played = replay(left.lts(), right.lts(), log, budget)
        except (Rejected, NeurobisimError):
            raise failure from None
    note("The log holds for the inputs as the first release read them, which has since been corrected.")
    return played, sides

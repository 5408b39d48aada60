"""`game`."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Unpack

from ...devices.store.guard import check_outputs
from ...models.budget import Undecided, limits_as_errors
from ...models.game import Chooser, Game, play, replay
from ...models.game.play import FORMAT as GAME_FORMAT
from ...models.game.play import VERSION as GAME_VERSION
from ...models.helpers.documents import read_document
from ...models.helpers.files import write_text
from ...models.helpers.progress import note
from ..cells.pairs import pair_notes, systems_of, why_misleading
from ..cells.systems import Source, encode_inputs
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import GameOptions
from ..inputs.options.signatures import takes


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
    check_outputs({"game log": log}, (a, b, *chosen.reads))
    with limits_as_errors():
        sides, notes = encode_inputs((a, b), chosen, budget)
        for text in (*notes, *pair_notes(sides)):
            note(text)
        if replay_log:
            played = replay(
                sides[0].lts(), sides[1].lts(), read_document(replay_log, GAME_FORMAT, GAME_VERSION), budget
            )
        else:
            left, right = systems_of(sides)
            played = play(left, right, rounds, attacker, defender, budget)
            if misleading := why_misleading(sides, holds=played.depth is None):
                raise Undecided(misleading)
    played = replace(played, settings=chosen.recorded(sides[0].recipe.settings))
    if log:
        write_text(log, json.dumps(played.to_json()) + "\n")
    return played

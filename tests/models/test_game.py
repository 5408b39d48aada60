import json

import pytest
from naive import Graph, random_pair

from neurobisim.models import LTS, ExternalChoice, Prefix
from neurobisim.models.cells import from_text
from neurobisim.models.checker import Rejected
from neurobisim.models.game import play, replay
from neurobisim.models.sessions.chains import chain

LONG, SHORT = chain(from_text("+" * 8)), chain(from_text("+" * 7))


@pytest.mark.parametrize("coloured", [False, True])
def test_the_attacker_wins_in_the_fewest_rounds_exactly_when_they_differ(rng, coloured):
    for _ in range(200):
        left, right = random_pair(rng, coloured=coloured)
        game, depth = play(left, right), Graph(left, right).least_depth("strong")
        assert (game.depth, game.attacker_won) == (depth, depth is not None)
        assert game.result == ("bisimilar" if depth is None else "not-bisimilar")
        assert depth is None or len(game.rounds) == depth
        assert [played.conserved for played in game.rounds].count(False) == bool(depth)
        assert replay(left, right, json.loads(json.dumps(game.to_json()))) == game


def test_surviving_some_rounds_is_only_bisimilarity_to_that_depth():
    loop = LTS.from_triples([(0, "a", 0)])
    assert play(LONG, SHORT, rounds=5).result == play(loop, loop, rounds=5).result == "bisimilar to depth 5"


def test_poor_play_proves_nothing_false():
    left, right = LTS.from_triples([(0, "a", 0), (0, "b", 0)]), LTS.from_triples([(0, "a", 0)])
    assert (
        play(left, right, rounds=4, attacker=lambda arbiter, attack, moves: moves[0]).result == "bisimilar to depth 0"
    )
    fork = ExternalChoice(Prefix("a", Prefix("b")), Prefix("a", Prefix("c"))).lts()
    lost = play(fork, fork, defender=lambda arbiter, attack, moves: moves[-1])
    assert (lost.attacker_won, lost.result) == (True, "bisimilar")


@pytest.mark.parametrize(
    "forge",
    [
        lambda log: log["game_log"][2]["attacker"].update(target=7),
        lambda log: log["game_log"][2]["defender"].update(event="0"),
        lambda log: log["game_log"][2].update(defender=None),
        lambda log: log["game_log"][-1].update(trits=[-1, 1, 0]),
        lambda log: log["game_log"].pop(3),
        lambda log: log["game_log"].pop(),
        lambda log: log.update(result="bisimilar"),
        lambda log: log.update(max_distinguishing_depth=2),
        lambda log: log.update(gf3_conservation=True),
        lambda log: log["inputs"].reverse(),
        lambda log: log.update(game_log=7),
    ],
)
def test_a_forged_log_fails(forge):
    log = play(LONG, SHORT).to_json()
    forge(log)
    with pytest.raises(Rejected):
        replay(LONG, SHORT, log)

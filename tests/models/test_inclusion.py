"""The three ways to search for an inclusion: breadth first, smallest set first, and by a simulation."""

import itertools

import numpy as np
import pytest
from naive import Graph, random_lts, random_pair
from test_checker import accepts
from test_relations import proved

from neurobisim.models import LTS
from neurobisim.models.budget import Budget
from neurobisim.models.lts import union
from neurobisim.models.relations import decide, inclusion
from neurobisim.models.relations.finding import Question
from neurobisim.models.relations.shadow import shadowed
from neurobisim.models.relations.subsets import Search

BOTH_WAYS = pytest.mark.parametrize("engine", ["auto", "compiled"])
LINEAR = pytest.mark.parametrize("relation", ["trace", "weak-trace", "refines-trace", "refines-failures"])
ANYTHING = LTS.from_triples([(0, "a", 0), (0, "b", 0)])


def task(left, right, relation, engine):
    lts, (_, first) = union([left, right])
    question = Question(lts, (left.initial, first + right.initial), Budget(), engine)
    return question, -1 if relation == "trace" else lts.tau, "refines" not in relation, "failures" in relation


def unreduced(left, right, invariant):
    states = list(range(left.n_states + right.n_states))
    return {"blocks": [states[: left.n_states], states[left.n_states :]], **invariant}


def is_shadowed(graph, relation):
    """The greatest fixpoint of what `shadowed` looks for."""
    weak, states = relation != "trace", range(len(graph.steps))
    offers = [{a for a, _ in steps} for steps in graph.steps]
    pairs = set(itertools.product(states, states))
    if relation == "refines-failures":
        pairs = {
            (s, t) for s, t in pairs if "tau" in offers[s] or any(offers[u] <= offers[s] for u in graph.silent([t]))
        }
    after = graph.weak_post if weak else graph.post
    while lost := {
        (s, t) for s, t in pairs if not all(any((u, v) in pairs for v in after([t], a)) for a, u in graph.steps[s])
    }:
        pairs -= lost
    return tuple(graph.roots) in pairs and ("refines" in relation or tuple(graph.roots[::-1]) in pairs)


@BOTH_WAYS
@LINEAR
def test_a_simulation_is_found_just_if_there_is_one(rng, relation, engine):
    count = 0
    for _ in range(100):
        left, right = random_pair(rng, density=2.5)
        found, graph = shadowed(*task(left, right, relation, engine), 500), Graph(left, right)
        assert (found is not None) == is_shadowed(graph, relation)
        if found:
            assert graph.holds(relation)
            assert accepts(left, right, relation, True, unreduced(left, right, found))
            count += 1
    assert 10 < count < 95


@BOTH_WAYS
@LINEAR
def test_smallest_sets_first_agrees_with_the_definition_and_proves_it(rng, monkeypatch, relation, engine):
    monkeypatch.setattr(inclusion, "_searched", lambda *task: Search(*task, 500, smallest_first=True))
    for _ in range(100):
        left, right = random_pair(rng, states=8, density=3)
        assert proved(left, right, relation, engine=engine).holds == Graph(left, right).holds(relation)


@LINEAR
def test_little_room_gives_unknown_or_the_truth(rng, relation):
    for trial in range(100):
        left, right = random_pair(rng, states=8, density=3)
        decision = decide(left, right, relation, Budget(max_states=1 + trial % 12))
        assert decision.holds in (None, Graph(left, right).holds(relation))
        assert decision.holds is None or accepts(left, right, relation, decision.holds, decision.evidence())


@LINEAR
def test_no_made_up_pairs_prove_a_false_inclusion(rng, relation):
    for _ in range(150):
        left, right = random_lts(rng, 2, density=2), random_lts(rng, 3, density=3)
        n = left.n_states + right.n_states
        sets = [np.flatnonzero(rng.random(n) < 0.3).tolist() for _ in range(4)]
        pairs = [[state, number] for state in range(n) for number in range(4) if rng.random() < 0.4]
        if accepts(left, right, relation, True, unreduced(left, right, {"sets": sets, "pairs": pairs})):
            assert Graph(left, right).holds(relation)


def nth_from_last(n):
    rest = [(i, a, i + 1) for i in range(1, n) for a in "ab"]
    return LTS.from_triples([(0, "a", 0), (0, "b", 0), (0, "a", 1), *rest])


def test_a_set_covers_all_that_hold_it():
    decision = proved(ANYTHING, nth_from_last(30), "trace", budget=Budget(max_states=1000))
    assert decision.holds
    assert len(decision.evidence()["pairs"]) < 40


def test_a_search_with_no_subsets_and_no_simulation_stops_at_the_state_limit():
    """The spec guesses the letter that is 30 ahead, and remembers each of the last 30."""
    guesses = [(0, a, (guess, 1)) for a in "ab" for guess in "ab"]
    waits = [((guess, i), a, (guess, i + 1)) for guess in "ab" for i in range(1, 30) for a in "ab"]
    memory = [(s, a, (a, "was", 1)) for s in [0, *((g, i) for g in "ab" for i in range(1, 30))] for a in "ab"]
    fading = [((g, "was", i), a, (g, "was", i + 1)) for g in "ab" for i in range(1, 30) for a in "ab"]
    ends = [((g, 30), g, 0) for g in "ab"] + [((g, "was", 30), f"{g}!", "end") for g in "ab"]
    spec = LTS.from_triples(guesses + waits + memory + fading + ends)
    decision = decide(ANYTHING, spec, "refines-trace", Budget(max_states=1000))
    assert (decision.verdict, "state limit" in decision.reason) == ("unknown", True)


@pytest.mark.parametrize("relation", ["refines-trace", "refines-failures"])
@pytest.mark.parametrize("holds", [False, True])
def test_a_random_system_against_one_with_a_transition_more(relation, holds):
    rng, n, labels, room = np.random.default_rng(3), 3000, ("a", "b", "c", "d", "tau"), 20_000
    rows = np.column_stack([rng.integers(0, bound, 3 * n) for bound in (n, 5, n)])
    rows[:4, 0], rows[-1] = 0, (rows[-2, 2], 0, rows[-1, 2])
    fewer, more = (LTS.from_arrays(*part.T, labels, n) for part in (rows[:-1], rows))
    pair = (fewer, more) if holds else (more, fewer)
    assert Search(*task(*pair, relation, "compiled"), room, smallest_first=False).is_full
    assert proved(*pair, relation, budget=Budget(max_states=room), engine="compiled").holds == holds

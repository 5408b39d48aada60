import json

import numpy as np
import pytest
from naive import Graph, canonical, random_lts, random_pair, signature_classes

from neurobisim.models import LTS, read_aut
from neurobisim.models.budget import Budget, Undecided
from neurobisim.models.checker import Rejected, check_evidence
from neurobisim.models.checker.system import System
from neurobisim.models.refine import rounds, signatures, whole_array
from neurobisim.models.refine.acyclic import acyclic_classes
from neurobisim.models.refine.branching import refine_contracted
from neurobisim.models.refine.graphs import without_hidden_cycles
from neurobisim.models.refine.partition import Ancestry, Partition
from neurobisim.models.refine.strong import ENGINES, finish_with_worklist, refine_strong
from neurobisim.models.relations import EQUIVALENCES, PREORDERS, classes, decide, reduce
from neurobisim.models.sessions.chains import chain

RELATIONS = [*EQUIVALENCES, *(f"refines-{preorder}" for preorder in PREORDERS)]


def branching_blocks(lts, engine="auto"):
    small, component, _ = without_hidden_cycles(lts, Budget(), engine)
    return refine_contracted(small, Budget(), None, engine).block[component]


def classes_at(time, partition):
    past = Ancestry(partition.block, partition)
    return canonical([past.block_at(state, time) for state in range(len(partition.block))])


def proved(left, right, relation="strong", **options):
    decision = decide(left, right, relation, **options)
    check_evidence(left, right, relation, decision.holds, json.loads(json.dumps(decision.evidence())))
    return decision


@pytest.mark.parametrize("engine", ["auto", "compiled"])
@pytest.mark.parametrize("relation", RELATIONS)
def test_each_relation_agrees_with_its_definition_and_proves_it(rng, relation, engine):
    answers = []
    for _ in range(300):
        left, right = random_pair(rng)
        graph, decision = Graph(left, right), proved(left, right, relation, engine=engine)
        assert decision.holds == graph.holds(relation)
        answers.append(decision.holds)
        if decision.holds or relation == "branching":
            continue
        if relation in ("strong", "refines-simulation"):
            assert decision.formula.depth == graph.least_depth(relation)
        elif relation != "weak":
            explanation = decision.explanation
            assert len(explanation.trace) + bool(explanation.event) == graph.shortest_counterexample(relation)
    assert 30 < sum(answers) < 290


@pytest.mark.parametrize("relation", ["strong", "branching", "weak"])
def test_coloured_bisimilarity_agrees_with_its_definition(rng, relation):
    for _ in range(200):
        left, right = random_pair(rng, coloured=True)
        assert proved(left, right, relation).holds == Graph(left, right).holds(relation)


@pytest.mark.parametrize("relation", ["strong", "branching", "weak", "refines-simulation"])
def test_no_explanation_denies_a_trace_that_a_side_has(rng, relation):
    kinds = set()
    for _ in range(400):
        left, right = random_pair(rng, density=2.2)
        explanation, graph = decide(left, right, relation).explanation, Graph(left, right)
        if explanation:
            after = graph.weak_post if relation in ("branching", "weak") else graph.post
            sides = [[root] for root in graph.roots]
            for event in (*explanation.trace, explanation.event):
                sides = [after(states, event) for states in sides]
            assert sides[explanation.side]
            assert bool(sides[1 - explanation.side]) == (explanation.kind == "branching")
            kinds.add(explanation.kind)
    assert kinds == {"branching", "extra-behaviour"}


@pytest.mark.parametrize("engine", ENGINES)
def test_each_engine_finds_the_coarsest_partitions(rng, engine):
    for trial in range(120):
        labels = ("a", "tau", "b")[: 2 + trial % 2]
        lts = random_lts(rng, 90, labels, density=rng.choice([1.5, 3, 5]), coloured=trial % 5 == 0)
        assert canonical(refine_strong(lts, Budget(), engine=engine).block) == signature_classes(lts)
        assert canonical(branching_blocks(lts, engine)) == signature_classes(lts, branching=True)


@pytest.mark.parametrize("engine", ["auto", "compiled"])
def test_an_acyclic_system_is_classified_in_one_pass(rng, engine):
    for trial in range(100):
        source = rng.integers(0, 40, 70)
        lts = LTS.from_arrays(
            source, rng.choice(3, 70, p=[0.5, 0.4, 0.1]), source + rng.integers(1, 6, 70), ("tau", "a", "b"), 45
        )
        lts = lts if trial % 4 else lts.coloured(rng.integers(0, 2, 45))
        for tau in (-1, 0):
            assert canonical(acyclic_classes(lts, tau, Budget(), engine)[0]) == signature_classes(
                lts, branching=tau == 0
            )


@pytest.mark.parametrize(("most", "work"), [(0, 8), (2, 8), (40, 0), (40, 8)])
def test_single_splits_go_on_from_any_round(rng, monkeypatch, most, work):
    monkeypatch.setattr(rounds, "MAX_ROUNDS", most)
    monkeypatch.setattr(signatures, "_WORK_PER_ITEM", work)
    monkeypatch.setattr(signatures.SweepRounds, "is_narrow", False)
    for trial in range(60):
        left, right = random_pair(rng, states=40, density=2.5, coloured=trial % 5 == 0)
        assert canonical(branching_blocks(left)) == signature_classes(left, branching=True)
        proved(left, right, "branching", engine="compiled")


@pytest.mark.parametrize("engine", ["auto", "compiled"])
def test_blocks_without_hidden_steps_go_on_in_strong_rounds(rng, monkeypatch, engine):
    beyond = 0
    for trial in range(120):
        monkeypatch.setattr(rounds, "MAX_ROUNDS", most := 1 + trial % 3)
        source = np.append(np.arange(50), rng.integers(0, 50, 25))
        label, target = rng.choice(3, 75, p=[0.05, 0.8, 0.15]), (source + rng.integers(1, 4, 75)) % 50
        lts = LTS.from_arrays(source, label, target, ("tau", "a", "b"), 50)
        small, component, _ = without_hidden_cycles(lts, Budget(), engine)
        found = refine_contracted(small, Budget(), None, engine, for_formula=True)
        assert canonical(found.block[component]) == (expected := signature_classes(lts, branching=True))
        beyond += found.rounds > most
        for other in rng.integers(1, 50, 3).tolist():
            decision = proved(lts, LTS(*lts.arrays, lts.labels, other), "branching", engine=engine)
            assert decision.holds == (expected[0] == expected[other])
    assert beyond > 40


def test_divergence_decides_a_refusal_after_hidden_steps_are_merged():
    stops, spins = (LTS.from_triples([(0, "a", 1), (1, "tau", 2), *more]) for more in ([], [(2, "tau", 1)]))
    assert (proved(stops, spins, "refines-failures").holds, proved(spins, stops, "refines-failures").holds) == (
        False,
        True,
    )
    with pytest.raises(Rejected, match="settles"):
        check_evidence(stops, spins, "refines-failures", True, decide(stops, spins, "refines-trace").evidence())


def test_branching_refinement_on_long_hidden_paths(rng):
    for _ in range(150):
        n, m = 60, int(rng.integers(60, 200))
        source = rng.integers(1, n, m)
        target = np.maximum(0, source - rng.integers(1, 5, m))
        lts = LTS.from_arrays(source, rng.choice(3, m, p=[0.7, 0.2, 0.1]), target, ("tau", "a", "b"), n)
        found = branching_blocks(lts, "compiled")
        assert canonical(found) == signature_classes(lts, branching=True)
        proved(lts, LTS(lts.offsets, lts.label, lts.target, lts.labels, n - 1), "branching")


@pytest.mark.parametrize("engine", ["numpy", "compiled"])
def test_the_worklist_keeps_the_rounds_of_whole_array_refinement(rng, engine):
    for trial in range(150):
        lts = random_lts(rng, 30, ("a", "b")[: 1 + trial % 2], density=3)
        expected, found = refine_strong(lts, Budget(), engine="numpy"), Partition.by_colour(lts)
        whole_array.WholeArrayRounds(lts, found)()
        finish_with_worklist(lts, found, Budget(), None, engine)
        for time in range(expected.time + 1):
            assert classes_at(time, expected) == classes_at(time, found)


@pytest.mark.parametrize("width", [2, 5, 31, 62, 124, 125])
def test_branching_rounds_in_bits_are_the_rounds_of_sorted_signatures(rng, width):
    labels = ("tau", *map(str, range(1, width)))
    for trial in range(25):
        label = rng.choice([0, 0, 1, width - 1], 150)
        lts = LTS.from_arrays(rng.integers(0, 80, 150), label, rng.integers(0, 80, 150), labels, 80)
        small = without_hidden_cycles(lts if trial % 4 else lts.coloured(rng.integers(0, 2, 80)), Budget(), "auto")[0]
        expected, found = (refine_contracted(small, Budget(), None, engine) for engine in ("numpy", "compiled"))
        assert (found.time, found.rounds) == (expected.time, expected.rounds)
        for time in range(expected.rounds + 1):
            assert classes_at(time, expected) == classes_at(time, found)


def test_a_hash_collision_cannot_merge_states(rng, monkeypatch):
    scramble = whole_array._scramble
    monkeypatch.setattr(whole_array, "_scramble", lambda values, salt: scramble(values, salt) * (salt > 2))
    lts = random_lts(rng, 40)
    assert canonical(refine_strong(lts, Budget(), engine="numpy").block) == signature_classes(lts)


def test_a_hub_with_many_successors_is_signed_correctly(rng):
    n = 300
    source = np.concatenate([np.arange(2, n), np.zeros(n - 1, int), np.ones(2 * n - 2, int)])
    order = rng.permutation(np.arange(2, n + 1))
    target = np.concatenate([np.arange(3, n + 1), order, order[::-1], order])
    lts = LTS.from_arrays(source, np.zeros_like(source), target, ["a"], n + 1)
    block = refine_strong(lts, Budget(), engine="compiled").block
    assert block[0] == block[1]
    assert len(set(block)) == n


@pytest.mark.parametrize("equivalence", ["strong", "branching", "weak"])
def test_a_quotient_is_equivalent_and_minimal(rng, equivalence):
    for _ in range(60):
        lts = random_lts(rng, 10, density=2.5)
        small = reduce(lts, equivalence)
        assert Graph(lts, small).holds(equivalence)
        *_, pairs = Graph(small).rounds(equivalence)
        assert len(pairs) == small.n_states


def test_classes_of_a_union_equal_pairwise_decisions(rng):
    systems = [random_lts(rng, 2, ("a", "b")) for _ in range(25)]
    numbers = classes(systems)
    for i, left in enumerate(systems):
        assert [decide(left, right).holds for right in systems] == [number == numbers[i] for number in numbers]


@pytest.mark.parametrize("relation", RELATIONS)
def test_deep_chains_are_proved_without_recursion(relation):
    cells = np.ones(5000, np.int8)
    decision = proved(chain(cells), chain(np.append(cells[1:], np.int8(0))), relation)
    assert decision.holds is False
    assert len(decision.explanation.trace) == 4999
    assert decision.formula.text(20).endswith("...")


def test_a_weak_witness_over_long_hidden_stretches_is_checked_a_set_at_a_time(monkeypatch):
    def stretches(last):
        word = (["tau"] * 50 + ["a"]) * 20 + [last]
        return LTS.from_triples((state, event, state + 1) for state, event in enumerate(word))

    steps, weakly = [], System.weakly
    monkeypatch.setattr(System, "weakly", lambda *arguments: steps.append(1) or weakly(*arguments))
    assert proved(stretches("b"), stretches("c"), "weak").holds is False
    assert len(steps) == 2 * 21


@pytest.mark.parametrize(("n", "kind"), [(50, "extra-behaviour"), (4000, "unmatched")])
def test_a_hub_over_a_long_chain_is_explained_without_a_quadratic_walk(n, kind):
    def hub(n):
        return LTS.from_triples([(0, "a", s) for s in range(1, n + 1)] + [(s, "a", s + 1) for s in range(1, n)])

    decision = decide(hub(n + 1), hub(n))
    assert (decision.explanation.kind, decision.formula.depth, "Both have" in decision.reason) == (kind, n + 1, False)


def test_the_time_limit_stops_a_compiled_loop(monkeypatch):
    lts = chain(np.ones(500_000, np.int8))
    stopped = Budget()
    stopped.stop[0] = 1
    with pytest.raises(Undecided, match="interrupted"):
        stopped.check()
    monkeypatch.setattr(stopped, "check", lambda: None)
    partition = Partition.by_colour(lts)
    whole_array.WholeArrayRounds(lts, partition)()
    finish_with_worklist(lts, partition, stopped, None, "compiled")
    assert partition.count == 2
    decision = decide(lts, lts, budget=Budget(timeout=0.05), engine="numpy")
    assert (decision.verdict, "time limit" in decision.reason) == ("unknown", True)


def test_known_pairs(shared, tmp_path):
    for line in (shared / "lts/pairs.jsonl").read_text().splitlines():
        pair = json.loads(line)
        for side in ("left", "right"):
            (tmp_path / side).write_text(pair[side])
        left, right = read_aut(tmp_path / "left"), read_aut(tmp_path / "right")
        assert {r: proved(left, right, r).holds for r in RELATIONS} == {r: pair[r] for r in RELATIONS}
        assert {proved(left, right, engine=engine).holds for engine in ENGINES} == {pair["strong"]}


@pytest.mark.parametrize("engine", ENGINES)
def test_known_class_counts(shared, engine):
    for entry in json.loads((shared / "lts/manifest.json").read_text()):
        if entry["strong_classes"]:
            lts = read_aut(shared / "lts" / entry["file"])
            for equivalence in ("strong", "branching", "weak"):
                assert reduce(lts, equivalence, engine=engine).n_states == entry[f"{equivalence}_classes"]

import copy

import numpy as np
import pytest
from naive import Graph, random_lts, random_pair
from test_relations import RELATIONS

from neurobisim.models import LTS, ExternalChoice, Prefix
from neurobisim.models.budget import Budget
from neurobisim.models.checker import Rejected, check_evidence, fans, formulas
from neurobisim.models.checker.formulas import Evaluator
from neurobisim.models.checker.system import System, distinct
from neurobisim.models.relations import decide

A = Prefix("a")


def accepts(left, right, relation, holds, evidence):
    try:
        check_evidence(left, right, relation, holds, evidence)
    except Rejected:
        return False
    return True


@pytest.mark.parametrize("relation", ["weak", "branching", "weak-trace", "refines-trace", "refines-failures"])
def test_a_strong_modality_is_no_witness_for_a_weak_relation(relation):
    left, right = Prefix("tau", A).lts(), A.lts()
    evidence = {"formula": {"labels": ["tau"], "op": ["diamond"], "argument": [0], "arity": [0], "children": []}}
    assert accepts(left, right, "strong", False, evidence)
    with pytest.raises(Rejected, match="not in the logic"):
        check_evidence(left, right, relation, False, evidence)


def test_negation_is_no_witness_against_simulation():
    left, right = A.lts(), ExternalChoice(A, Prefix("b")).lts()
    assert not accepts(left, right, "refines-simulation", False, decide(left, right).evidence())


@pytest.mark.parametrize("relation", RELATIONS)
def test_no_evidence_passes_for_a_false_verdict(rng, relation):
    """Evidence for every other relation, and the one-block partition, is offered for the wrong answer."""
    for _ in range(60):
        left, right = random_pair(rng, states=4)
        truth = Graph(left, right).holds(relation)
        lumped = {"blocks": [[0] * left.n_states, [0] * right.n_states]}
        for evidence in [lumped, *(decide(left, right, other).evidence() for other in RELATIONS)]:
            assert not accepts(left, right, relation, not truth, {"pairs": [], "sets": [], **evidence})


@pytest.mark.parametrize("relation", RELATIONS)
def test_evidence_for_one_pair_proves_nothing_false_of_another(rng, relation):
    refused = 0
    for _ in range(150):
        left, right = random_pair(rng, states=3)
        decision, other = decide(left, right, relation), random_lts(rng, 4)
        if Graph(left, other).holds(relation) != decision.holds:
            assert not accepts(left, other, relation, decision.holds, decision.evidence())
            refused += 1
    assert refused > 20


@pytest.mark.parametrize("relation", RELATIONS)
def test_malformed_evidence_is_rejected_and_never_crashes(rng, relation):
    for _ in range(40):
        left, right = random_pair(rng)
        decision = decide(left, right, relation)
        for junk in (None, "x", [[]], [-5], [10**30], [0.5], {"a": 1}):
            evidence = copy.deepcopy(decision.evidence())
            holder = evidence.get("formula", evidence)
            key = rng.choice(sorted(holder))
            if (key, junk) != ("sets", [[]]):
                holder[key] = junk
                assert not accepts(left, right, relation, decision.holds, evidence)


def test_a_block_may_not_mix_trits():
    plain = A.lts()
    with pytest.raises(Rejected, match="different trits"):
        check_evidence(plain.coloured([0, 1]), plain.coloured([0, -1]), "strong", True, decide(plain, plain).evidence())


def hub(word, without=None):
    """A chain that spells a word, and an initial state that points at its states."""
    spokes = [(0, "a", state) for state in range(1, len(word) + 2) if state != without]
    return LTS.from_triples(spokes + [(state, event, state + 1) for state, event in enumerate(word, 1)])


@pytest.mark.parametrize("relation", ["strong", "weak", "trace"])
def test_shortcuts_change_no_truth(rng, relation):
    for _ in range(40):
        words = (rng.choice(["a", "b", "tau"], rng.integers(20, 30), p=[0.9, 0.05, 0.05]) for _ in range(2))
        left, right = (hub(word, rng.integers(30)) for word in words)
        if formula := decide(left, right, relation).formula:
            system = System.side_by_side(left, right, relation == "weak")
            plain, jumping = (Evaluator(formula.to_json(), system, Budget()) for _ in range(2))
            plain._steps_left, jumping._steps_left = 10**9, -1
            assert all(plain.holds(state) == jumping.holds(state) for state in range(system.n))


@pytest.mark.parametrize(("left", "right"), [(2001, 2000), (2000, 2001)])
def test_a_hub_is_checked_in_a_linear_number_of_steps(monkeypatch, left, right):
    steps, post, pair = [], System.post, (hub("a" * left), hub("a" * right))
    monkeypatch.setattr(
        System, "post", lambda system, states, label: steps.append(len(states)) or post(system, states, label)
    )
    assert accepts(*pair, "strong", False, decide(*pair).evidence())
    assert sum(steps) < 20 * left


@pytest.mark.parametrize(("left", "right"), [(2001, 2000), (2000, 2001)])
def test_a_hub_is_checked_as_arrays(monkeypatch, left, right):
    asked, evaluate, pair = [], Evaluator._evaluate, (hub("a" * left), hub("a" * right))
    monkeypatch.setattr(Evaluator, "_evaluate", lambda *question: asked.append(1) or evaluate(*question))
    assert accepts(*pair, "strong", False, decide(*pair).evidence())
    assert len(asked) < 50


def ladder(rungs):
    """A hidden chain in a cycle, each of whose states has its own way out into a visible chain."""
    hidden = [(("rung", at), "tau", ("rung", at + 1)) for at in range(rungs - 1)]
    visible = [(start, "a", end) for at in range(rungs) for start, end in ((("rung", at), at), (at, at + 1))]
    return LTS.from_triples([*hidden, *visible, (rungs, "c", ("rung", 0))])


@pytest.mark.parametrize("rungs", [(400, 401), (1501, 1500)])
def test_a_ladder_is_told_from_a_longer_one_in_a_linear_number_of_steps(monkeypatch, rungs):
    asked, evaluate, pair = [], Evaluator._evaluate, tuple(map(ladder, rungs))
    decision = decide(*pair, "branching", Budget(max_states=10 * rungs[0]))
    monkeypatch.setattr(Evaluator, "_evaluate", lambda *question: asked.append(1) or evaluate(*question))
    assert (decision.holds, accepts(*pair, "branching", False, decision.evidence())) == (False, True)
    assert len(asked) < 30 * rungs[0]


def random_formula(rng, graph, ops):
    """Long words under a few wide nodes, and the states at which each node holds by definition."""
    labels, states = ["a", "b", "tau", "absent"], set(range(len(graph.steps)))
    raw, truths = {"labels": labels, "op": [], "argument": [], "arity": [], "children": []}, []
    for node in range(40):
        op, label = str(rng.choice(ops)), int(rng.choice(4, p=[0.88, 0.05, 0.05, 0.02]))
        below = [node - 1] if node and rng.random() < 0.9 else []
        if node > 30 and rng.random() < 0.5:
            below = rng.integers(0, node, rng.integers(2, 20)).tolist()
        after = graph.weak_post if op.startswith("weak") else graph.post
        outer, inner = (any, all) if op.endswith("diamond") else (all, any)
        if "until" in ops and not node:
            op, below, truth = "and", [], states
        elif op == "until":
            below = [0 if rng.random() < 0.9 else int(rng.integers(node)), node - 1]
            truth = until(graph, truths[below[0]], labels[label], truths[below[1]])
        else:
            truth = {
                s for s in states if outer(inner(t in truths[c] for c in below) for t in after([s], labels[label]))
            }
        truths.append(truth)
        for key, values in (("op", [op]), ("argument", [label]), ("arity", [len(below)]), ("children", below)):
            raw[key] += values
    return raw, truths


def until(graph, stay, event, goal):
    ends = {s for s in stay if graph.post([s], event) & goal or (event == "tau" and s in goal)}
    return {s for s in stay if graph.silent([s], stay.__contains__) & ends}


STRONG, WEAK = ["diamond", "box"], ["weak-diamond", "weak-box"]


@pytest.mark.parametrize("ops", [STRONG, STRONG + WEAK, WEAK + ["until"] * 6])
def test_questions_settled_together_have_their_defined_truth(rng, monkeypatch, ops):
    monkeypatch.setattr(fans, "MANY", 1)
    monkeypatch.setattr(fans, "_GUESSES", (0,))
    monkeypatch.setattr(formulas, "_WIDE", 2)
    monkeypatch.setattr(formulas, "_STEPS_TO_SET_UP", -100)
    for _ in range(30):
        words = (rng.choice(["a", "b", "tau"], rng.integers(3, 25), p=[0.9, 0.05, 0.05]) for _ in range(2))
        pair = [hub(word, rng.integers(25)) for word in words]
        raw, truths = random_formula(rng, Graph(*pair), ops)
        system = System.side_by_side(*pair, ops != STRONG)
        for size in range(33, 41):
            part = {key: raw[key][:size] for key in ("op", "argument", "arity")}
            part = raw | part | {"children": raw["children"][: sum(part["arity"])]}
            evaluator = Evaluator(part, system, Budget())
            for state in (*system.roots, 1, 2):
                assert evaluator.holds(state) == (state in truths[size - 1])
        nodes, states = np.divmod(np.arange(40 * system.n), system.n)
        for node, state, truth in zip(nodes, states, evaluator._fans.truths(nodes, states), strict=True):
            assert truth in (0, 1 if state in truths[node] else -1)


@pytest.mark.parametrize("scale", [1, 1 << 30])
def test_distinct_rows_whether_or_not_they_fit_in_one_number(rng, scale):
    rows = rng.integers(-1, 3, (100, 3)) * scale
    assert np.array_equal(np.column_stack(distinct(*rows.T)), np.unique(rows, axis=0))

import copy

import pytest
from naive import Graph, random_lts, random_pair
from test_relations import RELATIONS

from neurobisim.models import ExternalChoice, Prefix
from neurobisim.models.checker import Rejected, check_evidence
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

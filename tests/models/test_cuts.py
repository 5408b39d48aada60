"""Merging hidden steps, and classes in passes over a system whose cycles are cut."""

import numpy as np
import pytest
from naive import Graph, canonical, random_lts, random_pair, signature_classes
from test_relations import proved

from neurobisim.models import LTS
from neurobisim.models.budget import Budget
from neurobisim.models.refine import acyclic, branching
from neurobisim.models.refine.graphs import without_hidden_cycles

BOTH_WAYS = pytest.mark.parametrize("engine", ["auto", "compiled"])
LABELS = ("tau", "a", "b", "c")


@BOTH_WAYS
def test_merging_hidden_steps_keeps_classes_order_and_divergence(rng, engine):
    for trial in range(120):
        n = int(rng.integers(1, 16 if trial % 3 else 50))
        source = np.append(np.flatnonzero(rng.random(n) < 0.9), rng.integers(0, n, rng.integers(min(n, 12))))
        label = rng.choice(3, len(source), p=[0.8, 0.1, 0.1])
        lts = LTS.from_arrays(source, label, rng.integers(0, n, len(source)), LABELS, n)
        lts = lts if trial % 4 else lts.coloured(rng.integers(0, 2, n))
        small, component, diverging = without_hidden_cycles(lts, Budget(), engine)
        classes = np.array(signature_classes(small, branching=True))
        assert canonical(classes[component]) == signature_classes(lts, branching=True)
        for s in range(small.n_states):
            assert all(t < s for a, t in small.moves(s) if a == small.tau and small.colour(t) == small.colour(s))
        if lts.colours is None:
            graph = Graph(lts)
            reach = [graph.silent([s]) for s in range(n)]
            spins = [s for s in range(n) if graph.post([s], "tau") and all(s in reach[t] for t in reach[s])]
            assert set(diverging) == set(component[spins])


@BOTH_WAYS
@pytest.mark.parametrize("hides", [False, True])
def test_passes_find_the_coarsest_partition_whichever_labels_are_cut(rng, monkeypatch, engine, hides):
    monkeypatch.setattr(acyclic, "_RARE_SHARE", 1)
    monkeypatch.setattr(acyclic, "MAX_PASSES", 99)
    for trial in range(100):
        monkeypatch.setattr(acyclic, "_SINGLE_CUTS", trial % 4)
        lts = random_lts(rng, 25, LABELS[: 2 + trial % 3], density=2, coloured=trial % 5 == 0)
        lts = without_hidden_cycles(lts, Budget(), engine)[0] if hides else lts
        found = acyclic.acyclic_classes(lts, lts.tau if hides else -1, Budget(), engine)
        assert found or lts.colours is not None
        assert not found or canonical(found[0]) == signature_classes(lts, branching=hides)


@BOTH_WAYS
@pytest.mark.parametrize("relation", ["strong", "branching", "weak"])
def test_a_verdict_is_right_whether_or_not_passes_settle(rng, monkeypatch, engine, relation):
    monkeypatch.setattr(acyclic, "_RARE_SHARE", 0.7)
    monkeypatch.setattr(acyclic, "_SAMPLE", 5)
    for trial in range(60):
        monkeypatch.setattr(acyclic, "MAX_PASSES", 1 + trial % 4)
        left, right = random_pair(rng, labels=LABELS, density=2.2, coloured=trial % 5 == 0)
        assert proved(left, right, relation, engine=engine).holds == Graph(left, right).holds(relation)


def ladder(n, back):
    """A hidden chain, each of whose states leaves for its own place in a visible one; and ``c`` steps back."""
    rungs = [(i, "a", n + i) for i in range(n)] + [(n + i, "a", n + i + 1) for i in range(n)]
    return LTS.from_triples([(i, "tau", i + 1) for i in range(n - 1)] + rungs + [(s, "c", t) for s, t in back])


@pytest.mark.parametrize(
    "back",
    [[(600, 0)], [(s, 0) for s in range(601)]],
    ids=["one way back", "a reset everywhere"],
)
def test_a_deep_system_with_cycles_needs_no_rounds(monkeypatch, back):
    monkeypatch.delattr(branching, "settles")
    assert proved(ladder(300, back), ladder(300, back), "branching").holds


@pytest.mark.parametrize("relation", ["strong", "branching", "weak"])
def test_a_pair_that_a_pass_parts_still_gets_its_formula(relation):
    assert proved(ladder(40, [(80, 0)]), ladder(40, [(80, 1)]), relation).holds is False

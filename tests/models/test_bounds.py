"""No index leaves its array: neither one that a caller gives, nor one that a kernel works out."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from naive import Graph, random_pair
from test_relations import proved

from neurobisim.models import LTS, read_aut, write_aut
from neurobisim.models.budget import Budget
from neurobisim.models.helpers.errors import NeurobisimError
from neurobisim.models.native import Kernel, cache
from neurobisim.models.native.kernel import kernels_in
from neurobisim.models.relations import EQUIVALENCES, PREORDERS, decide

RELATIONS = (*EQUIVALENCES, *(f"refines-{preorder}" for preorder in PREORDERS))
GOOD = {"offsets": [0, 1, 2], "label": [0, 0], "target": [1, 0], "labels": ("a",)}


@pytest.mark.parametrize(
    "fault",
    [
        {"target": [1, 2]},
        {"target": [1, -1]},
        {"target": [1, 1 << 32]},
        {"target": [1.0, 0.0]},
        {"label": [0, 1]},
        {"label": [0]},
        {"offsets": [0, 2, 1, 2]},
        {"offsets": [1, 1, 2]},
        {"offsets": [0, 1, 1]},
        {"offsets": []},
        {"initial": 2},
        {"initial": -1},
        {"colours": [1]},
        {"colours": [1, 7]},
    ],
    ids=str,
)
def test_a_system_with_a_stray_number_cannot_be_made(fault):
    with pytest.raises(NeurobisimError, match=next(iter(fault))):
        LTS(**GOOD | fault)
    with pytest.raises(NeurobisimError):
        replace(LTS(**GOOD), **fault)


def test_a_system_does_not_change_with_the_arrays_that_it_was_made_from():
    target = np.array([1, 0, 7], np.int32)
    (view := target[:2]).flags.writeable = False
    lts = LTS(**GOOD | {"target": view})
    target[0] = 99
    assert lts.target.tolist() == [1, 0] and not lts.target.flags.writeable


@pytest.mark.usefixtures("needs_compiler")
def test_no_kernel_strays_on_the_seeded_pairs_or_on_any_shape_of_the_benchmarks(rng, tmp_path, monkeypatch):
    from neurobisim.models.native.build import object_code

    monkeypatch.setattr(sys, "path", [str(Path(__file__).parents[2] / "benchmarks"), *sys.path])
    import shapes

    kernels = kernels_in(name for share in cache._shares() for name in share)
    engine, called = cache.loaded([object_code(kernels, checked=True)]), set()
    checked = {one: one.within(engine, checked=True) for one in kernels}
    monkeypatch.setattr(Kernel, "pays", lambda *_: True)
    monkeypatch.setattr(Kernel, "compiled", lambda one, _: lambda *given: called.add(one) or checked[one](*given))
    for _ in range(60):
        left, right = random_pair(rng, density=rng.choice([1.2, 1.6, 2.4]))
        for relation in RELATIONS:
            assert proved(left, right, relation, engine="compiled").holds == Graph(left, right).holds(relation)
    for cases, relations in (
        (shapes.STRONG, ["strong"]),
        (shapes.BRANCHING, ["branching"]),
        (shapes.COARSER, ["weak", "trace", "refines-trace", "refines-failures"]),
    ):
        for name, (_, make) in cases.items():
            pair = make(1200)
            for relation in relations:
                assert proved(*pair, relation, engine="compiled").holds is not None, name
    write_aut(pair[0], file := tmp_path / "a.aut")
    head, *lines = file.read_text().splitlines()
    file.write_text("\n".join([head, *lines[::-1]]))
    assert decide(read_aut(file), pair[0]).holds
    assert {one.symbol for one in set(kernels) - called} <= {"neurobisim.models.relations.shadow_kernels.shadow"}


def test_a_verdict_does_not_wait_for_a_wide_formula():
    def hub(n):
        return LTS.from_arrays(
            [0] * n + [*range(1, n)], [0] * (2 * n - 1), [*range(1, n + 1), *range(2, n + 1)], "a", n + 1
        )

    decision = decide(hub(30_000), hub(30_001), budget=Budget(max_states=1000))
    assert (decision.holds, len(decision.explanation.trace), decision.short_formula) == (False, 30_000, None)
    with pytest.raises(NeurobisimError, match="Raise --max-states"):
        decision.evidence()
    assert decide(hub(30_000), hub(30_001)).formula.depth == 30_001

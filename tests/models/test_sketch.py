import numpy as np
import pytest
from naive import canonical, random_lts, signature_classes

from neurobisim.models import LTS
from neurobisim.models.budget import Budget
from neurobisim.models.lts import union
from neurobisim.models.refine import sketch
from neurobisim.models.refine.sketch import sketched_classes
from neurobisim.models.relations import decide

pytestmark = pytest.mark.usefixtures("needs_compiler")


def with_copy(rng, lts):
    """The copy has other numbers, another order of moves, and some of them twice."""
    number, m = rng.permutation(lts.n_states), lts.n_transitions
    rows = rng.permutation(np.append(np.arange(m), rng.integers(0, max(m, 1), m // 3)))
    columns = (number[lts.sources()[rows]], lts.label[rows], number[lts.target[rows]])
    copy = LTS.from_arrays(*columns, lts.labels, lts.n_states, number[lts.initial])
    return lts, copy if lts.colours is None else copy.coloured(lts.colours[np.argsort(number)])


def large(rng, n=3000, m=15_000):
    return LTS.from_arrays(np.arange(m) % n, rng.integers(0, 4, m), rng.integers(0, n, m), "abcd", n)


def test_a_sketch_gives_the_classes_of_the_definition(rng):
    settled = 0
    for trial in range(150):
        one = random_lts(rng, 60, "abc"[: 1 + trial % 3], density=rng.choice([2, 6, 40]), coloured=trial % 4 == 0)
        lts, _ = union(with_copy(rng, one))
        if found := sketched_classes(lts, Budget(), "compiled"):
            assert canonical(found[0]) == signature_classes(lts)
            assert found[1] == len(set(found[0]))
            settled += 1
    assert settled > 80


def test_no_class_rests_on_the_hashes(rng, monkeypatch):
    """Here two classes get the same one."""
    for trial in range(100):
        lts, _ = union(with_copy(rng, random_lts(rng, 40, density=3, coloured=trial % 2)))
        right = np.array(signature_classes(lts), np.int64)
        for hashes in (right, np.where(right == right[-1], right[0], right)):
            monkeypatch.setattr(sketch, "_settled_sketch", lambda *_, own=hashes: own << 32)
            assert (sketched_classes(lts, Budget(), "compiled") is not None) == np.array_equal(hashes, right)


@pytest.mark.parametrize(
    ("moves", "others"),
    [("ab", "a"), ("a", "ab"), ("aab", "abc"), ("", "a"), ("a", ""), ("a" * 9 + "b", "a" * 10), ("a" * 70, "b")],
)
def test_the_check_tells_two_states_whose_moves_differ(monkeypatch, moves, others):
    monkeypatch.setattr(sketch, "_settled_sketch", lambda *_: np.array([1, 1, 1 << 40]))
    rows = [(state, "abc".index(event), 2) for state, own in enumerate((moves, others)) for event in own]
    assert sketched_classes(LTS.from_arrays(*np.array(rows).T, "abc", 3), Budget(), "compiled") is None


def test_the_check_passes_over_no_state(monkeypatch):
    """All states but the last get one hash, and each in turn is the only one of them that differs."""
    n = 200
    monkeypatch.setattr(sketch, "_settled_sketch", lambda *_: np.array([1] * n + [1 << 40]))
    for odd in range(n + 1):
        lts = LTS.from_arrays(np.arange(n), (np.arange(n) == odd).astype(int), np.full(n, n), "ab", n + 1)
        assert (sketched_classes(lts, Budget(), "compiled") is None) == (odd < n)


def test_a_shallow_pair_that_holds_needs_no_exact_round(rng, monkeypatch):
    monkeypatch.setattr("neurobisim.models.refine.strong.settles", None)
    assert decide(*with_copy(rng, large(rng)), engine="compiled").holds


def test_a_pair_that_a_sketch_parts_keeps_its_least_depth(rng):
    left, right = with_copy(rng, large(rng))
    label = right.label.copy()
    label[right.offsets[7] : right.offsets[8]] = 0
    right = LTS(right.offsets, label, right.target, right.labels, right.initial)
    quick, plain = (decide(left, right, engine=engine) for engine in ("compiled", "numpy"))
    assert (quick.holds, quick.formula.depth) == (False, plain.formula.depth)


def test_a_deep_system_is_given_up_early(caplog):
    steps = np.arange(500)
    ring = LTS.from_arrays(steps, 1 * (steps == 0), (steps + 1) % 500, "ab", 500)
    with caplog.at_level("DEBUG", "neurobisim"):
        assert sketched_classes(ring, Budget(), "compiled") is None
    assert 0 < caplog.text.count("Sketching") < 10

"""The textbook cases, written with process terms."""

import pytest

from neurobisim.models import LTS, ExternalChoice, InternalChoice, NeurobisimError, Prefix, Rec, Stop, Var
from neurobisim.pipeline import compare, refines

A, B, C = map(Prefix, "abc")


def test_choice_is_idempotent():
    assert compare(ExternalChoice(Prefix("a"), Prefix("a")), A).verdict == "bisimilar"


def test_a_hidden_step_that_drops_an_option_is_not_weakly_invisible():
    silent_choice = LTS.from_triples([(0, "tau", 1), (1, "a", 2), (0, "b", 2)])
    assert compare(silent_choice, ExternalChoice(A, B), equivalence="weak").verdict == "not-bisimilar"
    assert compare(silent_choice, ExternalChoice(A, B), equivalence="weak-trace").verdict == "equivalent"


def test_the_moment_of_choice_is_explained_without_denying_a_trace():
    late, early = Prefix("a", ExternalChoice(B, C)), ExternalChoice(Prefix("a", B), Prefix("a", C))
    result = compare(late, early)
    assert (result.divergence["kind"], result.formula.depth) == ("branching", 2)
    assert "Both have that trace" in result.reason
    assert [(step["event"], step["status"]) for step in result.steps] == [("a", "OK"), ("c", "VIOLATION")]
    assert (result.steps[1]["left_events"], result.steps[1]["right_events"]) == (("b", "c"), ("b",))
    assert compare(late, early, equivalence="trace").verdict == "equivalent"
    assert refines(spec=late, impl=early, preorder="simulation").verdict == "refines"
    assert refines(spec=early, impl=late, preorder="simulation").verdict == "does-not-refine"


def test_extra_behaviour_is_told_as_a_sentence():
    spec = Prefix("request", Prefix("response", Stop()))
    impl = Prefix("request", Prefix("response", Prefix("acknowledge")))
    assert (
        refines(spec=spec, impl=impl).reason
        == "After request, response the spec allows nothing, but the implementation does acknowledge."
    )


def test_internal_choice_may_refuse_and_external_may_not():
    internal, external = InternalChoice(A, B), ExternalChoice(A, B)
    assert refines(spec=internal, impl=external, preorder="failures")
    assert refines(spec=external, impl=internal, preorder="trace")
    result = refines(spec=external, impl=internal, preorder="failures")
    assert (result.verdict, result.divergence["kind"]) == ("does-not-refine", "refusal")


def test_a_hidden_step_does_not_settle_an_external_choice():
    assert compare(ExternalChoice(InternalChoice(A), B), ExternalChoice(A, B), equivalence="branching")


def test_recursion_binds_the_nearest_name():
    term = Rec("X", Prefix("a", Rec("Y", ExternalChoice(Prefix("b", Var("Y")), Prefix("c", Var("X"))))))
    assert compare(term, LTS.from_triples([("x", "a", "y"), ("y", "b", "y"), ("y", "c", "x")]))
    assert compare(Rec("X", Prefix("a", Rec("X", Prefix("b", Var("X"))))), LTS.from_triples([(0, "a", 1), (1, "b", 1)]))


@pytest.mark.parametrize(
    ("term", "cause"), [(Rec("X", ExternalChoice(A, Var("X"))), "unguarded"), (Var("X"), "not inside")]
)
def test_a_meaningless_term_is_refused(term, cause):
    with pytest.raises(NeurobisimError, match=cause):
        term.lts()


def test_a_mismatch_of_trits_is_named():
    left, right = (LTS.from_triples([("idle", "go", "busy")], colours={"idle": 0, "busy": trit}) for trit in (1, -1))
    result = compare(left, right)
    assert result.reason == "After go A can be in state busy with trit +, where B is in state busy with trit -."
    assert str(result.formula) == "<go>trit(+)"


def test_hiding_and_renaming_bring_alphabets_together():
    detailed, plain = Prefix("log(1, 2)", Prefix("Send")), Prefix("send")
    assert not compare(detailed, plain, equivalence="weak")
    assert compare(detailed, plain, equivalence="weak", hide="log", rename="Send=send")
    assert compare(detailed, plain, equivalence="weak", hide="log(1, 2)", rename={"Send": "send"})


def test_i_is_hidden_for_weak_relations_and_ordinary_for_strong_ones():
    assert compare(Prefix("i", A), A, equivalence="branching")
    assert not compare(Prefix("i", A), Prefix("tau", A))


def test_dot_keeps_labels_as_text():
    assert r'0 -> 1 [label="say \"hi\\"];' in Prefix('say "hi\\').lts().to_dot()

import pytest

from neurobisim.models.budget import Undecided
from neurobisim.models.cells import from_text
from neurobisim.models.relations import decide
from neurobisim.models.sessions.track import Track
from neurobisim.pipeline.inputs.options.settings import DEFAULTS


def system(model, trits, cues=(), **settings):
    return DEFAULTS.but(**settings).session_model(model).lts(Track(from_text(trits), 1.0, cues))


def word(lts):
    return "".join(lts.labels[label] for label in lts.label)


def same(model, a, b, **settings):
    return decide(system(model, a, **settings), system(model, b, **settings)).holds


def test_sequence_keeps_every_cell():
    assert word(system("sequence", "++.!0-")) == "++.!0-"


def test_changes_drops_repeats_and_nothing():
    assert word(system("changes", "..++.+00!!-.")) == "+0!-"


@pytest.mark.parametrize(
    ("trits", "levels"),
    [("0000++0000", "0"), ("000++.+000", "0+0"), ("+0+0+---", "+-"), ("000+-+-+", "0+"), ("0++", "+")],
)
def test_a_level_counts_once_it_has_dwelt(trits, levels):
    assert word(system("changes", trits, dwell=3)) == levels


def test_in_dynamics_the_first_second_decides_nothing():
    assert same("dynamics", "+0-" * 5, "-+0" * 9)
    assert not same("dynamics", "+0-" * 5, "+-0" * 5)


def test_dynamics_ignores_a_rare_move_and_never_joins_across_nothing():
    assert same("dynamics", "++++-++++", "++++")
    assert not same("dynamics", "++++-++++", "++++", min_count=1)
    assert same("dynamics", "+++.---.+++.---", "+++.---")


def test_a_longer_context_sees_more():
    assert same("dynamics", "++--" * 5, "+++---" * 5)
    assert not same("dynamics", "++--" * 5, "+++---" * 5, context=2)


def test_one_cue_may_have_several_answers():
    cues = ((5.0, "go"), (15.0, "go"))
    always, sometimes, reordered = (
        system("response", "".join(level * 5 for level in course), cues) for course in ("-+-+", "-+-0", "-0-+")
    )
    assert [sometimes.labels[a] for a in sometimes.label].count("cue go") == 2
    assert decide(sometimes, reordered).holds
    assert not decide(always, sometimes).holds


def test_a_cue_named_tau_stays_visible():
    assert "cue tau" in system("response", "--++", ((2.0, "tau"),)).labels


@pytest.mark.parametrize(("model", "trits"), [("dynamics", "+0-"), ("response", "+++")])
def test_a_session_with_nothing_to_model_is_undecided_and_not_trivially_equal(model, trits):
    with pytest.raises(Undecided):
        system(model, trits)

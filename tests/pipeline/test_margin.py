"""A yes is earned, and says what carries a difference."""

from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
import pytest
from scipy.signal import lfilter

from neurobisim.models.sessions.parts.margin import gaps, leeways
from neurobisim.models.sessions.parts.reading import reading_of
from neurobisim.models.sessions.track import Measure, Track
from neurobisim.pipeline import compare, export, group, simulate, trits


def steady(lift, seed=0, seconds=300, has_target=False, noise=0.3, share=1.0, **more):
    """Of this true lift. Its windows depend on each other, and ``share`` of its cells show its level."""
    rng = np.random.default_rng(seed)
    values = 0.4 * lift + noise * lfilter([0.8], [1, -0.6], rng.normal(size=seconds))
    cells = np.int8((np.arange(seconds) < share * seconds) * np.sign(lift) * (abs(lift) > 1))
    return Track(cells, measure=Measure(values, 1.0, 0.4, 0.4, has_target=has_target, **more), name=f"s{seed}")


@pytest.mark.parametrize(
    ("lifts", "has_target", "holds"),
    [
        ((1.5, 9.5), False, None),
        ((1.5, 2.3), False, True),
        ((5.0, 7.0), False, True),
        ((-1.5, -6.0), True, None),
        ((1.3, 2.4), True, None),
        ((2.2, 9.5), True, True),
        ((-0.6, 0.6), True, None),
        ((0.75, 1.25), True, None),
        ((0.4, 1.6), True, False),
    ],
)
def test_the_default_margin(lifts, has_target, holds):
    a, b = (steady(lift, seed, has_target=has_target, noise=0.05) for seed, lift in enumerate(lifts))
    assert compare(a, b).holds is compare(b, a).holds is holds


def marked_run(lift, seed):
    rest, task = (steady(own, seed + at, 60, noise=0.02) for at, own in enumerate((0, lift / 2)))
    measure = replace(rest.measure, values=np.append(rest.measure.values, task.measure.values))
    return replace(rest, cells=np.append(rest.cells, task.cells), cues=((0, "rest"), (60, "sums")), measure=measure)


@pytest.mark.parametrize(("lift", "holds"), [(2.8, True), (4.2, None)])
def test_conditions_lie_within_the_margin_in_the_thresholds_that_are_shown(lift, holds):
    """Steady signal halves a condition's threshold, so these lifts are 1.2 or 2.6 apart, and their sizes half that."""
    assert compare(marked_run(1.6, 0), marked_run(lift, 2)).holds is holds


@pytest.mark.parametrize("make", [marked_run, steady, partial(steady, has_target=True)])
def test_a_study_looks_again_at_one_of_any_two_that_are_too_far_apart(make, rng):
    """`group` asks `compare`'s question only of sessions with a leeway below 1."""
    far = 0
    for first in range(0, 60, 12):
        readings = [reading_of(make(lift, first + 2 * at)) for at, lift in enumerate(rng.uniform(1.4, 5, 5))]
        for (a, one), (b, other) in combinations(zip(readings, leeways(readings, None), strict=True), 2):
            if any(gap.excess > 1 for gap in gaps(a, b)):
                far += 1
                assert min(one, other) < 1
    assert far


def test_the_words_say_that_both_were_focused_but_one_more_so():
    far, beyond = (
        compare(steady(2.2, has_target=own, noise=0.01), steady(9.5, 1, has_target=own, noise=0.01))
        for own in (False, True)
    )
    assert "both were focused, but B was more focused, by 7.3 thresholds" in far.answer()
    assert beyond.answer().endswith("B went further beyond the target, which does not count.")


def test_a_chosen_margin_must_hold_the_whole_interval_and_the_smallest_is_told(cli, tmp_path):
    a, b = steady(2.5, has_target=True), steady(4.5, 1, has_target=True)
    result = compare(a, b)
    (row,) = result.parts
    assert result.smallest_margin == pytest.approx(-row["difference"]["low"], abs=0.011)
    assert [compare(a, b, margin=result.smallest_margin + more).holds for more in (-0.02, 0)] == [None, True]
    for name, one in (("a", a), ("b", b)):
        trits(one).save(tmp_path / f"{name}.trits")
    files = tmp_path / "a.trits", tmp_path / "b.trits"
    assert (cli("compare", *files).code, (said := cli("compare", *files, "--margin", 1)).code) == (0, 3)
    assert f"support is {result.smallest_margin:g} thresholds" in said.out
    assert "--margin has no effect" in cli("compare", *files, "--margin", 1, "--model", "changes").err


def test_levels_that_differ_within_a_chosen_margin_are_not_different():
    a, b = steady(0.4, noise=0.05), steady(1.6, 1, noise=0.05)
    assert (compare(a, b, margin=1).holds, compare(a, b, margin=2).holds) == (False, None)


@pytest.mark.parametrize("seconds", [60, 600])
def test_pairs_that_differ_by_the_margin_are_seldom_the_same_and_equal_ones_mostly_are(seconds):
    def same(difference):
        pairs = ((steady(3, 2 * at, seconds), steady(3 + difference, 2 * at + 1, seconds)) for at in range(100))
        return np.mean([compare(a, b, margin=2).holds is True for a, b in pairs])

    assert same(2) <= 0.06
    assert same(0) >= 0.9


@pytest.mark.parametrize("options", [{}, {"margin": 1.5}])
@pytest.mark.parametrize("has_target", [False, True])
def test_group_never_contradicts_compare(elsewhere, rng, has_target, options):
    for seed, lift in enumerate(rng.uniform(-1, 5, 14)):
        trits(steady(lift, seed, has_target=has_target, noise=0.1)).save(f"{seed}.trits")
    found = group(".", cache=False, jobs=1, **options)
    numbers = {path: number for number, own in enumerate(found.classes) for path in own}
    assert found.unknown and max(map(len, found.classes)) > 2
    for a, b in combinations(numbers, 2):
        assert compare(a, b, **options).holds is (numbers[a] == numbers[b])


def test_words_agree_with_their_numbers():
    assert "focused (+1.02) and B neutral (+0.97)" in compare(steady(1.02, noise=0), steady(0.97, noise=0)).answer()
    faint = trits(steady(1.2, noise=0.05, share=0.02))
    assert (faint.parts[0]["words"], faint.model.course(faint)) == ("faintly focused", "faintly focused throughout")


def with_alpha(seed, gain):
    """After a minute of rest, alpha at O1 and O2 is this many times as large."""
    whole = simulate("rest=neutral:60,go=neutral:90", seed=seed)
    samples, back = whole.samples.copy(), [whole.channels.index(name) for name in ("O1", "O2")]
    spectrum, hertz = np.fft.rfft(samples[15_000:, back], axis=0), np.fft.rfftfreq(22_500, 1 / 250)
    samples[15_000:, back] = np.fft.irfft(spectrum * np.where((hertz > 7) & (hertz < 13), gain, 1)[:, None], axis=0)
    return replace(whole, samples=samples)


def test_a_difference_is_traced_to_its_band_and_channels(cli, elsewhere):
    for name, one in (("a.edf", with_alpha(1, 1)), ("b.edf", with_alpha(2, 3))):
        export(one, name)
    result = compare("a.edf", "b.edf", baseline="rest", report="r.html")
    assert result.holds is False
    assert result.why.replace("O2 and O1", "O1 and O2").startswith("The difference lies most in alpha at O1 and O2")
    assert result.why in cli("compare", "a.edf", "b.edf", "--baseline", "rest").out
    changes = {(row["channel"], row["band"]): row["change_db"] for row in result.bands if row["session"] == "B"}
    assert changes.pop(("O1", "alpha")) == pytest.approx(20 * np.log10(3), abs=1.5)
    assert all(abs(change) < 1.5 for (channel, band), change in changes.items() if band == "alpha" and channel != "O2")
    assert [row | {"session": "B"} for row in trits("b.edf", baseline="rest").bands] == result.bands[40:]
    assert {"spectra", "scalp"} <= result.figures().keys()
    assert not compare("a.edf", "a.edf", baseline="rest").why


def test_the_alpha_peak_is_finer_than_a_hertz_and_unnamed_channels_have_no_map():
    one = simulate("neutral+14uV@9.2-9.6:60")
    result = compare(
        replace(one, named=False), replace(one, named=False), baseline=simulate("neutral:40", seed=3), channels="all"
    )
    assert result.bands[0]["alpha_peak"] == pytest.approx(9.45, abs=0.2)
    assert "scalp" not in result.figures()

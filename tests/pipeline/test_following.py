"""The default decoders follow the person, and reward nothing else."""

from dataclasses import replace

import numpy as np
import pytest
from spoilers import SPOILERS

from neurobisim.pipeline import NeurobisimError, calibrate, simulate, trits


def session(course, seed, **more):
    return simulate(course, seed=seed, **{"n_channels": 4, **more})


REST, TASK, LATER = session("neutral:60", 1), session("high:60", 2), session("neutral:120", 3)
ME = calibrate(REST, target=TASK)
DESIGNS = {
    "guarded": {"baseline": REST, "model": "changes"},
    "activation": {"baseline": REST, "preset": "state"},
    "tracking": {"target": ME},
}


@pytest.mark.parametrize("metric", DESIGNS)
@pytest.mark.parametrize("kind", SPOILERS)
def test_an_artifact_earns_no_focus(metric, kind):
    clean, spoilt = (trits(one, **DESIGNS[metric]) for one in (LATER, SPOILERS[kind](LATER)))
    assert clean.recipe.settings.metric == (metric,)
    assert np.mean(spoilt.cells == 1) <= np.mean(clean.cells == 1) + 0.1


@pytest.mark.parametrize("kind", ["drowsy", "muscle"])
def test_the_plain_ratio_would_have_rewarded_it(kind):
    assert np.mean(trits(SPOILERS[kind](LATER), baseline=REST, metric="beta-alpha", inhibit="none").cells == 1) > 0.5


def test_on_a_clean_signal_the_guarded_ratio_is_the_plain_one():
    later = session("low:20,neutral:20,high:60", 4, n_channels=8)
    rest = session("neutral:60", 5, n_channels=8)
    guarded, plain = (trits(later, baseline=rest, **options) for options in ({"model": "changes"}, {"preset": "exact"}))
    assert (guarded.recipe.settings.metric, plain.recipe.settings.metric) == (("guarded",), ("beta-alpha",))
    np.testing.assert_allclose(guarded.focus, plain.focus, atol=1e-9)


def test_the_loss_of_a_channel_with_much_alpha_is_not_focus():
    alpha = np.outer(25 * np.sin(2 * np.pi * 10 * np.arange(LATER.n_samples) / LATER.sfreq), [0, 0, 1, 1])
    rest, later = (replace(one, samples=np.float32(one.samples + alpha[: one.n_samples])) for one in (REST, LATER))
    lost = replace(later, samples=later.samples * np.float32([1, 1, 0, 0]))
    assert np.mean(trits(lost, baseline=rest, metric="beta-alpha", screen="none").cells == 1) > 0.9
    assert np.mean(trits(lost, baseline=rest, screen="none").cells == 1) < 0.3


def test_with_rest_alone_a_mere_departure_is_not_focus():
    moved = session("neutral+6uV@1-3:90", 6)
    moved = replace(
        moved, samples=np.float32(moved.samples + 0.5 * moved.samples.mean(axis=1, keepdims=True) * [1, -1, 1, -1])
    )
    assert trits(moved, baseline=REST).model.course(trits(moved, baseline=REST)).endswith("unlike that of rest")
    assert np.mean(trits(moved, baseline=REST, preset="state").cells == 1) < 0.1


def test_a_target_that_comes_back_in_part_over_a_drifted_zero_is_followed():
    cells = trits(session(",".join(["0.55:25,0.9:25"] * 4), 7), target=ME).cells.reshape(8, 25)[2:, 8:]
    assert (np.mean(cells[1::2] == 1), np.mean(cells[::2] == 1)) == pytest.approx((1, 0), abs=0.15)


@pytest.mark.parametrize(("course", "cell"), [("high:900", 1), ("neutral:900", 0)])
def test_a_state_that_lasts_does_not_fade(course, cell):
    assert np.mean(trits(session(course, 8), target=ME).cells == cell) > 0.97


def test_a_target_that_brings_gamma_is_not_taken_for_muscle():
    task, later = (session("high+3uV@31-44:60", seed) for seed in (9, 10))
    assert trits(later, baseline=REST, target=task).trits.endswith("+" * 50)
    assert set(trits(later, target=ME).trits) == {"."}


def test_a_dense_montage_is_calibrated_without_pairs_of_channels(rng):
    rest, task = ((rng.normal(0, size, (40, 3100)) + rng.normal(0, size, 3100), 100.0) for size in (10, 14))
    found = calibrate(rest, target=task, unit="uV")
    assert (found.separation.separates, "fisher-rao" in found.fits) == (True, False)
    with pytest.raises(NeurobisimError, match="has nothing for the metric fisher-rao"):
        trits(task, baseline=found, metric="fisher-rao", unit="uV")
    assert "fisher-rao" in calibrate(rest, metric="fisher-rao", unit="uV").fits

"""Asymmetry and coherence."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import coherence, lfilter, periodogram

from neurobisim.devices import simulate
from neurobisim.pipeline import NeurobisimError, Stream, calibrate, compare, trits

RATE, REST = 250, 60 * 250


def rhythm(hertz, sharpness, rng, width=2):
    pole = sharpness * np.exp(2j * np.pi * hertz / RATE)
    wave = lfilter([1], np.poly([pole, pole.conjugate()]).real, rng.normal(size=(2 * REST, width)), axis=0)
    return wave / wave.std()


def session(change=lambda alpha, rng: alpha, added=lambda t, rng: 0, seed=0):
    """A minute of rest, and one in which the two channels' alpha is changed or something is added."""
    rng = np.random.default_rng(seed)
    alpha = 5 * rhythm(10, 0.97, rng) + 2 * rhythm(10, 0.97, rng, 1)
    alpha[REST:] = change(alpha, rng)[REST:]
    samples = alpha + 5 * rhythm(0, 0.7, rng) + 3 * rhythm(0, 0.7, rng, 1) + rng.normal(size=alpha.shape)
    samples[REST:] += added(np.arange(REST)[:, None] / RATE, rng)
    return replace(simulate("rest=neutral:60,train=neutral:60", n_channels=2), samples=np.float32(samples))


def on_the_right(alpha, rng):
    return alpha * [0.8, 2.2]


def in_step(alpha, rng):
    return (alpha[:, :1] + 0.2 * alpha) * [1, -1]


def in_target(recording, metric, **options):
    return trits(recording, metric=metric, baseline="rest", **options).trits[68:].count("+") / 52


def test_both_agree_with_scipy():
    eeg = session(in_step)
    asymmetry, coherent = (
        trits(eeg, metric=f"{kind}:8-12", baseline="rest", screen="none").table()["feature"].to_numpy()
        for kind in ("asymmetry", "coherence")
    )
    for second in (7, 30, 64, 119):
        x, y = eeg.samples[(second - 7) * RATE : (second + 1) * RATE].T.astype(float)
        first, other = (periodogram(one[-RATE:], RATE, "hann", detrend="linear")[1][8:13].sum() for one in (x, y))
        plain = coherence(x, y, RATE, nperseg=RATE, noverlap=0, detrend="linear")[1][8:13].mean()
        assert (asymmetry[second], coherent[second]) == pytest.approx((np.log(other / first), plain), abs=1e-6)


@pytest.mark.parametrize(("metric", "change"), [("asymmetry:alpha", on_the_right), ("coherence:alpha", in_step)])
def test_each_is_trained_and_compared_and_its_live_cells_are_the_offline_ones(tmp_path, metric, change):
    eeg, still = session(change), session(seed=1)
    assert in_target(eeg, metric) > 0.7 > 0.4 > in_target(still, metric)
    assert in_target(eeg, f"{metric}:down") < 0.1
    verdicts = [compare(eeg, one, metric=metric, baseline="rest").holds for one in (session(change, seed=2), still)]
    assert verdicts[0] is not False and verdicts[1] is False
    with Stream(tmp_path / "a.nbs", sfreq=RATE, channels=eeg.channels, metric=metric, baseline_seconds=60) as stream:
        for part in np.array_split(eeg.samples, 77):
            stream.feed(part.T)
    assert trits(stream.path).trits == stream.trits and stream.state()["summary"]["rewarded"] > 0.6


INTRUDERS = {
    "a tone on both": lambda t, rng: 15 * np.sin(2 * np.pi * 10.3 * t + [0, 1]),
    "a tone on one": lambda t, rng: np.sin(2 * np.pi * 9.6 * t) * [0, 15],
    "one signal on both": lambda t, rng: lfilter([8], [1, -0.8], rng.normal(size=(REST, 1)), axis=0),
}


@pytest.mark.parametrize("metric", ["asymmetry:alpha", "coherence:alpha"])
@pytest.mark.parametrize("intruder", INTRUDERS)
def test_neither_is_raised_by_what_is_no_brain(metric, intruder):
    assert in_target(session(added=INTRUDERS[intruder]), metric) <= in_target(session(), metric)


def test_asymmetry_goes_by_the_order_of_just_two_channels():
    eeg = session(on_the_right)
    assert in_target(eeg, "asymmetry:alpha", channels="Fp2,Fp1") < 0.1
    with pytest.raises(NeurobisimError, match="needs just two channels"):
        trits(simulate("rest=neutral:40,go=high:5"), metric="coherence:alpha", baseline="rest")
    rest = calibrate(eeg, crop="rest", metric="asymmetry:alpha")
    with pytest.raises(NeurobisimError, match="other way round"):
        trits(eeg, metric="asymmetry:alpha", baseline=rest, channels="Fp2,Fp1")


@pytest.mark.parametrize("metric", ["asymmetry:alpha", "coherence:alpha"])
def test_a_rhythm_that_is_as_steady_at_rest_is_no_tone(metric):
    cells = trits(simulate("rest=neutral:60,train=high:60"), metric=metric, channels="C3,C4", baseline="rest").trits
    assert cells.count(".") < 20

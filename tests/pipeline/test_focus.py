import json
from dataclasses import replace

import mne
import numpy as np
import pytest
from scipy import linalg, signal

from neurobisim.devices import Recording
from neurobisim.pipeline import Calibration, NeurobisimError, calibrate, compare, simulate, trits
from neurobisim.pipeline.focus.decoders.covariance import SHRINKAGE
from neurobisim.pipeline.focus.spectra import _transformed

REST = simulate("neutral:60", seed=9)


def changed(recording, change):
    x = recording.samples.copy()
    change(x)
    return replace(recording, samples=x)


@pytest.mark.parametrize(
    ("metric", "slower"), [("beta-alpha", [(8, 12)]), ("engagement", [(4, 7), (8, 12)]), ("theta-beta", [(4, 7)])]
)
@pytest.mark.parametrize("sfreq", [125, 256])
def test_ratios_equal_scipys_periodogram(rng, metric, slower, sfreq):
    x = np.cumsum(rng.normal(0, 2, (5 * sfreq, 3)), axis=0).astype(np.float32)
    hertz, power = signal.periodogram(x.T.reshape(3, 5, sfreq).astype(float), sfreq, "hann", detrend="linear")
    beta, *below = (power[..., (hertz > low - 0.1) & (hertz < high + 0.1)].sum(-1) for low, high in [(13, 30), *slower])
    expected = 1 / (1 + np.exp(-2 * ((beta / sum(below)).mean(axis=0) - 1)))
    np.testing.assert_allclose(
        trits(Recording(x, sfreq, ("a", "b", "c")), metric=metric, screen="none").focus, expected, atol=1e-9
    )


def test_fisher_rao_is_the_affine_invariant_distance():
    calibration, recording = calibrate(REST), simulate("high:1")
    spectrum = np.fft.rfft(signal.detrend(recording.samples.T.astype(float)) * signal.get_window("hann", 250))[:, 4:31]
    covariance = (spectrum @ spectrum.conj().T).real / (250 * np.sum(signal.get_window("hann", 250) ** 2))
    covariance += SHRINKAGE * np.trace(covariance) / 8 * np.eye(8)
    distance = np.linalg.norm(np.log(linalg.eigvalsh(covariance, calibration.fits["fisher-rao"]["covariance"])))
    focus = trits(recording, metric="fisher-rao", baseline=calibration).focus
    assert focus == pytest.approx([1 / (1 + np.exp(-0.5 * (distance - 2)))])


@pytest.mark.parametrize("source", [0.0, 1.0])
def test_a_dead_or_duplicated_channel_breaks_no_covariance(source):
    def spoil(x):
        x[:, 3] = source * x[:, 2]

    for rest, session in ((changed(REST, spoil),) * 2, (changed(REST, spoil), REST), (REST, changed(REST, spoil))):
        assert np.isfinite(trits(session, metric="fisher-rao", baseline=rest).focus).all()


@pytest.mark.parametrize("hertz", [50, 59.9])
def test_amplitude_is_judged_after_drift_and_mains_are_removed(hertz):
    t = np.arange(1000)[:, None] / 250
    clean = simulate("high:4")
    noisy = replace(clean, samples=clean.samples + 60_000 + 900 * t + 800 * np.sin(2 * np.pi * hertz * t))
    assert trits(noisy).trits == "++++"
    assert trits(noisy, max_ptp=20).trits == "...."


def test_noise_within_the_limit_is_not_pushed_over_it_by_the_fit(rng):
    assert "." not in trits(Recording(rng.uniform(-100, 100, (2560, 1)), 256, ("Cz",))).trits


def test_a_few_lost_samples_are_bridged_even_under_mains_and_more_are_not():
    clean = simulate("high:3", mains=50)
    loud = replace(clean, samples=clean.samples + 900 * np.sin(2 * np.pi * 50 * np.arange(750) / 250)[:, None])
    for lost, expected in ((4, "+++"), (5, "+.+")):
        x = np.delete(loud.samples, np.s_[370 : 370 + lost], axis=0)
        assert trits(replace(loud, samples=x, gaps=np.array([[370, lost]]))).trits == expected


def test_one_bad_channel_changes_only_its_own_share():
    recording = simulate("low:3")
    spoiled = changed(recording, lambda x: x.__setitem__((slice(None), 0), 50 * x[:, 0]))
    np.testing.assert_allclose(trits(spoiled).focus, trits(recording, channels="2,3,4,5,6,7,8").focus)


@pytest.mark.parametrize("options", [{"smooth": 5}, {"metric": "activation", "baseline": REST}, {"hop": 0.25}])
def test_no_window_depends_on_later_samples(options):
    recording = simulate("low:15,high:15", blinks=20)
    early = trits(recording, crop="0:17", **options).focus
    np.testing.assert_allclose(early, trits(recording, **options).focus[: len(early)], rtol=0, atol=1e-12)


def test_smoothing_and_blocks_are_medians(write):
    scores = write("a.csv", "focus\n0.1\n0.9\n0.2\nnan\n0.8\n0.7\n0.5\n0.6\n")
    np.testing.assert_allclose(trits(scores, smooth=3).focus, [0.1, 0.5, 0.2, np.nan, 0.5, 0.75, 0.7, 0.6])
    np.testing.assert_allclose(trits(scores, block=3).focus, [0.2, 0.75, 0.55])


def test_two_metrics_merge_through_the_lattice():
    assert trits(simulate("low:3,high:3"), metric=["beta-alpha", "theta-beta"]).trits == "!!!+++"


@pytest.mark.parametrize(
    ("crop", "expected"),
    [("2:5", "-++"), (":2", "--"), ("go", "+++"), ("go:", "+++00"), ("1:@7", "--+++"), ("@7", "00"), ((6, None), "00")],
)
def test_cropping_by_time_or_marker(crop, expected):
    assert trits(simulate("low:3,go=high:3,7=neutral:2"), crop=crop).trits == expected


def test_a_baseline_is_a_recording_a_saved_calibration_or_a_marked_phase(tmp_path):
    session = simulate("rest=high:40,task=0.999:10")
    calibrate(session, crop="rest").save(tmp_path / "rest.json")
    kinds = (
        session.part(0, 10_000, list(range(8))),
        tmp_path / "rest.json",
        Calibration.load(tmp_path / "rest.json"),
        "rest",
        "0:40",
    )
    (text,) = {trits(session, baseline=baseline).trits for baseline in kinds}
    assert (text[:40].count("0") > 20, text[43:]) == (True, "+" * 7)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"preset": "state"}, "needs a baseline.*neurobisim record"),
        ({"baseline": "0:10"}, "lasts 10 s"),
        ({"baseline": "nap"}, "no marker 'nap'"),
        ({"baseline": "rest.edf"}, "no such file"),
        ({"baseline": replace(REST, samples=0 * REST.samples)}, "0 usable windows"),
        ({"band": "1-30", "metric": "fisher-rao", "baseline": calibrate(REST)}, "is for --band 4-30"),
        ({"channels": "Oz"}, "has no EEG channel Oz"),
        ({"crop": "90:99"}, "is empty"),
        ({"window": 0}, "--window must be"),
        ({"metric": "vibes"}, "Choose from: beta-alpha"),
        ({"smoth": 3}, "Did you mean 'smooth'"),
    ],
)
def test_unusable_options_name_their_cause(options, cause):
    with pytest.raises(NeurobisimError, match=cause):
        trits(REST, **options)


def test_the_state_preset_sees_order_and_not_length():
    def session(course, seed):
        return simulate(course, seed=seed, blinks=12, mains=50)

    options = {"preset": "state", "baseline": session("neutral:60", 9)}
    assert compare(session("low:60,high:60", 1), session("low:200,high:45", 2), **options).verdict == "bisimilar"
    assert compare(session("low:60,high:60", 1), session("high:60,low:60", 2), **options).verdict == "not-bisimilar"


@pytest.mark.parametrize("gain", [0.4, 1.6, 3])
def test_the_state_preset_ignores_overall_gain(gain):
    louder = replace(REST, samples=gain * simulate("neutral:60").samples)
    assert compare(louder, REST, preset="state", baseline=REST).verdict == "bisimilar"


def test_trits_agree_with_the_expected_ones(shared):
    expected = json.loads((shared / "recordings/eegmat/expected.json").read_text())
    found = {name: trits(shared / "recordings/eegmat" / name) for name in expected}
    assert (
        np.mean([a == b for name in expected for a, b in zip(found[name].trits, expected[name]["trits"], strict=False)])
        >= 0.98
    )
    assert len(found["s00-rest.edf"].signal.channels) == 8


def test_closed_eyes_have_lower_focus(shared):
    blocks = np.nanmean(trits(shared / "recordings/brainflow/cyton-eyes-blocks.csv").focus.reshape(6, 2, 5), axis=2)
    assert blocks[:, 1].mean() < blocks[:, 0].mean() - 0.15


def test_three_layouts_of_one_recording_are_bisimilar(shared):
    v4, *others = (shared / f"recordings/openbci/cyton-gui-v{version}.txt" for version in (4, 5, 6))
    for result in (compare(v4, other) for other in others):
        assert (result.verdict, result.statistics[1]["usable"] > 0.8) == ("bisimilar", True)


@pytest.mark.parametrize(("n", "sfreq"), [(250, 250.0), (125, 125.0), (64, 64.0), (77, 256.0)])
def test_the_spectra_are_those_of_mnes_welch(rng, n, sfreq):
    signal = rng.normal(size=(2, 3, 4, n))
    how = {"window": "boxcar", "average": None, "output": "complex", "remove_dc": False, "verbose": "error"}
    expected = mne.time_frequency.psd_array_welch(signal, sfreq, n_fft=n, **how)[0][..., 0]
    np.testing.assert_allclose(_transformed(signal, np.ones(n), sfreq, n // 2 + 1), expected, rtol=1e-12)

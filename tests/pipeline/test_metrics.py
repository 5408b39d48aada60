"""The metrics against plain versions, a window at a time, with pyRiemann for the geometry."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal, special, stats

from neurobisim.pipeline import calibrate, simulate, trits

REST = simulate("neutral:40", seed=1, n_channels=4)


def remixed(recording, start_s):
    """From then on the channels are mixed, which moves the spatial pattern and leaves beta over alpha."""
    x = recording.samples.copy()
    x[start_s * 250 :] = x[start_s * 250 :] @ (np.eye(4) + 0.5 * np.eye(4, k=1))
    return replace(recording, samples=x)


SESSION = remixed(simulate("neutral:45,low:25,high:25", seed=2, n_channels=4), 15)


def spectra(recording):
    taper, windows = (
        signal.get_window("hann", 250),
        np.split(recording.samples.astype(float), recording.n_samples // 250),
    )
    return [np.fft.rfft(signal.detrend(w.T) * taper) / np.sqrt(250 * np.sum(taper**2)) for w in windows]


def covariances(recording, low, high):
    plain = [(s[:, low : high + 1] @ s[:, low : high + 1].conj().T).real for s in spectra(recording)]
    return np.array([c + 1e-3 * np.trace(c) / 4 * np.eye(4) for c in plain])


def log_ratios(recording):
    powers = [np.abs(s) ** 2 for s in spectra(recording)]
    return np.log([np.mean(p[:, 13:31].sum(axis=1) / p[:, 8:13].sum(axis=1)) for p in powers])


def personal(values, at_rest):
    return special.expit(0.7 * (values - np.median(at_rest)) / max(0.05, stats.median_abs_deviation(at_rest) * 1.4826))


def distance_riemann(a, b):
    return pytest.importorskip("pyriemann.geometry.distance").distance_riemann(a, b)


def mean_riemann(matrices):
    return pytest.importorskip("pyriemann.geometry.mean").mean_riemann(matrices)


def test_the_reference_is_the_riemannian_mean():
    ours = np.array(calibrate(REST).fits["fisher-rao"]["covariance"])
    assert distance_riemann(ours, mean_riemann(covariances(REST, 4, 30))) < 1e-4


def test_a_ratio_on_the_personal_scale_is_a_robust_z_score():
    expected = personal(log_ratios(SESSION), log_ratios(REST))
    np.testing.assert_allclose(trits(SESSION, baseline=REST, preset="exact", screen="none").focus, expected, atol=1e-6)


@pytest.mark.parametrize("scale", ["fixed", "personal"])
def test_fisher_rao_is_pyriemanns_distance(scale):
    mean = mean_riemann(covariances(REST, 4, 30))
    session, rest = (np.array([distance_riemann(c, mean) for c in covariances(r, 4, 30)]) for r in (SESSION, REST))
    expected = special.expit(0.5 * (session - 2)) if scale == "fixed" else personal(session, rest)
    np.testing.assert_allclose(
        trits(SESSION, metric="fisher-rao", scale=scale, baseline=REST, inhibit="none", screen="none").focus,
        expected,
        atol=1e-4,
    )

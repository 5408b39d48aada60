"""The metrics against plain versions, a window at a time, with pyRiemann for the geometry."""

from dataclasses import replace

import numpy as np
import pytest
from pyriemann.geometry.base import invsqrtm, logm
from pyriemann.geometry.distance import distance_riemann
from pyriemann.geometry.mean import mean_riemann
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


def test_the_reference_is_the_riemannian_mean():
    ours = np.array(calibrate(REST).fits["fisher-rao"]["covariance"])
    assert distance_riemann(ours, mean_riemann(covariances(REST, 4, 30))) < 1e-4


def test_a_ratio_on_the_personal_scale_is_a_robust_z_score():
    expected = personal(log_ratios(SESSION), log_ratios(REST))
    np.testing.assert_allclose(trits(SESSION, baseline=REST).focus, expected, atol=1e-6)


@pytest.mark.parametrize("scale", ["fixed", "personal"])
def test_fisher_rao_is_pyriemanns_distance(scale):
    mean = mean_riemann(covariances(REST, 4, 30))
    session, rest = (np.array([distance_riemann(c, mean) for c in covariances(r, 4, 30)]) for r in (SESSION, REST))
    expected = special.expit(0.5 * (session - 2)) if scale == "fixed" else personal(session, rest)
    np.testing.assert_allclose(
        trits(SESSION, metric="fisher-rao", scale=scale, baseline=REST).focus, expected, atol=1e-4
    )


def test_shift_is_its_plain_version():
    whiten = invsqrtm(mean_riemann(covariances(REST, 1, 30)))

    def patterns(recording):
        logs = [logm(whiten @ c @ whiten) for c in covariances(recording, 1, 30)]
        return np.array([log - np.trace(log) / 4 * np.eye(4) for log in logs])

    variance, rest = np.mean(patterns(REST) ** 2), log_ratios(REST)
    ratio_limit = np.clip(2 * rest.std(), np.log(2) / 2, np.log(2))
    tangents, ratios, expected, led_by_pattern = patterns(SESSION), log_ratios(SESSION), [], 0
    for end in range(1, len(ratios) + 1):
        recent = slice(max(0, end - 20), end)
        excess = np.mean(tangents[recent].mean(axis=0) ** 2) / variance - 1 / len(ratios[recent]) - 1 / len(rest)
        pattern, ratio = np.sqrt(max(excess, 0)) / 0.4, (ratios[recent].mean() - rest.mean()) / ratio_limit
        expected.append(special.expit(max(pattern, abs(ratio)) * special.logit(0.33 if ratio < 0 else 0.66)))
        led_by_pattern += pattern > max(1, abs(ratio))
    assert 15 < led_by_pattern < len(ratios) - 15
    np.testing.assert_allclose(trits(SESSION, metric="shift", band="1-30", baseline=REST).focus, expected, atol=1e-3)


BANDS = [(4, 7), (8, 10), (11, 13), (14, 20), (21, 30), (31, 44)]


def band_features(recording):
    """(windows, power or coupling, channels, bands)"""
    size = recording.samples.shape[1]
    rows = np.zeros((recording.n_samples // 250, 2, size, len(BANDS)))
    for row, s in zip(rows, spectra(recording), strict=True):
        for band, (low, high) in enumerate(BANDS):
            c = (s[:, low : high + 1] @ s[:, low : high + 1].conj().T).real
            for i in range(size):
                shared = [c[i, j] ** 2 / (c[i, i] * c[j, j]) for j in range(size) if j != i]
                row[:, i, band] = np.log(c[i, i]), np.mean(np.log(1 - 0.98 * np.array(shared)))
    return rows


def latched(ups, downs, weights):
    up = down = level = 0
    for excess_up, excess_down, weight in zip(ups, downs, weights, strict=True):
        up = np.clip(up + weight * (np.clip(excess_up, -2, 2) + up / 40), -4, 0 if level < 0 else 4)
        down = np.clip(down + weight * (np.clip(excess_down, -2, 2) + down / 40), -4, 0 if level > 0 or up > 0 else 4)
        level = int(up > 0) - int(down > 0)
        yield 0.5 + level * (0.171 + 0.329 * max(up, down) / 4) if level else 0.5 + 0.159 * (up - down) / 4


@pytest.mark.parametrize("dead", [None, 2])
def test_toward_is_a_discriminant_with_a_dense_noise_matrix(dead):
    task = simulate("0.7:40", seed=3, n_channels=4)
    states = [band_features(one).reshape(40, -1) for one in (REST, task)]
    step, scatters = states[1].mean(axis=0) - states[0].mean(axis=0), [x - x.mean(axis=0) for x in states]
    slow = np.array([x[at : at + 10].mean(axis=0) for x in scatters for at in range(31)])
    sizes, ways = np.linalg.eigh(slow.T @ slow / len(slow))
    growth = np.maximum(0, np.log(np.mean(BANDS, axis=1) / 10) / np.log(3.5))
    muscle = np.kron(np.diag([1, 0]), np.kron((np.eye(4) + 1) / 2, np.outer(growth, growth)))
    floors = np.tile([0.75, 0.3, 0.3, 0.75, 0.75, 0.75], 8)
    noise = np.diag(np.var(np.vstack(scatters), axis=0) + floors) + 0.3 * muscle
    noise += 5 * (ways[:, -16:] * sizes[-16:]) @ ways[:, -16:].T

    kept = [channel for channel in range(4) if channel != dead]
    known = np.arange(48).reshape(2, 4, 6)[:, kept].ravel()
    session = replace(SESSION, samples=SESSION.samples * np.isin(range(4), kept))
    rows, at_rest = (band_features(one.part(0, one.length, kept)) for one in (SESSION, REST))
    weights = np.linalg.solve(noise[np.ix_(known, known)], step[known])
    places = (rows - at_rest.mean(axis=0)).reshape(len(rows), -1) @ weights / (weights @ step[known])
    share = weights @ step[known] / (step @ np.linalg.solve(noise, step))
    expected = list(latched(places - 0.42, -0.35 - places, [share] * len(places)))
    assert min(expected) < 0.33 < 0.66 < max(expected)
    np.testing.assert_allclose(trits(session, baseline=REST, target=task, metric="toward").focus, expected, atol=1e-3)


def test_departure_adds_up_pattern_shape_and_alpha():
    mean = mean_riemann(covariances(REST, 1, 30))

    def parts(recording):
        logs = np.array([logm(invsqrtm(mean) @ c @ invsqrtm(mean)) for c in covariances(recording, 1, 30)])
        power = band_features(recording)[:, 0, :, :5]
        drop = (power[..., [0, 3, 4]].mean(axis=2) - power[..., 1:3].mean(axis=2)).mean(axis=1)
        return [one - np.trace(one) / 4 * np.eye(4) for one in logs], power - power.mean(axis=2, keepdims=True), drop

    (pattern, *spectral), (resting_pattern, *resting) = parts(SESSION), parts(REST)
    pattern = np.array(pattern) / np.sqrt(np.mean(np.square(resting_pattern)))
    shape, drop = ((x - r.mean(axis=0)) / r.std(axis=0) for x, r in zip(spectral, resting, strict=True))
    rows = []
    for end in range(1, len(drop) + 1):
        recent, n = slice(max(0, end - 10), end), min(end, 10)
        p, s = (np.sqrt(max(0, np.mean(x[recent].mean(axis=0) ** 2) - 1 / n - 1 / 40)) for x in (pattern, shape))
        down = -drop[recent].mean() / 1.8 - 1
        rows.append((min(p / 0.75 + s / 0.8 + drop[recent].mean() / 2.5 - 1, -4 * down), down, n / 10))
    expected = list(latched(*zip(*rows, strict=True)))
    np.testing.assert_allclose(
        trits(SESSION, preset="state", metric="departure", baseline=REST).focus, expected, atol=2e-3
    )

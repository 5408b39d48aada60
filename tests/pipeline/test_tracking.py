"""`tracking` against a plain version, a window at a time, with dense matrices."""

import numpy as np
from scipy import signal

from neurobisim.pipeline import calibrate, simulate, trits

BANDS = [(4, 7), (8, 10), (11, 13), (14, 20), (21, 30), (31, 44)]
REST, TASK = (simulate(course, seed=seed, n_channels=4) for seed, course in enumerate(["neutral:60", "0.75:60"], 1))
ME = calibrate(REST, target=TASK)
FIT = ME.fits["tracking"]


def features(recording):
    """(windows, power or coupling, channels, bands)"""
    taper, rows = signal.get_window(("tukey", 0.3), 250), []
    t = np.arange(250) / 250
    mains = [
        wave(2 * np.pi * hz * t) * t**n for hz in (50, 60, 100, 120, 70) for wave in (np.sin, np.cos) for n in (0, 1)
    ]
    nuisance = np.column_stack([t**0, t, t**2, *mains])
    for window in np.split(recording.samples.astype(float), recording.n_samples // 250):
        cleaned = window - nuisance @ np.linalg.lstsq(nuisance, window)[0]
        spectrum, row = np.fft.rfft(cleaned.T * taper), np.zeros((2, 4, len(BANDS)))
        for band, (low, high) in enumerate(BANDS):
            cross = np.abs(spectrum[:, low : high + 1] @ spectrum[:, low : high + 1].conj().T)
            for i in range(4):
                shared = np.array([cross[i, j] ** 2 / (cross[i, i] * cross[j, j]) for j in range(4) if j != i])
                row[:, i, band] = np.log(cross[i, i]), np.log(1 - 0.98 * shared).mean()
        rows.append(row)
    return np.array(rows)


def places(recording, clip_sds=2.5):
    step, variance, drifts = (np.array(FIT["axis"][name]) for name in ("step", "variance", "drifts"))
    noise = np.diag(variance / 2 + np.tile([0.3, 0.12, 0.12, 0.3, 0.3, 0.3], 8)) + drifts.T @ drifts
    for way in ([0, 0, 0, 0.06, 0.28, 0.4], [0.235, -0.46, -0.46, 0, 0, 0]):
        in_power = np.append(np.tile(way, 4), np.zeros(24))
        noise += np.outer(in_power, in_power)
    weights, bound = np.linalg.solve(noise, step), np.abs(step) + clip_sds * np.sqrt(variance)
    changes = (features(recording) - features(REST).mean(axis=0)).reshape(-1, 48)
    return np.clip(changes, -bound, bound) @ weights / (weights @ step)


def filtered(places):
    """The forward filter over (state, reach, drift), with one transition matrix. NaN is no evidence."""
    scatter, offsets, reaches = max(FIT["axis"]["scatter"], 0.15), np.linspace(-3, 3, 25), [0.3, 0.5, 0.75, 1]
    means, chances = np.zeros((2, 3, 4, 25))
    for reach, size in enumerate(reaches):
        middle = 0.5 + min(scatter, 0.6) * offsets
        means[0, reach] = np.minimum(middle - size / 2 - 0.8, -0.4)
        means[1, reach] = np.minimum(middle - size / 2, 0.6)
        means[2, reach] = np.maximum(middle + size / 2, 0.4)
        chances[:, reach] = np.outer([0.1, 0.5, 0.5], np.exp(-(offsets**2) / 2))
    drift, switch = np.zeros((25, 25)), 0.04 * np.array([[0, 0.2, 0.05], [1, 0, 1], [0.05, 1, 0]])
    for at in range(24):
        drift[at + 1, at], drift[at, at + 1] = 0.0512 * (1 - offsets[at] / 8), 0.0512 * (1 + offsets[at + 1] / 8)
    drift, switch = (one + np.diag(1 - one.sum(axis=0)) for one in (drift, switch))
    moves, chances = np.kron(switch, np.kron(np.eye(4), drift)), chances.ravel()
    for place in places:
        chances = moves @ chances
        if not np.isnan(place):
            chances *= (1 + ((place - means.ravel()) / scatter) ** 2 / 4) ** -1.25
        chances /= chances.sum()
        away, _, target = chances.reshape(3, -1).sum(axis=1)
        yield 0.5 + 0.32 * target if target >= away else 0.5 - 0.34 * away


def test_the_step_is_from_the_mean_at_rest_to_that_in_the_target():
    step = features(TASK).mean(axis=0) - features(REST).mean(axis=0)
    np.testing.assert_allclose(FIT["axis"]["step"], step.ravel(), atol=0.05)


def test_tracking_is_a_clipped_discriminant_and_a_forward_filter():
    session = simulate("neutral:15,0.75:20,0.75+30uV@8-10:2,0.75:10,neutral:15", seed=3, n_channels=4)
    assert np.abs(places(session) - places(session, clip_sds=np.inf)).max() > 0.5
    found = trits(session, target=ME)
    np.testing.assert_allclose(found.table()["feature"], places(session), atol=1e-3)
    np.testing.assert_allclose(found.focus, list(filtered(places(session))), atol=1e-3)


def test_a_drowsy_window_is_no_evidence_for_the_filter():
    session = simulate("neutral:15,0.9+25uV@4-7:25,neutral:20", seed=4, n_channels=4)
    found = trits(session, target=ME)
    is_drowsy = np.isin(found.table()["inhibited"].fill_null("").to_numpy(), ["drowsy", "theta"])
    expected, unscreened = (
        np.array(list(filtered(one))) for one in (np.where(is_drowsy, np.nan, places(session)), places(session))
    )
    assert np.abs(expected - unscreened)[~is_drowsy].max() > 0.02
    np.testing.assert_allclose(found.focus[~is_drowsy], expected[~is_drowsy], atol=1e-3)

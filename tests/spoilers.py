"""What must not read as focus, added to a recording."""

from dataclasses import replace

import numpy as np


def filtered(samples, sfreq, gain):
    gains = gain(np.fft.rfftfreq(len(samples), 1 / sfreq))[:, None]
    return np.fft.irfft(np.fft.rfft(samples, axis=0) * gains, len(samples), axis=0)


def noise(one, gain):
    found = filtered(np.random.default_rng(0).normal(size=one.samples.shape), one.sfreq, gain)
    return found / found.std(axis=0)


def drowsy(one):
    return filtered(
        one.samples, one.sfreq, lambda hz: np.select([(hz >= 8) & (hz <= 13), (hz >= 4) & (hz < 8)], [0.4, 1.6], 1)
    )


def blinks(one):
    course = np.resize(np.pad(120 * np.hanning(round(0.3 * one.sfreq)), (0, round(1.9 * one.sfreq))), one.n_samples)
    return one.samples + np.outer(course, [1 if name.startswith("Fp") else 0.1 for name in one.channels])


def muscle(one):
    return one.samples + 8 * noise(one, lambda hz: (hz >= 20) & (hz <= 100))


def electrode(one):
    return one.samples + 25 * np.eye(len(one.channels))[2] * noise(one, lambda hz: (hz >= 1) / np.sqrt(hz + 1))


def slip(one):
    return np.column_stack([np.roll(one.samples[:, :2], 12, axis=0), one.samples[:, 2:]])


SPOILERS = {
    spoil.__name__: lambda one, spoil=spoil: replace(one, samples=np.float32(spoil(one)))
    for spoil in (drowsy, blinks, muscle, electrode, slip)
}

"""What must not read as focus, added to a recording of rest."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from neurobisim.pipeline import Recording

Spoiler = Callable[[Recording, np.random.Generator], np.ndarray]


def filtered(samples: np.ndarray, sfreq: float, gain: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    gains = gain(np.fft.rfftfreq(len(samples), 1 / sfreq))[:, None]
    return np.fft.irfft(np.fft.rfft(np.nan_to_num(samples), axis=0) * gains, len(samples), axis=0)


def _noise(rest: Recording, rng: np.random.Generator, gain: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    noise = filtered(rng.normal(size=rest.samples.shape), rest.sfreq, gain)
    return noise / noise.std(axis=0)


def _drowsy(exponent: float) -> Spoiler:
    """Alpha times 0.4 and theta times 1.6: in amplitude for an exponent of 1, and in power for a half."""

    def gain(hz: np.ndarray) -> np.ndarray:
        return np.select([(hz >= 8) & (hz <= 13), (hz >= 4) & (hz < 8)], [0.4, 1.6], 1) ** exponent

    return lambda rest, _: filtered(rest.samples, rest.sfreq, gain)


def blinks(rest: Recording, rng: np.random.Generator) -> np.ndarray:
    """30 a minute, of about 150 uV at the forehead."""
    reach = [1 if name[:2] in ("Fp", "AF") else 0.35 if name[0] == "F" else 0.1 for name in rest.channels]
    course, size = np.zeros(rest.n_samples), round(0.35 * rest.sfreq)
    for start in rng.integers(0, rest.n_samples - size, round(rest.duration / 2)):
        course[start : start + size] = np.maximum(
            course[start : start + size], np.hanning(size) * rng.uniform(105, 180)
        )
    return rest.samples + np.outer(course, reach)


def jaw(rest: Recording, rng: np.random.Generator) -> np.ndarray:
    """10 uV from 20 to 100 Hz in every channel."""
    return rest.samples + 10 * _noise(rest, rng, lambda hz: (hz >= 20) & (hz <= 100))


def loose(rest: Recording, rng: np.random.Generator) -> np.ndarray:
    """25 uV of pink noise in one channel."""
    where = np.eye(len(rest.channels))[rng.integers(len(rest.channels))]
    return rest.samples + 25 * where * _noise(rest, rng, lambda hz: (hz >= 0.5) / np.sqrt(np.maximum(hz, 0.5)))


def slip(rest: Recording, _: np.random.Generator) -> np.ndarray:
    """Half of the channels 12 samples late, as after one lost packet of a Muse."""
    samples, half = np.array(rest.samples), len(rest.channels) // 2
    samples[12:, :half] = rest.samples[:-12, :half]
    return samples


ARTIFACTS: dict[str, Spoiler] = {
    "Drowsy (amplitude)": _drowsy(1),
    "Drowsy (power)": _drowsy(0.5),
    "Blinks": blinks,
    "Jaw": jaw,
    "Loose electrode": loose,
    "Slip": slip,
}

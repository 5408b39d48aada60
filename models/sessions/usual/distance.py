"""How far features lie from zero, for all that a refitted headset could do."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Gains = tuple[int, ...]
"""As `Deviations.gains`."""


def whitener(noise: Floats, gains: Gains) -> Floats:
    """A matrix W such that ``x @ W`` has independent entries of variance 1 under this noise, and is blind to gains."""
    shared = np.equal.outer(gains, gains)
    sizes, ways = np.linalg.eigh(np.eye(len(gains)) - shared / shared.sum(axis=1))
    contrasts = ways[:, sizes > 0.5]
    return np.asarray(contrasts @ np.linalg.inv(np.linalg.cholesky(contrasts.T @ noise @ contrasts)).T)


def distance(features: Floats, noise: Floats, gains: Gains) -> float:
    """Mahalanobis's, as a root mean square. Noise alone gives 1."""
    return float(np.sqrt(np.mean((features @ whitener(noise, gains)) ** 2)))


def without_gain(features: Floats, gains: Gains) -> Floats:
    """Less the median of those that share a gain, so that a change in one does not show in the others."""
    return features - np.array([np.median(features[np.equal(gains, own)]) for own in gains])


def spreads(noise: Floats, gains: Gains) -> Floats:
    """The standard deviation of each feature against the mean of those that share its gain."""
    shared = np.equal.outer(gains, gains)
    centring = np.eye(len(gains)) - shared / shared.sum(axis=1)
    return np.asarray(np.sqrt(np.diag(centring @ noise @ centring)))

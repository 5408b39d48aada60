"""Band-limited covariances, and their affine-invariant geometry around a resting baseline."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from ..spectra import Floats, Spectra
from .decoder import Fit

SHRINKAGE = 1e-3
"""The share of the mean variance added to each channel, so that a duplicated one leaves no zero eigenvalue."""
_MEAN_STEPS = 12


def covariances(
    spectra: Spectra, band: tuple[float, float], rows: NDArray[np.bool_], channels: NDArray[np.intp]
) -> Floats:
    """The real part of the cross-spectrum summed over the band, which does not depend on the sampling rate."""
    parts = np.ascontiguousarray(spectra.within(band)[rows][:, channels]).view(np.float64)
    matrices = parts @ parts.swapaxes(1, 2)
    level = np.trace(matrices, axis1=1, axis2=2) / len(channels)
    return np.asarray(matrices + (SHRINKAGE * level + 1e-30)[:, None, None] * np.eye(len(channels)))


def _apply(function: Callable[[Floats], Floats], matrices: Floats) -> Floats:
    values, vectors = np.linalg.eigh(matrices)
    return np.asarray(vectors * function(values)[..., None, :] @ vectors.swapaxes(-1, -2))


def _logs_at(reference: Floats, matrices: Floats) -> Floats:
    """log(R^-1/2 C R^-1/2), whose Frobenius norm is the affine-invariant distance from R to C."""
    whiten = _apply(lambda values: np.maximum(values, 1e-60) ** -0.5, reference)
    return _apply(lambda values: np.log(np.maximum(values, 1e-60)), whiten @ matrices @ whiten)


def learn_reference(baseline: Spectra, band: tuple[float, float]) -> Fit:
    """The geometric mean covariance, of the most channels that are usable together in half of the windows."""
    usable = baseline.usable[baseline.usable.any(axis=1)]
    channels = np.argsort(-usable.sum(axis=0), kind="stable")
    while len(channels) > 1 and usable[:, channels].all(axis=1).mean() < 0.5:
        channels = channels[:-1]
    channels = np.sort(channels)
    matrices = covariances(baseline, band, np.asarray(baseline.usable[:, channels].all(axis=1)), channels)
    mean = _apply(np.exp, _apply(np.log, matrices).mean(axis=0))
    for _ in range(_MEAN_STEPS):
        root = _apply(np.sqrt, mean)
        mean = root @ _apply(np.exp, 0.7 * _logs_at(mean, matrices).mean(axis=0)) @ root
    return {"channels": channels.tolist(), "covariance": mean.tolist()}


def tangent_logs(
    spectra: Spectra, band: tuple[float, float], fit: Fit
) -> Iterator[tuple[NDArray[np.bool_], NDArray[np.intp], Floats]]:
    """For each set of usable channels: its windows, its places among the fit's channels, and `_logs_at`."""
    channels, reference = np.array(fit["channels"]), np.array(fit["covariance"])
    usable = spectra.usable[:, channels]
    for pattern in np.unique(usable, axis=0):
        if len(places := np.flatnonzero(pattern)):
            rows = np.asarray((usable == pattern).all(axis=1))
            matrices = covariances(spectra, band, rows, channels[places])
            yield rows, places, _logs_at(reference[np.ix_(places, places)], matrices)

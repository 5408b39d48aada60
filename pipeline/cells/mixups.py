"""Changes that spoil a signal and yet leave its focus: channels out of place, and a wrong size."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ...models.helpers.words import some
from ..focus.spectra import Floats

MOST_GAIN = 2.2
"""In amplitude, either way."""
_LEAST_MOVE, _CLOSER = 0.01, 0.1
"""Channels are out of place if their log powers moved by the first, and fit others' ten times better than their own."""


def mixup(channels: Sequence[str], before: Floats, after: Floats) -> str | None:
    """From the mean log power of each channel in a few bands."""
    known = np.isfinite(before + after).all(axis=1)
    if not known.any():
        return None
    names, before, after = np.array(channels)[known], before[known], after[known]
    moves = after - before
    fits = np.abs((after - moves.mean(axis=0))[:, None] - before).mean(axis=2)
    nearest = fits.argmin(axis=1)
    is_moved = (fits.diagonal() > _LEAST_MOVE) & (fits.min(axis=1) < _CLOSER * fits.diagonal())
    if len(moved := np.flatnonzero(is_moved & is_moved[nearest])) > 1:
        return "channels are out of place: " + some((f"{names[at]} holds {names[nearest[at]]}" for at in moved), 3)
    gains = (np.maximum(moves.min(axis=1), 0) + np.minimum(moves.max(axis=1), 0)) / 2
    if (is_scaled := np.abs(gains) > math.log(MOST_GAIN)).any():
        who = "the signal" if is_scaled.all() else some(names[is_scaled].tolist())
        return f"{who}: {math.exp(gains[np.abs(gains).argmax()]):.2g} times its size"
    return None

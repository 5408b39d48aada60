"""The best places to cut a series into a few steady pieces."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

_BINS = 100


def best_cuts(values: NDArray[np.float64], shortest: float, most: int) -> Iterator[list[int]]:
    """For one piece, then two and so on up to ``most``: the edges that leave the least squared error.

    ``values`` has a number or a row of numbers for each step, and no piece has fewer steps than ``shortest``.
    """
    yield [0, len(values)]
    edges = np.unique(np.arange(_BINS + 1) * len(values) // _BINS)
    sums = np.pad(np.cumsum(values.reshape(len(values), -1), axis=0), ((1, 0), (0, 0)))[edges]
    lengths, squares = edges[None] - edges[:, None], ((sums[None] - sums[:, None]) ** 2).sum(axis=2)
    gains = np.where(lengths >= shortest - 0.5, squares / np.maximum(lengths, 1), -np.inf)
    best, origins = gains[0], []
    for _ in range(most - 1):
        totals = best[:, None] + gains
        best = totals.max(axis=0)
        origins.append(totals.argmax(axis=0))
        if not np.isfinite(best[-1]):
            return
        cuts = [len(edges) - 1]
        for origin in reversed(origins):
            cuts.append(int(origin[cuts[-1]]))
        yield [0, *edges[cuts[::-1]].tolist()]

"""The `dynamics` model: which moves between levels a session makes, whenever it makes them."""

from __future__ import annotations

from collections import Counter

import numpy as np

from ..budget import Undecided
from ..cells import NOTHING, Cells, to_text
from ..lts import LTS
from .track import ModelSettings, Session

DEFAULT_MIN_COUNT = 2


def count_moves(cells: Cells, context: int) -> Counter[str]:
    """How often each stretch of ``context + 1`` cells occurs. None reaches across a `nothing`."""
    if len(cells) <= context:
        return Counter()
    stretches = np.lib.stride_tricks.sliding_window_view(cells, context + 1)
    stretches = stretches[(stretches != NOTHING).all(axis=1)]
    codes = (stretches + 1) @ 5 ** np.arange(context + 1)
    _, first, counts = np.unique(codes, return_index=True, return_counts=True)
    return Counter({to_text(stretches[index]): int(count) for index, count in zip(first, counts, strict=True)})


def from_moves(moves: Counter[str], settings: ModelSettings) -> LTS:
    least = settings.min_count or DEFAULT_MIN_COUNT
    kept = sorted((move[:-1], move[-1], move[1:]) for move, count in moves.items() if count >= least)
    if not kept:
        raise Undecided(f"makes no move {least} times. Record for longer, or lower --min-count.")
    contexts = sorted({state for source, _, target in kept for state in (source, target)})
    return LTS.from_triples([("start", f"at {context}", context) for context in contexts] + kept)


def dynamics(session: Session, settings: ModelSettings) -> LTS:
    return from_moves(count_moves(session.cells, settings.context), settings)

"""Descriptive figures that stand beside a verdict and never decide it."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...models.cells import NOTHING, SYMBOLS, runs, usable_share
from ..cells.encoded import Encoded

LEVELS = SYMBOLS[:3]


def describe(session: Encoded) -> dict[str, Any]:
    """Time at each level, dwell times, and moves between levels beside those expected of shuffled cells."""
    cells, step_s = session.cells, session.step_s
    signal = {
        "cells": len(cells),
        "seconds": len(cells) * step_s,
        "usable": usable_share(cells),
        "failed": session.signal.failed if session.signal else [],
    }
    if not session.model.has_focus:
        return signal
    starts, lengths = runs(cells)
    dwell = {}
    for code, symbol in enumerate(LEVELS, -1):
        stays = lengths[cells[starts] == code] * step_s
        dwell[symbol] = {
            "visits": len(stays),
            "mean_seconds": float(stays.mean()) if len(stays) else None,
            "longest_seconds": float(stays.max()) if len(stays) else None,
        }
    valued = (cells[:-1] < NOTHING) & (cells[1:] < NOTHING)
    seen = np.bincount(3 * (cells[:-1][valued] + 1) + cells[1:][valued] + 1, minlength=9).reshape(3, 3)
    expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / max(1, seen.sum())
    return signal | {
        "seconds_at": dict(zip(SYMBOLS, (np.bincount(cells + 1, minlength=5) * step_s).tolist(), strict=True)),
        "dwell": dwell,
        "transitions": {
            source + target: {"seen": int(seen[i, j]), "by_chance": round(float(expected[i, j]), 2)}
            for i, source in enumerate(LEVELS)
            for j, target in enumerate(LEVELS)
        },
        "switches": {
            "seen": int(seen.sum() - seen.trace()),
            "by_chance": round(float(expected.sum() - expected.trace()), 2),
        },
    }

"""Whether a column of numbers moves as EEG does, or as a flag, a counter, a clock or a held score."""

from __future__ import annotations

from enum import StrEnum

import numpy as np

from ..recording import Samples

_STRETCHES, _ROWS, _FEWEST_ROWS = 8, 1024, 32
_FEW_VALUES = 5
_LARGEST_FLAG = 255
_UNLIKE = 5


class Look(StrEnum):
    SIGNAL = ""
    CONSTANT = "it never changes"
    RAMP = "it only counts up or down, as a counter or a clock does"
    FLAG = "it has only a few values, as a flag does"
    HELD = "it holds each value over many rows, as a score or a slow sensor does"
    STUCK = "it seldom changes"


def look_of(column: Samples) -> Look:
    """One lively stretch makes a signal, as an electrode may be off for most of a session."""
    if len(column) < _FEWEST_ROWS:
        return Look.SIGNAL
    starts = np.unique(np.linspace(0, max(0, len(column) - _ROWS), _STRETCHES).astype(int))
    stretches = [part[np.isfinite(part)] for part in (column[start : start + _ROWS] for start in starts)]
    if any(map(_is_lively, stretches)):
        return Look.SIGNAL
    values = np.concatenate(stretches)
    levels, steps = np.unique(values), np.diff(values)
    changes = steps != 0
    if len(levels) < 2:
        return Look.CONSTANT
    if len(levels) < _FEW_VALUES:
        are_codes = np.abs(levels).max() <= _LARGEST_FLAG and np.all(np.abs(levels - np.round(levels)) < 0.01)
        return Look.FLAG if are_codes and np.diff(levels).min() > 0.5 else Look.STUCK
    if not _goes_both_ways(steps):
        return Look.RAMP
    return Look.HELD if np.sum(changes[1:] & changes[:-1]) < 0.2 * changes.sum() else Look.STUCK


def _goes_both_ways(steps: Samples) -> bool:
    return bool(min(np.sum(steps > 0), np.sum(steps < 0)) > 0.15 * np.count_nonzero(steps))


def _is_lively(values: Samples) -> bool:
    steps = np.diff(values)
    is_busy = np.count_nonzero(steps) > 0.3 * len(steps)
    return bool(is_busy and _goes_both_ways(steps) and len(np.unique(values)) >= _FEW_VALUES)


def gravity_at(samples: Samples) -> int | None:
    """The first of three columns that hold an accelerometer in g, and that move quite unlike those before them."""
    head = samples[:_ROWS][np.isfinite(samples[:_ROWS]).all(axis=1)].astype(float)
    if len(head) < _FEWEST_ROWS:
        return None
    swings = head.std(axis=0)
    for first in range(1, head.shape[1] - 2):
        sizes = np.linalg.norm(head[:, first : first + 3], axis=1)
        own, before = swings[first : first + 3].max(), np.median(swings[:first])
        if np.mean(np.abs(sizes - 1) < 0.15) > 0.7 and not 1 / _UNLIKE < own / max(before, 1e-30) < _UNLIKE:
            return first
    return None


def are_powers(samples: Samples) -> bool:
    """Whether columns are never negative, and swing in proportion to sizes that differ. An offset of EEG does not."""
    head = samples[: _STRETCHES * _ROWS]
    if head.shape[1] < 3 or len(head) < _FEWEST_ROWS or not (np.all(head >= 0) and head.std(axis=0).all()):
        return False
    means, swings = head.mean(axis=0, dtype=float), head.std(axis=0, dtype=float)
    return bool(
        np.all(means < 10 * swings) and np.ptp(np.log(means)) > 1 and np.corrcoef(np.log([means, swings]))[0, 1] > 0.8
    )

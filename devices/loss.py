"""Lost samples in a finished recording, from its counter and its clock together.

A sample's lag is its timestamp less the time that its place implies. Bursts and stalls raise the lag for a
while, and then it falls back to its floor. Only loss raises the floor itself.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .recording import MAX_DURATION_S, Gaps, no_gaps

Stamps = NDArray[np.float64]

CLOCK_STEP_S = 0.3
"""A rise of the floor that is loss, however much the clock jitters."""
COUNTED_STEP_S = 0.6
"""The same where a counter sees no loss, unless it wraps in under a second."""
_SNAP_S = 0.15
_LOOK_BACK_S, _LOOK_AHEAD_S, _MAX_LOOK_AHEAD_S = 2.0, 10.0, 60.0
_SETTLED_S = (12.0, 6.0)
_STALE_ROWS = _STRAY_ROWS = 12
_STRAY_PASSES = 3
"""A run of strays may have jumps of its own."""


@dataclass(frozen=True)
class PacketCounter:
    """A packet number that rises by ``step`` modulo ``period``, with ``samples`` samples to a packet."""

    period: int
    step: int = 1
    samples: int = 1

    @property
    def wrap(self) -> int:
        """The smallest loss, in samples, that it cannot see."""
        return self.period // self.step * self.samples

    def lost(self, counts: NDArray[np.integer]) -> NDArray[np.integer]:
        """The samples missing before each count but the first. A repeated count gives -1."""
        packets = np.diff(counts) % self.period // self.step
        missing = packets - 1
        if self.samples > 1:
            return np.maximum(missing, 0) * self.samples
        # A Daisy that loses half a sample repeats one count and skips the next.
        missing[1:] -= (packets[:-1] == 0) & (missing[1:] > 0)
        return missing


def counted_step_s(counter: PacketCounter | None, sfreq: float) -> float:
    """The least rise of the floor that is loss. It must be under one turn of the counter, or that turn is missed."""
    return COUNTED_STEP_S * min(1.0, counter.wrap / sfreq if counter else 1.0)


def settle(seconds: float, claimed: int, counter: PacketCounter | None, sfreq: float, slack_s: float = _SNAP_S) -> int:
    """The samples lost in a step of the clock: the counter's exact figure, if one is near enough."""
    by_clock = min(seconds, 100 * MAX_DURATION_S) * sfreq
    if counter:
        by_counter = claimed + round((by_clock - claimed) / counter.wrap) * counter.wrap
        if by_counter >= 0 and abs(by_counter - by_clock) <= slack_s * sfreq:
            return by_counter
    return max(0, round(by_clock))


def blank_strays(values: Stamps, jump: float, rows: int) -> None:
    """Set to NaN each run of up to ``rows`` that is entered by a jump one way, and left by one the other way."""
    for _ in range(_STRAY_PASSES):
        known = None if np.isfinite(values).all() else np.flatnonzero(np.isfinite(values))
        steps = np.diff(values if known is None else values[known])
        jumps = np.flatnonzero(np.abs(steps) > jump)
        is_run = (np.diff(jumps) <= rows) & (np.diff(steps[jumps] > 0))
        if not is_run.any():
            return
        jumps = jumps if known is None else known[jumps]
        for first, last in zip(jumps[:-1][is_run].tolist(), jumps[1:][is_run].tolist(), strict=True):
            values[first + 1 : last + 1] = np.nan


def _lag(stamps: Stamps, sfreq: float, claims: NDArray[np.integer]) -> Stamps:
    """Each sample's lag. A missing or stray timestamp takes its neighbour's."""
    lag = np.cumsum(claims + 1, dtype=np.float64)
    lag /= -sfreq
    lag += stamps
    blank_strays(lag, CLOCK_STEP_S + 1 / sfreq, _STRAY_ROWS)
    if stamps[0] == 0 and lag[1] > MAX_DURATION_S:
        lag[0] = np.nan
    if not (known := np.isfinite(lag)).all():
        lag = lag[np.maximum.accumulate(np.where(known, np.arange(len(lag)), known.argmax()))]
    return lag


def find_gaps(
    sfreq: float,
    stamps: Stamps | None = None,
    counts: NDArray[np.integer] | None = None,
    counter: PacketCounter | None = None,
    smear: int = 1,
) -> Gaps:
    """``smear`` is the number of timestamps over which the source spreads a dropout."""
    if counts is not None and counter is not None:
        lost = np.concatenate([np.zeros(1, counts.dtype), counter.lost(counts)])
        lost[:_STALE_ROWS][counts[:_STALE_ROWS] == 0] = 0  # rows left from an earlier stream, then a restart
    elif stamps is not None:
        lost, counter = np.zeros(len(stamps), np.int32), None
    else:
        return no_gaps()
    found: dict[int, int] = {}
    has_clock = stamps is not None and len(stamps) > 2
    doubtful = np.flatnonzero((lost < 0) | (lost > CLOCK_STEP_S * sfreq) & has_clock)
    doubted = dict(zip(doubtful.tolist(), lost[doubtful].tolist(), strict=True))
    lost[doubtful] = 0
    if stamps is not None and has_clock:
        found = _clock_gaps(_lag(stamps, sfreq, lost), sfreq, doubted, counter, smear)
    for index in np.flatnonzero(lost).tolist():
        found[index] = found.get(index, 0) + int(lost[index])
    return np.array(sorted(found.items()), np.int64).reshape(-1, 2)


def _clock_gaps(
    lag: Stamps, sfreq: float, doubted: dict[int, int], counter: PacketCounter | None, smear: int
) -> dict[int, int]:
    """Steps in the floor of the lag. ``doubted`` has the counter's large claims and its repeats."""
    second = min(len(lag), max(2, round(sfreq)))
    jitter = float(np.median(np.ptp(lag[: len(lag) // second * second].reshape(-1, second), axis=1)))
    threshold = counted_step_s(counter, sfreq) if counter else max(0.6 / sfreq, min(3 * jitter, CLOCK_STEP_S))
    slack = float(np.clip(2 * jitter, 3 / sfreq, _SNAP_S))
    rises = np.flatnonzero(np.diff(lag) > threshold / smear) + 1
    found, since = {}, 0
    for index in sorted({*rises.tolist(), *(index for index, claim in doubted.items() if claim > 0)}):
        if index <= since:
            continue
        start = min(index + smear - 1, len(lag) - 1)
        floor = lag[max(since, index - 1 - int(_LOOK_BACK_S * sfreq)) : index].min()
        ahead = min(_LOOK_AHEAD_S + 2 * max(0, lag[start] - floor), _MAX_LOOK_AHEAD_S)
        after = lag[start : start + 1 + int(ahead * sfreq)]
        step = float(after.min() - floor)
        unfinished_burst = jitter if len(after) < sfreq else 0.0
        needed = CLOCK_STEP_S - _SNAP_S if doubted.get(index, 0) > 0 else threshold + unfinished_burst
        # Some recorders overshoot after a stall. Coming back from that is no loss.
        earlier = lag[max(since, index - int(_SETTLED_S[0] * sfreq)) : max(0, index - int(_SETTLED_S[1] * sfreq))]
        undershoot = max(0.0, float(earlier.min() - floor)) if len(earlier) > sfreq else 0.0
        if step - undershoot > needed and (count := settle(step, doubted.get(index, 0), counter, sfreq, slack)):
            found[index], since = count, start
    return found

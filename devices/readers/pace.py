"""How many rows a second a file has, by its timestamps, and the sampling rate that this stands for."""

from __future__ import annotations

from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from ..loss import Stamps, blank_strays
from ..recording import MIN_SFREQ

_STANDARD_RATES = (100, 125, 128, 160, 200, 220, 250, 256, 300, 500, 512, 1000, 1024, 1600, 2000, 2048, 4000)
_BURST_ROWS = 128
"""No link delivers more rows at once, as a rule."""
_RUNS, _TURN_ROWS = 25, 2000
SINCE_1970 = (1e9, 3e9)
"""Seconds in this range are a date, from 2001 to 2065."""
MUSE_RATE = 256.0
_FEWEST_ROWS, _JUDGED_ROWS, _LONG_S, _LEAST_MISFIT = 128, 200_000, 15.0, 0.015
_WHOLE = 5e-6
"""Only stamps that were computed from a whole rate come this near to one."""
_ODD_MISFIT = 0.1
"""A pace that is no standard rate may be that of a slow sender, and must differ by more."""


def rows_per_second(stamps: Stamps) -> float | None:
    """The pace of a file's runs of rows, so that neither bursts, gaps nor a coarse clock decide it."""
    if pace := _per_tick(stamps[:200_000]):
        return pace
    if pace := _between_jumps(np.diff(stamps[:200_000])):
        return pace
    # The unit is not known yet, so a long gap is one that lasts as long as several bursts do.
    bursts = np.diff(stamps[::_BURST_ROWS])
    if len(bursts := bursts[bursts > 0]) < 4:
        return mean_pace(stamps)
    limit = 3 * np.quantile(bursts, 0.25)
    if np.count_nonzero(bursts > limit) * _stride(len(stamps)) < 0.3 * len(stamps):
        return mean_pace(stamps)
    runs = sorted(np.split(stamps, np.flatnonzero(np.diff(stamps) > limit) + 1), key=len, reverse=True)[:_RUNS]
    paces = [pace for run in runs if 4 * len(run) >= len(runs[0]) and (pace := mean_pace(run))]
    return float(np.median(paces)) if paces else mean_pace(stamps)


def _between_jumps(steps: Stamps) -> float | None:
    """The pace of an even clock that jumps often, as that of a file of epochs does."""
    if not (len(steps) and (usual := np.median(steps[:4096])) > 0):
        return None
    is_usual = np.abs(steps / usual - 1) < 0.3
    jumps = np.count_nonzero(steps > 20 * usual)
    return float(1 / steps[is_usual].mean()) if is_usual.mean() > 0.98 and jumps > len(steps) / 1000 else None


def _per_tick(stamps: Stamps) -> float | None:
    """The rows in a usual second of a clock that has only whole seconds."""
    if len(stamps) < 3 or np.mean(np.diff(stamps[:2000]) == 0) < 0.9:
        return None
    ticks = np.flatnonzero(np.diff(stamps)) + 1
    rows = np.diff(ticks)[np.diff(stamps[ticks]) == 1]
    if 2 * len(rows) < max(2, len(ticks)):
        return None
    return float(rows[np.abs(rows / np.quantile(rows, 0.5, method="lower") - 1) < 0.3].mean())


def _stride(rows: int) -> int:
    return int(np.clip(rows // 8, max(1, min(rows // 4, 500)), 4096))


def mean_pace(stamps: Stamps) -> float | None:
    """The mean pace over the usual stretches, if most of them hold no gap."""
    stride, skip = _stride(len(stamps)), 1 + len(stamps) // 50_000
    spans = stamps[stride::skip] - stamps[:-stride:skip]
    spans = np.sort(spans[np.isfinite(spans)])
    if not len(spans) or (median := spans[(len(spans) - 1) // 2]) <= 0:
        return None
    if np.mean(np.abs(spans / median - 1) < 0.002) > 0.5 and is_even(stamps, stride / median):
        return float(stride / median)
    return float(stride / spans[np.abs(spans / median - 1) < 0.3].mean())


def is_even(stamps: Stamps, pace: float) -> bool:
    """Whether timestamps were computed from a rate, and not taken as samples arrived."""
    return bool(np.mean(np.abs(np.diff(stamps[:4096]) * pace - 1) < 0.3) > 0.98)


def nominal_rate(pace: float, stamps: Stamps) -> float:
    """The standard rate that a measured pace stands for. An even clock is taken nearly at its word."""
    if abs(pace / round(max(pace, 1)) - 1) < _WHOLE and is_even(stamps, pace):
        return float(round(pace))
    nearest = min(_STANDARD_RATES, key=lambda rate: abs(rate - pace))
    return float(nearest) if abs(nearest / pace - 1) < (0.01 if is_even(stamps, pace) else 0.03) else round(pace, 3)


def misfit(pace: float, rate: float | None) -> float:
    """How far a pace is, as a share, from the stated rate or else from any standard one."""
    return min(abs(pace / standard - 1) for standard in ((rate,) if rate else _STANDARD_RATES))


def in_order(stamps: Stamps, before: Stamps | None = None) -> NDArray[np.intp] | None:
    """The order of rows that were written out of turn with their right stamps, if some were.

    Sorting those makes the clock more even. Sorting a clock that jitters or is set back makes it less so. ``before``
    has the stamp that came ahead of these.
    """
    ahead = stamps[:0] if before is None else before
    with np.errstate(invalid="ignore"):
        steps = np.diff(stamps, prepend=ahead)
        if not (back := np.count_nonzero(steps < 0)) or not np.isfinite(stamps).all():
            return None
        order, usual = np.argsort(stamps, kind="stable"), np.median(steps[:4096])
        both = steps, np.diff(stamps[order], prepend=ahead)
        uneven, after = (np.count_nonzero(np.abs(own - usual) > usual / 2) for own in both)
    return order if usual > 0 and after <= uneven - back and after < 0.1 * len(steps) else None


def run_on(stamps: Stamps, turn_s: float) -> None:
    """Make a clock that starts again, as at midnight, count on. A turn that is soon taken back is none."""
    blank_strays(stamps, turn_s / 2, _TURN_ROWS)
    known = np.flatnonzero(np.isfinite(stamps))
    for turned in known[1:][np.abs(np.diff(stamps[known]) + 0.75 * turn_s) < 0.25 * turn_s]:
        stamps[turned:] += turn_s


def steady_rate(stamps: Stamps, stated: float) -> float | None:
    """The rate that stamps in seconds show steadily, if that is not the stated one. Lost rows lower no rate."""
    stamps = stamps[:_JUDGED_ROWS][np.isfinite(stamps[:_JUDGED_ROWS])]
    if len(stamps) < _FEWEST_ROWS or (seconds := float(stamps[-1] - stamps[0])) <= 0:
        return None
    is_long = seconds >= _LONG_S
    stretches = np.array_split(stamps, 8 if is_long else 4)
    spans = np.diff([np.quantile(one - np.arange(len(one)) * seconds / len(stamps), 0.1) for one in stretches])
    with np.errstate(divide="ignore"):
        paces = np.array([len(one) for one in stretches[:-1]]) / spans
    pace, slack = float(np.median(paces)), 0.006 if is_long else 0.03
    nearest = min(_STANDARD_RATES, key=lambda rate: abs(rate - pace))
    steps = np.diff(stamps)
    is_usual = np.abs(steps - np.median(steps)) < 0.3 * np.median(steps)
    if is_usual.mean() > 0.99 or (is_usual.mean() > 0.9 and abs(nearest / pace - 1) > slack):
        rate = nominal_rate(float(1 / steps[is_usual].mean()), stamps[:1] + np.arange(9) * steps[is_usual].mean())
        return rate if abs(rate / stated - 1) > (_LEAST_MISFIT if rate in _STANDARD_RATES else _ODD_MISFIT) else None
    is_steady = np.mean(np.abs(paces / nearest - 1) < 2 * slack) > 0.6 and abs(pace / nearest - 1) < slack
    return float(nearest) if is_steady and abs(nearest / stated - 1) > max(_LEAST_MISFIT, 3 * slack) else None


def settled_rate(stated: float, stamps: Stamps | None, given: float | None, notes: list[str]) -> float:
    """The user's rate wins over the stamps', and that over the stated one."""
    if given or stamps is None or not (shown := steady_rate(stamps, stated)):
        return given or stated
    notes.append(f"The stated rate is {stated:g} Hz, but the stamps run steadily at {shown:g}, which is used.")
    return shown


def straightened_note(pace: float | None, stamps: Stamps | None) -> str | None:
    """Of a Muse whose stamps were fitted to a line over a loss, and so show a rate that nobody would resample to."""
    if not pace or stamps is None or not is_even(stamps, pace) or not MIN_SFREQ < pace < 0.99 * MUSE_RATE:
        return None
    if misfit(pace, None) < 0.001:
        return None
    return (
        f"The stamps show {pace:.0f} Hz, a rate that no Muse has: they were straightened over a loss of "
        f"{1 - pace / MUSE_RATE:.0%} of the samples. {MUSE_RATE:g} Hz is used, and where the loss lies cannot be told."
    )


def date_of(stamps: Stamps, is_local: bool = False) -> str | None:
    """When the first was, in ISO 8601, if they count seconds since 1970."""
    first = stamps[:100][(stamps[:100] > SINCE_1970[0]) & (stamps[:100] < SINCE_1970[1])]
    if 2 * len(first) <= len(stamps[:100]):
        return None
    began = datetime.fromtimestamp(int(first[0]), UTC)
    return (began.replace(tzinfo=None) if is_local else began).isoformat()

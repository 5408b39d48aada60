"""Mind Monitor's slow exports: each electrode's band powers, as the app worked them out, and no signal."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ...models.helpers.errors import NeurobisimError
from ..loss import Stamps
from ..recording import APP_BANDS, MAX_DURATION_S, Marker, Recording, Samples, without_lost
from .columns import read_columns
from .contact import without_contact
from .options import ReadOptions
from .table import Table
from .timing import marker_columns, stated_time_unit, time_column, to_seconds

_UPDATES_PER_S, _LONGEST_STEP_S = 10, 10.0
_FROZEN_S = 0.4
_REMEDY = "In Mind Monitor's settings, set Recording Interval to Constant, and record again."


def are_held(table: Table) -> bool:
    """Whether band powers repeat from row to row, as they do beside a signal."""
    values = [] if (column := table.find("alpha ?tp9")) is None else table.numbers(column)
    return 2 * len(set(values)) <= len(values) or not values


def _step_s(table: Table, stamps: Stamps | None, options: ReadOptions) -> float:
    if options.sfreq:
        return 1 / options.sfreq
    steps = np.zeros(0) if stamps is None else np.diff(stamps[np.isfinite(stamps)])
    stamp = time_column(table)
    is_coarse = stamp is not None and table.cells(stamp)[0].count(":") == 1 and " " in table.cells(stamp)[0]
    if is_coarse or not np.any(steps > 0):
        raise NeurobisimError(
            f"{table.path}: its stamps lack seconds, as a spreadsheet can leave them. Give its rate as --sfreq."
        )
    usual = steps[(steps >= 0) & (steps < 3 * np.median(steps[steps > 0]))]
    return float(usual.mean())


def _unfit(powers: Samples, step_s: float) -> NDArray[np.bool_]:
    """By row and electrode. The app repeats its last powers while it has no contact."""
    lag, is_frozen = max(1, round(_FROZEN_S / step_s)), np.zeros(powers.shape[:2], bool)
    is_frozen[lag:] = (powers[lag:] == powers[:-lag]).all(axis=2)
    is_blank = ~np.isfinite(powers).all(axis=2) | ~powers.any(axis=2) | (np.abs(powers) > 10).any(axis=2)
    return np.asarray(is_frozen | is_blank)


def read(table: Table, electrodes: tuple[str, ...], options: ReadOptions) -> Recording:
    """The rows are put on an even grid of whole updates a second, each at the nearest place."""
    found = [table.find(f"{band} ?{name.lower()}") for name in electrodes for band in APP_BANDS]
    if None in found:
        raise NeurobisimError(f"{table.path}: has neither a raw signal nor all five bands of each electrode. {_REMEDY}")
    stamp, wanted = time_column(table), [column for column in found if column is not None]
    columns = read_columns(table, wanted, stamp, markers=marker_columns(table), event_rows=True, is_tidied=False)
    to_seconds(columns, 1.0, stated_time_unit(table, stamp))
    step_s, count = _step_s(table, columns.stamps, options), len(columns.samples)
    if step_s > 1.1 * _LONGEST_STEP_S:
        raise NeurobisimError(
            f"{table.path}: has a row every {step_s:.0f} s, and band powers need one every {_LONGEST_STEP_S:g} s or "
            f"more often. {_REMEDY}"
        )
    powers = columns.samples.reshape(count, len(electrodes), -1)
    is_unfit = _unfit(powers, step_s) | without_contact(columns.ratings, electrodes, count)
    powers = np.where(is_unfit[..., None], np.nan, powers)
    times: Stamps = (
        np.arange(count, dtype=np.float64) * step_s if options.sfreq or columns.stamps is None else columns.stamps
    )
    times = np.fmax.accumulate(np.nan_to_num(times - np.nanmin(times)))
    times = times + _spread(times, step_s)
    sfreq = float(np.clip(round(1 / step_s), 1, _UPDATES_PER_S))
    if times[-1] > MAX_DURATION_S:
        raise NeurobisimError(f"{table.path}: spans {times[-1] / 3600:,.0f} h. Check its timestamps, or split it.")
    grid = np.arange(round(times[-1] * sfreq) + 1) / sfreq
    rows = np.round(np.interp(grid, times, np.arange(count))).astype(int)
    is_lost = np.abs(times[rows] - grid) > 0.8 * max(step_s, 1 / sfreq)
    samples, gaps = without_lost(10 ** powers[rows].reshape(len(grid), -1), is_lost)
    cues = [(times[min(at, count - 1)], name) for at, name in columns.events if not name.lower().startswith("/muse/")]
    note = f"It has a row every {step_s:.2g} s and no signal. Its band powers are used: Mind Monitor's, and not ours."
    return Recording(
        samples, sfreq, electrodes, str(table.path), "mind-monitor-bands", gaps,
        tuple(Marker(round(time * sfreq), name) for time, name in cues), notes=(note,), has_signal=False,
        started=columns.started,
    )  # fmt: skip


def _spread(times: Stamps, step_s: float) -> Stamps:
    """What parts rows that share a stamp of whole seconds."""
    rows = np.arange(len(times))
    return np.asarray(np.minimum((rows - np.searchsorted(times, times)) * step_s, 0.99))

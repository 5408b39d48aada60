"""Muse recordings from muse-lsl, BlueMuse and Mind Monitor."""

from __future__ import annotations

import numpy as np

from ...models.helpers.errors import NeurobisimError
from ..boards.catalogue import ATHENA_RAILS, MUSE_RAILS
from ..channels import MUSE_ELECTRODES, is_electrode
from ..loss import Stamps
from ..recording import MIN_SFREQ, Recording, Samples
from . import band_powers
from .columns import read_columns
from .named_table import beside
from .options import ReadOptions
from .pace import MUSE_RATE, is_even, nominal_rate, straightened_note
from .table import Table
from .timing import assemble, marker_columns, stated_time_unit, time_column, to_seconds, without_repeats

EARLY_ELECTRODES, EARLY_RATES = ("TP9", "FP1", "FP2", "TP10"), (220.0, 500.0)
"""Of the first Muse, of 2014."""
UNSIGNED_RAILS = (0.0, 1682.815)
"""Muse's own software, and Mind Monitor with it, counts from the lower rail."""


def _electrodes(table: Table, prefix: str, names: tuple[str, ...] = MUSE_ELECTRODES) -> list[int]:
    return [column for name in names if (column := table.find(prefix + name.lower())) is not None]


def _is_mind_monitor(table: Table) -> bool:
    return bool(_electrodes(table, "(raw|alpha) ?"))


def matches(table: Table) -> bool:
    only_muse = len(_electrodes(table, "")) == len(MUSE_ELECTRODES) == sum(map(is_electrode, table.header))
    return _is_mind_monitor(table) or (only_muse and table.find(r".*(time ?stamps?|unix.*|aux)") is not None)


def _athena_rails(samples: Samples, is_unsigned: bool) -> tuple[float, ...]:
    """No file names the model, but only an Athena's values stop at its narrower rails."""
    rails = (2 * ATHENA_RAILS[1],) if is_unsigned else ATHENA_RAILS
    reach = max(np.fmax.reduce(samples, axis=None, initial=0), -np.fmin.reduce(samples, axis=None, initial=0))
    return rails if abs(reach - rails[-1]) < 0.5 else ()


def read(table: Table, options: ReadOptions) -> Recording:
    mind_monitor = _is_mind_monitor(table)
    names = EARLY_ELECTRODES if mind_monitor and table.find("(raw|alpha) ?af7") is None else MUSE_ELECTRODES
    signals = _electrodes(table, "raw ?" if mind_monitor else "", names)
    if len(signals) < len(names):
        return band_powers.read(table, names, options)
    stamp, (back, left_out) = time_column(table), beside(table, signals, options)
    columns = read_columns(table, signals + back, stamp, markers=marker_columns(table), event_rows=mind_monitor)
    pace = to_seconds(columns, MUSE_RATE, stated_time_unit(table, stamp))
    if mind_monitor and (pace <= MIN_SFREQ if pace else not band_powers.are_held(table)):
        return band_powers.read(table, names, options)
    if pace and pace <= MIN_SFREQ and not options.sfreq:
        raise NeurobisimError(
            f"{table.path}: has {pace:.2g} rows a second, so its values are snapshots and no signal; the beta band "
            f"needs a sampling rate over {MIN_SFREQ:g} Hz."
        )
    pace = without_repeats(columns, pace, options.sfreq)
    sfreq, started = options.sfreq or nominal(pace, mind_monitor, columns.stamps), columns.started
    if not (options.sfreq or mind_monitor) and (straightened := straightened_note(pace, columns.stamps)):
        sfreq, columns.stamps = MUSE_RATE, None
        columns.notes.append(straightened)
    elif not options.sfreq:
        basis = "from the timestamps" if pace else "as Muse's usual one"
        columns.notes.append(f"The file states no rate; {sfreq:g} Hz is assumed {basis} (--sfreq overrides).")
    cues = [event for event in columns.events if not event[1].lower().startswith("/muse/")]
    if own := len(columns.events) - len(cues):
        columns.notes.append(f"{own:,} events of the headband's own, such as blinks, are not taken as markers.")
    columns.events, rails = cues, UNSIGNED_RAILS if mind_monitor else MUSE_RAILS
    return assemble(
        table.path,
        columns,
        sfreq,
        channels=(*names, *(table.header[column] for column in back)),
        format="mind-monitor" if mind_monitor else "bluemuse" if table.find("unix.*") is not None else "muse-lsl",
        rails=(*rails, *_athena_rails(columns.samples[:, : len(names)], mind_monitor)),
        left_out=left_out,
        started=started,
    )


def nominal(pace: float | None, mind_monitor: bool, stamps: Stamps | None) -> float:
    """A phone drops packets, so a pace somewhat under 256 is still 256 Hz."""
    if not pace or stamps is None:
        return MUSE_RATE
    rate = nominal_rate(pace, stamps)
    return rate if rate in EARLY_RATES or (not mind_monitor and is_even(stamps, pace)) else MUSE_RATE

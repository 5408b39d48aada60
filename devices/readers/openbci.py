"""OpenBCI GUI text of every generation, and SD-card files converted by the GUI."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from ...models.helpers.errors import NeurobisimError
from ..boards.catalogue import BYTE_COUNTER, CYTON_RAILS, GANGLION_COUNTER, GANGLION_RAILS
from ..channels import distinct_names, numbered_names
from ..loss import PacketCounter
from ..recording import Recording
from ..simulator import MONTAGE
from .columns import Columns, read_columns
from .named_table import beside
from .options import ReadOptions
from .table import Table
from .timing import assemble, table_rate, to_seconds

_EXG = r"(exg|eeg) channel \d+"
_RADIO_RATES = {4: 200.0, 8: 250.0, 16: 125.0}
_CARD_RATE = 250.0
_FIRST_IMPEDANCE_ID = 201


def matches(table: Table) -> bool:
    if re.search(r"%\s*(openbci|obci)", table.preamble, re.IGNORECASE):
        return True
    if table.header:
        return table.find(_EXG) is not None and table.find("sample index") is not None
    counts = table.numbers(0)[:100]
    numbered = len(counts) > 2 and max(counts) < 256 and np.mean(np.diff(counts) == 1) > 0.9
    return bool(numbered) and table.width in (9, 12, 17, 20) and not any(map(table.is_epoch, range(table.width)))


def _stated(table: Table, what: str) -> float | None:
    match = re.search(what + r"\s*=\s*(\d+(?:\.\d+)?)", table.preamble, re.IGNORECASE)
    return float(match[1]) if match else None


def electrodes(count: int) -> tuple[tuple[str, ...], str]:
    """The GUI's default positions for a Cyton, and the note that says so."""
    if count in (8, 16):
        return MONTAGE[:count], "The file does not name its electrodes; OpenBCI's default positions are assumed."
    return numbered_names(count), "The file does not name its electrodes; they are numbered."


def read(table: Table, options: ReadOptions) -> Recording:
    table.require_rows()
    times = [c for c in range(1, table.width) if table.is_epoch(c)] + list(filter(table.is_clock, range(table.width)))
    stamp = times[0] if times else None
    if stamp is not None and all(re.fullmatch(r"0([.,]0*)?|", cell) for cell in table.rows[0]):
        table = replace(table, skip=table.skip + 1)  # zeros that stand in for the column names
    index = table.find("sample index") or 0
    named = [column for column, name in enumerate(table.names) if re.fullmatch(_EXG, name)]
    width = min(times, default=table.width)
    width = min(width, 8) if _stated(table, "sample rate") == _RADIO_RATES[4] else width
    count = int(_stated(table, "number of channels") or len(named) or (16 if width > 16 else 8 if width > 8 else 4))
    signals = sorted(named, key=lambda column: int(table.names[column].split()[-1])) or list(range(1, count + 1))
    if len(signals) != count or max(signals) >= table.width:
        raise NeurobisimError(f"{table.path}: should have {count} channels, but its rows have too few columns.")
    marker = table.find("marker.*")
    if marker is None and stamp is not None and stamp + 2 < table.width and table.is_numeric(stamp + 1):
        marker = stamp + 1
    back, left_out = beside(table, signals, options)
    columns = read_columns(table, signals + back, stamp, index, [] if marker is None else [marker])
    sfreq = _rate(table, columns, count, options)
    counters: tuple[PacketCounter, ...] = (BYTE_COUNTER, PacketCounter(256, 2))
    if count == 4 and sfreq == _RADIO_RATES[4]:
        _drop_impedance_rows(table, columns)
        if columns.counts is not None and columns.counts.max(initial=0) < _FIRST_IMPEDANCE_ID:
            counters = (PacketCounter(_FIRST_IMPEDANCE_ID), GANGLION_COUNTER)
    channels, note = electrodes(count)
    columns.notes.append(note)
    return assemble(
        table.path,
        columns,
        sfreq,
        counters,
        channels=distinct_names((*channels, *(table.header[column] for column in back))),
        format="openbci-gui" if "openbci" in table.preamble.lower() or times else "openbci-sd-converted",
        rails=GANGLION_RAILS if count == 4 else CYTON_RAILS,
        named=False,
        left_out=left_out,
    )


def _rate(table: Table, columns: Columns, count: int, options: ReadOptions) -> float:
    stated, usual = _stated(table, "sample rate"), _RADIO_RATES.get(count, _CARD_RATE)
    pace = to_seconds(columns, options.sfreq or stated or usual)
    if count == 16 and stated == _CARD_RATE and not options.sfreq and pace and abs(pace / usual - 1) < 0.1:
        columns.notes.append("The header says 250 Hz, but this Daisy sent 125 rows a second; 125 Hz is used.")
        return usual
    if rate := options.sfreq or stated:
        return table_rate(columns, rate, options.sfreq, GANGLION_COUNTER if count == 4 else BYTE_COUNTER)
    rate = min((*_RADIO_RATES.values(), 500.0, 1000.0, 1600.0), key=lambda r: abs(r - pace)) if pace else _CARD_RATE
    columns.notes.append(f"The file states no rate; {rate:g} Hz is assumed (--sfreq overrides).")
    return rate


def _drop_impedance_rows(table: Table, columns: Columns) -> None:
    if columns.counts is None or not len(columns.counts):
        return
    impedance = (columns.counts >= _FIRST_IMPEDANCE_ID) & ~columns.samples.any(axis=1)
    if impedance.all():
        raise NeurobisimError(
            f"{table.path}: holds only a Ganglion's impedance check, and no EEG. Stop the check, then record."
        )
    if impedance.any():
        columns.notes.append(f"{impedance.sum():,} rows of an impedance check were left out.")
        columns.keep(~impedance)

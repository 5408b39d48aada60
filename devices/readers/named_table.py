"""Any table whose columns have names."""

from __future__ import annotations

import re

import numpy as np

from ...models.helpers.errors import NeurobisimError
from ..channels import channel_key, is_electrode, is_numbered, is_other_signal
from ..recording import Recording
from .columns import Columns, read_columns
from .described import Described
from .eeg import BY_NAME, Choice
from .options import ReadOptions
from .pace import is_even, nominal_rate
from .scale import are_whole, to_microvolts
from .table import Table
from .timing import (
    TIME_NAME,
    assemble,
    counter_in,
    marker_columns,
    stated_time_unit,
    table_rate,
    time_column,
    to_seconds,
    unit_below,
    without_repeats,
)
from .units import is_counts, microvolts_per

_WITH_UNIT = re.compile(r"(.+?)\s*(?:[(\[]\s*([^()[\]]+?)\s*[)\]]|[ _]([mun\u00b5\u03bc]?V|counts|ADC))", re.IGNORECASE)
_SPELT_UNIT = re.compile(r"(micro|milli)?volts?$", re.IGNORECASE)
_STATED_RATE = re.compile(
    r"(?:sampl\w*[ _]?(?:rate|freq\w*)|sampling(?=:)|sfreq|\bfs)\W+(?:hz\W+|eeg_)?(\d+(?:\.\d+)?)", re.IGNORECASE
)
_USUAL_RATE = 250.0
_NEUROSKY_COUNT = "0.2197uV"
"""1.8 V over 4096 counts, at a gain of 2000."""
_OPENVIBE_CYTON = (11, 19)
_SCORES_REMEDY = "Ready-made scores from 0 to 1 are read from a column named focus."


def matches(table: Table) -> bool:
    return True


def _described(table: Table, column: int, stamp: int | None) -> Described:
    name, unit = table.header[column], unit_below(table, column)
    if match := _WITH_UNIT.fullmatch(name):
        own = match[2] or match[3]
        if microvolts_per(own) or is_counts(own):
            name, unit = match[1], own
        unit = unit or own
    unit = unit or (spelt[0] if (spelt := _SPELT_UNIT.search(name)) else "")
    name = bare if is_electrode(bare := re.sub(r"(?i)[ _]value$", "", name)) else name
    if column == stamp or re.fullmatch(TIME_NAME, table.names[column]):
        return Described(name, fault="it holds times")
    is_numeric = bool(name) and (table.is_numeric(column) or is_electrode(name))
    return Described(name, unit=unit, fault="" if is_numeric else "it holds no numbers")


def choice_in(table: Table, options: ReadOptions) -> Choice:
    stamp = time_column(table)
    signals = [_described(table, column, stamp) for column in range(len(table.header))]
    return Choice(str(table.path), signals, options)


def beside(table: Table, signals: list[int], options: ReadOptions) -> tuple[list[int], dict[str, str]]:
    """Beside a format's own EEG columns: those that the user brings back, and why the rest are left out."""
    asked = set(map(channel_key, options.channels))
    others = {column: name for column, name in enumerate(table.header) if name and column not in signals}
    back = [column for column, name in others.items() if channel_key(name) in asked]
    left_out = {
        name: BY_NAME if is_other_signal(name) else "it is no EEG column of this format"
        for column, name in others.items()
        if column not in back
    }
    return back, left_out


def _stated_rate(table: Table, stamp: int | None) -> float | None:
    """Above the table, or as OpenViBE has it: in the time column's name, or once in a column of its own."""
    if found := _STATED_RATE.search(table.preamble):
        return float(found[1])
    if stamp is not None and (found := re.fullmatch(r"time:(\d+(?:\.\d+)?)hz", table.names[stamp])):
        return float(found[1])
    rates = set() if (column := table.find("sampling rate")) is None else set(table.numbers(column))
    return rates.pop() if len(rates) == 1 else None


def _units(table: Table, choice: Choice, columns: Columns, options: ReadOptions) -> list[str]:
    is_neurosky = None not in (table.find(".*(attention|meditation|poor ?signal).*"), table.find(".*(raw|eeg).*"))
    is_raw = len(choice.columns) == 1 and not microvolts_per(choice.units[0]) and are_whole(columns.samples)
    if is_neurosky and is_raw and not options.unit:
        columns.notes.append(f"The values are taken for a NeuroSky's counts, of {_NEUROSKY_COUNT} (--unit overrides).")
        return [_NEUROSKY_COUNT]
    return choice.units


def _drop_rows_of_others(table: Table, columns: Columns, signals: list[int], keys: list[int | None]) -> None:
    """Rows without a signal, where another column has a value in those and hardly anywhere else."""
    others = [column for column in range(len(table.header)) if column not in (*signals, *keys)]
    if not others or not np.isnan(columns.samples[:, 0]).any():
        return
    is_empty = np.asarray(np.isnan(columns.samples).all(axis=1))
    again = read_columns(table, signals + others, keys[0], keys[1], is_tidied=False).samples[:, len(signals) :]
    if len(again) == len(is_empty) and not is_empty.all():
        has_value = np.isfinite(again)
        columns.without_others(is_empty & has_value[:, has_value[~is_empty].mean(axis=0) < 0.1].any(axis=1))


def read(table: Table, options: ReadOptions) -> Recording:
    if not table.header or (not table.rows and len(table.header) < 2):
        raise NeurobisimError(
            f"{table.path}: is text in no known format. A table needs a row of column names and rows of numbers."
        )
    table.require_rows()
    stamp, choice = time_column(table), choice_in(table, options)
    count = table.find(r"(eeg.|sample )?counter")
    columns = read_columns(table, choice.required(_SCORES_REMEDY), stamp, count, marker_columns(table), is_tidied=False)
    _drop_rows_of_others(table, columns, choice.columns, [stamp, count, *marker_columns(table)])
    columns.tidy()
    columns.samples = choice.narrowed(columns.samples)
    sfreq, unit = options.sfreq or _stated_rate(table, stamp), stated_time_unit(table, stamp)
    pace = without_repeats(columns, to_seconds(columns, sfreq or _USUAL_RATE, unit), sfreq)
    if not sfreq:
        counts_rows = unit is None and stamp is not None and table.numbers(stamp)[1:3] in ([1, 2], [2, 3])
        if not pace or columns.stamps is None or counts_rows:
            raise NeurobisimError(f"{table.path}: does not tell its sampling rate. Give --sfreq.")
        is_ours = table.header[0] == "time (s)" and table.header[-1].startswith("marker")  # our times are exact
        sfreq = round(pace, 3) if is_ours and is_even(columns.stamps, pace) else nominal_rate(pace, columns.stamps)
        columns.notes.append(f"The file states no rate; {sfreq:g} Hz is taken from its times (--sfreq overrides).")
    else:
        sfreq = table_rate(columns, sfreq, options.sfreq, next(iter(counter_in(columns.counts)), None))
    units = _units(table, choice, columns, options)
    columns.notes += to_microvolts(str(table.path), columns.samples, sfreq, units, options) + choice.notes
    if table.find("event id") is not None:  # OpenViBE joins events of the same sample
        columns.events = [(index, name) for index, names in columns.events for name in names.split(":")]
    fields = choice.fields()
    if (count := len(fields["channels"])) in _OPENVIBE_CYTON and all(map(is_numbered, fields["channels"])):
        columns.notes.append(
            f"If a Cyton recorded these {count} channels, the last 3 are its accelerometer and no EEG: "
            f"give --channels {','.join(map(str, range(1, count - 2)))}."
        )
    return assemble(table.path, columns, sfreq, counter_in(columns.counts), format="table", **fields)

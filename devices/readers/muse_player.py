"""The CSV of muse-player and MuseLab: a time, an OSC path and its values on each line, for all sensors together."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import polars as pl

from ...models.helpers.errors import NeurobisimError
from ..channels import MUSE_ELECTRODES
from ..recording import Recording, check_size, marker_name
from .columns import Columns, frames
from .muse import EARLY_ELECTRODES, EARLY_RATES, UNSIGNED_RAILS, nominal
from .options import ReadOptions
from .table import Table
from .timing import assemble

_PATH = re.compile(r"\w*/(muse|eeg|acc|gyro|elements|notch_filtered_eeg)\b.*", re.I)
_EEG, _MARKER, _DROPPED = r"(?i)/eeg/?$", r"(?i)/marker|/annotation", r"(?i)/eeg/dropped_samples"
_RATED = {r"(?i)/touching_forehead$": ["touching forehead"], r"(?i)/horseshoe$": [f"hsi {at}" for at in range(4)]}
_STAMP, _KIND, _VALUES = "0", "1", ["2", "3", "4", "5"]


def matches(table: Table) -> bool:
    return sum(len(row) > 2 and bool(_PATH.fullmatch(row[1])) for row in table.rows) * 2 > len(table.rows)


def read(table: Table, options: ReadOptions) -> Recording:
    # Lines have any length, so none is a header, and a short last one need not be cut.
    whole, notes = replace(table, skip=0, rows=[["", ""]] * 2), list[str]()
    parts, events, others, total, drops = [], [], set[str](), 0, 0
    for frame in frames(whole, [], range(6), notes):
        frame = frame.select(pl.all().str.strip_chars(" \r\"'")).drop_nulls(_KIND)
        is_eeg = frame[_KIND].str.contains(_EEG) & frame[_VALUES[-1]].is_not_null()
        marked = frame.select(_KIND, _VALUES[0], at=is_eeg.cum_sum()).filter(pl.col(_KIND).str.contains(_MARKER))
        events += [
            (total + at, marker_name(text if "annot" in path.lower() else path)) for path, text, at in marked.rows()
        ]
        others |= set(frame.filter(~is_eeg)[_KIND].unique())
        drops += int(frame[_KIND].str.contains(_DROPPED).sum())
        frame = frame.with_columns(pl.col(_STAMP, *_VALUES).str.replace(",", ".").cast(pl.Float64, strict=False))
        latest = (
            pl.when(pl.col(_KIND).str.contains(path)).then(column).forward_fill().alias(name)
            for path, names in _RATED.items()
            for column, name in zip(_VALUES, names, strict=False)
        )
        parts.append(frame.select(_STAMP, *_VALUES, *latest).filter(is_eeg))
        check_size(str(table.path), total := total + parts[-1].height, len(_VALUES))
    if not total:
        raise NeurobisimError(f"{table.path}: has no /muse/eeg line, so it holds no raw EEG. Record that path too.")
    rows = pl.concat(parts)
    samples, stamps = rows.select(_VALUES).to_numpy(order="c").astype(np.float32), rows[_STAMP].to_numpy().copy()
    ratings = {one.name: one.forward_fill().to_numpy() for one in rows.drop(_STAMP, *_VALUES)}
    columns = Columns(samples, stamps, None, events, notes, ratings=ratings)
    columns.tidy()
    sfreq = options.sfreq or nominal(columns.pace, True, columns.stamps)
    if not options.sfreq:
        notes.append(f"The file states no rate; {sfreq:g} Hz is assumed from the timestamps (--sfreq overrides).")
    if drops:
        notes.append(f"The headband reports {drops:,} dropouts. Only those that show in the timestamps are gaps.")
    channels = EARLY_ELECTRODES if sfreq in EARLY_RATES else MUSE_ELECTRODES
    names = ["touching forehead", *(f"hsi {name}" for name in channels)]
    columns.ratings = dict(zip(names, columns.ratings.values(), strict=True))
    left_out = {path: "it is not the path of raw EEG" for path in sorted(others) if path.count("/") and len(path) < 99}
    return assemble(
        table.path,
        columns,
        sfreq,
        channels=channels,
        format="muse-player",
        rails=UNSIGNED_RAILS,
        left_out=left_out,
    )

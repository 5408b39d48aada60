"""A Cyton's SD-card log: a counter and 24-bit values in hexadecimal."""

from __future__ import annotations

import itertools
import re
from dataclasses import replace

import numpy as np
import polars as pl

from ..boards.catalogue import BYTE_COUNTER, CYTON_RAILS, CYTON_UV_PER_COUNT
from ..recording import Recording, check_size
from .columns import Columns, frames
from .openbci import electrodes
from .options import ReadOptions
from .table import Table
from .timing import assemble

_ROW = re.compile(r"[0-9a-f]{1,2}(,[0-9a-f]{6}){4}(,.*)?", re.IGNORECASE)
_PAUSE = ("%START AT", "%STOP AT")
"""The firmware has these the wrong way round: it writes the first as a run stops, and the second as one starts."""
_DEFAULT_RATE = 250.0
_CARD_RATES = (250, 500, 1000, 2000, 4000, 8000, 16_000)


def matches(table: Table) -> bool:
    return sum(bool(_ROW.fullmatch(",".join(row))) for row in table.rows) * 2 > len(table.rows)


def read(table: Table, options: ReadOptions) -> Recording:
    count = 16 if table.width > 16 else 8
    notes: list[str] = []
    values, counts = bytearray(), bytearray()
    remarks: list[tuple[int, str]] = []
    for frame in frames(table, [], range(count + 1), notes):
        frame = frame.select(pl.all().str.strip_chars(' \r"'))
        numbers = frame.select(pl.all().str.to_integer(base=16, strict=False))
        whole = frame.select(pl.all_horizontal(pl.exclude("0").str.len_bytes() == 6)).to_series().fill_null(False)
        whole &= numbers.select(pl.all_horizontal(pl.all().is_not_null())).to_series()
        before = len(counts) // 4 + whole.cum_sum().filter(~whole)
        remarks += [(at, text.upper()) for at, text in zip(before, frame["0"].filter(~whole), strict=True) if text]
        rows = numbers.filter(whole).to_numpy(order="c").reshape(-1, count + 1)
        values += (((rows[:, 1:] ^ 0x800000) - 0x800000) * CYTON_UV_PER_COUNT).astype(np.float32).tobytes()
        counts += rows[:, 0].astype(np.int32).tobytes()
        check_size(str(table.path), len(counts) // 4, count)
    # The firmware writes a line such as "%STOP AT", then its number on the next.
    logged = [
        (at, name, int(number, 16))
        for (at, name), (_, number) in itertools.pairwise(remarks)
        if name.startswith("%") and re.fullmatch(r"[0-9A-F]{1,8}", number)
    ]
    rates = (float(number) for _, name, number in logged if name.startswith("%SAMPLINGFREQ"))
    stated = next((rate for rate in rates if rate in _CARD_RATES), None)
    sfreq = stated or options.sfreq or _DEFAULT_RATE
    if not (stated or options.sfreq):
        notes.append(f"The file states no rate; the card's default of {sfreq:g} Hz is assumed (--sfreq overrides).")
    channels, note = electrodes(count)
    notes += ["The file states no gain; the default of 24 is assumed.", note]
    samples = np.frombuffer(values, np.float32).reshape(-1, count)
    columns = Columns(samples, None, np.frombuffer(counts, np.int32), notes=notes)
    recording = assemble(
        table.path,
        columns,
        sfreq,
        (BYTE_COUNTER,),
        channels=channels,
        format="openbci-sd",
        rails=CYTON_RAILS,
        named=False,
    )
    gaps = dict(recording.gaps.tolist())
    for (at, stop, stopped_ms), (_, start, started_ms) in itertools.pairwise(logged):
        if (stop, start) == _PAUSE and 0 < at < len(samples) and started_ms > stopped_ms:
            gaps[at] = round((started_ms - stopped_ms) / 1000 * sfreq)
    return replace(recording, gaps=np.array(sorted(gaps.items()), np.int64).reshape(-1, 2))

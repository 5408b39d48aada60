"""Write a recording as FIF, EDF, BDF or CSV. Gaps keep their place in time."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike, replacing
from ..carried import AS_FORMULAS, IN_TABLES, LOST, YEARS, rails_text, wrapped
from ..channels import distinct_names
from ..recording import Recording, positions_of

_EDF_LABEL, _EDF_REMARK = 16, 80
_MARKER_COLUMNS = 8
_CSV_ROWS = 200_000
_COARSE_STEP_UV = 0.5


def spreadsheet_safe(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{text}" if AS_FORMULAS.match(text) or text[:1] in ("\t", "\r") else text


def _ascii_names(recording: Recording, width: int | None = None) -> tuple[str, ...]:
    """Letters lose their accents, and names that a cut makes equal get a number."""
    plain = (unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode() for name in recording.channels)
    names = tuple(name.strip()[:width].strip() or "EEG" for name in plain)
    return names if distinct_names(names) == names else distinct_names(name[: width and width - 5] for name in names)


def _write_fif(recording: Recording, path: Path) -> list[str]:
    if recording.length * len(recording.channels) * 8 > 2e9:
        raise NeurobisimError(f"{recording.name}: is too long for one FIF file of 2 GB. Export it as .bdf.")
    replace(recording, channels=_ascii_names(recording)).to_mne().save(path, fmt="double", verbose="error")
    return []


def _write_edf(recording: Recording, path: Path) -> list[str]:
    import edfio

    wide, sfreq = path.suffix.lower() == ".bdf", recording.sfreq
    seconds = next((s for s in (1, 2, 4, 5, 10, 100) if abs(s * sfreq - round(s * sfreq)) < 1e-6), None)
    if seconds is None:
        raise NeurobisimError(f"{recording.name}: EDF cannot hold a rate of {sfreq:g} Hz. Export it as .fif.")
    rows, notes = recording.filled(), recording.annotations()
    if padding := -len(rows) % round(seconds * sfreq):
        notes.append((len(rows) / sfreq, padding / sfreq, LOST))
    signals, remarks = [], []
    for name, column, present in zip(_ascii_names(recording, _EDF_LABEL), rows.T, recording.samples.T, strict=True):
        finite = present[np.isfinite(present)]
        low, high = (np.floor(finite.min()), np.floor(finite.max()) + 1) if len(finite) else (0.0, 1.0)
        if len(finite) < len(present):
            remarks.append(f"{name} holds NaN, which this format cannot. Export as .fif to keep it.")
        if not wide and (high - low) / 2**16 > _COARSE_STEP_UV:
            remarks.append(f"{name} has steps of {(high - low) / 2**16:.1f} uV in 16 bits. .bdf or .fif keep more.")
        data = np.clip(np.nan_to_num(np.append(column, np.zeros(padding))), low, high)
        signal = edfio.BdfSignal if wide else edfio.EdfSignal
        signals.append(
            signal(
                data,
                sfreq,
                label=name,
                transducer_type=rails_text(recording.rails)[:_EDF_REMARK],
                physical_dimension="uV",
                physical_range=(low, high),
            )
        )
    annotations = [edfio.EdfAnnotation(start, length or None, text) for start, length, text in notes]
    container: Any = edfio.Bdf if wide else edfio.Edf
    began = recording.began if recording.began and recording.began.year in YEARS else None
    when = {"recording": edfio.Recording(startdate=began.date()), "starttime": began.time()} if began else {}
    container(signals, data_record_duration=seconds, annotations=annotations, **when).write(path)
    return remarks


def _write_csv(recording: Recording, path: Path) -> list[str]:
    import polars as pl

    places = positions_of(np.arange(recording.n_samples), recording.gaps)
    at_row: dict[int, list[str]] = {}
    for marker in recording.markers:
        row = min(int(np.searchsorted(places, marker.position)), len(places) - 1)
        at_row.setdefault(row, []).append(spreadsheet_safe(wrapped(marker.name, IN_TABLES)))
    width = min(max(map(len, at_row.values()), default=1), _MARKER_COLUMNS)  # markers at one moment share a row
    columns = {
        (f"marker {index + 1}" if index else "marker"): [
            own[index] if index < len(own) else None for own in at_row.values()
        ]
        for index in range(width)
    }
    marks = pl.DataFrame({"row": list(at_row), **columns}, {"row": pl.Int64, **dict.fromkeys(columns, pl.String)})
    names = [spreadsheet_safe(f"{name} (uV)") for name in recording.channels]
    with path.open("wb") as stream:
        for start in range(0, recording.n_samples, _CSV_ROWS):
            part = slice(start, start + _CSV_ROWS)
            frame = pl.DataFrame({"time (s)": np.round(places[part] / recording.sfreq, 6)})
            frame = frame.hstack(pl.DataFrame(recording.samples[part], names, orient="row"))
            frame = frame.with_columns(row=pl.int_range(start, start + frame.height))
            frame.join(marks, "row", "left", maintain_order="left").drop("row").write_csv(
                stream, include_header=not start
            )
    return []


WRITERS: dict[str, Callable[[Recording, Path], list[str]]] = {
    ".fif": _write_fif,
    ".edf": _write_edf,
    ".bdf": _write_edf,
    ".csv": _write_csv,
}


def write_recording(recording: Recording, path: PathLike) -> list[str]:
    """Write in the format that the suffix names. Returns notes of what the format could not keep."""
    suffix = Path(path).suffix.lower()
    if suffix not in WRITERS:
        raise NeurobisimError(f"{path}: cannot write signal as {suffix or 'that'}. Use {', '.join(WRITERS)}.")
    if recording.is_scores:
        raise NeurobisimError(f"{recording.name}: holds focus scores and no EEG. Export it as .trits or .aut.")
    with replacing(path) as scratch:
        return WRITERS[suffix](recording, scratch)

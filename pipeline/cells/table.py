"""A session as a tidy table, with a row per window."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...devices.recording import Recording
from ...devices.store.export import spreadsheet_safe
from ...devices.store.reader import read_feedback
from ...models.cells import HIGH, SYMBOLS, Cells, from_text
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike, replacing
from ...models.helpers.phases import END_SUFFIX, Cues, phase_ends
from ..focus.spectra import Fault, Floats
from ..inputs.cropping import cues_of
from .encoded import Encoded
from .signal import TABLE_BANDS, Signal

if TYPE_CHECKING:
    import polars as pl

Columns = dict[str, NDArray[Any]]
SUFFIXES = (".csv", ".parquet")
_OF_USERS = ("path", "subject", "phase", "condition", "marker", "part", "channel")
TEXTS = (*_OF_USERS, "arm", "cell", "rejected", "inhibited", "against", "level", "band")
_OF_FEEDBACK = ("feedback", "rewarded", "threshold")


def window_columns(session: Encoded, unblind: bool = False, with_feedback: bool = True) -> Columns:
    """Missing numbers are NaN, and missing text is empty. Ready-made cells and scores have a row per cell."""
    signal, recording, start_s = session.signal, session.recording, session.start_s
    cells, step_s = session.cells, session.step_s
    hop_s = signal.hop_s if signal else step_s
    per_cell = round(step_s / hop_s)
    count = min(len(signal.faults), per_cell * len(cells)) if signal else len(cells)
    seconds, cell_of = np.arange(count) * hop_s, np.arange(count) // per_cell
    middles = start_s + seconds + (session.recipe.settings.window if signal else hop_s) / 2
    cues = cues_of(recording) if recording else [(start_s + time, name) for time, name in session.cues]
    phase, training = _phases(middles, recording, cues)
    is_readable = with_feedback and recording and recording.shown and (unblind or not recording.shown.blinded)
    for start, end in session.recipe.calibrating:
        training = training & ((middles < start) | (middles >= (end or np.inf)))
    return {
        "seconds": np.round(seconds, 6),
        "session_seconds": np.round(start_s + seconds, 6),
        "cell": np.full(count, "") if session.is_hidden else np.array(list(SYMBOLS))[cells[cell_of] + 1],
        "focus": session.focus[cell_of],
        "phase": phase,
        "training": training,
        **{name: column[:count] for name, column in _of_signal(signal, count, session.is_hidden).items()},
        **_of_feedback(recording if is_readable else None, start_s + seconds + session.recipe.settings.window, hop_s),
    }


def cells_in(columns: Columns) -> Cells:
    """For each window, the cell that it belongs to. A hidden one has no value."""
    return from_text("".join(symbol or "." for symbol in columns["cell"]))


def _phases(times: Floats, recording: Recording | None, cues: Cues) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The protocol's phases or, without those, the markers'. Only a protocol can say that a phase gave no feedback."""
    if recording and recording.shown and (phases := recording.shown.phases):
        at = np.searchsorted([phase.position / recording.sfreq for phase in phases], times, "right") - 1
        names, training = (np.array([getattr(phase, key) for phase in phases])[at] for key in ("name", "feedback"))
        if recording.shown.protocol:
            return names, training
    names = np.full(len(times), "", object)
    for (start, name), end in zip(cues, phase_ends(cues), strict=True):
        if not name.casefold().endswith(END_SUFFIX):
            names[slice(*np.searchsorted(times, [start, np.inf if end is None else end]))] = name
    return names, np.ones(len(times), bool)


def _of_signal(signal: Signal | None, count: int, is_hidden: bool) -> Columns:
    if signal is None:
        numbers = dict.fromkeys(("feature", *TABLE_BANDS, "usable_channels"), np.full(count, np.nan))
        return numbers | dict.fromkeys(("rejected", "inhibited"), np.full(count, ""))
    usable = np.count_nonzero(signal.faults == Fault.NONE, axis=1)
    counts = np.column_stack([np.count_nonzero(signal.faults == fault, axis=1) for fault in list(Fault)[1:]])
    causes = np.array([fault.name.lower() for fault in list(Fault)[1:]])[counts.argmax(axis=1)]
    causes = np.where(
        (signal.faults == Fault.MUSCLE).any(axis=1),
        Fault.MUSCLE.name.lower(),
        np.where(counts.any(axis=1), causes, "no value"),
    )
    return {
        "feature": signal.feature,
        **dict(zip(TABLE_BANDS, signal.bands.T, strict=True)),
        "usable_channels": usable.astype(float),
        "rejected": np.where(usable == 0 if is_hidden else np.isnan(signal.feature), causes, ""),
        "inhibited": signal.inhibited,
    }


def _of_feedback(recording: Recording | None, ends_s: Floats, hop_s: float) -> Columns:
    """The means of what was shown in the hop up to each window's end."""
    if recording is None:
        return dict.fromkeys(_OF_FEEDBACK, np.full(len(ends_s), np.nan))
    shown = read_feedback(Path(recording.name))
    last, first = (np.searchsorted(shown.position, (ends_s - back) * recording.sfreq + 0.5) for back in (0, hop_s))

    def means(values: Floats) -> Floats:
        known = np.isfinite(values) & shown.is_on
        totals, counts = (np.concatenate([[0], np.cumsum(part)]) for part in (np.where(known, values, 0), known))
        return np.asarray(
            (totals[last] - totals[first])
            / np.where(counts[last] > counts[first], counts[last] - counts[first], np.nan)
        )

    return dict(
        zip(
            _OF_FEEDBACK,
            map(means, (shown.value, (shown.value > HIGH).astype(np.float64), shown.threshold)),
            strict=True,
        )
    )


def as_frame(columns: dict[str, Any]) -> pl.DataFrame:
    """With null for what is missing."""
    import polars as pl

    def series(name: str, values: Any) -> pl.Series:
        if name in TEXTS:
            return pl.Series(name, [str(text) if text else None for text in values], pl.String)
        numbers = pl.Series(name, np.asarray(values))
        return numbers.fill_nan(None) if numbers.dtype.is_float() else numbers

    return pl.DataFrame([series(name, values) for name, values in columns.items()])


def check_table_name(path: PathLike | None) -> None:
    if path and Path(path).suffix.lower() not in SUFFIXES:
        raise NeurobisimError(f"{path}: name a table that ends in {' or '.join(SUFFIXES)}.")


def write_table(frame: pl.DataFrame, path: PathLike) -> None:
    """In a CSV file, users' text cannot run as a formula."""
    import polars as pl

    with replacing(path) as scratch:
        if Path(path).suffix.lower() == ".parquet":
            frame.write_parquet(packed := io.BytesIO())  # Polars would hide a full disk behind an error of its own
            scratch.write_bytes(packed.getbuffer())
            return
        for name in set(_OF_USERS).intersection(frame.columns):
            safe = {text: spreadsheet_safe(text) for text in frame[name].drop_nulls().unique()}
            frame = frame.with_columns(pl.col(name).replace(safe))
        frame.write_csv(scratch)

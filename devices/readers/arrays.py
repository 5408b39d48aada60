"""Signals that are already in memory: one array, or trials that were cut from a recording."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...models.helpers.errors import NeurobisimError
from ..recording import Marker, Recording, check_rate, check_size, gaps_between, marker_name, no_gaps
from . import brainflow_array
from .described import Described
from .eeg import Choice
from .options import ReadOptions
from .raw import described
from .scale import to_microvolts
from .triggers import trigger_events


def numbered(count: int) -> list[Described]:
    return [Described(str(number + 1)) for number in range(count)]


def as_rows(values: NDArray[Any]) -> NDArray[Any]:
    """With a row per sample, taking the longer side for time."""
    return max(np.atleast_2d(values), np.atleast_2d(values).T, key=len)


def one_after_another(trials: Sequence[NDArray[Any]], sfreq: float, notes: list[str]) -> list[int]:
    """Starts for trials whose times are not known."""
    if len(trials) > 1:
        notes.append("The trials have no times, so each starts at the next whole second.")
    seconds = np.cumsum([0, *(np.ceil((len(trial) - 1) / sfreq) for trial in trials[:-1])])
    return [round(second * sfreq) for second in seconds]


def from_array(
    values: NDArray[Any], sfreq: Any, name: str, options: ReadOptions, signals: Sequence[Described] = ()
) -> Recording:
    if values.ndim not in (1, 2) or values.dtype.kind not in "fiu" or not values.size:
        raise NeurobisimError(
            f"{name}: an array must hold real numbers, as channels by samples or samples by channels; this is "
            f"{values.dtype} of the shape {values.shape}. For trials, give mne.Epochs."
        )
    if not isinstance(sfreq, int | float | np.number):
        raise NeurobisimError(f"{name}: an array has no sampling rate. Give (array, rate), or sfreq=rate.")
    rows = as_rows(values)
    if not signals and brainflow_array.has_clock(rows):
        return brainflow_array.read(rows, float(sfreq), name, options)
    signals = signals if len(signals) == rows.shape[1] else numbered(rows.shape[1])
    return from_trials(name, "array", [rows], [0], float(sfreq), signals, options)


def starts_of(epochs: Any) -> NDArray[np.float64]:
    """In seconds. Events count the samples of the Raw that they were cut from, also after resampling."""
    return np.asarray(epochs.events[:, 0] / float(getattr(epochs, "_raw_sfreq", epochs.info["sfreq"])) + epochs.tmin)


def from_epochs(epochs: Any, name: str, options: ReadOptions, origin_s: float | None = None) -> Recording:
    """Each epoch stands at the time of its event. ``origin_s`` is where time begins, if not with the first."""
    trials, sfreq = list(epochs.get_data(verbose="error").transpose(0, 2, 1) * 1e6), float(epochs.info["sfreq"])
    if not trials:
        raise NeurobisimError(f"{name}: every epoch was dropped. See its drop_log.")
    starts, notes = np.round(starts_of(epochs) * sfreq).astype(int).tolist(), list[str]()
    if np.all(np.diff(epochs.events[:, 0]) == 1):  # as EpochsArray numbers them
        starts, origin_s = one_after_another(trials, sfreq, notes), None
    names = {code: text for text, code in epochs.event_id.items()}
    markers = [
        Marker(start - round(epochs.tmin * sfreq), marker_name(names.get(code, code)))
        for start, code in zip(starts, epochs.events[:, 2], strict=True)
    ]
    origin = None if origin_s is None else round(origin_s * sfreq)
    return from_trials(name, "epochs", trials, starts, sfreq, described(epochs), options, notes, markers, origin)


def from_trials(
    name: str,
    format: str,
    trials: Sequence[NDArray[Any]],
    starts: Sequence[int],
    sfreq: float,
    signals: Sequence[Described],
    options: ReadOptions,
    notes: Sequence[str] = (),
    markers: Sequence[Marker] = (),
    origin: int | None = None,
) -> Recording:
    """Each trial has a row per sample, and is put at its start, in samples. The time between trials is a gap.

    Where two overlap the earlier one counts. ``markers`` and ``origin`` are on the same clock as ``starts``.
    """
    check_rate(name, sfreq)
    check_size(name, sum(map(len, trials)), len(signals))
    first = end = min(starts) if origin is None else origin
    parts, places = [], []
    for index in np.argsort(starts, kind="stable"):
        skip, stop = max(0, end - starts[index]), starts[index] + len(trials[index])
        parts.append(trials[index][skip:])
        places.append((starts[index] + skip - first, stop - first))
        end = max(end, stop)
    rows = parts[0] if len(parts) == 1 else np.concatenate(parts)
    positions = np.concatenate([np.arange(*span) for span in places]) if len(parts) > 1 or places[0][0] else None
    choice, said = Choice(name, signals, options), list(notes)
    with np.errstate(over="ignore", invalid="ignore"):
        samples = choice.narrowed(np.array(rows[:, choice.required()], np.float32, order="C"))
    said += to_microvolts(name, samples, sfreq, choice.units, options) + choice.notes
    found = [Marker(position - first, text) for position, text in markers if first <= position < end]
    for index, text in trigger_events([signal.name for signal in signals], lambda column: rows[:, column], said):
        found.append(Marker(index if positions is None else int(positions[index]), text))
    gaps = no_gaps() if positions is None else gaps_between(positions)
    return Recording(
        samples, sfreq, name=name, format=format, gaps=gaps, markers=tuple(sorted(found)), notes=tuple(said),
        **choice.fields(),
    )  # fmt: skip

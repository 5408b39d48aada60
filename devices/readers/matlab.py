"""MATLAB files: FieldTrip's raw structure, or a plain matrix."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.words import some
from ..recording import Marker, Recording, marker_name
from .arrays import as_rows, from_trials, numbered, one_after_another
from .described import Described
from .mat_size import is_hdf5
from .options import ReadOptions
from .pace import nominal_rate, rows_per_second

_RATE = re.compile(r"(fs|sr|srate|sfreq|fsample|rate|sampl(e|ing)_?(rate|freq\w*))(_?hz)?", re.I)
_TIME = re.compile(r"t|times?|time_?stamps?", re.I)
_LABELS = re.compile(r"labels?|ch(an(nel)?)?s?_?(names?|labels?)?|electrodes?", re.I)
_FEWEST_SAMPLES, _DEPTH = 60, 3


def _flattened(node: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every variable, and every field of a structure, by its dotted name."""
    for key, value in node.items():
        yield prefix + key, value
        if isinstance(value, dict) and prefix.count(".") < _DEPTH and key != "cfg":
            yield from _flattened(value, f"{prefix}{key}.")


def _named(variables: dict[str, Any], pattern: re.Pattern[str]) -> list[Any]:
    return [value for name, value in variables.items() if pattern.fullmatch(name.rpartition(".")[2])]


def _is_signal(name: str, value: Any) -> bool:
    is_numbers = isinstance(value, np.ndarray) and value.dtype.kind in "fiu" and value.ndim in (1, 2)
    return is_numbers and max(value.shape) >= _FEWEST_SAMPLES and not _TIME.fullmatch(name.rpartition(".")[2])


def _choose(file: Path, variables: dict[str, Any], wanted: str | None) -> Any:
    structures = {n: v for n, v in variables.items() if isinstance(v, dict) and {"trial", "label"} <= v.keys()}
    matrices = {name: value for name, value in variables.items() if _is_signal(name, value)}
    if wanted is None:
        largest = max((value.size for value in matrices.values()), default=0)
        found = structures or {name: value for name, value in matrices.items() if 2 * value.size > largest}
    else:
        found = {name: value for name, value in (matrices | structures).items() if name == wanted}
    if len(found) == 1:
        return next(iter(found.values()))
    if names := some([*structures, *matrices], 12):
        cause = "holds several variables that may be EEG" if found else f"has no variable {wanted!r} of signals"
        raise NeurobisimError(f"{file}: {cause}. Choose one with --stream: {names}.")
    raise NeurobisimError(
        f"{file}: is a MATLAB file with neither a FieldTrip structure nor a matrix of samples by channels. "
        f"It holds {', '.join(name for name in variables if not name.startswith('__'))[:200] or 'nothing'}."
    )


def _plain(value: Any) -> Any:
    """As pymatreader has it: cells are lists, and an array of structures is a structure of lists."""
    if isinstance(value, dict):
        return {key: _plain(own) for key, own in value.items()}
    if not (isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object)):
        return value
    cells = [_plain(own) for own in (value if isinstance(value, list) else value.flat)]
    is_structures = cells and all(isinstance(own, dict) and own.keys() == cells[0].keys() for own in cells)
    return {key: [own[key] for own in cells] for key in cells[0]} if is_structures else cells


def _variables(file: Path) -> dict[str, Any]:
    if is_hdf5(file):
        from pymatreader import read_mat

        return dict(read_mat(file))
    from scipy.io import loadmat

    return dict(_plain(loadmat(file, simplify_cells=True)))


def read(file: Path, options: ReadOptions) -> Recording:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            variables = dict(_flattened(_variables(file)))
        chosen = _choose(file, variables, options.stream)
        return (
            _fieldtrip(file, chosen, options) if isinstance(chosen, dict) else _matrix(file, chosen, variables, options)
        )
    except (NeurobisimError, MemoryError):
        raise
    except Exception as error:  # its readers raise many types on damaged files
        raise NeurobisimError(f"{file}: is a damaged or unusual MATLAB file ({str(error)[:120]}).") from error


def _texts(value: Any) -> list[str]:
    return [text.strip() for text in np.ravel(np.array(value, object)) if isinstance(text, str)]


def _rate(file: Path, stated: list[Any], times: list[Any], options: ReadOptions, notes: list[str]) -> float:
    if options.sfreq:
        return options.sfreq
    if rates := [rate for rate in stated if isinstance(rate, int | float | np.number) and rate > 0]:
        return float(rates[0])
    for stamps in (np.asarray(time, np.float64) for time in times):
        if (pace := rows_per_second(stamps)) and pace != 1:
            sfreq = nominal_rate(pace, stamps) if pace > 10 else nominal_rate(1000 * pace, stamps / 1000)
            notes.append(f"The file states no rate; {sfreq:g} Hz is taken from its times (--sfreq overrides).")
            return sfreq
    raise NeurobisimError(f"{file}: does not tell its sampling rate. Give --sfreq.")


def _matrix(file: Path, values: NDArray[Any], variables: dict[str, Any], options: ReadOptions) -> Recording:
    rows, notes = as_rows(values), list[str]()
    times = [time for time in _named(variables, _TIME) if np.shape(time) == (len(rows),)]
    sfreq = _rate(file, _named(variables, _RATE), times, options, notes)
    labels = (names for names in map(_texts, _named(variables, _LABELS)) if len(names) == rows.shape[1])
    signals = list(map(Described, next(labels, []))) or numbered(rows.shape[1])
    if events := [name for name in variables if re.search(r"(^|\.)(events?|markers?|trig\w*)$", name, re.I)]:
        notes.append(f"Markers are not read from {', '.join(events)}.")
    return from_trials(str(file), "matlab", [rows], [0], sfreq, signals, options, notes)


def _fieldtrip(file: Path, data: dict[str, Any], options: ReadOptions) -> Recording:
    names, notes = _texts(data["label"]), list[str]()
    cells = data["trial"] if isinstance(data["trial"], list) or np.ndim(data["trial"]) == 3 else [data["trial"]]
    trials = [np.reshape(trial, (len(names), -1)).T for trial in cells]
    times = [data["time"][0] if isinstance(data["time"], list) else data["time"]] if "time" in data else []
    sfreq = _rate(file, [data.get("fsample")], times, options, notes)
    spans = np.reshape(data.get("sampleinfo", []), (-1, 2))
    starts = [int(first) - 1 for first, _ in spans]
    if len(starts) != len(trials):
        starts = one_after_another(trials, sfreq, notes)
    header = data["hdr"] if isinstance(data.get("hdr"), dict) else {}
    kinds, units = (
        dict(zip(_texts(header.get("label")), _texts(header.get(key)), strict=False))
        for key in ("chantype", "chanunit")
    )
    signals = [Described(name, kinds.get(name, "").replace("unknown", ""), units.get(name, "")) for name in names]
    events = data["cfg"].get("event") if isinstance(data.get("cfg"), dict) else None
    markers = _markers(events) if isinstance(events, dict) and len(spans) == len(trials) else []
    if events and not markers:
        notes.append("Its events cannot be placed in time, so they are not markers.")
    return from_trials(str(file), "fieldtrip", trials, starts, sfreq, signals, options, notes, markers)


def _markers(events: dict[str, Any]) -> list[Marker]:
    samples, values, kinds = (
        field if isinstance(field := events.get(key), list) else [field] for key in ("sample", "value", "type")
    )
    return [
        Marker(int(sample) - 1, marker_name(value if value is not None and np.size(value) == 1 else kind))
        for sample, value, kind in zip(samples, values, kinds, strict=False)
        if isinstance(sample, int | float | np.number)
    ]

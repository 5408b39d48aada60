"""A user's own processing: a function of a Raw, found by its name and applied to a recording."""

from __future__ import annotations

import importlib
import os
import re
import runpy
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...devices.readers import ReadOptions
from ...models.budget import Budget
from ...models.helpers.errors import NeurobisimError
from .loading import Input, is_array, is_epochs, is_raw, load

Processing = Callable[[Any], Any]
"""It gets a Raw of its own. It returns a Raw, Epochs or an array, or changes the Raw and returns nothing."""
UNCHANGED = "The function returned nothing and left its Raw as it was. Does it work on a copy?"
_NAMED = re.compile(r"(.+\.py|[^\W\d][\w.]*):([^\W\d]\w*)")


def names_a_function(text: str) -> bool:
    return bool(_NAMED.fullmatch(text)) and not os.path.exists(text)


def function_named(text: str) -> Processing:
    """From ``file.py:name`` or ``module:name``. This runs that file or module, as the user asks."""
    if not (found := _NAMED.fullmatch(text)):
        raise NeurobisimError(f"{text}: name a function as FILE.py:NAME or MODULE:NAME.")
    where, is_file = found[1], found[1].endswith(".py")
    sys.path.append(str(Path(where).absolute().parent if is_file else Path.cwd()))
    try:
        function = (runpy.run_path(where) if is_file else vars(importlib.import_module(where))).get(found[2])
    except SystemExit as error:
        raise NeurobisimError(
            f'{where}: exits as it is loaded, so nothing was judged. Put that under `if __name__ == "__main__":`.'
        ) from error
    except Exception as error:
        raise NeurobisimError(f"{where}: cannot be loaded ({cause_of(error)}).") from error
    if not callable(function):
        raise NeurobisimError(f"{where}: has no function {found[2]}.")

    def reporting(raw: Any) -> Any:
        try:
            return function(raw)
        except (Exception, SystemExit) as error:
            raise NeurobisimError(f"{text} raised {cause_of(error)}") from error

    reporting.__name__ = text
    return reporting


def cause_of(error: BaseException) -> str:
    first = (str(error).strip().splitlines() or [""])[0][:300]
    return first if isinstance(error, NeurobisimError) else f"{type(error).__name__}: {first}"


def name_of(function: Processing) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def raw_for(source: Any, found: Input) -> Any:
    """A Raw that a function may change: a copy of the caller's own, with all its channels, or one of the EEG."""
    if is_raw(source):
        return source.copy().load_data(verbose="error")
    if found.eeg is None:
        raise NeurobisimError(f"{found.name}: holds no EEG to give to a function.")
    return found.eeg.to_mne()


def output_of(returned: Any, raw: Any, before: Input, name: str, reading: ReadOptions) -> Input:
    """What a function made of ``raw``. An array of the same size keeps the names, the rate and the gaps."""
    shape = (len(raw.ch_names), int(raw.n_times))
    if isinstance(returned, np.ndarray) and returned.shape in (shape, shape[::-1]):
        import mne

        values = returned if returned.shape == shape else returned.T
        returned = mne.io.RawArray(values, raw.info, raw.first_samp, verbose="error")
        notes, offset = raw.annotations, 0 if raw.annotations.orig_time else raw.first_time
        returned.set_annotations(
            mne.Annotations(notes.onset - offset, notes.duration, notes.description, notes.orig_time)
        )
    elif isinstance(returned, np.ndarray) and raw.n_times not in returned.shape:
        raise NeurobisimError(
            f"{name}: returned an array of the shape {returned.shape} for one of {shape}. "
            "Return a Raw, or (array, rate)."
        )
    found = _counterpart(raw if returned is None else returned, raw, before, name, reading)
    old, new = before.eeg, found.eeg
    if (
        returned is None
        and old
        and new
        and old.samples.shape == new.samples.shape
        and np.allclose(old.samples, new.samples, 1e-6, equal_nan=True)
    ):
        return replace(found, content=replace(new, notes=(*new.notes, UNCHANGED)))
    return found


def _counterpart(value: Any, source: Any, before: Input, name: str, reading: ReadOptions) -> Input:
    """Epochs are put on the clock of ``source``, and an array takes its rate and its channels' names."""
    if is_epochs(value):
        from ...devices.readers.arrays import from_epochs, starts_of

        origin_s = float(starts_of(source).min()) if is_epochs(source) else source.first_time if is_raw(source) else 0.0
        return Input(name, from_epochs(value, name, reading.for_mne(), origin_s))
    if is_array(value) and before.eeg:
        from ...devices.readers.arrays import from_array
        from ...devices.readers.raw import described

        values, sfreq = value if isinstance(value, tuple) else (value, reading.sfreq or before.eeg.sfreq)
        signals = [replace(one, unit="") for one in described(source)] if is_raw(source) else []
        return Input(name, from_array(values, sfreq, name, reading, signals))
    found = load(value, reading, Budget(), name)
    return replace(found, name=name) if found.eeg and found.name == before.name else found


def changed_input(after: Any, source: Any, before: Input, reading: ReadOptions) -> Input:
    """``after`` is an input, or a function to apply to ``source``, from which ``before`` was read."""
    if not callable(after):
        return _counterpart(after, source, before, "after", reading)
    raw = raw_for(source, before)
    return output_of(after(raw), raw, before, name_of(after), reading)

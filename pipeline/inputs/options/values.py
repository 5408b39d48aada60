"""The forms in which callers may give values, and the parsers of those that are written in several."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from ....devices.recording import Recording
from ....models.helpers.errors import NeurobisimError, one_of
from ....models.helpers.files import PathLike
from ....models.helpers.words import split_outside_brackets
from ...focus.bands import Band, BandForm
from ...focus.calibration import Calibration
from ...focus.decoders.artifacts import MUSCLE
from ...focus.decoders.registry import BUILT_IN, FORMS, added_metrics


class MneLike(Protocol):
    """An `mne.io.Raw` or `mne.Epochs`, named without importing MNE."""

    @property
    def ch_names(self) -> Any: ...

    @property
    def times(self) -> Any: ...


SignalLike = MneLike | np.ndarray | tuple[np.ndarray, float]


Names = str | Collection[str]
SpanLike = str | Sequence[float | str | None]
RecordingLike = PathLike | Recording | SignalLike
BaselineLike = RecordingLike | Calibration | SpanLike | Sequence[RecordingLike | SpanLike]


def names_in(value: Any) -> tuple[str, ...]:
    """Names from a comma-separated string or a list of such. Commas within brackets part nothing."""
    if not isinstance(value, str | list | tuple | set | frozenset):
        raise NeurobisimError(f"expected names, not {value!r}.")
    texts = [value] if isinstance(value, str) else value
    names = (name for text in texts for name in split_outside_brackets(str(text), ","))
    return tuple(dict.fromkeys(filter(None, names)))


def metric_names(value: Any) -> tuple[str, ...]:
    return tuple(map(_metric_name, names_in(value) or [value]))


def _metric_name(name: Any) -> str:
    plain = str(name).lower().replace(" ", "")
    if name in tuple(BUILT_IN) or BandForm.parse(plain):
        return plain
    return str(one_of("metric", name, (*FORMS, *added_metrics())))


def inhibit_names(value: Any) -> tuple[str, ...]:
    """``none`` asks for none, where a live session would have the one for muscle."""
    names = tuple(name.lower() for name in names_in(value) if name.lower() != "none")
    if any(Band.parse(name).is_relative for name in names if name != MUSCLE):
        raise NeurobisimError("--inhibit takes muscle, or a band with fixed edges such as theta or 22-30.")
    return names


def channel_names(value: Any) -> tuple[str, ...] | None:
    return names_in(value) or None


def band_edges(value: Any) -> tuple[float, float]:
    try:
        low, high = map(float, re.split(r"[-,:]", value) if isinstance(value, str) else value)
    except (TypeError, ValueError):
        low = high = math.nan
    if not 0 < low < high <= 100:
        raise NeurobisimError(f"--band must be LOW-HIGH in hertz, above 0 and up to 100, such as 4-30; not {value!r}.")
    return low, high


def label_map(value: Any) -> dict[str, str]:
    if isinstance(value, Mapping):
        return {str(old): str(new) for old, new in value.items()}
    pairs = [text.rpartition("=") for text in names_in(value)]
    if not all(old and new for old, _, new in pairs):
        raise NeurobisimError(f"--rename takes OLD=NEW, not {value!r}.")
    return {old.strip(): new.strip() for old, _, new in pairs}

"""Markers from a channel that holds a code while something happens."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..recording import marker_name

_NAME = re.compile(
    r"(eeg.)?((event.?)?markers?(.?value.?int|.?hardware)?|trig(gers?)?|events?(.?(id|code))?|sti|stim(ulus)?)"
    r".?(\d*|channel|\[.*)",
    re.I,
)
_MOST_CHANGES = 0.2
"""Of the samples. A channel that changes more often is a measurement."""
_FEW_CHANGES = 4


def is_trigger(name: str, kind: str = "") -> bool:
    return bool(_NAME.fullmatch(name.strip()) or _NAME.fullmatch(kind.strip()))


def events_on(name: str, values: NDArray[Any], notes: list[str]) -> list[tuple[int, str]]:
    """Each change to a code other than 0. What a channel holds from the start is its resting level."""
    codes = np.nan_to_num(values)
    if np.count_nonzero(np.diff(codes)) > max(_MOST_CHANGES * len(codes), _FEW_CHANGES):
        notes.append(f"{name} changes all the time, so it gives no markers.")
        return []
    found = np.flatnonzero((codes[1:] != codes[:-1]) & (codes[1:] != 0)) + 1
    return [(int(index), marker_name(codes[index])) for index in found]


def trigger_events(
    names: Sequence[str], codes_of: Callable[[int], NDArray[Any]], notes: list[str]
) -> list[tuple[int, str]]:
    """Of all the channels that are named for markers."""
    triggers = ((index, name) for index, name in enumerate(names) if is_trigger(name))
    return [event for index, name in triggers for event in events_on(name, codes_of(index), notes)]


def outside_note(count: int) -> list[str]:
    return [f"{count:,} markers lie outside the time of the EEG, and were left out."] if count else []

"""What a stream of Lab Streaming Layer really holds, whether it is live or in an XDF file.

Senders declare types, rates and units that are not true, so what a stream does wins over what it says.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..channels import channel_key, is_numbered, is_other_signal, numbered_names
from ..loss import Stamps
from ..recording import Samples, check_rate, marker_name
from .described import Described
from .eeg import SENSORS, Choice
from .options import ReadOptions
from .pace import MUSE_RATE, mean_pace, settled_rate, straightened_note
from .triggers import events_on, is_trigger

_UNICORN = (17, 250, 8)
"""Its combined stream: the channels, the rate, and how many are EEG."""
_MUSE = {"tp9", "af7", "af8", "tp10"}
_MOST_CODES = 0.2


@dataclass(frozen=True)
class Declared:
    """What a stream says of itself."""

    name: str
    kind: str
    source_id: str
    sfreq: float
    is_text: bool
    signals: tuple[Described, ...]

    @classmethod
    def of(
        cls, name: str, kind: str, source_id: str, sfreq: float, is_text: bool, channels: Sequence[Sequence[str]]
    ) -> Declared:
        """``channels`` has each one's label, type and unit, or empty text."""
        named = zip(channels, numbered_names(len(channels)), strict=True)
        signals = tuple(Described(marker_name(label) or number, own, unit) for (label, own, unit), number in named)
        return cls(name, kind.strip().lower(), source_id, sfreq, is_text, signals)

    @property
    def is_markers(self) -> bool:
        return (
            "marker" in self.kind
            or "annotation" in self.kind
            or is_trigger(self.kind)
            or (self.is_text and not self.sfreq)
        )

    @property
    def may_be_codes(self) -> bool:
        """OpenBCI's GUI types its markers as EEG, at the board's rate."""
        return self.kind == "eeg" and len(self.signals) == 1 and is_numbered(self.signals[0].name)

    @property
    def may_be_eeg(self) -> bool:
        return not (self.is_text or self.is_markers or is_other_signal(self.kind))

    def __str__(self) -> str:
        return f"{self.name!r} ({', '.join(filter(None, [self.kind, self.source_id]))})"


def fitting(streams: Sequence[Declared], wanted: str | int | None) -> list[int]:
    """Those that the user may mean by a name, the start of one, or a source id. EEG is preferred."""
    found = list(range(len(streams)))
    if wanted is not None:
        key = str(wanted).casefold()
        whole = [at for at in found if key in (streams[at].name.casefold(), streams[at].source_id.casefold())]
        found = whole or [at for at in found if streams[at].name.casefold().startswith(key)]
    signals = [at for at in found if streams[at].may_be_eeg]
    return [at for at in signals if streams[at].kind == "eeg"] or signals or ([] if wanted is None else found)


@dataclass(frozen=True, eq=False)
class Judged:
    """``samples`` has the chosen columns, not yet in microvolts. Without ``is_timed``, stamps cannot show a loss."""

    choice: Choice
    samples: Samples
    sfreq: float
    is_timed: bool
    notes: list[str]


def judged(source: str, stream: Declared, rows: NDArray[Any], stamps: Stamps, options: ReadOptions) -> Judged:
    """Which channels are EEG, and at what rate, going by these samples if there are any. Raises if none is."""
    signals, notes = list(stream.signals), list[str]()
    if (len(signals), stream.sfreq) == _UNICORN[:2] and all(is_numbered(one.name) for one in signals) and not len(rows):
        signals[_UNICORN[2] :] = [replace(one, fault=SENSORS) for one in signals[_UNICORN[2] :]]
    choice = Choice(source, signals, options)
    with np.errstate(over="ignore", invalid="ignore"):
        samples = np.ascontiguousarray(rows[:, choice.required("Or choose another --stream.")], np.float32)
    if stream.may_be_codes and len(rows) and not options.channels and _are_codes(samples):
        choice = Choice(source, [replace(signals[0], fault="it holds only markers")], options)
        choice.required("Or choose another --stream.")
    samples = choice.narrowed(samples) if len(rows) else samples
    is_muse = stream.sfreq == MUSE_RATE and {channel_key(one.name) for one in signals} >= _MUSE and len(signals) < 9
    if is_muse and len(stamps) > MUSE_RATE and (note := straightened_note(mean_pace(stamps), stamps)):
        return Judged(choice, samples, options.sfreq or MUSE_RATE, False, [note, *choice.notes])
    sfreq = (
        settled_rate(stream.sfreq or 1, stamps, options.sfreq, notes)
        if stream.sfreq or len(stamps)
        else options.sfreq or 0
    )
    check_rate(source, sfreq)
    return Judged(choice, samples, sfreq, True, notes + choice.notes)


def _are_codes(values: NDArray[Any]) -> bool:
    return bool(np.count_nonzero(values) <= _MOST_CODES * values.size)


def markers_in(stream: Declared, rows: Any, notes: list[str]) -> list[tuple[int, str]]:
    """The index and name of each, of a marker stream or on another's trigger channels."""
    if stream.is_text:
        names = list(map(_joined, rows)) if stream.is_markers else []
        changes = enumerate(zip(names, ["", *names], strict=False))
        return [(at, name) for at, (name, old) in changes if name and not (stream.sfreq and name in ("0", old))]
    if "annotation" in stream.kind:  # a channel for each name
        return [(int(at), stream.signals[column].name) for at, column in np.argwhere(np.nan_to_num(rows))]
    if not stream.sfreq:
        return [(at, _joined(row)) for at, row in enumerate(rows) if stream.is_markers and np.any(row)]
    is_all, found = stream.is_markers or (stream.may_be_codes and _are_codes(rows)), []
    for column, signal in enumerate(stream.signals):
        if is_all or is_trigger(signal.name, signal.kind):
            codes = rows[:, column]
            resting = 0 if is_all and not np.all(codes) else codes[0]
            found += [(at - 1, name) for at, name in events_on(signal.name, np.append([resting], codes), notes)]
    return found


def _joined(row: Any) -> str:
    parts = (part.decode(errors="replace") if isinstance(part, bytes) else part for part in row)
    return marker_name(" ".join(map(marker_name, parts)))

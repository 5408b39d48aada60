"""Parts of a session, named by times or markers. Live and offline work find them by the same rule."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence, Sized
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

from ...models.errors import NeurobisimError
from ...models.words import some

Span = tuple[float, float | None]
"""Start and end in seconds. No end means the session's own."""

Point = float | str | None
"""Seconds, a marker's name, or the session's own start or end."""

Cues = Sequence[tuple[float, str]]
"""Markers as seconds and name, in order."""

END_SUFFIX = " end"
_SECONDS = re.compile(r"\d{1,12}\.?\d*|\.\d+")


@dataclass(frozen=True)
class SpanRequest:
    """A span as the user wrote it: ``START:END``, or the name of the marker that starts a phase.

    Text with a colon may itself be a marker's name, so it can have both readings.
    """

    written: str | tuple[Any, ...]
    phase: str | None
    points: tuple[Point, Point] | None

    def __str__(self) -> str:
        return self.written if isinstance(self.written, str) else ":".join(f"{part or ''}" for part in self.written)

    def to_json(self) -> str | list[Any]:
        return self.written if isinstance(self.written, str) else list(self.written)

    @property
    def markers(self) -> set[str]:
        """The names, in lower case, that it looks for."""
        names = (*(self.points or ()), self.phase, self.phase and self.phase + END_SUFFIX)
        return {name.casefold() for name in names if isinstance(name, str)}

    def _start(self, cues: Cues) -> Point:
        is_phase = self.phase is not None and _time_of(self.phase, cues, 0) is not None
        return self.phase if is_phase or self.points is None else self.points[0]

    def is_by_times(self, cues: Cues) -> bool:
        """Whether it starts at a time, and not at a marker."""
        return not isinstance(self._start(cues), str)

    def count_starts(self, cues: Cues) -> int:
        """How many markers have the name that it starts at."""
        start = self._start(cues)
        return len({time for time, name in cues if isinstance(start, str) and name.casefold() == start.casefold()})

    def locate(self, cues: Cues) -> Span:
        """Its edges in seconds among these markers. An edge whose marker is not among them is infinite."""
        if self.phase and (self.points is None or _time_of(self.phase, cues, 0) is not None):
            phases = zip(cues, phase_ends(cues), strict=True)
            named = ((time, end) for (time, name), end in phases if name.casefold() == self.phase.casefold())
            return next(named, (math.inf, None))
        first, last = self.points or (None, None)
        start = _seconds(first, cues, 0) or 0.0
        return start, _seconds(last, cues, math.nextafter(start, math.inf))

    def resolve(self, cues: Cues, duration: float, source: str) -> Span:
        """As `locate`, in a session that is whole. Raises if a marker is absent or the span is empty."""
        start, end = self.locate(cues)
        if math.inf in (start, end):
            if self.points is None and ":" in str(self):
                raise unreadable_span(self.written)
            missing = self.points[start < math.inf] if self.points else self.phase
            known = some(dict.fromkeys(name for _, name in cues), 12) or "none"
            raise NeurobisimError(f"{source}: has no marker {missing!r} there. Its markers: {known}.")
        if start >= duration or (end is not None and end <= start):
            raise NeurobisimError(f"{source}: the span {self.written!r} is empty; the session lasts {duration:g} s.")
        return start, end


def phase_ends(cues: Cues) -> list[float | None]:
    """For each marker, where its phase ends: at the next marker ``NAME end``, or else at the next of any name."""
    ends: list[float | None] = []
    upcoming: dict[str, float] = {}
    following = None
    for time, together in groupby(reversed(cues), key=itemgetter(0)):
        names = [name.casefold() for _, name in together]
        upcoming |= dict.fromkeys(names, time)
        ends += [upcoming.get(name + END_SUFFIX) or following for name in names]
        following = time
    return ends[::-1]


def _time_of(name: str, cues: Cues, after: float) -> float | None:
    return next((time for time, cue in cues if cue.casefold() == name.casefold() and time >= after), None)


def _seconds(point: Point, cues: Cues, after: float) -> float | None:
    if not isinstance(point, str):
        return point
    return math.inf if (time := _time_of(point, cues, after)) is None else time


def _point(part: Any) -> Point:
    """``@`` before a marker's name tells it from a number."""
    text = "" if part is None else str(part).strip()
    return float(text) if _SECONDS.fullmatch(text) else text.removeprefix("@") or None


def unreadable_span(value: Any) -> NeurobisimError:
    return NeurobisimError(f"cannot read the span {value!r}. Write START:END in seconds or markers, such as 60:120.")


def parse_span(value: Any) -> SpanRequest | None:
    """From text, or a pair of seconds, markers or None. An empty value is no span."""
    if isinstance(value, SpanRequest):
        return value
    if isinstance(value, str) and ":" in value:
        first, last, *more = value.split(":")
        return SpanRequest(value, value, None if more else (_point(first), _point(last)))
    if isinstance(value, str) and isinstance(name := _point(value), str):
        return SpanRequest(value, name, None)
    if isinstance(value, list | tuple) and len(value) == 2:
        return SpanRequest(tuple(value), None, (_point(value[0]), _point(value[1])))
    if isinstance(value, Sized | int | None) and not value:
        return None
    raise unreadable_span(value)

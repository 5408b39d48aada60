"""Parts of a session, named by times or markers. Live and offline work find them by the same rule."""

from __future__ import annotations

import math
import re
from collections.abc import Sized
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from ....models.helpers.errors import NeurobisimError
from ....models.helpers.phases import END_SUFFIX, Cues, phase_ends
from ....models.helpers.words import some

Span = tuple[float, float | None]
"""Start and end in seconds. No end means the session's own."""

Point = float | str | None
"""Seconds, a marker's name, or the session's own start or end."""

_OF_PATTERNS = " A pattern of file names is for `group`; `compare` takes --baseline-a and --baseline-b."
_SECONDS = re.compile(r"\d{1,12}\.?\d*|\.\d+")
_CLOCK = r"(\d{1,6}(?::[0-5]\d){1,2}(?:\.\d+)?)"
_CLOCKS = re.compile(rf"{_CLOCK}?\s*(?:-|\N{{EN DASH}}|to)\s*{_CLOCK}?")


@dataclass(frozen=True)
class SpanRequest:
    """A span as the user wrote it: ``M:SS-M:SS``, ``START:END``, or the name of the marker that starts a phase.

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
        return not all(isinstance(part._start(cues), str) for part in self.parts(cues))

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

    def parts(self, cues: Cues) -> list[SpanRequest]:
        """Commas part several, unless a marker has the whole text for its name."""
        if not isinstance(self.written, str) or "," not in self.written or _time_of(self.written, cues, 0) is not None:
            return [self]
        return [span for text in self.written.split(",") if (span := parse_span(text.strip()))]

    def blocks(self, cues: Cues, duration: float, source: str) -> list[Span]:
        """As `resolve`, but a phase's name means every block of that name. They are in order, and do not overlap."""
        found = []
        for part in self.parts(cues):
            found.append(part.resolve(cues, duration, source))
            named = zip(cues, phase_ends(cues), strict=True) if part.phase else ()
            found += [(time, end) for (time, name), end in named if name.casefold() == str(part.phase).casefold()]
        blocks: list[Span] = []
        for start, end in sorted(found, key=itemgetter(0)):
            if blocks and start < (last := blocks[-1][1] or math.inf):
                blocks[-1] = (blocks[-1][0], end if (end or math.inf) > last else blocks[-1][1])
            elif start < duration:
                blocks.append((start, end))
        return blocks

    def resolve(self, cues: Cues, duration: float, source: str) -> Span:
        """As `locate`, in a session that is whole. Raises if a marker is absent or the span is empty."""
        start, end = self.locate(cues)
        if math.inf in (start, end):
            if self.points is None and ":" in str(self):
                raise unreadable_span(self.written)
            missing = self.points[start < math.inf] if self.points else self.phase
            known = some(dict.fromkeys(name for _, name in cues), 12) or "none"
            hint = _OF_PATTERNS if "*" in str(missing) else ""
            raise NeurobisimError(f"{source}: has no marker {missing!r} there. Its markers: {known}.{hint}")
        if start >= duration or (end is not None and end <= start):
            raise NeurobisimError(f"{source}: the span {self.written!r} is empty; the session lasts {duration:g} s.")
        return start, end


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
    return NeurobisimError(
        f"cannot read the span {value!r}. Write 1:00-2:00, or START:END in seconds or markers, such as 60:120."
    )


def parse_span(value: Any) -> SpanRequest | None:
    """From text, or a pair of seconds, markers or None. An empty value is no span."""
    if isinstance(value, SpanRequest):
        return value
    if isinstance(value, str) and (times := _CLOCKS.fullmatch(value.strip())) and any(times.groups()):
        first_s, last_s = (
            time and sum(float(n) * 60**at for at, n in enumerate(time.split(":")[::-1])) for time in times.groups()
        )
        return SpanRequest(value, value, (first_s, last_s))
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

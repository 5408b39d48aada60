"""Parts of a session, named by times or markers."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

from ..models.base import NeurobisimError

Span = tuple[float, float | None]
"""Start and end in seconds. No end means the session's own."""

END_SUFFIX = " end"
_SECONDS = re.compile(r"\d+\.?\d*|\.\d+")


def clock(seconds: float) -> str:
    """As 0:42 or 1:02:03, with hundredths only where they are needed."""
    whole, hundredths = divmod(round(seconds * 100), 100)
    minutes, second = divmod(whole, 60)
    head = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{head}:{second:02}" + (f".{hundredths:02}".rstrip("0") if hundredths else "")


def resolve_span(value: Any, cues: Sequence[tuple[float, str]], duration: float, source: str) -> Span:
    """``START:END``, each of them seconds, a marker or empty; or one marker, for the phase that it starts.

    ``@`` before a marker's name tells it from a number. A phase ends at the marker ``NAME end``, or else
    at the next marker.
    """

    def time_of(name: str, after: float) -> float | None:
        return next((time for time, cue in cues if cue.casefold() == name.casefold() and time >= after), None)

    def point(part: Any, after: float) -> float | None:
        text = "" if part is None else str(part).strip()
        if not text or _SECONDS.fullmatch(text):
            return float(text) if text else None
        if (time := time_of(text.removeprefix("@"), after)) is None:
            known = ", ".join(list(dict.fromkeys(name for _, name in cues))[:12]) or "none"
            raise NeurobisimError(f"{source}: has no marker {text.removeprefix('@')!r} there. Its markers: {known}.")
        return time

    name = str(value).strip().removeprefix("@")
    if isinstance(value, str) and (
        time_of(name, 0) is not None or (":" not in value and not _SECONDS.fullmatch(value))
    ):
        start = point(f"@{name}", 0) or 0.0
        end = time_of(name + END_SUFFIX, start) or next((time for time, _ in cues if time > start), None)
    else:
        parts = value.split(":") if isinstance(value, str) else value
        if not isinstance(parts, list | tuple) or len(parts) != 2:
            raise NeurobisimError(
                f"cannot read the span {value!r}. Write START:END in seconds or markers, such as 60:120."
            )
        start = point(parts[0], 0) or 0.0
        end = point(parts[1], math.nextafter(start, math.inf))
    if start >= duration or (end is not None and end <= start):
        raise NeurobisimError(f"{source}: the span {value!r} is empty; the session lasts {duration:g} s.")
    return start, end

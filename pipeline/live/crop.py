"""The part of a live session that gets cells, found as its markers arrive."""

from __future__ import annotations

import math
from collections.abc import Iterable

from ...models.helpers.phases import END_SUFFIX
from ..inputs.options.spans import SpanRequest, unreadable_span


def crop_note(request: SpanRequest | None, planned: Iterable[str]) -> str | None:
    """Offline, a phase runs to its end marker wherever that comes. Live, only a planned one can be waited for."""
    if request is None or request.phase is None or request.points is not None:
        return None
    end, names = request.phase + END_SUFFIX, set(map(str.casefold, planned))
    if end.casefold() in names:
        return None
    if ":" in request.phase and request.phase.casefold() not in names:
        raise unreadable_span(request.written)
    return (
        f"No marker {end!r} is planned, so --crop {request} ends at the next marker, whatever it is. If you will set "
        f"that marker yourself, write --crop '{request}:{end}'."
    )


class LiveCrop:
    """``start`` and ``end`` are positions, infinite until the marker that sets them is seen."""

    def __init__(self, request: SpanRequest | None, sfreq: float, planned: Iterable[str]) -> None:
        self._request, self._sfreq = request, sfreq
        self._cues: list[tuple[float, str]] = []
        """Those that have moved an edge."""
        self.start, self.end = self._locate([], planned)

    def _locate(self, new: list[tuple[float, str]], planned: Iterable[str]) -> tuple[float, float]:
        """A planned marker counts as one that lies infinitely far ahead."""
        if self._request is None:
            return 0, math.inf
        wanted = self._request.markers
        ahead = [(math.inf, name) for name in planned if name.casefold() in wanted] if wanted else []
        start, end = self._request.locate([*self._cues, *new, *ahead])
        return self._position(start), self._position(math.inf if end is None else end)

    def _position(self, seconds: float) -> float:
        return round(seconds * self._sfreq) if math.isfinite(seconds) else math.inf

    def see(self, position: int, name: str, planned: Iterable[str]) -> None:
        """Take a marker, given the names of those that are known to follow. An edge that is set stays."""
        if math.inf in (self.start, self.end):
            cue = (position / self._sfreq, name)
            edges = self._locate([cue], planned)
            if edges != (self.start, self.end):
                self._cues.append(cue)
                self.start, self.end = edges

    def next_edge(self, position: int) -> float:
        return min((edge for edge in (self.start, self.end) if edge > position), default=math.inf)

"""The parts of a recording that a user asks for."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

from ...devices.recording import Recording
from ...models.helpers.phases import Cues, undeclared, without
from .options.spans import Span, SpanRequest

SHORTEST_REMAINDER_S = 10.0
_AT_AN_END = 0.15
"""Of the whole. People take a while to settle before they rest."""


def cues_of(recording: Recording) -> list[tuple[float, str]]:
    return [(marker.position / recording.sfreq, marker.name) for marker in recording.markers]


def positions(recording: Recording, span: Span | None) -> tuple[int, int]:
    start, end = span or (0.0, None)
    stop = recording.length if end is None else min(recording.length, round(end * recording.sfreq))
    return round(min(start * recording.sfreq, stop)), stop


def _cues_for(recording: Recording, request: SpanRequest) -> Cues:
    cues = cues_of(recording)
    named = {name for part in request.parts(cues) for name in part.markers}
    return without(cues, undeclared(recording.asides, named))


def span_in(recording: Recording, request: SpanRequest | None, role: str = "") -> Span | None:
    return (
        request.resolve(_cues_for(recording, request), recording.duration, recording.name + role) if request else None
    )


def blocks_in(recording: Recording, request: SpanRequest, role: str = "") -> list[Span]:
    return request.blocks(_cues_for(recording, request), recording.duration, recording.name + role)


def repeats(cues: Cues, crop: SpanRequest | None) -> list[str]:
    """A note if it could start at more than one marker."""
    count = crop.count_starts(cues) if crop else 0
    return [f"--crop {crop} fits {count} places, and the first is used. For another, give seconds."] * (count > 1)


def remainder(blocks: Iterable[Span], first: float, stop: float) -> tuple[float, float] | None:
    """Of the seconds ``first:stop``, and counted from the first: what blocks leave that together open or close it."""
    inside = sorted((max(a, first), min(b or stop, stop)) for a, b in blocks if a < stop and (b or stop) > first)
    if not inside or any(later[0] > earlier[1] for earlier, later in pairwise(inside)):
        return None
    before, after = inside[0][0] - first, stop - inside[-1][1]
    if min(before, after) > _AT_AN_END * (stop - first) or max(before, after) < SHORTEST_REMAINDER_S:
        return None
    return (inside[-1][1] - first, stop - first) if before <= after else (0.0, before)

"""The parts of a recording that a user asks for."""

from __future__ import annotations

from ...devices.recording import Recording
from ...models.helpers.phases import Cues
from .options.spans import Span, SpanRequest


def cues_of(recording: Recording) -> list[tuple[float, str]]:
    return [(marker.position / recording.sfreq, marker.name) for marker in recording.markers]


def positions(recording: Recording, span: Span | None) -> tuple[int, int]:
    start, end = span or (0.0, None)
    stop = recording.length if end is None else min(recording.length, round(end * recording.sfreq))
    return round(min(start * recording.sfreq, stop)), stop


def span_in(recording: Recording, request: SpanRequest | None, role: str = "") -> Span | None:
    return request.resolve(cues_of(recording), recording.duration, recording.name + role) if request else None


def blocks_in(recording: Recording, request: SpanRequest, role: str = "") -> list[Span]:
    return request.blocks(cues_of(recording), recording.duration, recording.name + role)


def repeats(cues: Cues, crop: SpanRequest | None) -> list[str]:
    """A note if it could start at more than one marker."""
    count = crop.count_starts(cues) if crop else 0
    return [f"--crop {crop} fits {count} places, and the first is used. For another, give seconds."] * (count > 1)

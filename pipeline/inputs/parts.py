"""The parts of a recording that a user asks for."""

from __future__ import annotations

from ...devices.recording import Recording
from ..config.spans import Cues, Span, SpanRequest


def cues_of(recording: Recording) -> list[tuple[float, str]]:
    return [(marker.position / recording.sfreq, marker.name) for marker in recording.markers]


def positions(recording: Recording, span: Span | None) -> tuple[int, int]:
    start, end = span or (0.0, None)
    stop = recording.length if end is None else min(recording.length, round(end * recording.sfreq))
    return round(min(start * recording.sfreq, stop)), stop


def span_in(recording: Recording, request: SpanRequest | None, role: str = "") -> Span | None:
    return request.resolve(cues_of(recording), recording.duration, recording.name + role) if request else None


def repeats(cues: Cues, **requests: SpanRequest | None) -> list[str]:
    """A note for each option, by name, whose span could start at more than one marker."""
    counts = {option: request.count_starts(cues) for option, request in requests.items() if request}
    return [
        f"--{option} {requests[option]} fits {count} places, and the first is used. For another, give seconds."
        for option, count in counts.items()
        if count > 1
    ]

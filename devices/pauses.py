"""A session that was paused has two clocks: the recording's, and its own, which stops meanwhile."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..models.helpers.phases import END_SUFFIX
from ..models.helpers.words import clock
from .recording import Marker, Recording, gaps_between, positions_of

PAUSED = "session paused"
RESUMED = PAUSED + END_SUFFIX
"""The markers around a pause, by which any format keeps it."""
SEAM = 5
"""The lost samples that stand for a pause on the session's clock. They are too many for a window to bridge."""


class Pauses:
    """``spans`` are positions in the recording. The last has no end while it lasts."""

    def __init__(self, markers: Iterable[Marker] = ()) -> None:
        self.spans: list[tuple[int, float]] = []
        for position, name in markers:
            if name in (PAUSED, RESUMED):
                self.turn(name == PAUSED, position)

    @property
    def is_on(self) -> bool:
        return bool(self.spans) and math.isinf(self.spans[-1][1])

    def turn(self, on: bool, position: int) -> None:
        if on and not self.is_on:
            self.spans.append((position, math.inf))
        elif self.is_on and not on:
            self.spans[-1] = (self.spans[-1][0], position)

    def on_own_clock(self, position: int) -> int:
        """Of a position in the recording."""
        stopped = 0
        for start, stop in self.spans:
            if position < stop:
                return min(position, start) - stopped
            stopped += int(stop) - start - SEAM
        return position - stopped

    def in_recording(self, position: float) -> float:
        """Of a position on the session's clock. It is infinite if that must wait for a pause to end."""
        for start, stop in self.spans:
            if position > start:
                position = max(stop, position + stop - start - SEAM)
        return position

    def split(self, first: int, stop: int) -> Iterator[tuple[int, int, bool]]:
        """These positions of the recording, in runs that are paused or not."""
        edges = sorted({first, stop, *(int(at) for span in self.spans for at in span if first < at < stop)})
        for start, end in pairwise(edges):
            yield start, end, any(begun <= start < ended for begun, ended in self.spans)


def without_pauses(recording: Recording) -> Recording:
    """On the session's own clock, as everything but an export takes it."""
    if not (pauses := Pauses(recording.markers)).spans or not recording.has_signal or recording.is_scores:
        return recording
    positions = positions_of(np.arange(recording.n_samples), recording.gaps)
    shift, is_kept = np.zeros_like(positions), np.ones(len(positions), bool)
    for start, stop in pauses.spans:
        first, after = np.searchsorted(positions, [start, stop])
        is_kept[first:after] = False
        shift[after:] += int(min(stop, recording.length)) - start - SEAM
    markers = (Marker(pauses.on_own_clock(at), name) for at, name in recording.markers if name not in (PAUSED, RESUMED))
    paused_s = sum(min(stop, recording.length) - start for start, stop in pauses.spans) / recording.sfreq
    note = f"It was paused for {clock(round(paused_s))}, which its times leave out. An export has that EEG too."
    return replace(
        recording,
        samples=recording.samples[is_kept],
        gaps=gaps_between((positions - shift)[is_kept]),
        markers=tuple(markers),
        notes=(*recording.notes, note),
    )

"""Store what a stream brings, account for what it lost, and pass on each sample once its place in time is known."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....devices.boards.marker_clock import MarkerClock
from ....devices.boards.stream import Chunk, StreamInfo
from ....devices.recording import Marker, Samples
from ....devices.store.writer import SessionWriter
from ....devices.tracker import LossTracker
from ..events.view import LiveView

_BLOCKED = "Another program has locked the session file. Samples wait in memory until you close it or the session ends."


class PlacedSamples(NamedTuple):
    """Samples that follow each other, the stream's own markers that are due, and how many were lost after them."""

    rows: Samples
    markers: Iterable[Marker]
    lost: int


class Recorder:
    """``on_run`` is called under the writer's lock, so that what it stores is committed with the samples."""

    def __init__(
        self, info: StreamInfo, writer: SessionWriter, view: LiveView, on_run: Callable[[PlacedSamples], None]
    ) -> None:
        self._info, self._writer, self._view, self._on_run = info, writer, view, on_run
        self.tracker = LossTracker(info.sfreq, info.counter, info.smear, info.exact)
        self._marker_clock, self._passed = MarkerClock(info.sfreq), 0
        self._held, self._held_stamps = np.zeros((0, len(info.channels)), np.float32), np.zeros(0)
        self._row_markers: deque[tuple[int, str]] = deque()
        """Each with the index of its sample, until that has a place."""
        self._suspected: list[int] | None = None
        self._was_blocked, self._times_moved = False, 0

    @property
    def position(self) -> int:
        """The newest sample's place, as far as that can be told yet."""
        return self.tracker.position + self.tracker.held + (self._suspected[1] if self._suspected else 0)

    def take(self, chunk: Chunk, limit: float) -> bool:
        """Up to the limit. Returns whether that was reached."""
        tracker = self.tracker
        places = chunk.counts if self._info.exact else tracker.position + tracker.held + np.arange(len(chunk.counts))
        if kept := int(np.searchsorted(places, limit)):
            chunk = replace(chunk, samples=chunk.samples[:kept], stamps=chunk.stamps[:kept], counts=chunk.counts[:kept])
            self._held = np.concatenate([self._held, chunk.samples])
            self._held_stamps = np.concatenate([self._held_stamps, chunk.stamps])
            first = tracker.settled + tracker.held
            self._row_markers.extend((first + row, name) for row, name in chunk.row_markers if row < kept)
            self._marker_clock.expect(chunk.markers)
            with self._writer.lock:
                self._writer.add_samples(chunk)
                self._settle(tracker.push(chunk.stamps, chunk.counts, chunk.restarted))
        return bool(places[-1] + 1 >= limit)

    def finish(self) -> Iterable[Marker]:
        """Settle what is held. Returns the markers that lie past the last sample."""
        self._settle(self.tracker.flush())
        return self._marker_clock.due(is_last=True)

    def watch(self) -> None:
        if self._writer.times_moved != self._times_moved:
            self._times_moved, self._view.state.file = self._writer.times_moved, self._writer.path.name
            text = f"The session's file was deleted or moved. All of it is saved anew, as {self._writer.path}."
            self._view.publish("notice", text=text)
        if self._writer.is_blocked != self._was_blocked:
            self._was_blocked = self._writer.is_blocked
            self._view.publish("notice", text=_BLOCKED if self._was_blocked else "The session is being saved again.")

    def _settle(self, gaps: list[tuple[int, int]]) -> None:
        tracker, state = self.tracker, self._view.state
        done = tracker.settled + tracker.held - len(self._held)
        for index, lost in (*gaps, (tracker.settled, 0)):
            rows, self._held = np.split(self._held, [index - done])
            stamps, self._held_stamps = np.split(self._held_stamps, [index - done])
            self._marker_clock.see(self._passed, stamps)
            markers = list(self._marker_clock.due())
            while self._row_markers and self._row_markers[0][0] < index:
                at, name = self._row_markers.popleft()
                markers.append(Marker(self._passed + at - done, name))
            done, self._passed = index, self._passed + len(rows) + lost
            self._on_run(PlacedSamples(rows, markers, lost))
            if lost:
                self._writer.add("gaps", index, lost)
                state.gaps += 1
                state.lost_seconds += lost / self._info.sfreq
        suspected = [tracker.settled, lost] if (lost := tracker.suspected) else None
        if suspected != self._suspected:  # so that a crash cannot join the two sides of an unconfirmed gap
            self._writer.set("suspected_gap", suspected)
            self._suspected = suspected

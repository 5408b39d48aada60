"""Between the recorder and the timeline: samples that come during a pause are saved, and go no further."""

from __future__ import annotations

import numpy as np

from ...devices.boards.stream import StreamInfo
from ...devices.pauses import PAUSED, RESUMED, SEAM
from ...devices.recording import Samples
from ...devices.store.writer import Rows
from ..cells.coder import Coder
from ..focus.settings import Settings
from ..focus.spectra import Fault
from .events.view import LiveView
from .timeline import Timeline

MOST_PAUSE_S = 3600.0
"""A session that is paused for longer was forgotten, and ends."""


class Gate:
    """``position`` is how far the recording has passed it."""

    def __init__(self, info: StreamInfo, settings: Settings, timeline: Timeline, writer: Rows, view: LiveView) -> None:
        self._info, self._settings, self._timeline, self._writer, self._view = info, settings, timeline, writer, view
        self.pauses, self.position = timeline.pauses, 0
        self._watcher: Coder | None = None
        self._seams = 0

    def turn(self, on: bool, now: int) -> None:
        """``now`` is the recording's present, up to which a pause takes whatever is lost or still on its way."""
        if on == self.pauses.is_on:
            return
        position = max([self.position, *(int(stop) for _, stop in self.pauses.spans[-1:])]) if on else now
        self.pauses.turn(on, position)
        self._writer.add("markers", position, PAUSED if on else RESUMED)
        self._watcher = (
            Coder(self._info.name, self._info, self._settings, is_scoring=False, feedback_hz=5) if on else None
        )
        self._view.show_paused(on)

    def limit(self, end: float) -> float:
        """Where the recording ends, if the session does at this position of its own clock."""
        forgotten = self.pauses.spans[-1][0] + MOST_PAUSE_S * self._info.sfreq if self.pauses.is_on else np.inf
        return min(self.pauses.in_recording(end), forgotten)

    def take(self, rows: Samples, lost: int) -> None:
        """Samples, and how many were lost after them."""
        first, present = self.position, self.position + len(rows)
        for start, stop, is_paused in self.pauses.split(first, present + lost):
            own = rows[start - first : stop - first]
            if is_paused:
                self._watch(own)
                continue
            while self._seams < len(self.pauses.spans) and self.pauses.spans[self._seams][1] <= start:
                self._seams += 1
                self._timeline.skip(SEAM)
            self._timeline.take(own, np.zeros(len(own), bool))
            self._timeline.skip(stop - start - len(own))
        self.position = present + lost

    def _watch(self, rows: Samples) -> None:
        """So that the headset can be fitted again."""
        if self._watcher and (glances := self._watcher.glance(rows, np.zeros(len(rows), bool))):
            faults = dict(zip(self._watcher.channels, map(Fault, glances.faults[-1]), strict=True))
            self._view.show_faults(faults)

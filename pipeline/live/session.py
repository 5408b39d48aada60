"""The live loop: read, store, account for loss, and watch the link."""

from __future__ import annotations

import math
import os
import time
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from ...devices.boards.connect import Connection
from ...devices.boards.marker_clock import MarkerClock
from ...devices.boards.stream import Chunk
from ...devices.boards.stream import Source as StreamSource
from ...devices.recording import marker_name
from ...devices.store.guard import check_outputs
from ...devices.store.writer import SessionWriter, check_session_name
from ...devices.tracker import LossTracker
from ...models.errors import NeurobisimError
from ...models.files import PathLike
from ..answers.asking import answer
from ..config.declarations import ConnectionOptions
from ..config.keywords import LiveOptions, PairOptions
from ..config.option import declared
from ..config.options import Options
from ..config.signatures import takes
from ..encoding.coder import Coder
from ..encoding.systems import Source
from ..events.history import History
from ..events.monitor import Monitor
from ..events.senders import Outlets, osc_address, osc_sender
from ..events.view import Listener, LiveView, Subscription
from ..focus.spectra import Fault
from ..inputs.unused import unused_in_connecting
from ..results.comparison import Result
from ..training.design import design_of
from ..training.protocol import protocol_options
from .fitting import watch_fit
from .reference import final_status
from .setup import prepare
from .timeline import Timeline, stored_encoding

WATCHDOG_S = 5.0
SIGNAL_CHECK_S = 3.0
_RETRY_AFTER_S = 10.0
_STALE_S = 1.0
"""Boards deliver in bursts of up to half a second. Feedback older than this is withdrawn."""
_POLL_S = 0.005
_BLOCKED = "Another program has locked the session file. Samples wait in memory until you close it or the session ends."


class LiveSession:
    """One sitting, with feedback, stored as it happens.

    Call `run`; or enter it as a context and call `step` yourself. `mark`, `stop`, `state` and `subscribe` may be
    used from other threads.

    Examples
    --------
    >>> from neurobisim.pipeline import LiveSession
    >>> session = LiveSession("simulator", "session.nbs", course="low:2,high:2", speed=0, baseline_seconds=0)
    >>> cells = session.subscribe()
    >>> _ = session.run()
    >>> [event["cell"] for event in cells]
    ['-', '-', '+', '+']
    """

    @takes(LiveOptions)
    def __init__(
        self,
        board: str | int | StreamSource,
        output: PathLike,
        *,
        reference: Source | None = None,
        clock: Callable[[], float] = time.monotonic,
        **options: Unpack[LiveOptions],
    ) -> None:
        """Check the options and read the files that they name. Nothing is connected or written yet.

        Parameters
        ----------
        board : str or int
            A name from `neurobisim devices`, or a BrainFlow name or id.
        output : path
            The session file, `.nbs`.
        reference : any input of `compare`
            Compare with this as windows arrive. The final verdict is then in ``result``.
        clock : callable
            The time in seconds, for tests.
        """
        protocol = options.get("protocol")
        chosen = self._options = Options("live", options, LiveOptions, protocol_options(protocol) if protocol else None)
        check_session_name(output)
        check_outputs([output], (reference, *chosen.reads), chosen["overwrite"])
        self._osc = None if chosen["osc"] is None else osc_address(chosen["osc"])
        reach = chosen.among(declared(ConnectionOptions))
        self._source = Connection(str(board), **reach).source(chosen.reading) if isinstance(board, str | int) else board
        info = self._info = self._source.info
        self._limit = math.inf if chosen["seconds"] is None else max(1, round(chosen["seconds"] * info.sfreq))
        length_s = min(self._limit, info.length) / info.sfreq
        self._setup = prepare(info, chosen, reference, length_s)
        self._design = design_of(chosen, self._setup, Path(output), length_s, reference is not None)
        self.path, self.notes = Path(output), self._setup.notes + unused_in_connecting(info, chosen)
        self.result: Result | None = None
        """After the session, what `compare` says of it and the reference."""
        self._reference, self._clock = reference, clock
        self._tracker = LossTracker(info.sfreq, info.counter, info.smear, info.exact)
        self._held, self._held_stamps = np.zeros((0, len(info.channels)), np.float32), np.zeros(0)
        self._marks: deque[tuple[str, float | None]] = deque()
        self._marker_clock = MarkerClock(info.sfreq)
        self._stopping = self._is_checked = self._was_blocked = False
        self._suspected: list[int] | None = None
        self._outlets: Outlets | None = None
        self._view = LiveView(
            board=info.board, file=self.path.name, reference=None, calibration=None, lost_seconds=0.0, gaps=0
        )
        self._view.facts["settings"] = chosen.recorded(self._setup.settings)
        self._view.facts |= {
            "id": os.urandom(4).hex(),
            "stage": "fit",
            "waiting": False,
            "notes": self.notes,
            "summary": None,
        }
        self._history, self._monitor = History(), Monitor(info, self._setup.settings.max_ptp)
        self._is_open = False
        self._warm_up()

    def _warm_up(self) -> None:
        """Import and run everything once, so that the first window is as prompt as any."""
        coder = Coder("the board", self._info, self._setup.settings, is_scoring=False)
        size = math.ceil(self._setup.settings.window * self._info.sfreq) + 1
        coder.feed(np.ones((size, len(self._info.channels)), np.float32), np.zeros(size, bool))

    def mark(self, name: str, seconds: float | None = None) -> None:
        """Put a marker at the present moment, or at an earlier time, in seconds from the session's start."""
        if not marker_name(name):
            raise NeurobisimError("a marker needs a name.")
        if seconds is not None and not 0 <= seconds <= self._view.facts["seconds"] + _STALE_S:
            raise NeurobisimError(
                f"a marker's time must lie within the session, which has lasted {self._view.facts['seconds']:.1f} s."
            )
        self._marks.append((marker_name(name), seconds))

    def fit(self) -> bool:
        """Before `run`: watch the electrodes, saving nothing, until `start`. False if `stop` came first."""
        if math.isfinite(self._info.length) and not self._info.exact:  # the playback board cannot start again
            return True
        facts = self._view.facts
        self._source.open()
        facts |= {"status": "fitting", "waiting": True}
        try:
            watch_fit(
                self._source,
                self._setup.settings,
                self._view,
                self._monitor,
                lambda: self._stopping or not facts["waiting"],
            )
            self._is_open = not (self._stopping or self._info.exact)
        finally:
            facts["waiting"] = False
            if not self._is_open:
                self._source.close()
        if self._stopping:
            self._view.end()
            self._summarise("The session was not started, so nothing was saved.")
        return not self._stopping

    def start(self) -> None:
        """End `fit`."""
        self._view.facts["waiting"] = False

    def markers(self) -> list[dict[str, Any]]:
        """All so far, where `state` has the recent ones."""
        return list(self._history.markers)

    def signal(self) -> dict[str, Any]:
        """Recent ``traces`` and ``bands``. A session that may be a sham has none once feedback begins."""
        is_hidden = self._design.is_masked and self._view.facts["stage"] not in ("fit", "calibrate")
        return {"traces": [], "bands": {}} if is_hidden else self._monitor.snapshot()

    def stop(self) -> None:
        """End the session at the next step. Safe in a signal handler."""
        self._stopping = True

    def state(self) -> dict[str, Any]:
        """Feedback, recent cells and markers, electrodes, the phase and the reference, as JSON values."""
        return self._view.snapshot()

    def subscribe(self, *kinds: str) -> Subscription:
        """Events of the kinds ``cell`` (the default), ``feedback``, ``phase``, ``marker`` and ``notice``."""
        return self._view.subscribe(*(kinds or ("cell",)))

    def listening(self, listener: Listener) -> AbstractContextManager[None]:
        """Within this context, the loop itself calls a function with every event. That must never wait."""
        return self._view.listening(listener)

    def run(self) -> LiveSession:
        """Record until the session ends, and return it."""
        with self:
            while self.step():
                if math.isfinite(self._info.speed) or self._writer.is_behind:
                    time.sleep(_POLL_S)
        return self

    def __enter__(self) -> LiveSession:
        try:
            return self._begin()
        except NeurobisimError as error:
            self._summarise(str(error))
            raise

    def _begin(self) -> LiveSession:
        with ExitStack() as undo:
            undo.enter_context(self.listening(self._history))
            undo.callback(self._view.end)
            self._open_senders(undo)
            if not self._is_open:
                self._source.open()
            undo.callback(self._source.close)
            meta = {"encoding": stored_encoding(self._setup), "shown": self._design.stored}
            self._writer = SessionWriter(self.path, self._info, meta, self._options["overwrite"])
            undo.callback(self._writer.close)
            self._heard = self._withdrawn = self._retried = self._clock()
            self._timeline = Timeline(self._info, self._setup, self._design, self._writer, self._view)
            self._cleanup = undo.pop_all()
        self._view.facts["status"] = "running"
        return self

    def _open_senders(self, undo: ExitStack) -> None:
        if self._osc:
            undo.enter_context(self.listening(undo.enter_context(osc_sender(*self._osc))))
        if kind := self._options["outlets"]:
            self._outlets = Outlets(
                self._info,
                self._design.feedback_hz,
                kind == "eeg",
                self._options["network"],
                lambda: self._position_now() / self._info.sfreq,
            )
            undo.callback(self._outlets.close)
            undo.enter_context(self.listening(self._outlets))

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, *_: object) -> None:
        try:
            self._end(kind)
        except Exception as later:
            error = error or later
            raise
        finally:
            self._summarise(str(error) or "The session was interrupted." if error else None)

    def _summarise(self, error: str | None) -> None:
        facts, timeline = self._view.facts, getattr(self, "_timeline", None)
        summary = self._history.summary(facts["seconds"], timeline.coder.step_s if timeline else 1.0)
        path = str(self.path.absolute()) if timeline and self.path.exists() else None
        facts |= {"stage": "summary", "summary": summary | {"path": path, "error": error}}

    def _end(self, kind: type[BaseException] | None) -> None:
        with self._cleanup, self._writer.lock:
            self._take_marks()
            self._settle(self._tracker.flush())
            for marker in self._marker_clock.due(is_last=True):
                self._timeline.mark(*marker)
            self._timeline.finish()
            self._view.facts["seconds"] = self._tracker.position / self._info.sfreq
        if kind is None and not self._tracker.settled:
            self.path.unlink()
            raise NeurobisimError(f"no sample came from {self._info.board}, so nothing was saved. Check that it is on.")
        if kind is None and self._reference is not None:
            self.result = self._final_verdict(self._reference)
            self._view.facts["reference"] = final_status(self.result)

    def _final_verdict(self, reference: Source) -> Result:
        if not self._timeline.has_scored:
            raise NeurobisimError(f"{self.path}: is saved, but it ended before its first cell, so there is no verdict.")
        return answer((self.path, reference), "strong", Options("live", self._setup.final_options, PairOptions))

    def step(self) -> bool:
        """Take what has arrived. Returns False once the session is over."""
        self._writer.check()
        limit = min(self._limit, self._timeline.end)
        chunk = None if self._writer.is_behind and self._info.exact else self._source.read()
        now, is_past_limit = self._clock(), False
        if chunk is not None:
            self._heard = now
            is_past_limit = self._take(chunk, limit)
        self._take_marks()
        self._watch(now, chunk is not None)
        overdue = self._position_now() >= limit + (2 * _STALE_S * self._info.sfreq if chunk is None else math.inf)
        return not (self._stopping or self._source.finished or is_past_limit or overdue)

    def _take(self, chunk: Chunk, limit: float) -> bool:
        """Store and encode a chunk, up to the limit. Returns whether that was reached."""
        tracker = self._tracker
        places = chunk.counts if self._info.exact else tracker.position + tracker.held + np.arange(len(chunk.counts))
        if kept := int(np.searchsorted(places, limit)):
            chunk = replace(chunk, samples=chunk.samples[:kept], stamps=chunk.stamps[:kept], counts=chunk.counts[:kept])
            self._held = np.concatenate([self._held, chunk.samples])
            self._held_stamps = np.concatenate([self._held_stamps, chunk.stamps])
            self._monitor.add(chunk.samples)
            self._marker_clock.expect(chunk.markers)
            with self._writer.lock:
                self._writer.add_samples(chunk)
                self._settle(tracker.push(chunk.stamps, chunk.counts, chunk.restarted))
        return bool(places[-1] + 1 >= limit)

    def _settle(self, gaps: list[tuple[int, int]]) -> None:
        """Pass on the samples whose place in time is now known, and the gaps among them."""
        tracker, facts = self._tracker, self._view.facts
        done = tracker.settled + tracker.held - len(self._held)
        self._timeline.feedback.oldest = 0 if self._info.exact else tracker.position - _STALE_S * self._info.sfreq
        for index, lost in (*gaps, (tracker.settled, 0)):
            rows, self._held = np.split(self._held, [index - done])
            stamps, self._held_stamps = np.split(self._held_stamps, [index - done])
            done = index
            self._marker_clock.see(self._timeline.position, stamps)
            self._timeline.bring(self._marker_clock.due())
            if self._outlets:
                self._outlets.send_eeg(rows, self._timeline.position)
            self._timeline.take(rows, np.zeros(len(rows), bool))
            if lost:
                self._writer.add("gaps", index, lost)
                self._timeline.skip(lost)
                facts["gaps"], facts["lost_seconds"] = (
                    facts["gaps"] + 1,
                    facts["lost_seconds"] + lost / self._info.sfreq,
                )
        suspected = [tracker.settled, lost] if (lost := tracker.suspected) else None
        if suspected != self._suspected:  # so that a crash cannot join the two sides of an unconfirmed gap
            self._writer.set("suspected_gap", suspected)
            self._suspected = suspected

    def _position_now(self) -> int:
        """The newest sample's place, and during a silence the place that the clock implies."""
        silent_s, speed = self._clock() - self._heard, self._info.speed
        ahead = silent_s * speed * self._info.sfreq if silent_s > _STALE_S and math.isfinite(speed) else 0
        return self._tracker.position + self._tracker.held + (self._suspected or [0, 0])[1] + int(ahead)

    def _take_marks(self) -> None:
        while self._marks:
            name, seconds = self._marks.popleft()
            self._timeline.mark(self._position_now() if seconds is None else round(seconds * self._info.sfreq), name)

    def _watch(self, now: float, has_news: bool) -> None:
        view, timeline, silent_s = self._view, self._timeline, now - self._heard
        phase, position = timeline.phase, self._position_now()
        view.facts["seconds"] = position / self._info.sfreq
        remaining_s = max(0, timeline.phase_end - position) / self._info.sfreq
        view.facts["phase"] = phase and {
            "name": phase.name,
            "cue": phase.cue,
            "remaining": remaining_s,
            **timeline.phase_count,
        }
        view.facts["stage"] = "calibrate" if phase and phase.role else "train"
        if self._writer.is_blocked != self._was_blocked:
            self._was_blocked = self._writer.is_blocked
            view.publish("notice", text=_BLOCKED if self._was_blocked else "The session is being saved again.")
        if silent_s >= WATCHDOG_S:
            self._raise_alarm(now, silent_s)
        elif has_news and view.facts["alert"]:
            view.facts["alert"] = None
            view.publish("notice", text=f"The signal is back. {self._info.after_reconnecting}".strip())
        if silent_s > _STALE_S or self._tracker.held:
            if view.facts["feedback"]["focus"] is not None or now - self._withdrawn >= 1 / self._design.feedback_hz:
                self._withdrawn = now
                timeline.feedback.withdraw(view.facts["seconds"], timeline.gives_feedback)
        elif has_news and not self._is_checked and position >= SIGNAL_CHECK_S * self._info.sfreq and view.electrodes():
            self._is_checked = True
            view.publish("notice", text=view.signal_check())

    def _raise_alarm(self, now: float, silent_s: float) -> None:
        view, is_new = self._view, self._view.facts["alert"] is None
        view.facts["alert"] = f"No signal for {silent_s:.0f} s. Reconnecting; the session so far is saved."
        if is_new:
            view.show_faults(dict.fromkeys(self._timeline.coder.channels, Fault.LOST), at_once=True)
            view.publish("notice", text=view.facts["alert"], alarm=True)
        # A link that was just reopened gets a full wait before the next attempt.
        if is_new or now - self._retried >= _RETRY_AFTER_S or self._source.is_reconnecting:
            self._source.reconnect()
            self._retried = now

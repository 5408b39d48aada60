"""The live loop, which joins the link, the recorder, the timeline and those who watch."""

from __future__ import annotations

import math
import os
import time
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from ...devices.boards.connect import Connection
from ...devices.boards.stream import Stream
from ...devices.recording import marker_name
from ...devices.store.guard import check_outputs
from ...devices.store.writer import SessionWriter, check_session_name
from ...models.errors import NeurobisimError
from ...models.files import PathLike
from ..acquisition.fitting import watch_fit
from ..acquisition.link import STALE_S, Link
from ..acquisition.recorder import Recorder, Run
from ..answers.result import Result
from ..config.declarations import ConnectionOptions
from ..config.keywords import LiveOptions
from ..config.option import declared
from ..config.options import Options
from ..config.signatures import takes
from ..encoding.coder import Coder
from ..encoding.systems import Source
from ..events.history import History
from ..events.monitor import Monitor
from ..events.senders import Senders
from ..events.view import Listener, LiveView, Subscription
from ..inputs.unused import unused_in_connecting
from ..training.design import design_of
from ..training.protocol import protocol_options
from ..training.schedule import feedback_seconds
from .reference import final_status
from .setup import prepare
from .timeline import Timeline, stored_encoding

SIGNAL_CHECK_S = 3.0
_POLL_S = 0.005


class LiveSession:
    """One sitting, with feedback, stored as it happens.

    Call `run`; or enter it as a context and call `step` yourself. `mark`, `choose`, `stop`, `state` and `subscribe`
    may be used from other threads.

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
        board: str | int | Stream,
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
        check_outputs({"session": output}, (reference, *chosen.reads), chosen["overwrite"])
        reach = chosen.among(declared(ConnectionOptions))
        self._stream = Connection(str(board), **reach).stream(chosen.reading) if isinstance(board, str | int) else board
        info = self._info = self._stream.info
        self._limit = math.inf if chosen["seconds"] is None else max(1, round(chosen["seconds"] * info.sfreq))
        length_s = min(self._limit, info.length) / info.sfreq
        self._setup = prepare(info, chosen, reference, length_s)
        feedback_s = feedback_seconds(self._setup.phases, self._setup.ends_with_phases, length_s)
        self._design = design_of(chosen, self._setup.settings, feedback_s, Path(output), reference is not None)
        self.path = Path(output)
        self.notes = self._setup.notes + self._design.notes + unused_in_connecting(info, chosen)
        self.result: Result | None = None
        """After the session, what `compare` says of it and the reference."""
        self._senders, self._clock = Senders(chosen, info), clock
        self._marks: deque[tuple[str, float | None]] = deque()
        self._choices: deque[str] = deque()
        self._stopping = self._is_checked = False
        self._view = LiveView(
            board=info.board,
            file=self.path.name,
            blinded=self._design.shown.blinded,
            reference=None,
            calibration=None,
            offer=None,
            lost_seconds=0.0,
            gaps=0,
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
        if seconds is not None and not 0 <= seconds <= self._view.facts["seconds"] + STALE_S:
            raise NeurobisimError(
                f"a marker's time must lie within the session, which has lasted {self._view.facts['seconds']:.1f} s."
            )
        self._marks.append((marker_name(name), seconds))

    def fit(self) -> bool:
        """Before `run`: watch the electrodes, saving nothing, until `start`. False if `stop` came first."""
        if math.isfinite(self._info.length) and not self._info.exact:  # the playback board cannot start again
            return True
        facts = self._view.facts
        self._stream.open()
        facts |= {"status": "fitting", "waiting": True}
        try:
            watch_fit(
                self._stream,
                self._setup.settings,
                self._view,
                self._monitor,
                lambda: self._stopping or not facts["waiting"],
            )
            self._is_open = not (self._stopping or self._info.exact)
        finally:
            facts["waiting"] = False
            if not self._is_open:
                self._stream.close()
        if self._stopping:
            self._view.end()
            self._summarise("The session was not started, so nothing was saved.")
        return not self._stopping

    def start(self) -> None:
        """End `fit`."""
        self._view.facts["waiting"] = False

    def choose(self, choice: str) -> None:
        """After a calibration that failed or is weak, take one of the keys of ``offer`` in `state`.

        They are ``again``, ``band`` for beta over alpha and, if it is only weak, ``go``.
        """
        if choice not in (offer := self._view.facts["offer"] or ()):
            raise NeurobisimError(f"{choice!r} is not on offer now ({', '.join(offer) or 'nothing is'}).")
        self._choices.append(choice)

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
            undo.enter_context(self._senders.opened(self._view, lambda: self._position_now() / self._info.sfreq))
            if not self._is_open:
                self._stream.open()
            undo.callback(self._stream.close)
            self._design.begin()
            meta = {"encoding": stored_encoding(self._setup), "shown": self._design.shown}
            self._writer = SessionWriter(self.path, self._info, meta, self._options["overwrite"])
            undo.callback(self._writer.close)
            self._link, self._withdrawn = Link(self._stream, self._view, self._clock), self._clock()
            self._recorder = Recorder(self._info, self._writer, self._view, self._pass_on)
            self._timeline = Timeline(self._info, self._setup, self._design, self._writer, self._view)
            self._cleanup = undo.pop_all()
        self._view.facts["status"] = "running"
        return self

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
        step_s, unjudged = (timeline.coder.step_s, timeline.why_unjudged()) if timeline else (1.0, None)
        if self._design.shown.blinded:
            unjudged = "is part of a double-blind study, and a score could give its arm away."
        summary = self._history.summary(facts["seconds"], step_s, unjudged, self._setup.settings.min_usable)
        path = str(self.path.absolute()) if timeline and self.path.exists() else None
        facts |= {
            "stage": "summary",
            "offer": None,
            "summary": summary | {"path": path, "error": error, "failed": self._view.failed()},
        }

    def _end(self, kind: type[BaseException] | None) -> None:
        tracker, reference = self._recorder.tracker, self._setup.reference
        with self._cleanup, self._writer.lock:
            self._take_marks()
            for marker in self._recorder.finish():
                self._timeline.mark(*marker)
            self._timeline.finish()
            self._view.facts["seconds"] = tracker.position / self._info.sfreq
        self.path = self._writer.path
        if kind is None and not tracker.settled:
            self.path.unlink()
            raise NeurobisimError(f"no sample came from {self._info.board}, so nothing was saved. Check that it is on.")
        if kind is None and reference:
            if not self._timeline.has_scored:
                raise NeurobisimError(
                    f"{self.path}: is saved, but it ended before its first cell, so there is no verdict."
                )
            self.result = reference.verdict(self.path)
            self._view.facts["reference"] = final_status(self.result)

    def step(self) -> bool:
        """Take what has arrived. Returns False once the session is over."""
        self._writer.check()
        while self._choices:
            self._timeline.choose(self._choices.popleft())
        limit = min(self._limit, self._timeline.end)
        chunk = None if self._writer.is_behind and self._info.exact else self._link.read()
        if chunk is None:
            is_over = self._position_now() >= limit + 2 * STALE_S * self._info.sfreq
        else:
            self._monitor.add(chunk.samples)
            is_over = self._recorder.take(chunk, limit)
        self._take_marks()
        self._show(chunk is not None)
        return not (self._stopping or self._stream.finished or is_over)

    def _pass_on(self, run: Run) -> None:
        timeline, newest = self._timeline, self._recorder.tracker.position
        timeline.feedback.oldest = 0 if self._info.exact else newest - STALE_S * self._info.sfreq
        timeline.bring(run.markers)
        self._senders.send_eeg(run.rows, timeline.position)
        timeline.take(run.rows, np.zeros(len(run.rows), bool))
        timeline.skip(run.lost)

    def _position_now(self) -> int:
        return self._recorder.position + self._link.missed

    def _take_marks(self) -> None:
        while self._marks:
            name, seconds = self._marks.popleft()
            self._timeline.mark(self._position_now() if seconds is None else round(seconds * self._info.sfreq), name)

    def _show(self, has_news: bool) -> None:
        view, timeline, position, now = self._view, self._timeline, self._position_now(), self._clock()
        view.facts |= {"seconds": position / self._info.sfreq, **timeline.progress(position)}
        self._recorder.watch()
        self._link.watch(timeline.coder.channels)
        if self._link.silent_s > STALE_S or self._recorder.tracker.held:
            if (
                view.facts["feedback"]["focus"] is not None
                or now - self._withdrawn >= 1 / self._design.shown.feedback_hz
            ):
                self._withdrawn = now
                timeline.feedback.withdraw(view.facts["seconds"], timeline.gives_feedback)
        elif has_news and not self._is_checked and position >= SIGNAL_CHECK_S * self._info.sfreq and view.electrodes():
            self._is_checked = True
            view.publish("notice", text=view.signal_check())

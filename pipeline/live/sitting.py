"""What happens to samples as they arrive, wherever they come from: storing, feedback, cells and the verdict."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...devices.boards.stream import Chunk, StreamInfo
from ...devices.pauses import Pauses
from ...devices.readers import ReadOptions
from ...devices.recording import marker_name
from ...devices.store.guard import check_outputs
from ...devices.store.writer import SessionWriter, check_session_name
from ...models.budget import Budget
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ...models.rules.following import open_status
from ..answers.adherence import Adherence, judged
from ..answers.result import Result
from ..cells.coder import Coder
from ..cells.rewards import reward_shares
from ..cells.systems import Source
from ..focus.decoders.registry import trains_band
from ..inputs.loading import Input, load
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import RefinesOptions
from ..inputs.protocol import Phase, asked_of_the_page, protocol_options
from .acquisition.link import STALE_S
from .acquisition.recorder import PlacedSamples, Recorder
from .events.monitor import Monitor
from .events.senders import Senders
from .events.state import LiveState
from .events.tally import Tally
from .events.view import NO_SIGNAL, Listener, LiveView, Subscription
from .pausing import Gate
from .reference import final_status
from .setup import Setup, prepare
from .timeline import Timeline, stored_encoding
from .training.design import Design, design_of
from .training.schedule import feedback_seconds

SIGNAL_CHECK_S = 3.0


def sitting_options(given: Mapping[str, Any], keywords: type, output: PathLike | None, reference: object) -> Options:
    protocol = given.get("protocol")
    options = Options("live", given, keywords, protocol_options(protocol) if protocol else None)
    check_session_name(output or "")
    check_outputs({"session": output}, (reference, *options.reads), options["overwrite"])
    return options


def first_state(
    info: StreamInfo, chosen: Options, setup: Setup, design: Design, file: str, notes: list[str]
) -> LiveState:
    sound, media = asked_of_the_page(chosen["protocol"]) if chosen["protocol"] else (False, False)
    return LiveState(
        board=info.board,
        person=None if chosen["sham"] else chosen["person"],
        speed=info.speed if math.isfinite(info.speed) else 0.0,
        file=file,
        blinded=design.shown.blinded,
        rules=open_status(setup.rules),
        sound=sound,
        media=media,
        adapts=bool(design.shown.reward_rate),
        trains_band=trains_band(setup.settings.metric),
        feedback=NO_SIGNAL,
        settings=chosen.recorded(setup.settings),
        notes=notes,
    )


class Sitting:
    """What `LiveSession` and `Stream` share. One reads a board and the other is fed, and both end in `_take`."""

    _marks_are_notes = True

    def __init__(self, info: StreamInfo, output: PathLike, reference: Source | Input | None, chosen: Options) -> None:
        self._info, self._options = info, chosen
        self._limit = math.inf if chosen["seconds"] is None else max(1, round(chosen["seconds"] * info.sfreq))
        length_s = min(self._limit, info.length) / info.sfreq
        self._setup = prepare(info, chosen, reference, length_s)
        feedback_s = feedback_seconds(self._setup.phases, self._setup.ends_with_phases, length_s)
        self._design = design_of(chosen, self._setup.settings, feedback_s, Path(output), reference is not None)
        self.path = Path(output)
        self.notes = self._setup.notes + self._design.notes
        self.result: Result | None = None
        """After the session, what `compare` says of it and the reference, or else the same as ``adherence``."""
        self.adherence: Adherence | None = None
        """After the session, what `refines` says of it and its rules."""
        if self._design.is_masked and self._setup.rules:
            self.notes.append("The rules are not followed, as they could give the arm away. Use `refines` afterwards.")
            self._setup = replace(self._setup, rules=[])
        self._senders = Senders(chosen, info)
        self._marks: deque[tuple[str, int | None]] = deque()
        self._choices: deque[str] = deque()
        self._is_checked = self._wants_pause = False
        state = first_state(info, chosen, self._setup, self._design, self.path.name, self.notes)
        self._view = LiveView(state)
        self._tally, self._monitor = Tally(), Monitor(info, self._setup.settings.max_ptp)
        self._warm_up()

    @property
    def phases(self) -> list[Phase]:
        """As planned, with those that calibrate."""
        return list(self._setup.phases)

    def _warm_up(self) -> None:
        """Import and run everything once, so that the first window is as prompt as any."""
        coder = Coder(self._info.name, self._info, self._setup.settings, is_scoring=False)
        size = math.ceil(self._setup.settings.window * self._info.sfreq) + 1
        coder.feed(np.ones((size, len(self._info.channels)), np.float32), np.zeros(size, bool))

    def mark(self, name: str, seconds: float | None = None) -> None:
        """Put a note at the present moment, or at an earlier time, in seconds from the session's start."""
        if not marker_name(name):
            raise NeurobisimError("a marker needs a name.")
        if seconds is not None and not 0 <= seconds <= self._view.state.seconds + STALE_S:
            raise NeurobisimError(
                f"a marker's time must lie within the session, which has lasted {self._view.state.seconds:.1f} s."
            )
        position = None if seconds is None else self._pauses.in_recording(round(seconds * self._info.sfreq))
        self._marks.append((marker_name(name), int(position) if position is not None and position < math.inf else None))

    def pause(self) -> None:
        """Stop the session's clock. The EEG is still saved, and counts toward nothing."""
        self._wants_pause = self._view.state.status == "running"

    def resume(self) -> None:
        """Go on from where it was paused."""
        self._wants_pause = False

    @property
    def is_paused(self) -> bool:
        return self._view.state.paused

    @property
    def _pauses(self) -> Pauses:
        return self._gate.pauses if hasattr(self, "_gate") else Pauses()

    def _seconds_now(self) -> float:
        return self._pauses.on_own_clock(self._position_now()) / self._info.sfreq

    def choose(self, choice: str) -> None:
        """After a calibration that failed or is weak, take one of the keys of ``offer`` in `state`.

        They are ``again``, ``band`` for beta over alpha and, if it is only weak, ``go``.
        """
        if choice not in (offer := self._view.state.offer or ()):
            raise NeurobisimError(f"{choice!r} is not on offer now ({', '.join(offer) or 'nothing is'}).")
        self._choices.append(choice)

    def markers(self) -> list[dict[str, Any]]:
        """All so far, where `state` has the recent ones."""
        return list(self._tally.markers)

    def signal(self) -> dict[str, Any]:
        """Recent ``traces`` and ``bands``. A session that may be a sham has none once feedback begins."""
        is_hidden = self._design.is_masked and self._view.state.stage not in ("fit", "calibrate")
        return {"traces": [], "bands": {}} if is_hidden else self._monitor.snapshot()

    def state(self) -> dict[str, Any]:
        """Feedback, recent cells and markers, electrodes, the phase, the reference and the rules, as JSON values."""
        return self._view.snapshot()

    def subscribe(self, *kinds: str) -> Subscription:
        """Events of the kinds ``cell`` (the default), ``feedback``, ``phase``, ``marker``, ``rule`` and ``notice``."""
        return self._view.subscribe(*(kinds or ("cell",)))

    def listening(self, listener: Listener) -> AbstractContextManager[None]:
        """Within this context, the loop itself calls a function with every event. That must never wait."""
        return self._view.listening(listener)

    def __enter__(self) -> Self:
        try:
            self._begin()
        except NeurobisimError as error:
            self._summarise(str(error))
            raise
        return self

    def _connect(self, undo: ExitStack) -> None:
        """Open what brings the samples, just before anything is recorded."""

    def _begin(self) -> None:
        with ExitStack() as undo:
            undo.enter_context(self.listening(self._tally))
            undo.callback(self._view.end)
            undo.enter_context(self._senders.opened(self._view, self._seconds_now))
            self._connect(undo)
            self._design.begin()
            meta = {"encoding": stored_encoding(self._setup), "shown": self._design.shown, "noted": []}
            self._writer = SessionWriter(self.path, self._info, meta, self._options["overwrite"])
            undo.callback(self._writer.close)
            self._recorder = Recorder(self._info, self._writer, self._view, self._pass_on)
            self._timeline = Timeline(self._info, self._setup, self._design, self._writer, self._view)
            self._gate = Gate(self._info, self._setup.settings, self._timeline, self._writer, self._view)
            self._cleanup = undo.pop_all()
        self._view.state.status = "running"

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, *_: object) -> None:
        try:
            self._end(kind)
        except Exception as later:
            error = error or later
            raise
        finally:
            self._summarise(str(error) or "The session was interrupted." if error else None)

    def _summarise(self, error: str | None) -> None:
        state, timeline = self._view.state, getattr(self, "_timeline", None)
        step_s, unjudged = (timeline.coder.step_s, timeline.why_unjudged()) if timeline else (1.0, None)
        if self._design.shown.blinded:
            unjudged = "is part of a double-blind study, and a score could give its arm away."
        summary = self._tally.summary(state.seconds, step_s, unjudged, self._setup.settings.min_usable)
        path = str(self.path.absolute()) if timeline and self.path.exists() else None
        state.stage, state.offer, state.paused = "summary", None, False
        is_told = timeline and not self._design.shown.blinded
        summary |= reward_shares(timeline.feedback.outcomes if timeline and is_told else {})
        state.summary = summary | {"path": path, "error": error, "failed": self._view.failed()}

    def _end(self, kind: type[BaseException] | None) -> None:
        tracker = self._recorder.tracker
        with self._cleanup, self._writer.lock:
            self._take_marks()
            for marker in self._recorder.finish():
                self._timeline.mark(*marker)
            self._timeline.finish()
            self._view.state.seconds = self._pauses.on_own_clock(tracker.position) / self._info.sfreq
        self.path = self._writer.path
        if kind is None and not tracker.settled:
            self.path.unlink()
            raise NeurobisimError(f"no sample came from {self._info.board}, so nothing was saved. Check that it is on.")
        if kind is None and (self._setup.reference or self._setup.rules):
            self._judge()

    def _saved(self) -> Input:
        return load(self.path, ReadOptions(), Budget())

    def _judge(self) -> None:
        """From the saved file, so that `compare` and `refines` on it give the same."""
        reference, saved = self._setup.reference, self._saved()
        if self._setup.rules:
            options = Options("live", self._options.among(("min_usable",)), RefinesOptions)
            self.result = self.adherence = judged(self._setup.rules, saved, options)
            self._view.state.rules = self.adherence.rules
        if reference:
            if not self._timeline.has_scored:
                raise NeurobisimError(
                    f"{saved.name}: is saved, but it ended before its first cell, so there is no verdict."
                )
            self.result = reference.verdict(saved)
            self._view.state.reference = final_status(self.result)

    def _prepare_for_more(self) -> float:
        """Returns the position at which the session is over."""
        self._writer.check()
        while self._choices:
            self._timeline.choose(self._choices.popleft())
        self._gate.turn(self._wants_pause, self._position_now())
        return self._gate.limit(min(self._limit, self._timeline.end))

    def _take(self, chunk: Chunk, limit: float) -> bool:
        """Returns whether the limit was reached."""
        self._monitor.add(chunk.samples)
        return self._recorder.take(chunk, limit)

    def _pass_on(self, run: PlacedSamples) -> None:
        timeline, newest = self._timeline, self._pauses.on_own_clock(self._recorder.tracker.position)
        timeline.feedback.oldest = 0 if self._info.exact else newest - STALE_S * self._info.sfreq
        timeline.bring(run.markers)
        self._senders.send_eeg(run.rows, (self._position_now() - self._gate.position) / self._info.sfreq)
        self._gate.take(run.rows, run.lost)

    def _position_now(self) -> int:
        return self._recorder.position

    def _take_marks(self) -> None:
        while self._marks:
            name, position = self._marks.popleft()
            mark = self._timeline.note if self._marks_are_notes else self._timeline.mark
            mark(self._position_now() if position is None else position, name)

    def _show(self, has_news: bool) -> None:
        view, position = self._view, self._pauses.on_own_clock(self._position_now())
        self._timeline.show_progress(position)
        self._recorder.watch()
        is_due = has_news and not (self._is_checked or self._recorder.tracker.held)
        if is_due and position >= SIGNAL_CHECK_S * self._info.sfreq and view.electrodes():
            self._is_checked = True
            view.publish("notice", text=view.signal_check())

    def _withdraw(self) -> None:
        """The feedback, for want of fresh samples."""
        self._timeline.feedback.withdraw(self._view.state.seconds, self._timeline.gives_feedback)

"""The live loop, which reads a board and watches its link."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Unpack

from ...devices.boards.bluetooth_stream import BluetoothStream
from ...devices.boards.brainflow_stream import BrainFlowStream
from ...devices.boards.connect import Connection
from ...devices.boards.stream import BoardStream
from ...devices.store.schema import SUFFIX
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ...models.helpers.progress import note
from ..cells.systems import Source
from ..inputs.channels import Header
from ..inputs.loading import Input
from ..inputs.options.declarations import ConnectionOptions
from ..inputs.options.keywords import LiveOptions
from ..inputs.options.option import declared
from ..inputs.options.signatures import takes
from ..inputs.unused import unused_in_connecting
from ..person.history.entry import Entry, when_words
from ..person.history.history import REFERENCES, history_for
from ..person.history.settling import Arrival
from .acquisition.fitting import watch_fit
from .acquisition.link import STALE_S, Link
from .acquisition.sleep import keeping_awake
from .sitting import Sitting, sitting_options

_POLL_S = 0.005


class LiveSession(Sitting):
    """One sitting, with feedback, stored as it happens.

    Call `run`; or enter it as a context and call `step` yourself. `mark`, `pause`, `resume`, `choose`, `stop`, `state`
    and `subscribe` may be used from other threads.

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
        board: str | int | BoardStream,
        output: PathLike | None = None,
        *,
        reference: Source | Input | None = None,
        clock: Callable[[], float] = time.monotonic,
        **options: Unpack[LiveOptions],
    ) -> None:
        """Check the options and read the files that they name. Nothing is connected or written yet.

        Parameters
        ----------
        board : str or int
            A name from `neurobisim devices`, or a BrainFlow name or id.
        output : path
            The session file, `.nbs`. A ``person`` needs none, as their history keeps the session too.
        reference : any input of `compare`
            Compare with this as windows arrive. The final verdict is then in ``result``. For a ``person``, it
            may be ``last`` or ``best``.
        clock : callable
            The time in seconds, for tests.
        """
        chosen = sitting_options(options, LiveOptions, output, reference)
        reach = chosen.among(declared(ConnectionOptions))
        self._stream = Connection(str(board), **reach).stream(chosen.reading) if isinstance(board, str | int) else board
        info, notes = self._stream.info, []
        self._history = history_for(chosen, info)
        if isinstance(reference, str) and reference in REFERENCES and not os.path.exists(reference):
            if not self._history:
                raise NeurobisimError(f"--reference {reference} needs --person, and cannot go with --sham.")
            earlier = self._history.reference(reference, Header.of(info), chosen["metric"])
            reference, notes = (
                earlier.as_reference(),
                [f"The reference is {earlier.name}, of {when_words(earlier.started)}."],
            )
        super().__init__(info, output or self._own_file(), reference, chosen)
        self.notes += notes + unused_in_connecting(info, chosen)
        self._arrival: Arrival | None = None
        self.entry: Entry | None = None
        """After the session, what the history of its ``person`` holds of it."""
        self._clock, self._stopping, self._is_open, self._is_attended = clock, False, False, False
        if isinstance(self._stream, BrainFlowStream):
            self._stream.is_cancelled = lambda: self._stopping
        if isinstance(self._stream, BluetoothStream) and self._history:
            self._stream.usual = self._history.usual_headset(info.board)

    def _open(self) -> None:
        self._stream.open()
        if isinstance(self._stream, BluetoothStream) and self._stream.headset:
            self._view.state.headset = self._stream.headset.name
            self._view.publish("notice", text=f"Connected to {self._stream.headset.name}.")

    def _own_file(self) -> Path:
        if not self._history:
            raise NeurobisimError("give the session a file to be saved in.")
        self._history.begin()
        return self._history.store.new_file(SUFFIX)

    def fit(self) -> bool:
        """Before `run`: watch the electrodes, saving nothing, until `start`. False if `stop` came first."""
        if math.isfinite(self._info.length) and not self._info.exact:  # the playback board cannot start again
            return True
        state, self._is_attended = self._view.state, True
        self._open()
        state.waiting, state.status = True, "fitting"
        try:
            watch_fit(
                self._stream,
                self._setup.settings,
                self._view,
                self._monitor,
                lambda: self._stopping or not state.waiting,
            )
            self._is_open = not (self._stopping or self._info.exact)
        finally:
            state.waiting = False
            if not self._is_open:
                self._stream.close()
        if self._stopping:
            self._view.end()
            self._summarise("The session was not started, so nothing was saved.")
        return not self._stopping

    def start(self) -> None:
        """End `fit`."""
        self._view.state.waiting = False

    def stop(self) -> None:
        """End the session at the next step. Safe in a signal handler."""
        self._stopping = True

    def run(self) -> LiveSession:
        """Record until the session ends, and return it."""
        with self:
            while self.step():
                if math.isfinite(self._info.speed) or self._writer.is_behind:
                    time.sleep(_POLL_S)
        return self

    def _connect(self, undo: ExitStack) -> None:
        if not self._is_open:
            self._open()
        undo.callback(self._stream.close)
        if math.isfinite(self._info.speed):
            undo.enter_context(keeping_awake())

    def _begin(self) -> None:
        super()._begin()
        self._timeline.waits_for_choice = self._is_attended
        self._link, self._withdrawn = Link(self._stream, self._view, self._clock), self._clock()
        with self._sparing_the_session():
            self._arrival = self._history.arrival(self.path, self._writer.started) if self._history else None
            if self._history and (headset := self._view.state.headset):
                self._history.remember_headset(self._info.board, headset)

    def _end(self, kind: type[BaseException] | None) -> None:
        try:
            super()._end(kind)
        finally:
            with self._sparing_the_session():
                self.entry = self._arrival.end(self._writer.path) if self._arrival else None

    @contextmanager
    def _sparing_the_session(self) -> Iterator[None]:
        """A history that cannot be written must not cost the recording."""
        try:
            yield
        except (NeurobisimError, OSError) as error:
            note(f"The session is saved, but not added to the history: {error}")

    def step(self) -> bool:
        """Take what has arrived. Returns False once the session is over."""
        limit = self._prepare_for_more()
        chunk = None if self._writer.is_behind and self._info.exact else self._link.read()
        if self._link.has_slept:
            self._view.publish("notice", text="The computer slept, so the session ends at its last sample before that.")
            return False
        if chunk is None:
            is_over = self._position_now() >= limit + 2 * STALE_S * self._info.sfreq
        else:
            is_over = self._take(chunk, limit)
        self._take_marks()
        self._show(chunk is not None)
        self._watch()
        return not (self._stopping or self._stream.finished or is_over)

    def _position_now(self) -> int:
        """The first phase is announced before the link is watched."""
        return self._recorder.position + (self._link.missed if hasattr(self, "_link") else 0)

    def _watch(self) -> None:
        self._link.watch(self._timeline.coder.channels)
        if self._link.silent_s > STALE_S or self._recorder.tracker.held:
            is_due = self._clock() - self._withdrawn >= 1 / self._design.shown.feedback_hz
            if is_due or self._view.state.feedback.focus is not None:
                self._withdrawn = self._clock()
                self._withdraw()

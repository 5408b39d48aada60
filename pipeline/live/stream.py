"""Samples that another program pushes in."""

from __future__ import annotations

import math
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...devices.boards.board_data import chunk_of, info_of
from ...devices.boards.catalogue import Board, Layout, find_board, layout_of
from ...devices.boards.steady_clock import SteadyClock
from ...devices.boards.stream import Chunk, StreamInfo
from ...devices.channels import numbered_names
from ...devices.loss import PacketCounter
from ...devices.readers.brainflow_array import has_clock
from ...devices.readers.units import microvolts_per
from ...devices.recording import MAX_DURATION_S, check_rate, check_size
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ..answers.result import Result
from ..cells.systems import Source
from ..focus.spectra import FLAT_UV
from ..inputs.loading import Input
from ..inputs.options.keywords import StreamOptions
from ..inputs.options.signatures import takes
from .sitting import Sitting, sitting_options

_NAME = "the stream"
_PIECE = 1024
_WAIT_S = 0.002
_FRESH_S = 60.0
"""Samples with stamps this near the present are live, and others were recorded."""


def _described(sfreq: Any, channels: Any) -> StreamInfo:
    if not isinstance(sfreq, Real):
        raise NeurobisimError(f"sfreq must be the samples in a second, not {sfreq!r}.")
    check_rate(_NAME, float(sfreq))
    if is_counted := isinstance(channels, Integral):
        check_size(_NAME, 1, int(channels))
    names = numbered_names(channels) if is_counted else () if isinstance(channels, str) else tuple(map(str, channels))
    if not names or len({name.casefold() for name in names}) < len(names):
        raise NeurobisimError(f"channels must be their number, or a list of names that all differ, not {channels!r}.")
    counter = PacketCounter(1 << 62)
    return StreamInfo("stream", float(sfreq), names, named=not is_counted, counter=counter, exact=True)


class Stream(Sitting):
    """A session whose samples your own program pushes in. However they are cut up, the cells are the same.

    Use it as a context, or call `close`. `feed`, `lose` and `close` belong to one thread.

    Attributes
    ----------
    result : Result or None
        Once it is closed: the verdict against the reference or, without one, the rules.
    finished : bool
        Whether its protocol or its ``seconds`` are over. It then takes no more samples.

    Examples
    --------
    >>> from neurobisim.pipeline import Stream, simulate
    >>> eeg = simulate("low:2,high:2")
    >>> with Stream(sfreq=eeg.sfreq, channels=eeg.channels, baseline_seconds=0) as stream:
    ...     [event["cell"] for event in stream.feed(eeg.samples.T)]
    ['-', '-', '+', '+']
    """

    _marks_are_notes = False

    @takes(StreamOptions)
    def __init__(
        self,
        output: PathLike | None = None,
        *,
        sfreq: float,
        channels: int | Sequence[str],
        reference: Source | None = None,
        **options: Any,
    ) -> None:
        """Check the options and read the files that they name.

        Parameters
        ----------
        output : path
            The session file, `.nbs`. Without one, nothing is kept.
        sfreq : float
            Samples in a second.
        channels : list of str, or int
            The names of a chunk's rows, or their number. All must be EEG.
        reference : any input of `compare`
            Compare with this as samples arrive.
        """
        self._set_up(_described(sfreq, channels), None, output, reference, options)

    @classmethod
    def for_board(
        cls,
        board_id: int | str,
        output: PathLike | None = None,
        *,
        reference: Source | None = None,
        **options: Unpack[StreamOptions],
    ) -> Self:
        """One whose `feed` takes what BrainFlow's ``get_board_data`` returns.

        The board's counter and clock show lost samples, and its markers are kept, named by their numbers.
        """
        board = find_board(int(board_id) if isinstance(board_id, Integral) else board_id)
        stream, layout = cls.__new__(cls), layout_of(board)
        stream._set_up(info_of(board, layout), (board, layout), output, reference, options)
        return stream

    def _set_up(
        self,
        info: StreamInfo,
        board: tuple[Board, Layout] | None,
        output: PathLike | None,
        reference: Source | None,
        options: Mapping[str, Any],
    ) -> None:
        self._scratch = None if output else tempfile.TemporaryDirectory(prefix="neurobisim-")
        path = Path(self._scratch.name, "stream.nbs") if self._scratch else Path(output or "")
        chosen = sitting_options(options, StreamOptions, path, reference)
        if self._scratch and chosen["sham"]:
            raise NeurobisimError("a session that may be a sham must be kept. Give the Stream a path.")
        Sitting.__init__(self, info, path, reference, chosen)
        self._board, self._steady, self._heard = board, SteadyClock(info), time.monotonic()
        self._next, self._epoch, self._trits = 0, time.time(), bytearray()
        self._new: list[dict[str, Any]] = []
        self._is_live: bool | None = None
        self._microvolts = 1.0 if board else microvolts_per(chosen.reading.unit or "uV") or 1.0
        self._opening: NDArray[Any] | None = np.zeros((len(info.channels), 0))
        """The first samples, until they have shown their size."""
        self._has_begun = self._is_closed = self.finished = False

    @property
    def feedback(self) -> dict[str, Any]:
        """The present ``cell``, ``focus``, ``brightness``, ``value`` and whether it is ``rewarded``."""
        return self._view.state.feedback.to_json()

    @property
    def trits(self) -> str:
        """All cells so far."""
        return self._trits.decode()

    @property
    def verdict(self) -> dict[str, Any] | None:
        """How it stands against the reference or, without one, the rules: a ``state`` and a ``text``."""
        if self._view.state.reference or not (rules := self._view.state.rules):
            return self._view.state.reference
        if self.adherence is not None:
            return {"state": self.adherence.verdict, "text": self.adherence.reason}
        first = min((row for row in rules if row["seconds"] is not None), key=lambda row: row["seconds"], default=None)
        if first is None:
            return {"state": "open", "text": "No rule is broken so far."}
        return {"state": first["verdict"], "text": f"A rule is broken: {first['rule']}. {first['reason']}"}

    def feed(self, chunk: ArrayLike) -> list[dict[str, Any]]:
        """Take samples, in microvolts or the ``unit``, with a row for each channel. Returns the new cells' events."""
        data = self._checked(chunk)
        self._require_open()
        if self._board and data.size and not (np.isfinite(stamps := data[self._board[1].stamp]).all() and stamps.any()):
            raise NeurobisimError("this chunk has no timestamps. Feed what get_board_data returns, unchanged.")
        if not self._board and data.size and has_clock(data.T):
            raise NeurobisimError("a row of this chunk holds times, and is no EEG. It was not taken. See for_board.")
        if not self._board:
            self._check_size(data := data * self._microvolts if self._microvolts != 1 else data)
        for start in range(0, data.shape[1], _PIECE):
            while self._writer.is_behind:
                self._writer.check()
                time.sleep(_WAIT_S)
            if not self.finished and (piece := self._as_chunk(data[:, start : start + _PIECE])):
                limit = self._prepare_for_more()
                self._take_marks()
                self.finished = self._take(piece, limit)
        self._show(bool(data.size))
        if self._recorder.tracker.held and self._view.state.feedback.focus is not None:
            self._withdraw()
        events, self._new = self._new, []
        return events

    def lose(self, samples: int) -> None:
        """Tell that this many samples are missing before the next chunk. They keep their place in time."""
        if self._board:
            raise NeurobisimError("a board's own counter and clock show what was lost, so `lose` is not needed.")
        if not (isinstance(samples, Integral) and 0 <= samples <= MAX_DURATION_S * self._info.sfreq - self._next):
            raise NeurobisimError(f"`lose` takes a number of samples, not {samples!r}.")
        self._require_open()
        if samples and not self.finished:
            self._next += int(samples)
            self._show(has_news=False)
            self._withdraw()

    def mark(self, name: str, seconds: float | None = None) -> None:
        """Put a marker before the next sample, or at an earlier time, in seconds from the first."""
        self._require_open()
        if not isinstance(name, str | Integral):
            raise NeurobisimError(f"a marker needs a name, not {name!r}.")
        super().mark(str(name), seconds)
        if seconds is None:
            self._marks[-1] = (self._marks[-1][0], self._position_now())

    def pause(self) -> None:
        """Stop the session's clock before the next sample. What is fed is still saved, and counts toward nothing."""
        self._require_open()
        super().pause()
        self._prepare_for_more()

    def resume(self) -> None:
        """Go on from the next sample."""
        self._require_open()
        super().resume()
        self._prepare_for_more()

    def close(self) -> Result | None:
        """End the session, and return ``result``."""
        self.__exit__(None, None, None)
        return self.result

    def __enter__(self) -> Self:
        self._require_open()
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, *_: object) -> None:
        was_open, self._is_closed = self._has_begun and not self._is_closed, True
        try:
            if was_open:
                super().__exit__(kind, error)
        finally:
            if self._scratch:
                self._scratch.cleanup()

    def _end(self, kind: type[BaseException] | None) -> None:
        """A file ends at its last sample, so a loss at the end is closed by one without a value."""
        if not self.finished and 0 < self._recorder.position < self._next:
            self._next = int(min(self._next, self._gate.limit(min(self._limit, self._timeline.end)))) - 1
            if self._next >= self._recorder.position and (
                last := self._as_chunk(np.full((len(self._info.channels), 1), np.nan))
            ):
                self._take_marks()
                self._take(last, math.inf)
        super()._end(kind)

    def _require_open(self) -> None:
        if self._is_closed:
            raise NeurobisimError("this Stream is closed. Make another for a new session.")
        if not self._has_begun:
            super().__enter__()
            self._cleanup.enter_context(self.listening(self._hear))
            self._has_begun = True
            self._show(has_news=False)

    def _hear(self, event: dict[str, Any]) -> None:
        if event["type"] == "cell":
            self._new.append(event)
            self._trits += event["cell"].encode()

    def _checked(self, chunk: ArrayLike) -> NDArray[Any]:
        rows = self._board[1].rows if self._board else len(self._info.channels)
        wanted = f"a chunk must be real numbers of the shape ({rows}, samples)"
        wanted += f", as BrainFlow gives for {self._info.board}" if self._board else ", with a row for each channel"
        try:
            data = np.asarray(chunk)
        except ValueError:
            raise NeurobisimError(f"{wanted}, and its rows differ in length. It was not taken.") from None
        data = data.reshape(rows, -1) if data.ndim == 1 and rows == 1 and data.size else data
        if data.ndim in (1, 2) and not data.size:
            return np.zeros((rows, 0))
        if data.ndim != 2 or len(data) != rows or data.dtype.kind not in "fiu":
            hint = " Give chunk.T." if data.ndim == 2 and len(data) != rows == data.shape[1] else ""
            hint = hint or (
                " For BrainFlow's arrays use Stream.for_board."
                * (not self._board and data.ndim == 2 and len(data) > rows)
            )
            raise NeurobisimError(f"{wanted}, not {data.dtype} of {data.shape}. It was not taken.{hint}")
        return data

    def _check_size(self, data: NDArray[Any]) -> None:
        """Volts would all count as a flat line."""
        if self._opening is None:
            return
        seen = np.hstack([self._opening, data[:, : round(self._info.sfreq)]])
        if seen.shape[1] < self._info.sfreq / 2:
            self._opening = seen
            return
        swing = np.ptp(seen[np.isfinite(seen).all(axis=1)], axis=1).max(initial=0)
        if 0 < swing < FLAT_UV:
            unit = "V" if swing < 0.005 else "mV"
            raise NeurobisimError(
                f"these samples swing by only {swing:.2g}, too little for microvolts. The chunk was not taken. "
                f'If they are in {unit}, make the Stream with unit="{unit}".'
            )
        self._opening = None if swing else seen[:, :0]

    def _as_chunk(self, data: NDArray[Any]) -> Chunk | None:
        if not self._board:
            positions, self._next = self._next + np.arange(data.shape[1]), self._next + data.shape[1]
            with np.errstate(over="ignore"):
                samples = np.array(data.T, np.float32, order="C")
            return Chunk(samples, self._epoch + positions / self._info.sfreq, positions)
        if (chunk := chunk_of(data, *self._board)) is None:
            return None
        if self._is_live is None:
            self._is_live = abs(chunk.stamps[-1] - time.time()) < _FRESH_S
        elapsed_s, self._heard = time.monotonic() - self._heard, time.monotonic()
        span_s = len(chunk.stamps) / self._info.sfreq
        return self._steady.steadied(chunk, elapsed_s + span_s) if self._is_live else chunk

    def _position_now(self) -> int:
        return max(self._next, super()._position_now())

    def _saved(self) -> Input:
        saved = super()._saved()
        return Input(_NAME, replace(saved.eeg, name=_NAME)) if self._scratch and saved.eeg else saved

"""An EEG stream of LSL as a board, with the markers of every marker stream."""

from __future__ import annotations

import re
import threading
from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...models.errors import NeurobisimError
from ..channels import numbered_names
from ..loss import PacketCounter, Stamps
from ..readers.described import Described
from ..readers.eeg import Choice
from ..readers.options import ReadOptions
from ..readers.units import is_counts, microvolts_per
from ..recording import check_rate, check_size, marker_name
from .lsl import OUR_PREFIX, pylsl
from .stream import Chunk, StreamInfo

_LOOK_S = 0.8
"""liblsl asks each port of this machine only after half a second, and a shorter look finds just one stream."""
_FIND_S, _ANSWER_S = 3.0, 5.0
_MOST_SAMPLES = 2048
_EVEN_FOR_S = 1.0
_OFF_GRID = 0.02
"""Of a sample. Stamps that are taken from a clock at each push soon stray further."""


def _described(stream: Any) -> list[dict[str, str]]:
    """The label, type and unit of each channel, or empty text."""
    node, found = stream.desc().child("channels").child("channel"), []
    for _ in range(stream.channel_count()):
        found.append({key: "" if node.empty() else node.child_value(key).strip() for key in ("label", "type", "unit")})
        node = node if node.empty() else node.next_sibling("channel")
    return found


def _factor(unit: str) -> float | None:
    """Microvolts per unit. MNE-LSL writes a power of ten of volts."""
    return 10.0 ** (int(unit) + 6) if re.fullmatch(r"-?\d", unit) else microvolts_per(unit)


class _StampCounter:
    """A packet counter from the timestamps, until one of them falls off the grid of the rate.

    A stream that is stamped on arrival is uneven, and only a lasting delay then counts as loss.
    """

    def __init__(self, sfreq: float) -> None:
        self._sfreq, self._last, self._count, self._is_exact = sfreq, np.zeros(0), 0, True

    def counts(self, stamps: Stamps) -> NDArray[np.int64]:
        steps = np.diff(stamps, prepend=self._last if len(self._last) else stamps[:1] - 1 / self._sfreq) * self._sfreq
        whole = np.round(steps)
        self._is_exact &= bool(((np.abs(steps - whole) < _OFF_GRID) & (whole >= 1)).all())
        is_trusted = self._is_exact and self._count >= _EVEN_FOR_S * self._sfreq
        counts = self._count + np.cumsum(whole.astype(np.int64) if is_trusted else np.ones(len(steps), np.int64))
        self._last, self._count = stamps[-1:], int(counts[-1])
        return counts


class LslStream:
    """A thread finds marker streams as they appear, and the EEG stream again if it dies."""

    def __init__(self, reading: ReadOptions, network: bool) -> None:
        self._lsl, self._network = pylsl(network), network
        self._stream = self._choose(reading.stream)
        try:
            described = _described(self._lsl.StreamInlet(self._stream).info(_ANSWER_S))
        except RuntimeError as error:
            raise NeurobisimError(f"the LSL stream {self._stream.name()!r} does not answer. Start it again.") from error
        self._labels, name, sfreq = (
            [one["label"] for one in described],
            self._stream.name(),
            self._stream.nominal_srate(),
        )
        check_rate(f"the LSL stream {name!r}", sfreq)
        signals = [
            Described(marker_name(one["label"]) or number, one["type"], one["unit"])
            for one, number in zip(described, numbered_names(len(described)), strict=True)
        ]
        if self._stream.channel_format() == self._lsl.cf_string:
            raise NeurobisimError(f"the LSL stream {name!r} has no EEG channel: it carries text.")
        choice = Choice(f"the LSL stream {name!r}", signals, reading)
        self._columns = choice.required()
        check_size(name, 1, len(self._columns))
        stated, assumed = [_factor(described[at]["unit"]) for at in self._columns], reading.unit or "uV"
        self._factors = np.array([factor or microvolts_per(assumed) for factor in stated])
        notes = (
            [f"The stream states no unit; {assumed} is assumed (--unit overrides)."]
            if None in stated and not reading.unit
            else []
        )
        if not reading.unit and any(map(is_counts, choice.units)):
            raise NeurobisimError(
                f"the LSL stream {name!r} is in raw counts. Give the size of one, such as --unit 0.195uV."
            )
        channels, named = (choice.fields()[key] for key in ("channels", "named"))
        self.info = StreamInfo(
            f"lsl {marker_name(name)}",
            sfreq,
            channels,
            (),
            named,
            PacketCounter(1 << 62),
            notes=(*notes, *choice.notes),
            has_wall_clock=False,
        )
        self.finished = self._restarted = False
        self._inlet: Any = None
        self._marker_inlets: dict[str, Any] = {}
        self._markers: deque[tuple[float, str]] = deque()
        self._counter, self._closed = _StampCounter(sfreq), threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="reconnect", daemon=True)

    def _choose(self, name: str | int | None) -> Any:
        """By its name or, with none given, the only one of the type EEG."""
        for wait_s in (_LOOK_S, _FIND_S):
            streams = list({stream.uid(): stream for stream in self._lsl.resolve_streams(wait_s)}.values())
            fitting = [s for s in streams if (s.type().lower() == "eeg" if name is None else s.name() == str(name))]
            if len(fitting) == 1:
                return fitting[0]
            if fitting:
                names = ", ".join(repr(stream.name()) for stream in fitting)
                raise NeurobisimError(
                    f"several LSL streams fit ({names}). Choose one with --stream NAME, or stop the others."
                )
        seen = ", ".join(f"{stream.name()!r} ({stream.type()})" for stream in streams) or "none"
        where = "on the network" if self._network else "on this machine (--network looks further)"
        raise NeurobisimError(
            f"no LSL stream {'of the type EEG' if name is None else f'named {name!r}'} was found {where}. Seen: {seen}."
        )

    def _opened(self, stream: Any) -> Any:
        """The first estimate of the clock's offset takes a while, and is made here."""
        inlet = self._lsl.StreamInlet(stream, recover=False, processing_flags=self._lsl.proc_clocksync)
        inlet.open_stream(_ANSWER_S)
        inlet.time_correction(_ANSWER_S)
        return inlet

    def open(self) -> None:
        streams = self._lsl.resolve_streams(_LOOK_S)
        self._take_marker_streams(streams)
        try:
            self._inlet = self._opened(self._stream)
        except RuntimeError as error:
            raise NeurobisimError(f"the LSL stream {self._stream.name()!r} has gone. Start it again.") from error
        self._watcher.start()

    def _take_marker_streams(self, streams: list[Any]) -> None:
        for stream in streams:
            is_markers = stream.type().lower() in ("marker", "markers", "events") and not stream.nominal_srate()
            if is_markers and not stream.name().startswith(OUR_PREFIX) and stream.uid() not in self._marker_inlets:
                with suppress(RuntimeError):
                    self._marker_inlets[stream.uid()] = self._opened(stream)

    def _is_the_same(self, stream: Any) -> bool:
        facts = [(one.name(), one.nominal_srate(), one.channel_count()) for one in (stream, self._stream)]
        return facts[0] == facts[1]

    def _watch(self) -> None:
        while not self._closed.is_set():
            streams = self._lsl.resolve_streams(_LOOK_S)
            for stream in filter(self._is_the_same, streams):
                with suppress(RuntimeError):
                    if self._inlet is None:
                        inlet = self._opened(stream)
                        if [one["label"] for one in _described(inlet.info(_ANSWER_S))] == self._labels:
                            self._restarted, self._counter, self._inlet = True, _StampCounter(self.info.sfreq), inlet
            self._take_marker_streams(streams)

    def _pull_markers(self) -> None:
        for uid, inlet in list(self._marker_inlets.items()):
            try:
                rows, stamps = inlet.pull_chunk(0.0, 64, as_numpy=True)
            except RuntimeError:
                del self._marker_inlets[uid]
                continue
            for row, stamp in zip(rows, stamps.tolist(), strict=True):
                parts = (part.decode(errors="replace") if isinstance(part, bytes) else part for part in row)
                if (name := marker_name(" ".join(map(marker_name, parts)))) and np.isfinite(stamp):
                    self._markers.append((stamp, name))

    def read(self) -> Chunk | None:
        self._pull_markers()
        if (inlet := self._inlet) is None:
            return None
        try:
            rows, stamps = inlet.pull_chunk(0.0, _MOST_SAMPLES, as_numpy=True)
        except RuntimeError:  # the outlet has died
            self._inlet = None
            return None
        if not len(stamps):
            return None
        restarted, self._restarted, markers = self._restarted, False, tuple(self._markers)
        self._markers.clear()
        samples, stamps = (rows[:, self._columns] * self._factors).astype(np.float32), np.array(stamps)
        return Chunk(samples, stamps, self._counter.counts(stamps), restarted, markers)

    @property
    def is_reconnecting(self) -> bool:
        return self._inlet is None

    def reconnect(self) -> None:
        """An outlet can also vanish without closing its connection."""
        self._inlet = None

    def close(self) -> None:
        self._closed.set()
        self._watcher.join(2 * _ANSWER_S)
        self._inlet, self._marker_inlets = None, {}

"""An EEG stream of LSL as a board, with the markers of every marker stream."""

from __future__ import annotations

import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.words import some
from ..loss import PacketCounter, Stamps
from ..readers.lsl_streams import Judged, fitting, judged
from ..readers.options import ReadOptions
from ..readers.scale import microvolt_factors
from ..recording import Samples, check_size, marker_name
from .lsl import OUR_PREFIX, pylsl
from .lsl_inlet import Inlet, declared
from .stamp_counter import HOLD_S, StampCounter
from .stream import Chunk, StreamInfo

_LOOK_S = 0.8
"""liblsl asks each port of this machine only after half a second, and a shorter look finds just one stream."""
_FIND_S, _CLOSE_S = 3.0, 10.0
_JUDGED_S, _SILENT_S = 2.5, 0.7
"""A stream is listened to for the first before the session begins, unless it is silent for the second."""

Heard = tuple[NDArray[Any], Stamps]


def _joined(parts: list[Heard]) -> Heard:
    return np.concatenate([rows for rows, _ in parts]), np.concatenate([stamps for _, stamps in parts])


def _listen(inlets: list[Inlet]) -> list[Heard]:
    parts: list[list[Heard]] = [[] for _ in inlets]
    began = heard = time.monotonic()
    while (now := time.monotonic()) - began < _JUDGED_S and now - heard < _SILENT_S:
        time.sleep(0.02)
        for own, inlet in zip(parts, inlets, strict=True):
            own.append(inlet.pull())
            heard = now if len(own[-1][1]) else heard
    return list(map(_joined, parts))


class LslStream:
    """A thread finds marker streams as they appear, and the same EEG source again if it dies."""

    def __init__(self, reading: ReadOptions, network: bool) -> None:
        self._lsl, self._network, self._reading = pylsl(network), network, reading
        try:
            first, self._judged = self._choose()
        except RuntimeError as error:
            raise NeurobisimError("the LSL stream does not answer. Start it again.") from error
        self._declared, self._host, found = first.declared, first.host, self._judged
        check_size(self._name, 1, len(found.choice.columns))
        self._columns, self._blanked = found.choice.columns, np.zeros(len(found.choice.columns), bool)
        self._factors: NDArray[np.float64] | None = None
        self._notices: list[str] = []
        self._scaled(found.samples)
        self._unjudged: list[Heard] | None = None if len(found.samples) >= found.sfreq else []
        channels, named = (found.choice.fields()[key] for key in ("channels", "named"))
        self.info = StreamInfo(
            f"lsl {marker_name(first.declared.name)}",
            found.sfreq,
            channels,
            named=named,
            counter=PacketCounter(1 << 62),
            notes=(*found.notes, *self._notices),
            has_wall_clock=False,
        )
        self.finished = self._restarted = False
        self._inlet: Inlet | None = None
        self._marker_inlets: dict[str, Inlet | None] = {}
        self._markers: deque[tuple[float, str]] = deque()
        self._counter, self._heard_at, self._notices = StampCounter(found.sfreq), 0.0, []
        self._closed = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="reconnect", daemon=True)

    @property
    def _name(self) -> str:
        return f"the LSL stream {self._declared.name!r}"

    def _found(self, wait_s: float) -> list[Any]:
        return list({info.uid(): info for info in self._lsl.resolve_streams(wait_s)}.values())

    def _choose(self) -> tuple[Inlet, Judged]:
        """The only one that fits what was asked for, and turns out to hold EEG."""
        wanted = self._reading.stream
        for wait_s in (_LOOK_S, _FIND_S):
            infos = self._found(wait_s)
            streams = [declared(info, self._lsl) for info in infos]
            if fit := [
                at
                for at in fitting(streams, wanted)
                if not streams[at].is_text and (wanted or streams[at].kind == "eeg")
            ]:
                break
        else:
            where = "on the network" if self._network else "on this machine (--network looks further)"
            raise NeurobisimError(
                f"no LSL stream {'of EEG' if wanted is None else f'named {wanted!r}'} was found {where}. "
                f"Seen: {some(map(str, streams)) or 'none'}."
            )
        inlets, found, errors = [Inlet(self._lsl, infos[at]) for at in fit], [], []
        for inlet, heard in zip(inlets, _listen(inlets), strict=True):
            try:
                name = f"the LSL stream {inlet.declared.name!r}"
                found.append((inlet, judged(name, inlet.declared, *heard, self._reading)))
            except NeurobisimError as error:
                errors.append(error)
        found = [one for one in found if len(one[1].samples) or not one[0].declared.may_be_codes] or found
        if len(found) > 1:
            raise NeurobisimError(
                f"several LSL streams fit: {some(str(inlet.declared) for inlet, _ in found)}. Choose one with "
                "--stream, by its name or its source id, or stop the others."
            )
        if not found:
            raise errors[0]
        return found[0]

    def _scaled(self, samples: Samples) -> Samples:
        """The unit is settled by the first samples that move."""
        factors = self._factors
        if factors is None:
            sample = samples if len(samples) else np.zeros((1, samples.shape[1]), np.float32)
            factors, notes = microvolt_factors(
                self._name, sample, self._judged.sfreq, self._judged.choice.units, self._reading
            )
            if np.any(np.ptp(sample, axis=0) > 0):
                self._factors, self._notices = factors, self._notices + notes
        return np.where(self._blanked, np.nan, samples * factors).astype(np.float32)

    def _judge_late(self, heard: Heard) -> None:
        """A stream that was silent at the start, once there is enough of it."""
        if self._unjudged is None:
            return
        self._unjudged.append(heard)
        if sum(len(stamps) for _, stamps in self._unjudged) < _JUDGED_S * self.info.sfreq:
            return
        found, self._unjudged = judged(self._name, self._declared, *_joined(self._unjudged), self._reading), None
        if found.sfreq != self.info.sfreq:
            raise NeurobisimError(
                f"{self._name} says {self.info.sfreq:g} Hz but runs at {found.sfreq:g}. Start again while it is "
                f"sending, or give --sfreq {found.sfreq:g}."
            )
        self._blanked = ~np.isin(self._columns, found.choice.columns)
        if names := [name for name, is_out in zip(self.info.channels, self._blanked, strict=True) if is_out]:
            self._notices.append(f"{some(names)} turn out to be no EEG, and are left out from here on.")

    def open(self) -> None:
        self._look(self._found(_LOOK_S))
        if self._inlet is None:
            raise NeurobisimError(f"{self._name} has gone. Start it again.")
        self._restarted = False
        self._watcher.start()

    def _look(self, infos: list[Any]) -> None:
        """Take new marker streams and, if the EEG has none open, one of its own source."""
        own = self._declared
        for info in infos:
            seen = declared(info, self._lsl)
            is_same = info.hostname() == self._host and replace(seen, signals=()) == replace(own, signals=())
            with suppress(RuntimeError):
                if is_same and self._inlet is None and (inlet := Inlet(self._lsl, info)).declared == own:
                    self._restarted, self._counter, self._inlet = True, StampCounter(self.info.sfreq), inlet
                elif not (is_same or seen.name.startswith(OUR_PREFIX) or info.uid() in self._marker_inlets):
                    wanted = seen.is_markers or seen.may_be_codes
                    self._marker_inlets[info.uid()] = Inlet(self._lsl, info) if wanted else None

    def _watch(self) -> None:
        while not self._closed.is_set():
            self._look(self._found(_LOOK_S))

    def _pull_markers(self) -> None:
        for uid, inlet in list(self._marker_inlets.items()):
            try:
                self._markers.extend(inlet.markers(*inlet.pull(self._inlet)) if inlet else ())
            except RuntimeError:
                del self._marker_inlets[uid]

    def read(self) -> Chunk | None:
        if (inlet := self._inlet) is None:
            self._pull_markers()
            return None
        try:
            rows, stamps = inlet.pull()
        except RuntimeError:  # the outlet has died
            rows, stamps, self._heard_at = np.zeros((0, len(self._declared.signals))), np.zeros(0), 0.0
            self._inlet = None
        self._pull_markers()
        self._heard_at = time.monotonic() if len(stamps) else self._heard_at
        rows, stamps, counts = self._counter.feed(rows, stamps, time.monotonic() - self._heard_at > HOLD_S)
        if not len(stamps):
            return None
        self._judge_late((rows, stamps))
        samples = self._scaled(rows[:, self._columns])
        markers, notices = (*self._markers, *inlet.markers(rows, stamps)), tuple(self._notices)
        restarted, self._restarted, self._notices = self._restarted, False, []
        self._markers.clear()
        return Chunk(samples, stamps, counts, restarted, markers, notices)

    @property
    def is_reconnecting(self) -> bool:
        return self._inlet is None

    def reconnect(self) -> None:
        """An outlet can also vanish without closing its connection."""
        self._inlet = None

    def close(self) -> None:
        self._closed.set()
        self._watcher.join(_CLOSE_S)
        self._inlet, self._marker_inlets = None, {}

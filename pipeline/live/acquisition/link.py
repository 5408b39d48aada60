"""A stream that is watched: its silence is noticed and told, and it is reopened."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

import numpy as np

from ....devices.boards.steady_clock import SteadyClock
from ....devices.boards.stream import BoardStream, Chunk
from ...focus.spectra import Fault
from ..events.view import LiveView
from .sleep import slept_s

WATCHDOG_S = 5.0
STALE_S = 1.0
"""Boards deliver in bursts of up to half a second. Feedback older than this is withdrawn."""
_RETRY_AFTER_S = 10.0
_NAP_S = 10.0


class Link:
    def __init__(self, stream: BoardStream, view: LiveView, clock: Callable[[], float]) -> None:
        self.stream, self._view, self._clock = stream, view, clock
        self._heard = self._retried = clock()
        self._steady = SteadyClock(stream.info) if stream.info.has_wall_clock and not stream.info.exact else None
        self._slept_s, self._stamp = slept_s(), math.inf
        self.has_slept = False
        """Whether the computer has. Nothing is read after that: the wearer has moved on."""

    @property
    def silent_s(self) -> float:
        return self._clock() - self._heard

    @property
    def missed(self) -> int:
        """During a silence, the samples that the clock implies."""
        silent_s, info = self.silent_s, self.stream.info
        return int(silent_s * info.speed * info.sfreq) if silent_s > STALE_S and math.isfinite(info.speed) else 0

    def read(self) -> Chunk | None:
        chunk = self.stream.read()
        if chunk and self._steady:
            chunk = self._steady.steadied(chunk, self.silent_s)
            # A virtual machine that is suspended knows of no sleep, but more is lost than the time that it saw pass.
            jump = np.diff(chunk.stamps, prepend=self._stamp).max()
            self.has_slept |= bool(jump > self.silent_s + _NAP_S)
            self._stamp = float(chunk.stamps[-1])
        self.has_slept |= slept_s() - self._slept_s > _NAP_S and math.isfinite(self.stream.info.speed)
        if chunk is None or self.has_slept:
            return None
        self._heard = self._clock()
        for text in chunk.notices:
            self._view.publish("notice", text=text)
        return chunk

    def watch(self, channels: Iterable[str]) -> None:
        view, is_new = self._view, self._view.state.alert is None
        if (silent_s := self.silent_s) < WATCHDOG_S:
            if not is_new:
                view.state.alert = None
                view.publish("notice", text="The signal is back.")
            return
        plan = self.stream.info.why_no_return or "Reconnecting"
        view.state.alert = f"No signal for {silent_s:.0f} s. {plan}; the session so far is saved."
        if is_new:
            view.show_faults(dict.fromkeys(channels, Fault.LOST), at_once=True)
            view.publish("notice", text=view.state.alert, alarm=True)
        # A link that was just reopened gets a full wait before the next attempt.
        if is_new or self._clock() - self._retried >= _RETRY_AFTER_S or self.stream.is_reconnecting:
            self.stream.reconnect()
            self._retried = self._clock()

"""What viewers see of a live session. The loop writes here and never waits for a reader."""

from __future__ import annotations

import math
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ....models.cells import NOTHING, SYMBOLS, WORDS
from ...focus.decoders.artifacts import DROWSY, ELECTRODE, MUSCLE
from ...focus.spectra import Fault
from .state import FeedbackState, LiveState

Listener = Callable[[dict[str, Any]], None]
"""Called with each event, in the loop's own thread. It must never wait."""

BRIGHTNESS = {-1: 0.2, 0: 0.5, 1: 1.0}
NEUTRAL_BRIGHTNESS = BRIGHTNESS[0]
NO_SIGNAL = FeedbackState(cell=SYMBOLS[NOTHING + 1], word=WORDS[NOTHING], brightness=NEUTRAL_BRIGHTNESS)
_FEEDBACK_OFF = FeedbackState(on=False, cell=None, word="feedback off", brightness=NEUTRAL_BRIGHTNESS)
_PAUSED = FeedbackState(on=False, cell=None, word="paused", brightness=NEUTRAL_BRIGHTNESS)
_FOCUS_AT_LEVELS = (0.15, 0.5, 0.85)
ADVICE = {
    Fault.NONE: "good",
    Fault.LOST: "silent: no data arrives",
    Fault.NAN: "silent: no data arrives",
    Fault.RAILED: "railed, which is stuck at the amplifier's limit: check the contact and the reference",
    Fault.FLAT: "flat: check the lead",
    Fault.AMPLITUDE: "noisy: hold still, or wet the electrode",
    Fault.NOISE: "picking up only noise: put the headset on",
    Fault.SHARED: "no different from the others: press the reference on",
    Fault.SPIKES: "spiking: fasten the cables",
}
_WITHHELD_WORDS = {
    MUSCLE: "muscle: loosen your jaw and brow",
    DROWSY: "drowsy: sit up, and open your eyes wide",
    ELECTRODE: "an electrode is failing: press it on",
}
_SHOWN_CELLS = 120
_QUALITY_GLANCES = 9
_BACKLOG = 100_000


def _too_high(band: str) -> str:
    name = f"power at {band} Hz" if band[0].isdigit() else band
    return f"{name} is too high: sit still, and stay awake"


def complaints(electrodes: list[dict[str, Any]]) -> list[str]:
    """A sentence for each kind of fault, with the electrodes that have it."""
    names: dict[str, list[str]] = {}
    for electrode in electrodes:
        if not electrode["good"]:
            names.setdefault(electrode["advice"], []).append(electrode["name"])
    return [f"{', '.join(own)} {'is' if len(own) == 1 else 'are'} {advice}." for advice, own in names.items()]


class Subscription:
    """Events in order, until the session ends. A reader that falls 100,000 behind loses the oldest."""

    def __init__(self) -> None:
        self._events: deque[dict[str, Any]] = deque(maxlen=_BACKLOG)
        self._wake, self._ended = threading.Event(), False

    def put(self, event: dict[str, Any] | None) -> None:
        if event is None:
            self._ended = True
        else:
            self._events.append(event)
        self._wake.set()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        while True:
            self._wake.clear()
            ended = self._ended
            while self._events:
                yield self._events.popleft()
            if ended:
                return
            self._wake.wait()


class LiveView:
    def __init__(self, state: LiveState) -> None:
        self.state = state
        self._cells: deque[dict[str, Any]] = deque(maxlen=_SHOWN_CELLS)
        self._markers: deque[dict[str, Any]] = deque(maxlen=50)
        self._notices: deque[dict[str, Any]] = deque(maxlen=20)
        self._faults: deque[dict[str, Fault]] = deque(maxlen=_QUALITY_GLANCES)
        self._failing, self._seen = Counter[str](), 0
        self._subscriptions: list[tuple[tuple[str, ...], Subscription]] = []
        self._listeners: tuple[Listener, ...] = ()

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        self._listeners = (*self._listeners, listener)
        try:
            yield
        finally:
            self._listeners = tuple(other for other in self._listeners if other is not listener)

    def subscribe(self, *kinds: str) -> Subscription:
        subscription = Subscription()
        self._subscriptions.append((kinds, subscription))
        return subscription

    def publish(self, kind: str, **event: Any) -> None:
        event = {"type": kind, **event}
        if kind in ("cell", "marker"):
            (self._cells if kind == "cell" else self._markers).append(event)
        if kind == "notice":
            self._notices.append({"seconds": self.state.seconds, **event})
        for listener in self._listeners:
            listener(event)
        for kinds, subscription in self._subscriptions:
            if kind in kinds:
                subscription.put(event)

    def end(self) -> None:
        self.state.status = "ended"
        self.state.feedback = NO_SIGNAL
        self.publish("end")
        for _, subscription in self._subscriptions:
            subscription.put(None)

    def show_feedback(self, cell: int, focus: float, is_on: bool, glides: bool, withheld: str) -> None:
        """Brightness steps with the cell, unless it ``glides`` with focus."""
        if self.state.paused or not is_on:
            self.state.feedback = _PAUSED if self.state.paused else _FEEDBACK_OFF
            return
        brightness = BRIGHTNESS.get(cell, NEUTRAL_BRIGHTNESS)
        if glides and cell in BRIGHTNESS:
            brightness = float(np.interp(focus, _FOCUS_AT_LEVELS, list(BRIGHTNESS.values())))
        word = _WITHHELD_WORDS.get(withheld, _too_high(withheld)) if withheld else WORDS[cell]
        if self.state.adapts and cell in BRIGHTNESS and not withheld:  # its levels are not those of the cells
            word = "rewarded" if cell == 1 else "not rewarded"
        self.state.feedback = FeedbackState(
            cell=SYMBOLS[cell + 1],
            word=word,
            focus=focus if math.isfinite(focus) else None,
            brightness=brightness,
            value=focus if math.isfinite(focus) else 0.5,
            rewarded=cell == 1,
            withheld=withheld or None,
        )

    def show_paused(self, is_paused: bool) -> None:
        self.state.paused, self.state.outage = is_paused, None
        self.state.feedback = _PAUSED if is_paused else NO_SIGNAL
        self.publish("feedback", seconds=self.state.seconds, **self.state.feedback.to_json())
        self.publish("notice", text="Paused. The EEG is still saved." if is_paused else "The session goes on.")

    def show_faults(self, faults: dict[str, Fault], at_once: bool = False) -> None:
        if not self.state.paused:
            self._seen += 1
            self._failing.update(name for name, fault in faults.items() if fault)
        self._faults.extend([faults] * (_QUALITY_GLANCES if at_once else 1))

    def electrodes(self) -> list[dict[str, Any]]:
        """Each channel's usual state over the last two seconds or so, so that one blink does not show."""
        recent = list(self._faults)
        usual = {name: Counter(faults[name] for faults in recent).most_common(1)[0][0] for name in (recent or [{}])[-1]}
        return [{"name": name, "good": not fault, "advice": ADVICE[fault]} for name, fault in usual.items()]

    def failed(self) -> list[str]:
        """The electrodes that were rejected for most of the time."""
        return [name for name, count in self._failing.items() if 2 * count > self._seen]

    def signal_check(self) -> str:
        electrodes = self.electrodes()
        good = sum(electrode["good"] for electrode in electrodes)
        return " ".join([f"Signal check: {good} of {len(electrodes)} electrodes are good.", *complaints(electrodes)])

    def snapshot(self) -> dict[str, Any]:
        """Safe to call from any thread."""
        return {
            **self.state.to_json(),
            "cells": list(self._cells),
            "markers": list(self._markers),
            "notices": list(self._notices),
            "electrodes": self.electrodes(),
        }

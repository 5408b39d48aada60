"""Events to other programs, by OSC and by LSL. Neither waits for a receiver."""

from __future__ import annotations

import re
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import numpy as np

from ....devices.boards.lsl import OUR_PREFIX, pylsl
from ....devices.boards.stream import StreamInfo
from ....devices.recording import Samples
from ....models.helpers.errors import NeurobisimError
from ...inputs.options.chosen import Options
from .view import Listener, LiveView

_BUFFER_S = 30
_LAST_SAMPLES_S = 0.3


def osc_address(text: str | int) -> tuple[Any, Any]:
    """The family and the socket address of ``HOST:PORT``, or of a port of this machine."""
    found = re.fullmatch(r"(?:\[?(.+?)]?:)?(\d{1,5})", str(text).strip())
    if not found or not 0 < int(found[2]) < 65_536:
        raise NeurobisimError(f"--osc takes HOST:PORT, such as 127.0.0.1:9000; not {text!r}.")
    try:
        places = socket.getaddrinfo(found[1] or "127.0.0.1", int(found[2]), type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError) as error:
        raise NeurobisimError(f"--osc {text}: the host cannot be found ({error}).") from error
    family, *_, address = min(places, key=lambda place: place[0] != socket.AF_INET)  # receivers seldom listen on IPv6
    return family, address


def _osc_messages(event: dict[str, Any]) -> dict[str, Any]:
    match event["type"]:
        case "feedback":
            return {"feedback": float(event["value"]), "reward": int(event["rewarded"])}
        case "cell":
            return {"cell": event["cell"]}
        case "phase" | "marker" as kind:
            return {kind: event["name"]}
    return {}


@contextmanager
def osc_sender(family: Any, address: Any) -> Iterator[Listener]:
    from pythonosc.osc_message_builder import OscMessageBuilder

    def send(event: dict[str, Any]) -> None:
        for name, value in _osc_messages(event).items():
            message = OscMessageBuilder(f"/neurobisim/{name}")
            message.add_arg(value)
            with suppress(OSError):  # nobody listens, or the queue is full
                channel.sendto(message.build().dgram, address)

    with socket.socket(family, socket.SOCK_DGRAM) as channel:
        channel.setblocking(False)
        yield send


class Outlets:
    """Each sample is stamped with the moment that it is about. ``now_s`` gives the session's time."""

    def __init__(self, info: StreamInfo, feedback_hz: float, has_eeg: bool, now_s: Callable[[], float]) -> None:
        self._lsl, self._sfreq, self._now_s = pylsl(network=True), info.sfreq, now_s
        self._outlets = {
            "feedback": self._outlet("feedback", "Feedback", feedback_hz, ["feedback"], "normalized"),
            "cell": self._outlet("cells", "Cells", 0, ["cell"]),
            "marker": self._outlet("markers", "Markers", 0, ["marker"]),
        }
        self._last_eeg = 0.0
        if has_eeg:
            self._outlets["eeg"] = self._outlet("eeg", "EEG", info.sfreq, list(info.channels), "microvolts")

    def _outlet(self, name: str, kind: str, hz: float, labels: list[str], unit: str = "") -> Any:
        name = OUR_PREFIX + name
        stream = self._lsl.StreamInfo(name, kind, len(labels), hz, "float32" if unit else "string", name)
        stream.set_channel_labels(labels)
        stream.set_channel_units([unit or "none"] * len(labels))
        return self._lsl.StreamOutlet(stream, max_buffered=_BUFFER_S)

    def _stamp(self, seconds: float) -> float:
        return float(self._lsl.local_clock() - max(0.0, self._now_s() - seconds))

    def __call__(self, event: dict[str, Any]) -> None:
        if key := {"feedback": "value", "cell": "cell", "marker": "name"}.get(event["type"]):
            seconds = event.get("session_seconds", event["seconds"])
            self._outlets[event["type"]].push_sample([event[key]], self._stamp(seconds))

    def send_eeg(self, rows: Samples, age_s: float) -> None:
        """``age_s`` is that of the first."""
        if "eeg" in self._outlets and len(rows):
            earliest = self._last_eeg + (len(rows) - 0.5) / self._sfreq  # so that stamps never step back
            stamp = self._last_eeg = max(self._stamp(self._now_s() - age_s + len(rows) / self._sfreq), earliest)
            self._outlets["eeg"].push_chunk(np.array(rows, np.float32, order="C"), stamp)

    def close(self) -> None:
        """liblsl drops what it has not yet sent."""
        if any(outlet.have_consumers() for outlet in self._outlets.values()):
            time.sleep(_LAST_SAMPLES_S)
        self._outlets = {}


class Senders:
    """All that the options ask to be sent. The address is checked at once, and nothing is opened until `opened`."""

    def __init__(self, options: Options, info: StreamInfo) -> None:
        self._options, self._info = options, info
        self._osc = None if options["osc"] is None else osc_address(options["osc"])
        if options["outlets"] and not options["network"]:
            raise NeurobisimError(
                "an LSL outlet can be read by anyone on the network, so --outlets needs --network. --osc and the "
                "page's events stay on this machine."
            )
        self._outlets: Outlets | None = None

    @contextmanager
    def opened(self, view: LiveView, now_s: Callable[[], float]) -> Iterator[None]:
        options = self._options
        with ExitStack() as stack:
            if self._osc:
                stack.enter_context(view.listening(stack.enter_context(osc_sender(*self._osc))))
            if kind := options["outlets"]:
                self._outlets = Outlets(self._info, options["feedback_hz"], kind == "eeg", now_s)
                stack.callback(self._outlets.close)
                stack.enter_context(view.listening(self._outlets))
            yield

    def send_eeg(self, rows: Samples, age_s: float) -> None:
        if self._outlets:
            self._outlets.send_eeg(rows, age_s)

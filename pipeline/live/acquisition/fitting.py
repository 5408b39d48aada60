"""Before a session: show how well each electrode sits, and save nothing."""

from __future__ import annotations

import time
from collections.abc import Callable

import numpy as np

from ....devices.boards.stream import BoardStream
from ...cells.coder import Coder
from ...focus.settings import Settings
from ...focus.spectra import Fault
from ..events.monitor import Monitor
from ..events.view import LiveView

_POLL_S, _SILENT_S, _RETRY_S = 0.02, 2.0, 10.0


def watch_fit(
    stream: BoardStream, settings: Settings, view: LiveView, monitor: Monitor, is_done: Callable[[], bool]
) -> None:
    """The stream is open. A recording or the simulator starts again when it runs out."""
    coder = Coder(stream.info.name, stream.info, settings, is_scoring=False, feedback_hz=5)
    heard = retried = time.monotonic()
    while not is_done():
        now = time.monotonic()
        if (chunk := stream.read()) is not None:
            heard = retried = now
            monitor.add(chunk.samples)
            if glances := coder.glance(chunk.samples, np.zeros(len(chunk.samples), bool)):
                view.show_faults(dict(zip(coder.channels, map(Fault, glances.faults[-1]), strict=True)))
        elif stream.finished:
            stream.open()
        elif now - heard > _SILENT_S:
            view.show_faults(dict.fromkeys(coder.channels, Fault.LOST), at_once=True)
            if now - retried > _RETRY_S:
                stream.reconnect()
                retried = now
        time.sleep(_POLL_S)

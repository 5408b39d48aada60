"""One open stream of LSL, with its stamps on this machine's LSL clock whichever clock its sender used."""

from __future__ import annotations

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..loss import Stamps
from ..readers.lsl_streams import Declared, markers_in

_ANSWER_S, _MOST_SAMPLES = 5.0, 2048
_SAME_CLOCK_S, _REMEMBERED = 900.0, 64


def declared(info: Any, lsl: Any) -> Declared:
    node, channels = info.desc().child("channels").child("channel"), []
    for _ in range(info.channel_count()):
        channels.append(["" if node.empty() else node.child_value(key).strip() for key in ("label", "type", "unit")])
        node = node if node.empty() else node.next_sibling("channel")
    is_text = info.channel_format() == lsl.cf_string
    return Declared.of(info.name(), info.type(), info.source_id(), info.nominal_srate(), is_text, channels)


class Inlet:
    """Raises `RuntimeError` when its outlet does not answer, or has died."""

    def __init__(self, lsl: Any, info: Any) -> None:
        self._lsl, self.uid, self.host = lsl, info.uid(), info.hostname()
        self._inlet = lsl.StreamInlet(info, recover=False, processing_flags=lsl.proc_clocksync)
        self.declared = declared(self._inlet.info(_ANSWER_S), lsl)
        self._inlet.open_stream(_ANSWER_S)
        self._correction = self._inlet.time_correction(_ANSWER_S)  # the first estimate takes a while
        self._added: float | None = None
        self._before: Any = None

    def _offset(self, stamp: float, beside: Inlet | None) -> float:
        """Zero for LSL's clock. Unix time is bridged, and any other clock is set by the first arrival."""
        now = self._lsl.local_clock()
        if abs(stamp - now) < _SAME_CLOCK_S:
            return 0.0
        if abs(stamp - self._correction - (unix := time.time())) < _SAME_CLOCK_S:
            return float(now - unix - self._correction)
        if beside and beside._added and abs(stamp + beside._added - now) < _SAME_CLOCK_S:
            return beside._added
        return float(now - stamp)

    def pull(self, beside: Inlet | None = None) -> tuple[NDArray[Any], Stamps]:
        """What has arrived. ``beside`` is a stream whose unknown clock this one may share."""
        rows, stamps = self._inlet.pull_chunk(0.0, _MOST_SAMPLES, as_numpy=True)
        if not len(stamps):
            return np.zeros((0, len(self.declared.signals))), np.zeros(0)
        if self._added is None:
            self._added = self._offset(float(np.nan_to_num(stamps[-1])), beside)
        return np.array(rows), np.array(stamps) + self._added

    def markers(self, rows: NDArray[Any], stamps: Stamps) -> list[tuple[float, str]]:
        """Of samples that follow those of the last call."""
        if not len(stamps):
            return []
        joined = rows if self._before is None else np.concatenate([self._before, rows])
        self._before, known = joined[-_REMEMBERED:], len(joined) - len(rows)
        found = [(float(stamps[at - known]), name) for at, name in markers_in(self.declared, joined, []) if at >= known]
        return [marker for marker in found if np.isfinite(marker[0])]

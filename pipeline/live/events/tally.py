"""The whole of a live session, kept as it happens, for the summary at its end."""

from __future__ import annotations

import math
from array import array
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....models.cells import NOTHING, SYMBOLS, Cells, shares, thinned, to_text
from ...focus.decoders.coupling import known_mean

_BINS = 300
_MOST_MARKERS = 5000


class Tally:
    """A listener. It costs six bytes a cell."""

    def __init__(self) -> None:
        self._cells, self._focus, self._first_s = array("b"), array("f"), 0.0
        self._usable = array("b")
        self._phases: list[dict[str, Any]] = []
        self.markers: deque[dict[str, Any]] = deque(maxlen=_MOST_MARKERS)

    def __call__(self, event: dict[str, Any]) -> None:
        if event["type"] == "cell":
            self._first_s = self._first_s if self._cells else event["session_seconds"]
            self._cells.append(SYMBOLS.index(event["cell"]) - 1)
            self._usable.append(event.get("usable", event["trit"] is not None))  # a sham shows no cell in a pause
            self._focus.append(math.nan if event["focus"] is None else event["focus"])
        elif event["type"] in ("marker", "phase"):
            (self.markers if event["type"] == "marker" else self._phases).append(event)

    def summary(self, seconds: float, step_s: float, doubt: str | None, min_usable: float) -> dict[str, Any]:
        """All times are on the session's clock. With a ``doubt``, or too little signal, it has no levels.

        The levels of the whole are those of the phases that gave feedback.
        """
        cells, focus = np.array(self._cells, np.int8), np.array(self._focus, float)
        is_usable = np.array(self._usable, bool)
        usable = _share(is_usable)
        if not doubt and usable is not None and usable < min_usable:
            doubt = "had too little usable signal to be judged. Refit the headset, and sit still."
        if doubt:
            cells, focus = cells[:0], focus[:0]
        times = self._first_s + (np.arange(len(is_usable)) + 0.5) * step_s
        is_training = np.ones(len(cells), bool)
        ends = [*(phase["seconds"] for phase in self._phases[1:]), seconds]
        phases = [
            {"name": phase["name"], "start": phase["seconds"], "seconds": length}
            | _levels(cells[own], step_s)
            | {"usable": _share(is_usable[own])}
            for phase, end in zip(self._phases, ends, strict=False)
            if (length := min(phase["duration"], end - phase["seconds"])) > 0
            for own in [slice(*np.searchsorted(times, [phase["seconds"], phase["seconds"] + length]))]
        ]
        for phase in self._phases:
            own = np.searchsorted(times, [phase["seconds"], phase["seconds"] + phase["duration"]])
            is_training[slice(*own)] = phase["training"]
        means = (
            [float(known_mean(part, axis=0)) for part in np.array_split(focus, min(_BINS, len(focus)))]
            if len(focus)
            else []
        )
        return {
            "seconds": seconds,
            "start": self._first_s,
            "end": self._first_s + len(self._cells) * step_s,
            "cells": to_text(thinned(cells, _BINS)),
            "focus": [mean if math.isfinite(mean) else None for mean in means],
            **_levels(cells[is_training], step_s),
            "usable": usable,
            "unjudged": doubt and f"This session {doubt}",
            "phases": phases,
            "markers": list(self.markers),
        }


def _share(marks: NDArray[np.bool_]) -> float | None:
    return float(marks.mean()) if len(marks) else None


def _levels(cells: Cells, step_s: float) -> dict[str, Any]:
    """The shares are of the usable cells, and None if there are none."""
    return {
        "seconds_at": {SYMBOLS[level + 1]: float(np.count_nonzero(cells == level) * step_s) for level in (1, 0, -1)},
        "shares": {SYMBOLS[level + 1]: share for level, share in shares(cells).items()}
        if np.any(cells < NOTHING)
        else None,
    }

"""The data of a page's timeline, which `timeline.js` draws. A *lane* is one session's cells, or its artifacts."""

from __future__ import annotations

import base64
import json
import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....models.cells import HIGH, LOW, SYMBOLS, WORDS, to_text
from ....models.helpers.words import some
from ....models.sessions.track import Track
from ..words.plain import interval_words
from .marks import Side
from .markup import COLOURS, FAULT_COLOURS, HEIGHTS, INK, MARK, TICK_STEPS_S

_MOST_VALUES = 4_000_000
"""Of cells and of faults on one page. A focus counts as several cells, as it takes more room."""
_FOCUS_WEIGHT = 4
_MOST_CUES = 200_000
_MOST_STOPS = 20_000

Json = dict[str, Any]


@dataclass(frozen=True)
class Lane:
    """``moments`` are in seconds from the first cell, and ``parts`` are one side's of `Comparison.parts`."""

    side: Side
    moments: Sequence[tuple[float, str]] = ()
    parts: Sequence[Json] = ()

    @property
    def weight(self) -> int:
        session = self.side.session
        return len(session.cells) + (0 if session.scores is None else _FOCUS_WEIGHT * session.scores.size)


def broken_rules(rules: Sequence[Json], session: Track) -> list[tuple[float, str]]:
    """As the moments of a lane."""
    broken: dict[float, list[str]] = {}
    for number, row in enumerate(rules, 1):
        if row["seconds"] is not None:
            broken.setdefault(row["seconds"] - session.start_s, []).append(str(number))
    return [(time, f"rule {some(numbers, 4)} broke") for time, numbers in broken.items()]


def _digits(codes: np.ndarray, every: int) -> str:
    """The highest of each so many, so that none that is marked is lost."""
    highest = np.maximum.reduceat(codes, np.arange(0, len(codes), every)) if len(codes) else codes
    return (highest.astype(np.uint8) + ord("0")).tobytes().decode()


def _hundredths(focus: np.ndarray) -> list[int | None]:
    return [round(100 * value) if math.isfinite(value) else None for value in focus.clip(-1e6, 1e6).tolist()]


def _of_cells(lane: Lane, every: int, most_cues: int) -> Json:
    session, shading = lane.side.session, lane.side.shading
    scores = () if session.scores is None or session.is_hidden else session.scores[::every].T
    parts = [
        [
            start - session.start_s,
            stop - session.start_s,
            own["level"],
            own.get("condition", "part"),
            interval_words(own),
        ]
        for own in lane.parts
        for start, stop in own["spans"]
    ]
    return {
        "start": session.start_s,
        "step": session.step_s * every,
        "seconds": len(session.cells) * session.step_s,
        "hidden": session.is_hidden,
        "cells": to_text(session.cells[::every]),
        "focus": [list(one) for one in zip(session.recipe.settings.metric, map(_hundredths, scores), strict=False)],
        "shaded": _digits(shading.cells, every) if shading.stretches else "",
        "cues": () if session.is_hidden or len(session.cues) > most_cues else session.cues,
        "moments": sorted(lane.moments),
        "parts": sorted(parts),
    }


def _of_faults(side: Side) -> Json:
    signal = side.signal
    assert signal
    every = math.ceil(2 * signal.faults.size / _MOST_VALUES)
    return {
        "start": side.session.start_s,
        "step": signal.hop_s * every,
        "seconds": len(signal.faults) * signal.hop_s,
        "channels": signal.channels,
        "faults": [_digits(column, every) for column in signal.faults.T],
    }


@dataclass(frozen=True)
class TimeAxis:
    """Its lanes are numbered from 0: those of cells, then one of artifacts for each that has a signal."""

    lanes: Sequence[Lane]
    shaded_as: str = "differs"

    @property
    def every(self) -> int:
        """Of so many cells, the page holds one."""
        return max(1, math.ceil(sum(lane.weight for lane in self.lanes) / _MOST_VALUES))

    @property
    def with_faults(self) -> list[Side]:
        return [lane.side for lane in self.lanes if lane.side.signal]

    @property
    def stops(self) -> list[tuple[float, float]]:
        """What "next" and "previous" go through."""
        stretches = {span for lane in self.lanes for span in lane.side.shading.stretches}
        moments = {(time, time) for lane in self.lanes for time, _ in lane.moments}
        return sorted(stretches or moments)[:_MOST_STOPS]

    @property
    def stop_name(self) -> str:
        return "stretch" if any(lane.side.shading.stretches for lane in self.lanes) else "mark"

    def to_json(self) -> Json:
        every, most_cues = self.every, _MOST_CUES // len(self.lanes)
        return {
            "lanes": [*(_of_cells(lane, every, most_cues) for lane in self.lanes), *map(_of_faults, self.with_faults)],
            "stops": self.stops,
            "shadedAs": self.shaded_as,
            "levels": {
                SYMBOLS[code + 1]: {"word": word, "colour": COLOURS[code], "height": HEIGHTS[code]}
                for code, word in WORDS.items()
            },
            "faults": list(FAULT_COLOURS.items()),
            "thresholds": [LOW, HIGH],
            "tickSteps": TICK_STEPS_S,
            "ink": INK,
            "mark": MARK,
        }

    def packed(self) -> str:
        """As deflated JSON in Base64, which is small, and in which no user's text can be taken for markup."""
        return base64.b64encode(zlib.compress(json.dumps(self.to_json(), separators=(",", ":")).encode())).decode()

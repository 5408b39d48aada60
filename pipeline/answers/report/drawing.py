"""Draw transition systems. Each state and each label has a row of its own, so that nothing is overprinted.

A state's moves branch off a stem beneath it. One to the next state runs straight down, and any other goes round by a
track on the right, of which each state has its own. All measures are in inches.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from .excerpt import DrawnMove, Excerpt, State
from .markup import INK, MARK
from .sheet import Sheet, fitted, width_of

_ROW, _HEAD, _TRACK = 0.25, 0.62, 0.12
_BOX_LEFT, _BOX_HEIGHT, _STEM, _LABEL_LEFT = 0.08, 0.2, 0.22, 0.34
_LINES: dict[str, dict[str, Any]] = {
    "other": {"color": "#5C6570", "linewidth": 0.8, "zorder": 1},
    "taken": {"color": INK, "linewidth": 1.8, "zorder": 1.1},
    "lacking": {"color": MARK, "linewidth": 1.2, "linestyle": ":", "zorder": 1.2},
    "unmatched": {"color": MARK, "linewidth": 1.8, "zorder": 1.3},
}


def _shown(text: str, room: float, weight: str) -> str:
    """A hyphen that stands for a trit would vanish into a line."""
    return fitted(re.sub(r"(?<!\w)-(?!\w)", "\N{MINUS SIGN}", text), room, weight=weight)


def _rows(state: State, index: int) -> tuple[list[DrawnMove | str], DrawnMove | None]:
    """What branches off its stem, and the move that runs straight down."""
    moves, more = state.shown_moves()
    straight = next((move for move in moves if move.target == index + 1), None)
    branches: list[DrawnMove | str] = [move for move in moves if move is not straight]
    return ([*branches, f"and {more:,} more"] if more else branches), straight


def _tops(excerpt: Excerpt) -> list[float]:
    """The height of each state, and last that of the whole."""
    counts = [len(_rows(state, index)[0]) for index, state in enumerate(excerpt.states)]
    is_joined = [_rows(state, index)[1] is not None for index, state in enumerate(excerpt.states)]
    heights = (_ROW * (count + (2.1 if joined else 1.4)) for count, joined in zip(counts, is_joined, strict=True))
    return list(accumulate(heights, initial=_HEAD))


class _Panel:
    def __init__(self, axes: Axes, excerpt: Excerpt, width: float) -> None:
        self._axes, self._tops = axes, _tops(excerpt)
        self._rows = [_rows(state, index) for index, state in enumerate(excerpt.states)]
        self._lines: dict[str, list[list[tuple[float, float]]]] = {kind: [] for kind in _LINES}
        around = (move.target for branches, _ in self._rows for move in branches if isinstance(move, DrawnMove))
        targets = sorted({target for target in around if target is not None})
        self._room = width - _LABEL_LEFT - 0.35 - _TRACK * len(targets)
        self._names = [_shown(state.name, self._room, "normal") for state in excerpt.states]
        labels = [_shown(move.label, self._room, "bold") for one in excerpt.states for move in one.shown_moves()[0]]
        first = _LABEL_LEFT + 0.25 + max(0.6, *(width_of(text, weight="bold") for text in labels + self._names))
        self._tracks = {target: first + _TRACK * number for number, target in enumerate(targets)}

    def _box_width(self, index: int) -> float:
        return max(2 * (_STEM - _BOX_LEFT), width_of(self._names[index]) + 0.14)

    def _state(self, state: State, index: int) -> None:
        top, width = self._tops[index], self._box_width(index)
        box = FancyBboxPatch(
            (_BOX_LEFT, top - _BOX_HEIGHT / 2),
            width,
            _BOX_HEIGHT,
            "round,pad=0,rounding_size=0.09",
            facecolor="#FBD9C0" if state.has_failed else "#F1F3F5",
            edgecolor=MARK if state.has_failed else INK,
            linewidth=2.2 if state.is_initial else 0.8,
            zorder=2,
        )
        self._axes.add_artist(box)
        gid = "failed" if state.has_failed else None
        self._axes.text(_BOX_LEFT + width / 2, top, self._names[index], ha="center", va="center", gid=gid)

    def _label(self, move: DrawnMove, height: float) -> float:
        """Returns where it ends."""
        weight = "normal" if move.kind == "other" else "bold"
        text, colour = _shown(move.label, self._room, weight), _LINES[move.kind]["color"]
        self._axes.text(_LABEL_LEFT, height, text, va="center", color=colour, weight=weight, gid=move.kind)
        return _LABEL_LEFT + width_of(text, weight=weight)

    def _tip(self, x: float, y: float, shape: str, move: DrawnMove) -> None:
        line = _LINES[move.kind]
        self._axes.plot(x, y, shape, markersize=5, color=line["color"], zorder=line["zorder"])

    def _branch(self, move: DrawnMove, index: int, height: float) -> None:
        end = self._label(move, height - 0.1) + 0.12
        line = [(_STEM, self._tops[index]), (_STEM, height)]
        if move.target is None:
            line.append((end, height))
            self._tip(*line[-1], "x" if move.kind == "lacking" else ">", move)
        else:
            track, top = self._tracks[move.target], self._tops[move.target]
            line += [(track, height), (track, top), (_BOX_LEFT + self._box_width(move.target) + 0.05, top)]
            self._tip(track, height, ".", move)
            self._tip(*line[-1], "<", move)
        self._lines[move.kind].append(line)

    def draw(self, states: Sequence[State]) -> None:
        for index, (state, (branches, straight)) in enumerate(zip(states, self._rows, strict=True)):
            self._state(state, index)
            for number, move in enumerate(branches, 1):
                height = self._tops[index] + _ROW * number + 0.08
                if isinstance(move, str):
                    self._label(DrawnMove(move), height - 0.1)
                else:
                    self._branch(move, index, height)
            if straight:
                end = self._tops[index + 1] - _BOX_HEIGHT / 2 - 0.05
                self._label(straight, end - 0.11)
                self._tip(_STEM, end, "v", straight)
                self._lines[straight.kind].append([(_STEM, self._tops[index]), (_STEM, end)])
        for kind, lines in self._lines.items():
            self._axes.add_collection(LineCollection(lines, **_LINES[kind]), autolim=False)


def systems_figure(excerpts: Sequence[Excerpt], sheet: Sheet) -> Figure:
    """Side by side, or one beneath the other where that leaves too little room."""
    heights, is_stacked = [_tops(excerpt)[-1] for excerpt in excerpts], sheet.columns < len(excerpts)
    width = sheet.width_in if is_stacked else sheet.width_in / len(excerpts)
    whole = sum(heights) if is_stacked else max(heights)
    figure = Figure(figsize=(sheet.width_in, whole))
    for at, (excerpt, height) in enumerate(zip(excerpts, heights, strict=True)):
        left, top = (0.0, sum(heights[:at])) if is_stacked else (at / len(excerpts), 0.0)
        axes = figure.add_axes((left, 1 - (top + height) / whole, width / sheet.width_in, height / whole))
        axes.set(xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        axes.text(_BOX_LEFT, 0.12, excerpt.title, va="center", weight="bold", fontsize=10)
        axes.text(_BOX_LEFT, 0.32, fitted(excerpt.remark, width - 2 * _BOX_LEFT, 8), va="center", fontsize=8)
        _Panel(axes, excerpt, width).draw(excerpt.states)
    return figure

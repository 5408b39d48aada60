"""The figures that run over the time of a session: rules, focus, cells and artifacts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MultipleLocator

from ....models.cells import CONTRADICTION, HIGH, LOW, NOTHING, SYMBOLS, WORDS, Cells, runs, thinned
from ....models.helpers.phases import END_SUFFIX
from ....models.helpers.words import clock
from ....models.rules.ruling import RULE_WORDS
from ...focus.spectra import Fault
from .marks import Side
from .markup import COLOURS, FAULT_COLOURS, HEIGHTS, INK, MARK, TICK_STEPS_S, shaded_bins
from .sheet import Sheet, fitted

_MAX_CUE_LINES = 40
_LABEL_IN = 0.15
_BEHIND_LABEL = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 0.5}
_BINS_PER_NEAR_CELL = 12


def _binned(values: np.ndarray, size: int) -> np.ndarray:
    """A row per ``size`` values, the last filled up with NaN."""
    return np.append(values, np.full(-len(values) % size, np.nan)).reshape(-1, size)


def _cue_labels(cues: Sequence[tuple[float, str]], apart_s: float) -> list[tuple[float, str]]:
    """Those that have room. Of markers that are too close, the start of a phase wins over an end."""
    kept: list[tuple[float, str]] = []
    for time, name in cues:
        if not kept or time - kept[-1][0] > apart_s:
            kept.append((time, name))
        elif kept[-1][1].endswith(END_SUFFIX):
            kept[-1] = (time, name)
    return kept


def _bars(axes: Axes, cells: Cells, edges: np.ndarray, base: float, scale: float = 1.0) -> None:
    starts = runs(cells)[0]
    levels, edges = cells[starts], np.append(edges[starts], edges[-1])
    for code, height in HEIGHTS.items():
        if height and code in levels:
            tops = base + scale * height * (levels == code)
            axes.stairs(tops, edges, baseline=base, fill=True, color=COLOURS[code], linewidth=0)


@dataclass(frozen=True)
class TimeFigures:
    """All begin at the first cell and end with the longest session. Each is labelled on its recording's own clock."""

    sides: Sequence[Side]
    sheet: Sheet

    @property
    def _duration(self) -> float:
        return max(len(side.session.cells) * side.session.step_s for side in self.sides)

    def _axis(self, axes: Axes, began_s: float, span: tuple[float, float] | None = None) -> None:
        start, end = span or (0, self._duration)
        axes.set_xlim(start, max(end, start + 1))
        least = (end - start) / self.sheet.ticks
        step = next((step for step in TICK_STEPS_S if step >= least), least)
        axes.xaxis.set_major_locator(MultipleLocator(step, offset=-began_s % step))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: clock(max(0, seconds + began_s))))

    def _shade(self, axes: Axes, side: Side, part: slice, low: float, high: float, wash: bool) -> None:
        """A bar from ``low`` to ``high`` over each shaded stretch, and perhaps a wash beneath it."""
        step_s, first = side.session.step_s, part.start or 0
        for strength, spans in shaded_bins(side.shading.cells[part], self.sheet.bins).items():
            bars = [((first + start) * step_s, length * step_s) for start, length in spans]
            style: dict[str, Any] = {"color": MARK, "linewidth": 0}
            axes.broken_barh(bars, (low, high - low), alpha=0.5 + strength / 2, gid="differs", **style)
            if wash:
                axes.broken_barh(bars, (0, low), alpha=0.18 * strength, **style)

    def rules(self, rows: Sequence[dict[str, Any]]) -> Figure:
        """The cells, and under them the moment at which each rule broke."""
        figure, session = self.sheet.figure(0.9 + 0.25 * len(rows)), self.sides[0].session
        axes, shown = figure.subplots(), thinned(session.cells, self.sheet.bins)
        _bars(axes, shown, np.linspace(0, self._duration, len(shown) + 1), 0, -1.5)
        for number, row in enumerate(rows, 1):
            axes.axhline(number, color=INK, linewidth=0.3)
            if row["seconds"] is not None:
                moment = row["seconds"] - session.start_s
                axes.plot([moment, moment], [-1.5, number], color=MARK, linewidth=0.8, clip_on=False, gid="broken")
                axes.plot(moment, number, "X", color=MARK, markersize=8, clip_on=False)
        names = [f"{number}. {RULE_WORDS[row['verdict']]}" for number, row in enumerate(rows, 1)]
        axes.set(ylim=(len(rows) + 0.6, -1.6), yticks=[-0.7, *range(1, len(rows) + 1)], yticklabels=["cells", *names])
        axes.tick_params(left=False)
        self._axis(axes, session.start_s)
        return figure

    def _curves(self, axes: Axes, side: Side, size: int) -> None:
        session = side.session
        columns = () if session.scores is None else session.scores.T
        for metric, column, line in zip(session.recipe.settings.metric, columns, "-:-:-", strict=False):
            low, middle, high = _percentiles(_binned(column, size))
            seconds = (np.arange(len(middle)) + 0.5) * size * session.step_s
            if size > 1:
                axes.fill_between(seconds, low, high, color=INK, alpha=0.2, linewidth=0)
            dots = "." if len(middle) < self.sheet.bins / 4 else ""
            axes.plot(seconds, middle, line, color=INK, linewidth=1, marker=dots, markersize=3, label=metric)
        if len(columns) > 1:
            axes.legend(loc="lower right", ncols=self.sheet.columns, frameon=True, fontsize=7)

    def focus(self) -> Figure:
        figure = self.sheet.figure(1.9 * len(self.sides))
        for axes, side in zip(figure.subplots(len(self.sides), squeeze=False)[:, 0], self.sides, strict=True):
            session = side.session
            size, cues = max(1, -(-len(session.cells) // self.sheet.bins)), session.cues
            axes.axhspan(HIGH, 1, color=COLOURS[1], alpha=0.1, linewidth=0)
            axes.axhspan(0, LOW, color=COLOURS[-1], alpha=0.13, linewidth=0)
            self._shade(axes, side, slice(None), 1.02, 1.08, wash=True)
            self._curves(axes, side, size)
            if 0 < len(cues) <= _MAX_CUE_LINES:
                axes.vlines([time for time, _ in cues], 0, 1, color=INK, linewidth=0.5, linestyle=":")
                for time, cue in _cue_labels(cues, self._duration * _LABEL_IN / (self.sheet.width_in - 0.7)):
                    place: dict[str, Any] = {"xytext": (2, 0), "textcoords": "offset points", "in_layout": False}
                    axes.annotate(
                        fitted(cue, 0.9, 7), (time, 0.02), fontsize=7, rotation=90, bbox=_BEHIND_LABEL, **place
                    )
            if side.mark is not None:
                axes.axvline((side.mark + 0.5) * session.step_s, color=MARK, linewidth=1.5)
            detail = f": median and middle 80% of each {clock(size * session.step_s)}" if size > 1 else ""
            axes.set(ylim=(-0.02, 1.08), yticks=(0, LOW, HIGH, 1), ylabel="focus")
            axes.set_title(side.role + detail, fontsize=8 if self.sheet.columns == 1 else None)
            self._axis(axes, session.start_s)
        return figure

    def _strips(self, axes: Axes, first: int, stop: int) -> None:
        rows = [1.5 * at for at in range(len(self.sides))][::-1]
        for row, side in zip(rows, self.sides, strict=True):
            part, step_s = side.session.cells[first:stop], side.session.step_s
            shown = thinned(part, self.sheet.bins)
            edges = np.linspace(first, first + len(part), len(shown) + 1) * step_s
            _bars(axes, shown, edges, row)
            self._shade(axes, side, slice(first, stop), row + 1.08, row + 1.28, wash=False)
            axes.hlines(row, edges[0], edges[-1], color=INK, linewidth=0.4)
            if side.mark is not None and first <= side.mark < stop:
                axes.plot((side.mark + 0.5) * step_s, row + 1.2, "v", color=INK, markersize=6, clip_on=False)
        axes.set_ylim(-0.1, rows[0] + 1.35)
        axes.set_yticks([row + 0.5 for row in rows], [side.role for side in self.sides])
        axes.spines["left"].set_visible(False)
        axes.tick_params(left=False)
        top, bottom = self.sides[0], self.sides[-1]
        self._axis(
            axes, top.session.start_s, (first * top.session.step_s, min(stop * top.session.step_s, self._duration))
        )
        if top.session.start_s != bottom.session.start_s:
            axes.set_xlabel(f"{top.role}'s clock. {bottom.role} begins at its own {bottom.session.clock_at(0)}.")

    def cells(self) -> Figure:
        longest, near = max(len(side.session.cells) for side in self.sides), self.sheet.bins // _BINS_PER_NEAR_CELL
        places = [side.mark for side in self.sides if side.mark is not None]
        centre = places[0] if places and longest > 3 * near else None
        figure = self.sheet.figure(1.9 if centre is None else 3.4)
        rows = figure.subplots(1 if centre is None else 2, squeeze=False)[:, 0]
        self._strips(rows[0], 0, max(1, round(self._duration / min(side.session.step_s for side in self.sides))))
        rows[0].set_title("Cells, thinned to their shares" if longest > self.sheet.bins else "Cells")
        if centre is not None:
            first = max(0, centre - near // 2)
            self._strips(rows[1], first, first + near)
            rows[1].set_title("Around the divergence")
        codes = [1, 0, -1, NOTHING]
        if any(CONTRADICTION in side.session.cells for side in self.sides):
            codes.append(CONTRADICTION)
        self._legend(figure, {f"{WORDS[code]} ({SYMBOLS[code + 1]})": COLOURS[code] for code in codes}, 2)
        return figure

    def _legend(self, figure: Figure, colours: dict[str, str], per_column: int) -> None:
        keys = [Patch(facecolor=colour, edgecolor=INK, linewidth=0.3, label=word) for word, colour in colours.items()]
        figure.legend(handles=keys, loc="outside lower center", ncols=per_column * self.sheet.columns)

    def artifacts(self) -> Figure:
        signals = [(side, side.signal) for side in self.sides if side.signal]
        figure = self.sheet.figure(0.7 + sum(0.6 + 0.13 * min(32, len(signal.channels)) for _, signal in signals))
        palette = list(FAULT_COLOURS.values())
        for axes, (side, signal) in zip(figure.subplots(len(signals), squeeze=False)[:, 0], signals, strict=True):
            size, count = -(-len(signal.faults) // self.sheet.bins), len(signal.channels)
            starts = np.arange(0, len(signal.faults), size)
            shares = np.stack(
                [np.add.reduceat(signal.faults == fault, starts, dtype=int) / size for fault in list(Fault)[1:]]
            )
            colours = ListedColormap(palette)(np.where(shares.any(axis=0), shares.argmax(axis=0) + 1, 0).T)
            colours[..., 3] = np.where(shares.any(axis=0), np.clip(0.1 + shares.sum(axis=0), 0, 1), 0).T
            axes.set_facecolor(palette[0])
            extent = (0, len(starts) * size * signal.hop_s, count - 0.5, -0.5)
            axes.imshow(colours, aspect="auto", interpolation="none", extent=extent)
            shown = range(0, count, -(-count // 32))
            axes.set_yticks(shown, [fitted(signal.channels[index], 0.7, 7) for index in shown], fontsize=7)
            axes.set_title(f"{side.role}: rejected channels")
            self._axis(axes, side.session.start_s, (0, max(len(one.faults) * one.hop_s for _, one in signals)))
        self._legend(figure, FAULT_COLOURS, 3)
        return figure


def _percentiles(rows: np.ndarray) -> np.ndarray:
    """The 10th, 50th and 90th of each row's known values. NumPy's own takes such rows one at a time."""
    places = np.maximum(np.isfinite(rows).sum(axis=1, keepdims=True) - 1, 0) * np.array([0.1, 0.5, 0.9])
    ordered = np.sort(rows, axis=1)
    below, above = (np.take_along_axis(ordered, whole(places).astype(int), 1) for whole in (np.floor, np.ceil))
    return (below + (above - below) * (places % 1)).T

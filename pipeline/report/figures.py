"""The figures of a comparison, as Matplotlib figures that need no display."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MultipleLocator

from ...models.cells import CONTRADICTION, HIGH, LOW, NOTHING, SYMBOLS, WORDS, thinned
from ...models.errors import NeurobisimError
from ...models.phases import END_SUFFIX
from ...models.rules.ruling import RULE_WORDS
from ...models.words import clock
from ..encoding.encoded import Encoded
from ..encoding.signal import Signal
from ..focus.decoders.ratios import ALPHA, BETA
from ..focus.spectra import Fault
from ..results.comparison import Comparison
from ..results.effects import course_rows
from .course_figure import course_figure
from .drawing import INK, MARK, draw_lts
from .marks import marked_windows, shaded_spans
from .markup import COLOURS, HEIGHTS
from .parts_figure import ROW_IN, draw_parts

STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "neurobisim",
}
WIDTH_IN = 9.6
_BINS = 720
_ZOOM_CELLS = 60
_MOST_PARTS = 24
_MAX_CUE_LINES = 40
_LABEL_WIDTH = 0.015
_TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 86_400, 172_800)
_FAULT_COLOURS = ("#F1F3F5", "#000000", "#CC79A7", "#D55E00", "#56B4E9", "#E69F00", "#009E73")
_FAULT_WORDS = ("usable", "lost", "NaN", "railed", "flat", "too large", "muscle")


def _figure(height_in: float) -> Figure:
    return Figure(figsize=(WIDTH_IN, height_in), layout="constrained")


def _time_axis(axes: Axes, start: float, end: float, began_s: float) -> None:
    """Cells are drawn from zero, and labelled on the clock of a recording in which they began at ``began_s``."""
    axes.set_xlim(start, max(end, start + 1))
    step = next((step for step in _TICK_STEPS_S if (end - start) / step <= 10), (end - start) / 10)
    axes.xaxis.set_major_locator(MultipleLocator(step, offset=-began_s % step))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: clock(max(0, seconds + began_s))))


def _duration(sessions: Sequence[Encoded]) -> float:
    return max(len(session.cells) * session.step_s for session in sessions)


def _binned(values: np.ndarray, size: int) -> np.ndarray:
    """A row per ``size`` values, the last filled up with NaN."""
    return np.append(values, np.full(-len(values) % size, np.nan)).reshape(-1, size)


def cue_labels(cues: Sequence[tuple[float, str]], duration_s: float) -> list[tuple[float, str]]:
    """Those that have room. Of markers that are too close, the start of a phase wins over an end."""
    kept: list[tuple[float, str]] = []
    for time, name in cues if len(cues) <= _MAX_CUE_LINES else ():
        if not kept or time - kept[-1][0] > _LABEL_WIDTH * duration_s:
            kept.append((time, name))
        elif kept[-1][1].endswith(END_SUFFIX):
            kept[-1] = (time, name)
    return kept


def _parts(rows: Sequence[dict[str, Any]]) -> Figure:
    figure = _figure(0.8 + ROW_IN * len(rows))
    draw_parts(figure.subplots(), rows)
    return figure


def _rules(session: Encoded, rows: Sequence[dict[str, Any]]) -> Figure:
    """The cells, and under them the moment at which each rule broke."""
    figure, shown = _figure(0.9 + 0.25 * len(rows)), thinned(session.cells, _BINS)
    axes, edges = figure.subplots(), np.linspace(0, _duration([session]), len(shown) + 1)
    for code, height in HEIGHTS.items():
        axes.stairs(-1.5 * height * (shown == code), edges, fill=True, color=COLOURS[code], linewidth=0)
    for number, row in enumerate(rows, 1):
        axes.axhline(number, color=INK, linewidth=0.3)
        if row["seconds"] is not None:
            moment = row["seconds"] - session.start_s
            axes.plot([moment, moment], [-1.5, number], color=MARK, linewidth=0.8, clip_on=False, gid="broken")
            axes.plot(moment, number, "X", color=MARK, markersize=8, clip_on=False)
    names = [f"{number}. {RULE_WORDS[row['verdict']]}" for number, row in enumerate(rows, 1)]
    axes.set(ylim=(len(rows) + 0.6, -1.6), yticks=[-0.7, *range(1, len(rows) + 1)], yticklabels=["cells", *names])
    axes.tick_params(left=False)
    _time_axis(axes, 0, edges[-1], session.start_s)
    return figure


def _focus(
    sessions: Sequence[Encoded], marks: Sequence[int | None], shaded: Sequence[Sequence[tuple[float, float]]]
) -> Figure:
    figure = _figure(1.9 * len(sessions))
    rows = figure.subplots(len(sessions), squeeze=False)[:, 0]
    for axes, name, session, mark, spans in zip(rows, "AB", sessions, marks, shaded, strict=False):
        size = max(1, -(-len(session.cells) // _BINS))
        axes.axhspan(HIGH, 1, color=COLOURS[1], alpha=0.1, linewidth=0)
        axes.axhspan(0, LOW, color=COLOURS[-1], alpha=0.13, linewidth=0)
        for metric, column, line in zip(
            session.recipe.settings.metric, () if session.scores is None else session.scores.T, "-:-:-", strict=False
        ):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", RuntimeWarning)  # a stretch without focus has no percentile
                low, middle, high = np.nanpercentile(_binned(column, size), (10, 50, 90), axis=1).reshape(3, -1)
            seconds = (np.arange(len(middle)) + 0.5) * size * session.step_s
            axes.fill_between(seconds, low, high, color=INK, alpha=0.2, linewidth=0)
            axes.plot(
                seconds,
                middle,
                line,
                color=INK,
                linewidth=1,
                marker=".",
                markersize=3 if len(middle) < 200 else 0,
                label=metric,
            )
        for time, _ in session.cues if len(session.cues) <= _MAX_CUE_LINES else ():
            axes.axvline(time, color=INK, linewidth=0.5, linestyle=":")
        for time, cue in cue_labels(session.cues, _duration(sessions)):
            axes.annotate(cue[:16], (time, 0.02), xytext=(2, 0), textcoords="offset points", fontsize=7, rotation=90)
        if mark is not None:
            axes.axvline((mark + 0.5) * session.step_s, color=MARK, linewidth=1.5)
        for span in spans:
            axes.axvspan(*span, color=MARK, alpha=0.18, linewidth=0, gid="differs")
        if session.scores is not None and session.scores.shape[1] > 1:
            axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=5, borderaxespad=0)
        detail = f" (median and 10th to 90th percentile of each {clock(size * session.step_s)})" if size > 1 else ""
        axes.set(
            ylim=(-0.02, 1.02),
            yticks=(0, LOW, HIGH, 1),
            ylabel="focus",
            title=(name * (len(sessions) > 1) + detail).strip(),
        )
        _time_axis(axes, 0, _duration(sessions), session.start_s)
    return figure


def _strip_pair(axes: Axes, sessions: Sequence[Encoded], marks: Sequence[int | None], first: int, stop: int) -> None:
    for row, session, mark in zip((1.3, 0.0), sessions, marks, strict=False):
        part = session.cells[first:stop]
        shown = thinned(part, _BINS)
        edges = np.linspace(first, first + len(part), len(shown) + 1) * session.step_s
        for code, height in HEIGHTS.items():
            if height and np.any(shown == code):
                axes.stairs(
                    row + height * (shown == code), edges, baseline=row, fill=True, color=COLOURS[code], linewidth=0
                )
        axes.hlines(row, edges[0], edges[-1], color=INK, linewidth=0.4)
        if mark is not None:
            axes.plot((mark + 0.5) * session.step_s, row + 1.12, "v", color=MARK, markersize=7, clip_on=False)
    axes.set(ylim=(-0.1, 2.55), yticks=(1.8, 0.5), yticklabels=["A", "B"])
    if len(sessions) == 1:
        axes.set(yticks=(), ylim=(1.2, 2.55))
    axes.spines["left"].set_visible(False)
    axes.tick_params(left=False)
    _time_axis(
        axes, first * sessions[0].step_s, min(stop * sessions[0].step_s, _duration(sessions)), sessions[0].start_s
    )
    if sessions[0].start_s != sessions[-1].start_s:
        axes.set_xlabel(f"A's clock. B's first cell is at its own {sessions[-1].clock_at(0)}.")


def _strips(sessions: Sequence[Encoded], marks: Sequence[int | None]) -> Figure:
    longest = max(len(session.cells) for session in sessions)
    centre = next((mark for mark in marks if mark is not None), None) if longest > 3 * _ZOOM_CELLS else None
    figure = _figure(1.7 if centre is None else 3.3)
    rows = figure.subplots(1 if centre is None else 2, squeeze=False)[:, 0]
    _strip_pair(rows[0], sessions, marks, 0, longest)
    rows[0].set_title(
        f"The whole of {'each' if len(sessions) > 1 else 'the'} session"
        + (" (thinned, keeping the share of each level)" if longest > _BINS else "")
    )
    if centre is not None:
        first = max(0, centre - _ZOOM_CELLS // 2)
        near = [mark if mark is not None and first <= mark < first + _ZOOM_CELLS else None for mark in marks]
        _strip_pair(rows[1], sessions, near, first, first + _ZOOM_CELLS)
        rows[1].set_title("Around the divergence")
    codes = [1, 0, -1, NOTHING]
    if any(CONTRADICTION in session.cells for session in sessions):
        codes.append(CONTRADICTION)
    keys = [
        Patch(facecolor=COLOURS[c], edgecolor=INK, linewidth=0.3, label=f"{WORDS[c]} ({SYMBOLS[c + 1]})") for c in codes
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=5)
    return figure


def _artifacts(signals: dict[str, Signal], hop_s: float, starts_s: dict[str, float]) -> Figure:
    figure = _figure(0.5 + sum(0.6 + 0.13 * min(32, len(signal.channels)) for signal in signals.values()))
    rows = figure.subplots(len(signals), squeeze=False)[:, 0]
    for axes, (name, signal) in zip(rows, signals.items(), strict=True):
        size, count = -(-len(signal.faults) // _BINS), len(signal.channels)
        starts = np.arange(0, len(signal.faults), size)
        shares = np.stack(
            [np.add.reduceat(signal.faults == fault, starts, dtype=int) / size for fault in list(Fault)[1:]]
        )
        colours = ListedColormap(_FAULT_COLOURS)(np.where(shares.any(axis=0), shares.argmax(axis=0) + 1, 0).T)
        colours[..., 3] = np.where(shares.any(axis=0), np.clip(0.1 + shares.sum(axis=0), 0, 1), 0).T
        axes.set_facecolor(_FAULT_COLOURS[0])
        axes.imshow(
            colours, aspect="auto", interpolation="none", extent=(0, len(starts) * size * hop_s, count - 0.5, -0.5)
        )
        shown = range(0, count, -(-count // 32))
        axes.set_yticks(shown, [signal.channels[index][:14] for index in shown], fontsize=7)
        axes.set_title(f"{name} (stronger colour for a larger share of each stretch)" if size > 1 else name)
        _time_axis(axes, 0, max(len(signal.faults) for signal in signals.values()) * hop_s, starts_s[name])
    keys = [Patch(facecolor=colour, label=word) for colour, word in zip(_FAULT_COLOURS, _FAULT_WORDS, strict=True)]
    figure.legend(handles=keys, loc="outside lower center", ncols=7)
    return figure


def _spectra(signals: dict[str, Signal]) -> Figure:
    figure = _figure(2.6)
    axes = figure.subplots()
    for word, band in (("alpha", ALPHA), ("beta", BETA)):
        axes.axvspan(*band, color=INK, alpha=0.06, linewidth=0)
        axes.text(sum(band) / 2, 1.01, word, ha="center", va="bottom", transform=axes.get_xaxis_transform())
    for (name, signal), line, colour in zip(signals.items(), ("-", "--"), (INK, COLOURS[1]), strict=False):
        axes.semilogy(signal.freqs[1:], signal.power[1:], line, color=colour, label=name)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.yaxis.set_minor_formatter(FuncFormatter(lambda value, _: ""))
    axes.set(xlabel="frequency (Hz)", ylabel="power (\N{MICRO SIGN}V\N{SUPERSCRIPT TWO}/Hz)", xlim=(0, None))
    axes.legend(loc="upper right")
    return figure


def _quotients(result: Comparison) -> Figure:
    systems, divergence = result.quotients(), result.divergence or {}
    are_chains = all(lts.n_transitions == lts.n_states - 1 and np.diff(lts.offsets).max() <= 1 for lts in systems)
    figure = _figure(2.2 if are_chains else 4.4)
    panels = figure.subplots(2, 1) if are_chains else figure.subplots(1, 2)
    names = ("implementation", "spec") if result.relation.startswith("refines") else ("A", "B")
    for axes, name, lts in zip(panels, names, systems, strict=False):
        draw_lts(axes, lts, name, divergence.get("step") if are_chains else None, are_chains)
    return figure


def figures(result: Comparison) -> dict[str, Figure]:
    """Those that apply, of: parts, rules, focus, trits, courses, artifacts, spectra and quotients."""
    sessions, made = result.sessions, {}
    marks = marked_windows(result)
    signals = {name: s.signal for name, s in zip("AB", sessions, strict=False) if s.signal and len(s.signal.faults)}
    with mpl.rc_context(STYLE):
        if result.parts:
            made["parts"] = _parts(result.parts[:_MOST_PARTS])
        if result.rules and sessions and len(sessions[0].cells):
            made["rules"] = _rules(sessions[0], result.rules[:_MOST_PARTS])
        if (len(sessions) == 2 or result.rules) and any(len(session.cells) for session in sessions):
            if any(session.scores is not None for session in sessions):
                made["focus"] = _focus(sessions, marks, shaded_spans(result))
            made["trits"] = _strips(sessions, marks)
        if any((courses := dict(zip("AB", map(course_rows, sessions), strict=False))).values()):
            made["courses"] = course_figure(courses, WIDTH_IN)
        if signals:
            made["artifacts"] = _artifacts(
                signals,
                sessions[0].recipe.settings.hop_s,
                {name: one.start_s for name, one in zip("AB", sessions, strict=False)},
            )
        if heard := {name: signal for name, signal in signals.items() if signal.power.any()}:
            made["spectra"] = _spectra(heard)
        if result.holds is not None:
            with suppress(NeurobisimError):  # a weak quotient may pass the state limit
                made["quotients"] = _quotients(result)
    return made

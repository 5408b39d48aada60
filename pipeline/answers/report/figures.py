"""The figures of a comparison, as Matplotlib figures that need no display."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from ...cells.signal import Signal
from ...focus.decoders.ratios import ALPHA, BETA
from ..comparison import Comparison
from .course_figure import course_figure
from .drawing import systems_figure
from .excerpt import excerpts
from .marks import sides_of
from .markup import COLOURS, INK
from .parts_figure import parts_figure
from .sheet import WIDE, Sheet, styled
from .time_figures import TimeFigures
from .usual_figure import usual_figure

_MOST_ROWS = 24


def _spectra(signals: dict[str, Signal], sheet: Sheet) -> Figure:
    figure = sheet.figure(2.6)
    axes = figure.subplots()
    for word, band, side in (("alpha", ALPHA, "right"), ("beta", BETA, "left")):
        axes.axvspan(*band, color=INK, alpha=0.06, linewidth=0)
        axes.text(band[side == "right"], 1.01, word, ha=side, va="bottom", transform=axes.get_xaxis_transform())
    for (name, signal), line, colour in zip(signals.items(), ("-", "--"), (INK, COLOURS[1]), strict=False):
        axes.semilogy(signal.freqs[1:], signal.power[1:], line, color=colour, label=name)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.minorticks_off()
    axes.set(xlabel="frequency (Hz)", ylabel="power (\N{MICRO SIGN}V\N{SUPERSCRIPT TWO}/Hz)", xlim=(0, None))
    axes.legend(loc="best")
    return figure


def figures_on(result: Comparison, sheets: Sequence[Sheet]) -> list[dict[str, Figure]]:
    """For each sheet, those that apply, of: parts, rules, focus, trits, courses, artifacts, spectra and quotients."""
    sides, systems, has_focus = sides_of(result), excerpts(result), result.model.has_focus
    courses = dict(result.as_read(list(zip(result.session_roles, result.courses, strict=True))))
    heard = {side.role: side.signal for side in sides if side.signal and side.signal.power.any()}

    def drawn(sheet: Sheet) -> dict[str, Figure]:
        made, over_time = {}, TimeFigures(sides, sheet)
        if result.parts:
            made["parts"] = (parts_figure if has_focus else usual_figure)(result.parts[:_MOST_ROWS], sheet)
        if sides and result.rules:
            made["rules"] = over_time.rules(result.rules[:_MOST_ROWS])
        if any(side.session.scores is not None for side in sides):
            made["focus"] = over_time.focus()
        if sides and has_focus:
            made["trits"] = over_time.cells()
        if any(courses.values()):
            made["courses"] = course_figure(courses, sheet)
        if any(side.signal for side in sides):
            made["artifacts"] = over_time.artifacts()
        if heard:
            made["spectra"] = _spectra(heard, sheet)
        if systems:
            made["quotients"] = systems_figure(systems, sheet)
        return made

    with styled():
        return list(map(drawn, sheets))


def figures(result: Comparison) -> dict[str, Figure]:
    return figures_on(result, [WIDE])[0]

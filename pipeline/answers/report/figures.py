"""The figures of a comparison, as Matplotlib figures that need no display."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.figure import Figure

from ..comparison import Comparison
from .band_figures import scalp_figure, spectra_figure
from .course_figure import course_figure
from .drawing import systems_figure
from .excerpt import excerpts
from .marks import sides_of
from .parts_figure import parts_figure
from .sheet import WIDE, Sheet, styled
from .time_figures import TimeFigures
from .usual_figure import usual_figure

_MOST_ROWS = 24


def figures_on(result: Comparison, sheets: Sequence[Sheet]) -> list[dict[str, Figure]]:
    """For each sheet, those that apply of parts, rules, focus, trits, courses, artifacts, spectra, quotients, scalp."""
    sides, systems, has_focus = sides_of(result), excerpts(result), result.model.has_focus
    courses = dict(result.as_read(list(zip(result.session_roles, result.courses, strict=True))))
    heard = {
        role: own for role, own in result.as_read(list(zip(result.session_roles, result.spectra, strict=True))) if own
    }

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
            made["spectra"] = spectra_figure(heard, sheet)
        if systems:
            made["quotients"] = systems_figure(systems, sheet)
        return made

    with styled():
        scalp = scalp_figure(heard)
        return [drawn(sheet) | ({"scalp": scalp} if scalp else {}) for sheet in sheets]


def figures(result: Comparison) -> dict[str, Figure]:
    return figures_on(result, [WIDE])[0]

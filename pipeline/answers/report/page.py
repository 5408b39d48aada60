"""The report of one comparison."""

from __future__ import annotations

from functools import partial
from typing import Any

from ....devices.recording import Recording
from ....devices.store.writer import library_versions
from ....models.helpers.files import PathLike, write_text
from ....models.helpers.progress import progress
from ....models.sessions import MODELS
from ..comparison import Comparison
from ..effects import FAULT_TITLES
from ..words.methods import HEADINGS, methods_of
from ..words.plain import (
    OF_CONDITIONS,
    OF_THE_USUAL,
    band_changes,
    each_part,
    interval_words,
    margin_words,
    meaning_of_focus,
    part_cells,
    usual_table,
    whose_words,
)
from .figures import figures_on
from .marks import Side, sides_of
from .markup import FAULT_COLOURS, KEY
from .sheet import SHEETS, images_by_name
from .templates import render, short_names, without_folders
from .time_axis import Lane, TimeAxis, broken_rules

_SHOWN_STEPS = 12


def _described(result: Comparison, role: str, name: str, content: Any) -> dict[str, Any]:
    """``name`` is short, as the page is meant to be sent on."""
    session = dict(zip(result.session_roles, result.sessions, strict=True)).get(role)
    return {
        "role": role,
        "name": name,
        "recording": content if isinstance(content, Recording) else None,
        "whose": whose_words(content) if isinstance(content, Recording) else "",
        "session": session,
        "course": session.model.course(session) if session else "",
        "meaning": meaning_of_focus(session, result.own_scale) if session else "",
        "methods": methods_of(session, not session.is_hidden, result.own_scale) if session else {},
        "effects": dict(zip(result.session_roles, result.effects, strict=True)).get(role, []),
        "quality": session.signal.quality() if session and session.signal else {},
    }


def _lane(result: Comparison, side: Side) -> Lane:
    moments = broken_rules(result.rules, side.session)
    if side.mark is not None and not result.rules:
        moments.append(((side.mark + 0.5) * side.session.step_s, "they first part"))
    parts = {tuple(map(tuple, own["spans"])): own for row in result.parts if (own := row[side.role.lower()])}
    return Lane(side, moments, list(parts.values()))


def _totalled(sides: list[Side]) -> dict[str, Side]:
    """Two that are shaded alike are told of once."""
    told = {(side.session.start_s, side.shading.total, *side.shading.stretches) for side in sides}
    return {"Both": sides[0]} if len(told) == 1 else {side.role: side for side in sides}


def write_report(result: Comparison, path: PathLike) -> None:
    progress("Drawing the report")
    names, drawn = short_names(result.names), figures_on(result, SHEETS)
    lanes = [_lane(result, side) for side in sides_of(result) if result.model.has_focus]
    inputs = [_described(result, *one) for one in zip(result.roles, names, result.inputs, strict=False)]

    shortened = partial(without_folders, names=dict(zip(result.names, names, strict=True)))
    page = render(
        "report.html",
        result=result,
        answer=shortened(result.answer()),
        changes=band_changes(result.pair) if result.pair else [],
        reason=shortened(result.reason),
        notes=list(map(shortened, (*result.warnings, *result.notes))),
        sides=result.roles,
        of_conditions=OF_CONDITIONS,
        part_cells=part_cells,
        usual=usual_table(each_part(result.parts)) if result.parts and not result.model.has_focus else None,
        of_the_usual=OF_THE_USUAL,
        interval_words=interval_words,
        timeline=TimeAxis(lanes, result.differences.word) if lanes else None,
        totalled=_totalled([lane.side for lane in lanes]),
        key=KEY,
        fault_colours=FAULT_COLOURS,
        inputs=result.as_read(inputs),
        has_eeg=any(session.signal for session in result.sessions),
        images=images_by_name(drawn),
        bands=result.bands if any(row["change_db"] is not None for row in result.bands) else [],
        margin=margin_words(result.smallest_margin),
        steps=result.steps[-_SHOWN_STEPS:],
        settings=result.settings,
        questions={name: model.question for name, model in MODELS.items()},
        headings=HEADINGS,
        faults=FAULT_TITLES,
        versions=library_versions(),
    )
    write_text(path, page)

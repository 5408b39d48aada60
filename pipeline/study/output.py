"""A grouping as a CSV file and as a page."""

from __future__ import annotations

import csv
import io
import json
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from ...devices.readers.file_types import CLASSES_COLUMNS
from ...devices.recording import local_date
from ...devices.store.export import spreadsheet_safe
from ...models.cells import usable_share
from ...models.helpers.files import PathLike, write_text
from ...models.rules.ruling import RULE_WORDS
from ..answers.comparison import Comparison
from ..answers.differences import Shading
from ..answers.effects import FAULT_TITLES
from ..answers.report.marks import Side
from ..answers.report.markup import strip_html
from ..answers.report.templates import render, short_names, without_folders
from ..answers.report.time_axis import Lane, TimeAxis, broken_rules
from ..answers.words.methods import gathered
from .finding import lifts_words
from .members import Member, by_person
from .pooling import pooled_spectra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MEASURES = {
    "feature": "Feature",
    "feature_from_baseline": "Feature less the day's baseline",
    "time_in_target": "Time in target",
}


def write_csv(members: list[Member], settings: dict[str, Any], rules: list[str], path: PathLike) -> None:
    """With a byte-order mark, so that spreadsheets read names as UTF-8."""
    text = io.StringIO()
    writer, recorded = csv.writer(text), json.dumps(settings)
    writer.writerow([*CLASSES_COLUMNS, *(f"rule {number}: {rule}" for number, rule in enumerate(rules, 1))])
    for member in members:
        session = member.side.encoding if member.side else None
        is_shown = session and not session.is_hidden
        figures = (len(session.cells), round(usable_share(session.cells), 3)) if session and is_shown else ("", "")
        texts = (member.path, member.subject, member.status, member.reason, member.started or "", recorded)
        ruled = [RULE_WORDS[row["verdict"]] for row in member.rules] or [""] * len(rules)
        safe = list(map(spreadsheet_safe, texts))
        writer.writerow([*safe[:2], member.number or "", *safe[2:5], *figures, safe[5], *ruled])
    write_text(path, "\N{ZERO WIDTH NO-BREAK SPACE}" + text.getvalue())


def _lane(member: Member, difference: Comparison | None) -> Lane | None:
    """``difference`` is from the first session of class 1."""
    session = member.side.encoding if member.side else None
    if not session or session.is_hidden or not len(session.cells):
        return None
    shading = difference.differences.sides[-1] if difference is not None else Shading.none(session)
    return Lane(Side("", session, shading), broken_rules(member.rules, session))


def _total(difference: Comparison, name: str, first: str) -> str:
    """With the answer, as the difference may show only in the other session."""
    answer = difference.answer() if difference.holds is False and difference.pair else ""
    shaded = f" Shaded: {own.total}." if (own := difference.differences.sides[-1]).stretches else ""
    return answer and f"With {first} as A and {name} as B: {answer.removeprefix('Different. ')}{shaded}"


def write_page(
    grouping: dict[str, Any],
    members: list[Member],
    descriptions: list[str],
    rule: str,
    analysis: list[str],
    differences: dict[str, Comparison],
    path: PathLike,
) -> None:
    """No folder is named, but to tell two files of one name apart.

    ``differences`` has, by the path of a class's first session, what tells it from the first of class 1.
    """
    names = dict(
        zip((member.path for member in members), short_names([member.path for member in members]), strict=True)
    )
    lanes = {member.path: lane for member in members if (lane := _lane(member, differences.get(member.path)))}
    numbers = {own: number for number, own in enumerate(lanes)}

    def row(member: Member) -> dict[str, Any]:
        lane, name = lanes.get(member.path), names[member.path]
        return vars(member) | {
            "name": name,
            "rules": member.rules,
            "reason": without_folders(member.reason, names),
            "baseline": member.digest.rest if member.digest else "",
            "when": local_date(member.started) if member.started else "",
            "lift": lifts_words(member.effects),
            "lane": numbers.get(member.path),
            "strip": Markup(strip_html(lane.side.session, lane.side.shading.cells) if lane else ""),
        }

    rows = {member.path: row(member) for member in members}
    totals = {own: _total(one, names[own], names[grouping["classes"][0][0]]) for own, one in differences.items()}
    classes = [
        {"number": number, "members": [rows[path] for path in paths], "words": words, "total": totals.get(paths[0])}
        for number, (paths, words) in enumerate(zip(grouping["classes"], descriptions, strict=True), 1)
    ]
    people = {subject: [rows[member.path] for member in own] for subject, own in by_person(members).items()}
    methods = gathered([member.digest.methods for member in members if member.digest])
    from ..answers.report.sheet import SHEETS, images_by_name

    drawn = condition_figures(grouping["contrasts"], members, len(SHEETS))
    page = render(
        "group.html",
        grouping=grouping,
        classes=classes,
        people=people,
        total=len(members),
        left_out=[own for own in rows.values() if own["status"] in ("unknown", "error")],
        untrained=[f"{names[one['path']]} {one['reason']}" for one in grouping["learning"]["left_out"]],
        methods=methods,
        rule=rule,
        analysis=analysis,
        images=images_by_name(drawn),
        has_arms=any(member.arm for member in members),
        timeline=TimeAxis(list(lanes.values())) if lanes else None,
        compared=max((member.number or 0 for member in members if member.path in differences), default=0),
        shaded=next((one.differences.meaning for one in differences.values() if one.differences), ""),
        conditions=[(row["arm"] or "all", row) for row in grouping["effects"]],
        faults=FAULT_TITLES,
        courses=_courses_image(grouping["courses"]),
        **_of_learning(grouping["learning"]),
    )
    write_text(path, page)


def condition_figures(
    contrasts: list[dict[str, Any]], members: list[Member], count: int = 1
) -> list[dict[str, Figure]]:
    """For so many of the sheets, the widest first."""
    from ..answers.report.band_figures import scalp_figure, spectra_figure
    from ..answers.report.contrast_figure import contrast_figure
    from ..answers.report.sheet import SHEETS, styled

    with styled():
        scalp = scalp_figure(spectra := pooled_spectra(members))
        return [
            ({"contrasts": contrast_figure(contrasts, sheet)} if contrasts else {})
            | ({"spectra": spectra_figure(spectra, sheet)} if spectra else {})
            | ({"scalp": scalp} if scalp else {})
            for sheet in SHEETS[:count]
        ]


def _courses_image(rows: list[dict[str, Any]]) -> list[str] | None:
    if not rows:
        return None
    from ..answers.report.course_figure import course_figure
    from ..answers.report.sheet import images_of

    arms = {arm or "no arm": list(own) for arm, own in groupby(rows, itemgetter("arm"))}
    return images_of(partial(course_figure, arms))


def _of_learning(learning: dict[str, Any]) -> dict[str, Any]:
    """The measures that some session has, and their curves if anyone has two sessions."""
    longest = {name: max((len(arm[name]["course"]) for arm in learning["arms"]), default=0) for name in _MEASURES}
    titles = {name: title for name, title in _MEASURES.items() if longest[name]}
    if max(longest.values()) < 2:
        return {"measures": titles, "curves": None}
    from ..answers.report.learning_figure import learning_figure
    from ..answers.report.sheet import images_of

    return {"measures": titles, "curves": images_of(partial(learning_figure, learning, titles))}

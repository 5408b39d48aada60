"""A grouping as a CSV file and as a page."""

from __future__ import annotations

import csv
import io
import json
from itertools import groupby
from operator import itemgetter
from typing import Any

from markupsafe import Markup

from ...devices.readers.file_types import CLASSES_COLUMNS
from ...devices.store.export import spreadsheet_safe
from ...models.cells import usable_share
from ...models.files import PathLike, write_text
from ...models.rules.ruling import RULE_WORDS
from ..report.markup import strip_html
from ..report.templates import render, short_names
from ..results.effects import FAULT_TITLES
from ..results.methods import gathered
from .members import Member, by_person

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


def write_page(
    grouping: dict[str, Any], members: list[Member], descriptions: list[str], rule: str, path: PathLike
) -> None:
    """No folder is named, but to tell two files of one name apart."""
    names = dict(
        zip((member.path for member in members), short_names([member.path for member in members]), strict=True)
    )

    def row(member: Member) -> dict[str, Any]:
        session, name = member.side.encoding if member.side else None, names[member.path]
        facts = {
            "name": name,
            "rules": member.rules,
            "reason": member.reason.replace(member.path, name),
            "baseline": member.digest.rest if member.digest else "",
        }
        return {**vars(member), **facts, "strip": Markup(strip_html(session) if session else "")}

    rows = {member.path: row(member) for member in members}
    classes = [
        {"number": number, "members": [rows[path] for path in paths], "words": words}
        for number, (paths, words) in enumerate(zip(grouping["classes"], descriptions, strict=True), 1)
    ]
    people = {subject: [rows[member.path] for member in own] for subject, own in by_person(members).items()}
    methods = gathered([member.digest.methods for member in members if member.digest])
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
        conditions=[(row["arm"] or "all", row) for row in grouping["effects"]],
        faults=FAULT_TITLES,
        courses=_courses_image(grouping["courses"]),
        **_of_learning(grouping["learning"]),
    )
    write_text(path, page)


def _courses_image(rows: list[dict[str, Any]]) -> str | None:
    if not rows:
        return None
    import matplotlib as mpl

    from ..report.course_figure import course_figure
    from ..report.figures import STYLE, WIDTH_IN
    from ..report.page import as_image

    arms = {arm or "no arm": list(own) for arm, own in groupby(rows, itemgetter("arm"))}
    with mpl.rc_context(STYLE):
        return as_image(course_figure(arms, WIDTH_IN))


def _of_learning(learning: dict[str, Any]) -> dict[str, Any]:
    """The measures that some session has, and their curves if anyone has two sessions."""
    longest = {name: max((len(arm[name]["course"]) for arm in learning["arms"]), default=0) for name in _MEASURES}
    titles = {name: title for name, title in _MEASURES.items() if longest[name]}
    if max(longest.values()) < 2:
        return {"measures": titles, "curves": None}
    from ..report.learning_figure import learning_figure
    from ..report.page import as_image

    return {"measures": titles, "curves": as_image(learning_figure(learning, titles))}

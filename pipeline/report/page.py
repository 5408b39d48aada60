"""The report of one comparison."""

from __future__ import annotations

import base64
import io
import warnings
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from ...devices.recording import Recording
from ...devices.store.writer import library_versions
from ...models.files import PathLike, write_text
from ...models.progress import progress
from ...models.sessions.shares import course_words
from ..answers.preservation import Preservation
from ..encoding.encoded import Encoding
from ..results.comparison import Result
from ..results.methods import HEADINGS, methods_of
from ..results.plain import band_changes
from ..results.text import QUESTIONS
from .figures import STYLE, figures
from .templates import render, short_names

_SHOWN_STEPS = 12
_HEADLINES = {
    "bisimilar": "The two behave the same",
    "not-bisimilar": "The two behave differently",
    "equivalent": "The two have the same traces",
    "not-equivalent": "The two have different traces",
    "refines": "The implementation stays within the spec",
    "does-not-refine": "The implementation goes beyond the spec",
    "unknown": "No verdict can be given",
}
_OF_A_CHANGE = {"refines": "The change keeps the focus", "does-not-refine": "The change does not keep the focus"}


def as_image(figure: Figure) -> str:
    """An SVG in an image tag can run no script."""
    svg = io.BytesIO()
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser's fonts draw the text
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def _described(name: str, content: Any, session: Encoding | None) -> dict[str, Any]:
    """``name`` is short, as the page is meant to be sent on."""
    return {
        "name": name,
        "recording": content if isinstance(content, Recording) else None,
        "session": session,
        "course": course_words(session.session, session.recipe.settings) if session else "",
        "methods": methods_of(session) if session else {},
        "quality": session.signal.quality() if session and session.signal else {},
    }


def write_report(result: Result, path: PathLike) -> None:
    progress("Drawing the report")
    sessions = {session.name: session for session in result.sessions}
    own = result.sessions if len(result.sessions) == 2 else [sessions.get(name) for name in result.names]

    names, is_change = short_names(result.names), isinstance(result, Preservation)
    roles = ("After (A)", "Before (B)") if is_change else ("Implementation", "Spec")

    def without_folders(text: str) -> str:
        for name, short in zip(result.names, names, strict=True):
            text = text.replace(name, short)
        return text

    page = render(
        "report.html",
        result=result,
        headline=(_OF_A_CHANGE if is_change else _HEADLINES).get(result.verdict, _HEADLINES["unknown"]),
        details=result.details() if isinstance(result, Preservation) else None,
        answer=without_folders(result.answer()),
        changes=band_changes(result.pair) if result.pair else [],
        reason=without_folders(result.reason),
        notes=list(map(without_folders, (*result.warnings, *result.notes))),
        sides=roles if result.relation.startswith("refines") else ("A", "B"),
        inputs=list(map(_described, names, result.inputs, own)),
        has_eeg=any(session.signal for session in result.sessions),
        images={name: as_image(figure) for name, figure in figures(result).items()},
        steps=result.steps[-_SHOWN_STEPS:],
        settings=result.settings,
        questions=QUESTIONS,
        headings=HEADINGS,
        versions=library_versions(),
    )
    write_text(path, page)

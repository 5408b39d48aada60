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
from ...models.sessions import MODELS
from ..encoding.encoded import Encoded
from ..results.comparison import Comparison
from ..results.effects import FAULT_TITLES, effect_rows
from ..results.methods import HEADINGS, methods_of
from ..results.plain import OF_CONDITIONS, band_changes, interval_words, meaning_of_focus, part_cells
from .figures import STYLE, figures
from .marks import marked_windows, shaded_spans
from .templates import render, short_names

_SHOWN_STEPS = 12


def as_image(figure: Figure) -> str:
    """An SVG in an image tag can run no script."""
    svg = io.BytesIO()
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser's fonts draw the text
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def _described(name: str, content: Any, session: Encoded | None) -> dict[str, Any]:
    """``name`` is short, as the page is meant to be sent on."""
    return {
        "name": name,
        "recording": content if isinstance(content, Recording) else None,
        "session": session,
        "course": session.model.course(session) if session else "",
        "meaning": meaning_of_focus(session) if session else "",
        "methods": methods_of(session, is_unblinded=not session.is_hidden) if session else {},
        "effects": effect_rows(session) if session else [],
        "quality": session.signal.quality() if session and session.signal else {},
    }


def write_report(result: Comparison, path: PathLike) -> None:
    progress("Drawing the report")
    sessions = {session.name: session for session in result.sessions}
    own = result.sessions if len(result.sessions) == 2 else [sessions.get(name) for name in result.names]

    names = short_names(result.names)

    def without_folders(text: str) -> str:
        for name, short in zip(result.names, names, strict=True):
            text = text.replace(name, short)
        return text

    page = render(
        "report.html",
        result=result,
        answer=without_folders(result.answer()),
        changes=band_changes(result.pair) if result.pair else [],
        reason=without_folders(result.reason),
        notes=list(map(without_folders, (*result.warnings, *result.notes))),
        sides=result.roles,
        of_conditions=OF_CONDITIONS,
        part_cells=part_cells,
        interval_words=interval_words,
        is_marked=any(window is not None for window in marked_windows(result)),
        is_shaded=any(shaded_spans(result)),
        inputs=list(map(_described, names, result.inputs, own)),
        has_eeg=any(session.signal for session in result.sessions),
        images={name: as_image(figure) for name, figure in figures(result).items()},
        steps=result.steps[-_SHOWN_STEPS:],
        settings=result.settings,
        questions={name: model.question for name, model in MODELS.items()},
        headings=HEADINGS,
        faults=FAULT_TITLES,
        versions=library_versions(),
    )
    write_text(path, page)

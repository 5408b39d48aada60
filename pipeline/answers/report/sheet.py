"""What all figures share: their style, their two widths, and how a page embeds them."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from ....models.helpers.words import printable

FONT_PT = 9
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": FONT_PT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "neurobisim",
}


@dataclass(frozen=True)
class Sheet:
    """The room that a figure has. ``bins`` is how many stretches of time it can tell apart."""

    width_in: float
    bins: int
    ticks: int
    columns: int

    def figure(self, height_in: float) -> Figure:
        return Figure(figsize=(self.width_in, height_in), layout="constrained")


WIDE, NARROW = Sheet(9.6, 720, 10, 3), Sheet(3.8, 240, 4, 1)
SHEETS = (WIDE, NARROW)


@contextmanager
def styled() -> Iterator[None]:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser's fonts draw the text
        yield


def width_of(text: str, size_pt: float = FONT_PT, weight: str = "normal") -> float:
    """In inches."""
    return text_to_path.get_text_width_height_descent(text, FontProperties(size=size_pt, weight=weight), False)[0] / 72


def fitted(text: str, room_in: float, size_pt: float = FONT_PT, weight: str = "normal") -> str:
    """A user's text on one line. What is too long loses its middle, as names often differ only at the end."""
    text = printable(text)
    shown, kept = text, min(len(text), round(40 * room_in))
    while kept > 2 and (len(shown) > kept + 1 or width_of(shown, size_pt, weight) > room_in):
        kept -= 1 + kept // 12
        shown = f"{text[: kept - kept // 2]}\N{HORIZONTAL ELLIPSIS}{text[len(text) - kept // 2 :]}"
    return shown


def as_image(figure: Figure) -> str:
    """An SVG in an image tag can run no script."""
    svg = io.BytesIO()
    with styled():
        if engine := figure.get_layout_engine():  # else saving draws it twice
            engine.execute(figure)
            figure.set_layout_engine(None)
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def images_of(draw: Callable[[Sheet], Figure]) -> list[str]:
    """One for each of `SHEETS`."""
    with styled():
        return [as_image(draw(sheet)) for sheet in SHEETS]


def images_by_name(drawn: Sequence[Mapping[str, Figure]]) -> dict[str, list[str]]:
    """From the figures of each sheet. One that serves them all is embedded once."""
    return {name: [*map(as_image, dict.fromkeys(own[name] for own in drawn))] for name in drawn[0]}

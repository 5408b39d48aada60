"""Cells as a strip, and the small card that an object shows of itself in a notebook. All text is escaped."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

from ...models.cells import CONTRADICTION, NOTHING, runs, thinned
from ...models.sessions.track import Track
from ...models.words import clock

COLOURS = {1: "#0072B2", 0: "#A9AFB7", -1: "#E69F00", NOTHING: "#FFFFFF", CONTRADICTION: "#CC79A7"}
"""From the Okabe-Ito palette, which people with any common colour blindness can tell apart."""
HEIGHTS = {1: 1.0, 0: 0.62, -1: 0.3, NOTHING: 0.0, CONTRADICTION: 1.0}
KEY = "Tall blue is focused, grey is neutral, short orange is unfocused, and empty is no signal."
_STRIP_BINS = 120


def strip_html(track: Track) -> str:
    """With the times of its start, middle and end beneath it."""
    shown, paths = thinned(track.cells, _STRIP_BINS), dict.fromkeys(COLOURS, "")
    for start, length in zip(*runs(shown), strict=True):
        code = int(shown[start])
        paths[code] += f"M{start} 10v-{10 * HEIGHTS[code]:.0f}h{length}V10z"
    shapes = "".join(f'<path fill="{COLOURS[code]}" d="{path}"/>' for code, path in paths.items() if path)
    times = "".join(
        f"<span>{clock(round(track.start_s + part * len(track.cells) * track.step_s))}</span>" for part in (0, 0.5, 1)
    )
    return (
        f'<div class="strip" style="max-width: 480px"><svg viewBox="0 0 {max(1, len(shown))} 10" role="img" '
        'aria-label="The cells over time" preserveAspectRatio="none" style="display: block; width: 100%; height: 18px; '
        f'border-bottom: 1px solid #a9afb7">{shapes}</svg><div style="display: flex; justify-content: space-between; '
        f'font-size: 11px; opacity: 0.7">{times}</div></div>'
    )


def card(title: str, lines: Iterable[str] = (), strips: Iterable[tuple[str, str]] = ()) -> str:
    """``strips`` pairs a caption with what `strip_html` gave, or with nothing."""
    drawn = [f"<div>{escape(caption)}</div>{strip}" for caption, strip in strips]
    parts = [f"<strong>{escape(title)}</strong>", *(f"<div>{escape(line)}</div>" for line in lines if line), *drawn]
    key = f'<div style="font-size: 11px; opacity: 0.7">{KEY}</div>' if any("<svg" in one for one in drawn) else ""
    return f'<div style="padding: 6px 12px; border-left: 4px solid #a9afb7">{"".join(parts)}{key}</div>'

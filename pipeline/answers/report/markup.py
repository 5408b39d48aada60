"""Cells as a strip, and the small card that an object shows of itself in a notebook. All text is escaped."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

import numpy as np

from ....models.cells import CONTRADICTION, NOTHING, runs, thinned
from ....models.helpers.words import clock
from ....models.sessions.track import Mask, Track
from ...focus.spectra import FAULT_WORDS

COLOURS = {1: "#0072B2", 0: "#A9AFB7", -1: "#E69F00", NOTHING: "#FFFFFF", CONTRADICTION: "#CC79A7"}
"""From the Okabe-Ito palette, which people with any common colour blindness can tell apart."""
HEIGHTS = {1: 1.0, 0: 0.62, -1: 0.3, NOTHING: 0.0, CONTRADICTION: 1.0}
KEY = "Tall blue is focused, grey is neutral, short orange is unfocused, and empty is no signal."
INK, MARK = "#22272E", "#D55E00"
_OF_FAULTS = ("#000000", "#CC79A7", "#D55E00", "#56B4E9", "#E69F00", "#009E73", "#F0E442", "#7B5EA7", "#8C564B")
FAULT_COLOURS = {"usable": "#F1F3F5"} | dict(zip(FAULT_WORDS.values(), _OF_FAULTS, strict=True))
"""In the order of `Fault`."""
TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 10_800, 21_600, 86_400, 172_800)
_STRIP_BINS, _STRENGTHS = 120, 4


def shaded_bins(shaded: Mask, bins: int) -> dict[float, list[tuple[int, int]]]:
    """By the share of them that is shaded, rounded up so that no cell is lost: stretches as first cell and length."""
    if not shaded.any():
        return {}
    edges = np.append(np.arange(0, len(shaded), -(-len(shaded) // bins)), len(shaded))
    strengths = np.ceil(_STRENGTHS * np.add.reduceat(shaded, edges[:-1], dtype=int) / np.diff(edges)).astype(np.int8)
    found: dict[float, list[tuple[int, int]]] = {}
    for start, length in zip(*runs(strengths), strict=True):
        if strength := int(strengths[start]) / _STRENGTHS:
            found.setdefault(strength, []).append((int(edges[start]), int(edges[start + length] - edges[start])))
    return found


def _shading_html(shaded: Mask, count: int) -> str:
    shapes = ""
    for strength, spans in shaded_bins(shaded, _STRIP_BINS).items():
        path = "".join(f"M{first} 0h{length}v1H{first}z" for first, length in spans)
        shapes += f'<path opacity="{0.5 + strength / 2:g}" d="{path}"/>'
    return shapes and (
        f'<svg class="shaded" viewBox="0 0 {max(1, count)} 1" preserveAspectRatio="none" fill="{MARK}" '
        f'style="display: block; width: 100%; height: 4px; margin-bottom: 1px">{shapes}</svg>'
    )


def strip_html(track: Track, shaded: Mask | None = None) -> str:
    """With a bar over the ``shaded`` cells, and the times of its start, middle and end beneath it."""
    shown, paths = thinned(track.cells, _STRIP_BINS), dict.fromkeys(COLOURS, "")
    for start, length in zip(*runs(shown), strict=True):
        code = int(shown[start])
        paths[code] += f"M{start} 10v-{10 * HEIGHTS[code]:.0f}h{length}V10z"
    shapes = "".join(f'<path fill="{COLOURS[code]}" d="{path}"/>' for code, path in paths.items() if path)
    times = "".join(
        f"<span>{clock(round(track.start_s + part * len(track.cells) * track.step_s))}</span>" for part in (0, 0.5, 1)
    )
    bar = "" if shaded is None else _shading_html(shaded, len(track.cells))
    return (
        f'<div class="strip" style="max-width: 480px">{bar}<svg viewBox="0 0 {max(1, len(shown))} 10" role="img" '
        'aria-label="The cells over time" preserveAspectRatio="none" style="display: block; width: 100%; height: 18px; '
        f'border-bottom: 1px solid #a9afb7">{shapes}</svg><div style="display: flex; justify-content: space-between; '
        f'font-size: 11px; opacity: 0.7">{times}</div></div>'
    )


def card(title: str, lines: Iterable[str] = (), strips: Iterable[tuple[str, str]] = ()) -> str:
    """``strips`` pairs a caption with what `strip_html` gave, or with nothing."""
    drawn = [f"<div>{escape(caption)}</div>{strip}" for caption, strip in strips]
    parts = [f"<strong>{escape(title)}</strong>", *(f"<div>{escape(line)}</div>" for line in lines if line), *drawn]
    words = KEY + (" A red bar is over what differs." if any('class="shaded"' in one for one in drawn) else "")
    key = f'<div style="font-size: 11px; opacity: 0.7">{words}</div>' if any("<svg" in one for one in drawn) else ""
    return f'<div style="padding: 6px 12px; border-left: 4px solid #a9afb7">{"".join(parts)}{key}</div>'

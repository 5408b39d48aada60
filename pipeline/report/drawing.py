"""Draw a small transition system, or the part of a large one that matters."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrowPatch

from ...models.cells import NOTHING, SYMBOLS
from ...models.lts import LTS
from ...models.words import plural

INK, MARK = "#22272E", "#D55E00"
_CHAIN_STATES = 14
_GRAPH_STATES = 12
_BEND = 0.16
_NODE_PT = 26
_ALONG = (0.45, 0.35, 0.55, 0.28, 0.65, 0.21, 0.73)
_LETTER, _LINE = 0.055, 0.13

_Places = dict[int, np.ndarray]


def _edges(lts: LTS, states: range) -> dict[tuple[int, int], str]:
    """Parallel transitions share an arrow."""
    names: dict[tuple[int, int], list[str]] = {}
    for state in states:
        for label, target in lts.moves(state):
            if target in states:
                names.setdefault((state, target), []).append(lts.labels[label])
    texts = {pair: ", ".join(labels) for pair, labels in names.items()}
    return {pair: text if len(text) <= 22 else text[:20] + "..." for pair, text in texts.items()}


def _shown(text: str) -> str:
    """A hyphen that stands for a trit would vanish into a line."""
    return re.sub(r"(?<![\w])-(?![\w])", "\N{MINUS SIGN}", text)


def _layout(states: range, edges: dict[tuple[int, int], str]) -> tuple[_Places, bool]:
    """Rows by depth if every arrow leads onward, else a ring. Also whether arrows should bend."""
    depth = dict.fromkeys(states, 0)
    if any(target <= source for source, target in edges):
        angles = np.pi / 2 - 2 * np.pi * np.arange(len(states)) / len(states)
        return {s: np.array([np.cos(a), np.sin(a)]) for s, a in zip(states, angles, strict=True)}, True
    for source, target in sorted(edges):
        depth[target] = max(depth[target], depth[source] + 1)
    places = {}
    for level in set(depth.values()):
        row = [state for state in states if depth[state] == level]
        for index, state in enumerate(row):
            places[state] = np.array(
                [2.6 * (index + 0.5) / len(row) - 1.3, 1.1 - 2.2 * level / max(1, *depth.values())]
            )
    return places, any(depth[target] - depth[source] > 1 for source, target in edges)


def _arrow(
    axes: Axes,
    start: np.ndarray,
    end: np.ndarray,
    text: str,
    bend: float,
    colour: str,
    taken: list[tuple[np.ndarray, float]],
) -> None:
    """Its label goes where it is clear of those that are ``taken``, each a place and half a width."""
    style: dict[str, Any] = {"color": colour, "linewidth": 1.6 if colour == MARK else 0.8}
    if np.array_equal(start, end):
        outward = start / (np.linalg.norm(start) or 1)
        axes.add_patch(Circle(start + 0.19 * outward, 0.12, fill=False, **style))
        middle = start + 0.38 * outward
    else:
        shape: dict[str, Any] = {"arrowstyle": "-|>", "connectionstyle": f"arc3,rad={bend}", "mutation_scale": 10}
        axes.add_patch(
            FancyArrowPatch(tuple(start), tuple(end), shrinkA=_NODE_PT / 2, shrinkB=_NODE_PT / 2, **shape, **style)
        )
        along = end - start
        spots = [start + t * along + 2 * t * (1 - t) * bend * np.array([along[1], -along[0]]) for t in _ALONG]
        spots += [spot + np.array([0, side * _LINE / 2]) for side in (1, -1) for spot in spots]  # if those are taken
        half = _LETTER * len(text) / 2

        def room(spot: np.ndarray) -> float:
            gaps = (max(abs(spot[0] - at[0]) - half - other, abs(spot[1] - at[1]) - _LINE) for at, other in taken)
            return min(min(gaps, default=0.0), 0.0)

        middle = max(spots, key=room)
    box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    if axes.get_aspect() != 1:
        middle = (start + end) / 2 + np.array([0, 0.42])
    taken.append((middle, _LETTER * len(text) / 2))
    axes.text(
        middle[0],
        middle[1],
        _shown(text),
        ha="center",
        va="center",
        color=colour,
        fontsize=10 if len(text) < 4 else 8,
        weight="bold",
        bbox=box,
    )


def draw_lts(axes: Axes, lts: LTS, name: str, step: int | None, as_chain: bool) -> None:
    """``lts`` is numbered breadth first. In a chain, the transition after ``step`` others is marked."""
    first = max(0, min((step or 0) - _CHAIN_STATES + 4, lts.n_states - _CHAIN_STATES)) if as_chain else 0
    states = range(first, min(lts.n_states, first + (_CHAIN_STATES if as_chain else _GRAPH_STATES)))
    edges = _edges(lts, states)
    if as_chain:
        places, bends = {state: np.array([state - first, 0.0]) for state in states}, False
        axes.set(xlim=(-0.4, _CHAIN_STATES - 0.6), ylim=(-1, 1))
    else:
        places, bends = _layout(states, edges)
        axes.set(xlim=(-1.5, 1.5), ylim=(-1.5, 1.5), aspect="equal")
    taken = [(place, 0.13) for place in places.values()]
    for (source, target), text in edges.items():
        _arrow(
            axes, places[source], places[target], text, _BEND if bends else 0, MARK if source == step else INK, taken
        )
    for state, place in places.items():
        edge: dict[str, Any] = {
            "markeredgecolor": MARK if state == step else INK,
            "markeredgewidth": 2.2 if state == lts.initial else 0.8,
        }
        axes.plot(*place, "o", markersize=_NODE_PT - 2, markerfacecolor="#F1F3F5", **edge)
        trit = "" if lts.colour(state) == NOTHING else f" {SYMBOLS[lts.colour(state) + 1]}"
        text = _shown(lts.name(state)[:7] + trit)
        axes.text(place[0], place[1], text, ha="center", va="center", fontsize=8 if len(text) < 5 else 6)
    part = f"; states {states[0]:,} to {states[-1]:,} are drawn" if len(states) < lts.n_states else ""
    axes.set_title(f"{name}: {plural(lts.n_states, 'state')}, {plural(lts.n_transitions, 'transition')}{part}")
    axes.set_axis_off()

"""Results as lines of text, for the terminal and for failing tests."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from ....models.helpers.words import clock, printable, some
from ....models.proof.formula import Formula
from ....models.sessions import MODELS
from ...cells.encoded import Encoded
from ..comparison import Comparison
from .plain import (
    OF_CONDITIONS,
    OF_THE_USUAL,
    band_changes,
    each_part,
    failed_words,
    margin_words,
    part_cells,
    peak_words,
    usual_table,
)

Paint = Callable[[str], str]
STRIP_WIDTH = 60
_FOLDED_LENGTH = 3000
_SHOWN_STEPS = 5
_SHOWN_EVENTS = 6


def strip_lines(session: Encoded, paint: Paint = str) -> list[str]:
    trits = session.trits
    return [
        f"{session.clock_at(at):>8}  {paint(trits[at : at + STRIP_WIDTH])}" for at in range(0, len(trits), STRIP_WIDTH)
    ]


def paired_strips(result: Comparison, paint: Paint = str) -> list[str]:
    """Both strips around the divergence, with a caret under the windows that it concerns."""
    if len(result.sessions) != 2:
        return []
    marks = (result.divergence or {}).get("windows", [None, None])
    lines = []
    for name, session, mark in zip("AB", result.sessions, marks, strict=True):
        centre = mark if mark is not None else next((other for other in marks if other is not None), 0)
        first = 0 if centre < STRIP_WIDTH else max(0, min(centre, len(session.cells)) - STRIP_WIDTH * 2 // 3)
        more = len(session.cells) - first - STRIP_WIDTH
        strip = paint(session.trits[first : first + STRIP_WIDTH])
        lines.append(f"  {name} {session.clock_at(first):>8}  {strip}" + (f"  ({more:,} more)" if more > 0 else ""))
        if mark is not None and (name == "B" or marks[1] != mark):
            lines.append(" " * (14 + mark - first) + "^")
    return lines


def _offers(step: dict[str, Any], side: str) -> str:
    events, states = step[f"{side}_events"], step[f"{side}_states"]
    shown = some(events, _SHOWN_EVENTS)
    return f"in {some(states, 3)} offers {{{shown}}}"


def _brief(formula: Formula) -> str:
    """At most a line, with a run of one modality written as a power."""
    text = formula.text(_FOLDED_LENGTH)
    if len(text) <= _FOLDED_LENGTH:
        text = re.sub(r"(<[-+0.!]>)\1{3,}", lambda run: f"{run[1]}^{len(run[0]) // 3}", text)
    return text if len(text) <= STRIP_WIDTH + 10 else text[: STRIP_WIDTH + 10] + "..."


def proof_lines(result: Comparison) -> list[str]:
    """The formula, and for systems the last annotated steps."""
    left, right = ("impl", "spec") if result.relation.startswith("refines") else ("A", "B")
    lines = []
    if formula := result.short_formula:
        lines.append(f"  true of {left}, false of {right} (depth {formula.depth:,}): {_brief(formula)}")
    elif result.divergence:
        lines.append("  The formula that tells them apart is too wide to show. --witness saves it.")
    if "window" not in (result.divergence or {}):
        for step in result.steps[-_SHOWN_STEPS:]:
            lines.append(
                f"  {step['index'] + 1:>4}. {step['status']:<9} {step['event'] or '(no event)'}: "
                f"{left} {_offers(step, 'left')}; {right} {_offers(step, 'right')}"
            )
    return [printable(line) for line in lines]


def evidence_lines(result: Comparison, paint: Paint = str) -> list[str]:
    return (part_lines(result) or paired_strips(result, paint)) + proof_lines(result)


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(len(printable(row[column])) for row in rows) for column in range(len(rows[0]))]
    return ["  " + "  ".join(map(str.ljust, map(printable, row), widths)).rstrip() for row in rows]


def usual_lines(parts: Sequence[tuple[str, dict[str, Any]]]) -> list[str]:
    return [*_aligned(usual_table(parts)), f"  {OF_THE_USUAL}"]


def part_lines(result: Comparison) -> list[str]:
    """The parts side by side."""
    if not result.parts:
        return []
    if not result.model.has_focus:
        return usual_lines(each_part(result.parts))
    rows = [["part", "", "when", "level", "lift (95% interval)", "in target", "lapses"]]
    for row in result.parts:
        sides = [(name, own) for name in "AB" if (own := row[name.lower()])]
        rows += [["" if at else row["part"], name, *part_cells(own)] for at, (name, own) in enumerate(sides)]
    is_marked = any("condition" in (row["a"] or row["b"]) for row in result.parts)
    return [
        *_aligned(rows),
        "  Lift is in thresholds from rest: focused begins at +1, and unfocused at -1.",
        *[f"  {OF_CONDITIONS}"] * is_marked,
        *[f"  {margin_words(result.smallest_margin)}"] * bool(result.smallest_margin),
    ]


def overview_lines(result: Comparison) -> list[str]:
    """How two sessions differ overall."""
    if not result.pair:
        return []
    changes = [printable(f"  In B, {change}.") for change in band_changes(result.pair)]
    changes = [printable(f"  {text}") for text in (result.why, peak_words(result.pair)) if text] + changes
    failed = zip("AB", map(failed_words, result.pair), strict=True)
    changes += [printable(f"  In {name}, {words}.") for name, words in failed if words]
    if result.model.uses_measure or any(session.caveats.doubt for session in result.pair):
        return part_lines(result) + changes
    lines = [f"  {'':<2}{'length':>9}{'usable':>8}{'focused':>9}{'neutral':>9}{'unfocused':>11}"]
    for name, own in zip("AB", result.statistics, strict=True):
        high, middle, low = (clock(round(own["seconds_at"][level])) for level in "+0-")
        lines.append(f"  {name:<2}{clock(round(own['seconds'])):>9}{own['usable']:>8.0%}{high:>9}{middle:>9}{low:>11}")
    return lines + changes


def beside_lines(result: Comparison) -> list[str]:
    """What stands beside a verdict on two sessions."""
    if not result.models:
        return []
    lines = ["By model:"]
    for model, verdict in result.models.items():
        why = (
            " (no markers)"
            if MODELS[model].needs_markers and not all(session.cues for session in result.sessions)
            else ""
        )
        lines.append(f"  {model:<9} {verdict + why:<21} {MODELS[model].question}")
    if not result.model.has_focus:
        return lines
    lines += ["", "Beside the verdict (these do not decide it):"]
    for name, figures in zip("AB", result.statistics, strict=True):
        times, switches = figures["seconds_at"], figures["switches"]
        stays = {level: dwell["mean_seconds"] for level, dwell in figures["dwell"].items()}
        levels = ", ".join(
            f"{level} {clock(times[level])}" + (f" (stays {stays[level]:.1f} s)" if stays[level] else "")
            for level in "+0-"
        )
        lines.append(f"  {name} {figures['usable']:.0%} usable; {levels}")
        lines.append(f"    {switches['seen']:,} switches of level, where chance gives {switches['by_chance']:,.0f}")
    if shifted := result.shifted_verdict:
        outcome = "survives" if shifted == result.verdict else f"becomes {shifted} on"
        lines.append(f"  The verdict {outcome} shifting the windows by half a window.")
    return lines

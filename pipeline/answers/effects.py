"""For a paper: each marked condition against rest, its artifacts, and the course of focus around each cue."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...models.cells import time_in_target, usable_share
from ...models.helpers.phases import END_SUFFIX
from ...models.rules.rule import Subject, cell_at
from ...models.sessions.parts.conditions import Blocks, marked_blocks
from ...models.sessions.parts.effects import against_baseline, effects_of
from ...models.sessions.parts.part import Part
from ...models.sessions.parts.table import described
from ...models.slopes import student
from ..cells.encoded import Encoded
from ..focus.spectra import FAULT_WORDS, Fault

Row = dict[str, Any]
REST, UNMARKED = "rest", "(unmarked)"
FAULTS = tuple(fault.name.lower() for fault in list(Fault)[1:])
FAULT_TITLES = {"artifacts": "Rejected"} | {
    fault.name.lower(): word[0].upper() + word[1:] for fault, word in FAULT_WORDS.items()
}
BEFORE_S, AFTER_S = 10.0, 30.0
_MOST_MARKERS = 12


def phases_of(session: Encoded) -> frozenset[str]:
    """Those of its protocol, if it was recorded with one."""
    shown = session.recording.shown if session.recording else None
    return frozenset(phase.name.casefold() for phase in shown.phases) if shown and shown.protocol else frozenset()


def mean_with_interval(values: Sequence[float]) -> tuple[float | None, float | None, float | None]:
    """Student's 95% interval, for two values or more."""
    if len(values) < 2:
        return round(values[0], 4) if len(values) else None, None, None
    mean = float(np.mean(values))
    width = student(len(values) - 1) * float(np.std(values, ddof=1)) / math.sqrt(len(values))
    return round(mean, 4), round(mean - width, 4), round(mean + width, 4)


def _within(values: np.ndarray, blocks: Blocks, step_s: float) -> np.ndarray:
    return np.concatenate([values[cell_at(start, step_s) : cell_at(stop, step_s)] for start, stop in blocks])


def _artifacts(session: Encoded, blocks: Blocks) -> Row:
    """Shares of all channels' windows."""
    faults = _within(session.signal.faults, blocks, session.signal.hop_s) if session.signal else np.zeros(0, np.uint8)
    if not faults.size:
        return dict.fromkeys(("artifacts", *FAULTS))
    shares = np.bincount(faults.ravel(), minlength=len(Fault))[1:] / faults.size
    return dict(zip(("artifacts", *FAULTS), np.round([shares.sum(), *shares], 4).tolist(), strict=True))


def _row(session: Encoded, name: str, blocks: Blocks, part: Part | None = None, against: str = "") -> Row:
    cells = _within(session.cells, blocks, session.step_s)
    usable, is_judged = usable_share(cells), session.model.has_focus and not session.caveats.doubt
    own = described(part, session) if part and is_judged and usable >= session.recipe.settings.min_usable else {}
    return {
        "condition": name,
        "blocks": len(blocks),
        "seconds": round(sum(stop - start for start, stop in blocks), 3),
        "against": against if own else None,
        "level": own.get("level"),
        "effect": own.get("focus"),
        "low": own.get("low"),
        "high": own.get("high"),
        "own_error": round(part.own_error, 4) if part and own and math.isfinite(part.own_error) else None,
        "in_target": time_in_target(cells) if is_judged else None,
        "usable": None if session.is_hidden else round(usable, 4),
        **_artifacts(session, blocks),
    }


def effect_rows(session: Encoded, events: frozenset[str] = frozenset()) -> list[Row]:
    """A row for the rests, and one for each condition. A session that cannot be judged has only their artifacts.

    ``events`` are the markers that end no phase.
    """
    phases = phases_of(session)
    track = Subject(session, phases, events=events).phased
    if not session.model.has_focus:
        return []
    if not (phases or marked_blocks(track, session.measure.rest_names if session.measure else ())[1]):
        return []
    effects = effects_of(track)
    against = "own rests" if effects.has_own_rest else "baseline" if session.recipe.calibration else "fixed scale"
    rows = [_row(session, name, own, effects.parts.get(name), against) for name, own in effects.conditions.items()]
    return [_row(session, REST, effects.rests), *rows] if effects.rests and rows else rows


def whole_session_rows(session: Encoded) -> list[Row]:
    """For one without conditions: all of it but a rest at its end, against its baseline if it has one."""
    if not session.signal:
        return []
    measure, blocks = session.measure, [(0.0, len(session.cells) * session.step_s)]
    if measure and measure.proper:
        blocks = [(measure.proper[0] * measure.step_s, measure.proper[1] * measure.step_s)]
    part = against_baseline(session, UNMARKED, blocks) if measure and session.has_enough else None
    return [_row(session, UNMARKED, blocks, part, "baseline")]


def course_rows(session: Encoded) -> list[Row]:
    """For the commonest markers, the mean focus at each time from them. ``n`` repeats had a value there."""
    focus, step_s, rows = session.focus, session.step_s, []
    if session.caveats.doubt or not np.isfinite(focus).any():
        return []
    cues = [(time, name.casefold()) for time, name in session.cues if not name.casefold().endswith(END_SUFFIX)]
    offsets = np.arange(-math.ceil(BEFORE_S / step_s), math.ceil(AFTER_S / step_s))
    padded = np.append(focus, np.nan)
    for marker, _ in Counter(name for _, name in cues).most_common(_MOST_MARKERS):
        places = np.add.outer(offsets, [cell_at(time, step_s) for time, name in cues if name == marker])
        for offset, values in zip(
            offsets, padded[np.where((places < 0) | (places > len(focus)), -1, places)], strict=True
        ):
            if known := values[np.isfinite(values)].tolist():
                figures = dict(zip(("focus", "low", "high"), mean_with_interval(known), strict=True))
                rows.append(
                    {"marker": marker, "seconds": round(float(offset + 0.5) * step_s, 2), **figures, "n": len(known)}
                )
    return rows

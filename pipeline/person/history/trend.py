"""Whether time in target rises from session to session."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ....models.helpers.words import plural
from ..learning import Practice, are_whole, learning_slope, scales_of
from .entry import Entry

FEWEST, MOST = 5, 30
"""Sessions: under the first nothing is said, and only the latest so many count."""
SURENESS = 0.995
"""Of the interval. The question is asked again after every session, so at 95% chance would soon answer it."""
_LEAST_CHANGE = 0.05
_SHORTEST_S = 60.0


def share_of(entry: Entry) -> float:
    return (entry.judged and entry.judged.in_target) or 0.0


def series_of(sessions: Sequence[Entry]) -> list[Entry]:
    """Oldest first: the judged ones on the scale of the latest, less any that was broken off."""
    scored = [(entry, entry.judged) for entry in sessions if entry.judged and entry.judged.in_target is not None]
    alike = [(entry, own.trained_seconds) for entry, own in scored if own.scale == scored[-1][1].scale][-MOST:]
    whole = are_whole([seconds for _, seconds in alike])
    return [
        entry for (entry, seconds), is_whole in zip(alike, whole, strict=True) if is_whole and seconds >= _SHORTEST_S
    ]


def _why_unscored(latest: Entry) -> str:
    """If more sessions like it would bring no answer."""
    if latest.judged and latest.judged.has_conditions:
        return (
            "A session with marked conditions has no one time in target to follow. Compare two to see each condition."
        )
    if latest.needs_nothing:
        return (
            "That takes a direction. Choose one activity as your target and another as its zero, with three days of "
            "each, and every session gets a time in target."
        )
    return ""


def trend(sessions: Sequence[Entry]) -> dict[str, Any]:
    """``verdict`` is improving, worsening, no-clear-change, too-few or no-score. ``sessions`` are oldest first."""
    series = series_of(sessions)
    found = [entry.judged for entry in series if entry.judged]
    alike = [one.number for one in sessions if found and one.summary and one.summary.kind == found[-1].kind]
    practice = [
        Practice(alike.index(one.number), share_of(one), own.has_own_target)
        for one, own in zip(series, found, strict=True)
    ]
    values, calibrations = [one.value for one in practice], scales_of(practice)
    points = [
        {"number": one.number, "started": one.started, "in_target": y} for one, y in zip(series, values, strict=True)
    ]
    facts: dict[str, Any] = {"points": points, "slope": None, "low": None, "high": None}
    is_of_latest = not series or (sessions[-1].judged and sessions[-1].judged.scale == found[-1].scale)
    count = f"{plural(len(series), 'session')} {'of this kind' if is_of_latest else f'like {series[-1].name}'}"
    sound = next((one for one in reversed(sessions) if one.judged or one.has_profile), sessions[-1])
    if not series and (why := _why_unscored(sound)):
        return facts | {"verdict": "no-score", "text": why}
    missing = FEWEST - len(series) + max(0, len(set(calibrations)) - 1)
    if missing > 0 or not (fit := learning_slope(practice, SURENESS)):
        why = " Each new calibration moves the scale, and so takes one more." if len(set(calibrations)) > 1 else ""
        text = f"You have {count} that can be scored, and it takes {missing} more.{why}"
        return facts | {"verdict": "too-few", "text": text}
    slope, width = fit.slope, fit.width or 0.0
    facts |= {"slope": slope, "low": slope - width, "high": slope + width}
    if abs(slope) <= width or abs(slope) * (practice[-1].number - practice[0].number) < _LEAST_CHANGE:
        low, high = f"{min(values):.0%}", f"{max(values):.0%}"
        text = (
            f"In your last {count}, your time in target was {low if low == high else f'between {low} and {high}'}. "
            "That shows no rise or fall that chance could not explain."
        )
        return facts | {"verdict": "no-clear-change", "text": text}
    ends = f"It was {values[0]:.0%} at first, and is now {values[-1]:.0%}."
    text = (
        f"Over your last {count}, your time in target {'rose' if slope > 0 else 'fell'} by about "
        f"{abs(100 * slope):.1f} points a session. "
    ) + (ends if len(set(calibrations)) == 1 else "The jump at a new calibration is not counted.")
    return facts | {"verdict": "improving" if slope > 0 else "worsening", "text": text}

"""What a study's slopes show, in words."""

from __future__ import annotations

from typing import Any

from ...models.helpers.words import plural
from ..inputs.blinding import BLINDED

_MEASURES = {
    "time_in_target": ("time in target", 100, "{:.1f}", " points"),
    "feature": ("the feature", 1, "{:.3f}", ""),
}


def _changes(row: dict[str, Any], verbs: tuple[str, str]) -> list[str] | None:
    """A clause for each measure whose interval leaves out zero. None if no measure has an interval."""
    slopes = {name: row[name]["across"] for name in _MEASURES if row[name]["across"]["low"] is not None}
    found = []
    for name, one in slopes.items():
        words, scale, form, unit = _MEASURES[name]
        if one["low"] > 0 or one["high"] < 0:
            low, size, high = map(form.format, sorted(abs(scale * one[key]) for key in ("low", "slope", "high")))
            found.append(f"{words} {verbs[one['slope'] < 0]} {size}{unit} a session (95% interval {low} to {high})")
    return found if slopes else None


def finding(learning: dict[str, Any]) -> str:
    sentences = []
    for arm in learning["arms"]:
        count = plural(arm["people"], "person", "people")
        who = f"the {arm['arm']} arm ({count})" if arm["arm"] else count
        if (changes := _changes(arm, ("rose by", "fell by"))) is not None:
            who = f"both arms together ({count})" if arm["arm"] == BLINDED else who
            sentences.append(
                f"In {who}, {', and '.join(changes) or 'there is no clear change from session to session'}."
            )
    if (both := learning["real_less_sham"]) and (changes := _changes(both, ("gained", "lost"))) is not None:
        sentences.append(f"Against sham, {', and '.join(changes) or 'the real arm does not clearly differ'}.")
    return " ".join(sentences) or "There are too few sessions to tell whether anyone learned."

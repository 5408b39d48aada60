"""What a study's slopes and conditions show, in words."""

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


def _interval(row: dict[str, Any], key: str) -> str:
    ends = "" if row["low"] is None else f" (95% interval {row['low']:+.2f} to {row['high']:+.2f})"
    return f"{row[key]:+.2f}{ends}"


def _whose(row: dict[str, Any]) -> str:
    return plural(row["people"], "person", "people") + f" of the {row['arm']} arm" * bool(row["arm"])


def lifts_words(effects: list[dict[str, Any]]) -> str:
    """Of one session."""
    return "; ".join(f"{row['condition']} {_interval(row, 'effect')}" for row in effects if row["effect"] is not None)


def condition_lines(facts: dict[str, Any]) -> list[str]:
    """The effects, contrasts and reliability of a study, from its JSON."""
    effects = [row for row in facts["effects"] if row["effect"] is not None]
    return [
        *(f"effect: {row['condition']} against rest, {_interval(row, 'effect')} in {_whose(row)}" for row in effects),
        *(
            f"contrast: {row['condition']} less {row['less']}, {_interval(row, 'difference')} in {_whose(row)}"
            for row in facts["contrasts"]
        ),
        *(
            f"test-retest: {row['condition']}, ICC {_interval(row, 'icc')} "
            f"over {row['sessions']} sessions of {_whose(row)}"
            for row in facts["reliability"]
        ),
    ]

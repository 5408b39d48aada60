"""Rules, effects and courses over a whole study. The unit is the person, whose sessions are averaged first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from ...models.rules.rule import Rule
from ...models.rules.ruling import RULE_WORDS
from ..answers.effects import FAULT_TITLES, Row, mean_with_interval
from .members import Member

_Pools = dict[tuple[Any, ...], dict[str, list[Row]]]


def rule_counts(rules: Sequence[Rule], members: Sequence[Member]) -> list[Row]:
    counts = [Counter(member.rules[at]["verdict"] for member in members if member.rules) for at in range(len(rules))]
    return [
        {"rule": rule.title, **{word: own[verdict] for verdict, word in RULE_WORDS.items()}}
        for rule, own in zip(rules, counts, strict=True)
    ]


def _pools(members: Iterable[Member], table: str, keys: Sequence[str]) -> _Pools:
    """By arm and these keys, and then by person. Baselines and targets are no sessions."""
    found: _Pools = {}
    for member in members:
        for row in getattr(member.digest, table) if member.digest and not member.serves_as else ():
            found.setdefault((member.arm, *map(row.get, keys)), {}).setdefault(member.subject, []).append(row)
    return found


def _of_people(people: dict[str, list[Row]], key: str) -> list[float]:
    each = ([row[key] for row in rows if row[key] is not None] for rows in people.values())
    return [fmean(values) for values in each if values]


def pooled_effects(members: Iterable[Member]) -> list[Row]:
    """Effects against the sessions' own rests are never pooled with those against anything else."""
    rows = []
    for (arm, condition), people in _pools(members, "effects", ["condition"]).items():
        zeros = Counter(row["against"] for own in people.values() for row in own if row["against"])
        against = zeros.most_common(1)[0][0] if zeros else None
        alike = {name: [row for row in own if row["against"] == against] for name, own in people.items()}
        effects = _of_people(alike, "effect")
        rows.append(
            {"arm": arm, "condition": condition, "people": len(effects) or len(people), "against": against}
            | dict(zip(("effect", "low", "high"), mean_with_interval(effects), strict=True))
            | {key: mean_with_interval(_of_people(people, key))[0] for key in ("in_target", *FAULT_TITLES)}
        )
    return sorted(rows, key=lambda row: row["arm"] or "")


def pooled_courses(members: Iterable[Member]) -> list[Row]:
    rows = [
        {"arm": arm, "marker": marker, "seconds": seconds, "people": len(people)}
        | dict(zip(("focus", "low", "high"), mean_with_interval(_of_people(people, "focus")), strict=True))
        for (arm, marker, seconds), people in _pools(members, "courses", ["marker", "seconds"]).items()
    ]
    return sorted(rows, key=lambda row: (row["arm"] or "", row["marker"], row["seconds"]))

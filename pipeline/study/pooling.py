"""Rules, effects and courses over a whole study. The unit is the person, whose sessions are averaged first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np

from ...models.rules.rule import Rule
from ...models.rules.ruling import RULE_WORDS
from ..answers.effects import FAULT_TITLES, Row, mean_with_interval
from ..answers.why import PartSpectrum
from ..focus.decoders.coupling import known_mean
from ..focus.spectra import Floats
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
        for row in () if member.serves_as else getattr(member, table):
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


def pooled_spectra(members: Iterable[Member]) -> dict[str, list[PartSpectrum]]:
    """By arm, one for each condition, on the channels and frequencies of most. Means are taken of logs."""
    found = [(one, part) for one in members if one.digest and not one.serves_as for part in one.digest.spectra]
    kinds = Counter((part.channels, len(part.freqs)) for _, part in found).most_common(1)
    pools: dict[tuple[str, str], dict[str, list[PartSpectrum]]] = {}
    for member, part in found:
        if (part.channels, len(part.freqs)) == kinds[0][0]:
            key = member.arm or "", part.condition or member.task or "all sessions"
            pools.setdefault(key, {}).setdefault(member.subject, []).append(part)
    arms: dict[str, list[PartSpectrum]] = {}
    for (arm, name), people in pools.items():
        arms.setdefault(arm, []).append(_mean_spectrum([_mean_spectrum(own, name) for own in people.values()], name))
    return arms


def _mean_spectrum(parts: list[PartSpectrum], name: str) -> PartSpectrum:
    def of_logs(powers: list[Floats]) -> Floats:
        whole = [one for one in powers if len(one) == len(parts[0].freqs)]
        return np.exp(known_mean(np.log(np.maximum(whole, 1e-30)), axis=0)) if whole else np.zeros(0)

    levels, changes = (
        known_mean(np.array([getattr(one, key) for one in parts]), axis=0) for key in ("levels", "changes")
    )
    powers = {key: of_logs([getattr(one, key) for one in parts]) for key in ("power", "rest_power")}
    peaks = [one.alpha_peak for one in parts if one.alpha_peak]
    return replace(
        parts[0],
        part=name,
        levels=levels,
        rest_levels=levels - changes,
        alpha_peak=fmean(peaks) if 2 * len(peaks) >= len(parts) else None,
        power=powers["power"],
        rest_power=powers["rest_power"],
    )

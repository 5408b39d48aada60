"""Whether people learned: slopes within and across sessions, for each person and each arm.

Windows depend on their neighbours, and sessions on their person. So each interval counts only units that can stand
as independent: blocks for one session, sessions for one person, and people for an arm.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...models.slopes import Slope, fitted_slope, student
from ..inputs.allocation import BLOCK
from ..inputs.blinding import BLINDED
from ..person.learning import Practice, are_whole, learning_slope
from .finding import finding
from .members import Member, by_person
from .summary import MEASURES

Estimate = dict[str, Any]
"""A ``slope``, the ``low`` and ``high`` ends of its 95% interval, and the ``n`` units behind it. None is unknown."""
SCOPES = ("within", "across")
"""Per minute of a session, and per session."""
_NONE: Estimate = {"slope": None, "low": None, "high": None, "n": 0}


def _estimate(slope: float, n: int, width: float | None = None) -> Estimate:
    low, high = (None, None) if width is None else (float(slope - width), float(slope + width))
    return {"slope": float(slope), "low": low, "high": high, "n": n}


def _of_slope(found: Slope | None, n: int) -> Estimate:
    return _estimate(found.slope, n, found.width) if found else _NONE | {"n": n}


def line(points: Sequence[Sequence[float]]) -> Estimate:
    """Least squares through (x, y), with Student's interval."""
    return _of_slope(fitted_slope(*np.array(points, float).T) if len(points) > 1 else None, len(points))


def _slopes(estimates: Sequence[Estimate]) -> list[float]:
    """Sorted, so that not even the rounding of a blinded pool depends on whose each is."""
    return sorted(one["slope"] for one in estimates if one["slope"] is not None)


def half_width(*groups: list[float]) -> float | None:
    """Half of Student's interval for the mean of one group, and of Welch's for the difference between two."""
    if min(map(len, groups)) < 2:
        return None
    squares = [float(np.var(group, ddof=1)) / len(group) for group in groups]
    spread = sum(square**2 / (len(group) - 1) for square, group in zip(squares, groups, strict=True))
    return student(sum(squares) ** 2 / spread) * math.sqrt(sum(squares)) if spread else 0.0


def mean_of(estimates: Sequence[Estimate]) -> Estimate:
    """Each counts once, and only their scatter sets the interval."""
    slopes = _slopes(estimates)
    return _estimate(float(np.mean(slopes)), len(slopes), half_width(slopes)) if slopes else dict(_NONE)


def difference(first: Sequence[Estimate], second: Sequence[Estimate]) -> Estimate:
    a, b = _slopes(first), _slopes(second)
    return _estimate(float(np.mean(a) - np.mean(b)), len(a) + len(b), half_width(a, b)) if a and b else dict(_NONE)


def _of_person(subject: str, sessions: list[Member]) -> dict[str, Any]:
    sessions = [one for one in sessions if not one.serves_as]
    lengths = {one: max(one.means[name]["windows"] for name in MEASURES) for one in sessions if one.means}
    is_whole = dict(zip(lengths, are_whole(list(lengths.values())), strict=True))
    rows = [
        {"path": one.path, "session": number}
        | {name: {"mean": one.means[name]["mean"], "within": line(one.means[name]["blocks"])} for name in MEASURES}
        for number, one in enumerate(sessions, 1)
        if is_whole.get(one)
    ]
    arms = {one.arm for one in sessions if one.means}
    arms = {BLINDED} if BLINDED in arms else arms
    person: dict[str, Any] = {"subject": subject, "arm": arms.pop() if len(arms) == 1 else "mixed", "sessions": rows}
    person["too_short"] = [one.path for one in lengths if not is_whole[one]]
    for name in MEASURES:
        own: list[Any] = [(row["session"], row[name]) for row in rows]
        within = [found["within"] for _, found in own if found["within"]["slope"] is not None]
        points = [
            Practice(number, found["mean"], sessions[number - 1].means["has_own_target"])
            for number, found in own
            if found["mean"] is not None
        ]
        across = _of_slope(learning_slope(points), len(points))
        person[name] = {"within": within[0] if len(within) == 1 else mean_of(within), "across": across}
    return person


def _overall(people: list[dict[str, Any]], means: dict[str, Any]) -> dict[str, Any]:
    """One person has their own intervals. The ``course`` has the means by session, as far as a pool can be shown."""
    least = BLOCK if people[0]["arm"] == BLINDED else 1
    for name in MEASURES:
        by_session: dict[int, list[float]] = {}
        for row in (row for person in people for row in person["sessions"] if row[name]["mean"] is not None):
            by_session.setdefault(row["session"], []).append(row[name]["mean"])
        course = [
            [number, float(np.mean(sorted(own)))] for number, own in sorted(by_session.items()) if len(own) >= least
        ]
        own = people[0][name] if len(people) == 1 else means[name]
        means[name] = {scope: own[scope] if least == 1 or own[scope]["n"] >= least else dict(_NONE) for scope in SCOPES}
        means[name]["course"] = course
    return means


def learning(members: Sequence[Member]) -> dict[str, Any]:
    """``people``, ``arms``, ``real_less_sham`` where there are both, what was ``left_out``, and the ``finding``.

    Blinded people are only in their pool, and that only once it is a whole block.
    """
    people = [_of_person(subject, own) for subject, own in by_person(members).items() if any(m.means for m in own)]
    arms: dict[Any, list[dict[str, Any]]] = {}
    for person in people:
        arms.setdefault(person["arm"], []).append(person)

    def each(combine: Any, *groups: list[dict[str, Any]]) -> dict[str, Any]:
        return {
            name: {scope: combine(*([person[name][scope] for person in group] for group in groups)) for scope in SCOPES}
            for name in MEASURES
        }

    left_out = [{"path": one.path, "reason": one.untrained} for one in members if one.untrained]
    left_out += [{"path": path, "reason": "was broken off"} for person in people for path in person["too_short"]]
    if len(arms.get(BLINDED, ())) < BLOCK:
        arms.pop(BLINDED, None)
    real = arms.get("real") or arms.get(None)  # beside a plain --sham, the others had their own feedback
    found = {
        "people": [person for person in people if person["arm"] != BLINDED],
        "arms": [
            {"arm": arm, "people": len(arms[arm]), **_overall(arms[arm], each(mean_of, arms[arm]))}
            for arm in sorted(arms, key=lambda arm: (arm is None, arm))
        ],
        "real_less_sham": each(difference, real, arms["sham"]) if real and "sham" in arms else None,
        "left_out": left_out,
        "has_training": any(one.may_be_training for one in members),
    }
    return found | {"finding": finding(found)}

"""One condition against another, and how well an effect repeats. The unit of a group is the person."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean

import numpy as np

from ...models.sessions.parts.estimates import Z
from ..answers.effects import REST, Row, mean_with_interval
from ..focus.spectra import Floats
from ..inputs.folders import natural
from .learning import half_width
from .members import Member, by_person

MOST_CONDITIONS, FEWEST_PEOPLE = 8, 3
_People = dict[str, list[dict[str, Row]]]
"""Each person's sessions in order, as their measured effects by condition."""


def _arms(members: Sequence[Member]) -> Iterator[tuple[str | None, list[str], _People]]:
    """With its commonest conditions. Only effects against the commonest kind of zero count."""
    measured = {
        one: [row for row in one.effects if row["effect"] is not None and row["condition"] != REST]
        for one in members
        if not one.serves_as
    }
    for arm in sorted({one.arm for one, rows in measured.items() if rows}, key=str):
        own = [one for one, rows in measured.items() if rows and one.arm == arm]
        zero = Counter(row["against"] for one in own for row in measured[one]).most_common(1)[0][0]
        people = {
            name: [{row["condition"]: row for row in measured[one] if row["against"] == zero} for one in sessions]
            for name, sessions in by_person(own).items()
        }
        counts = Counter(name for sessions in people.values() for one in sessions for name in one)
        yield arm, sorted((name for name, _ in counts.most_common(MOST_CONDITIONS)), key=natural), people


def _of_person(sessions: list[dict[str, Row]], first: str, second: str) -> Row | None:
    """Within sessions that have both, where the error of the rest cancels, or else between those of each.

    The interval is Student's or Welch's over sessions. Where there is only one, it is from that one's windows.
    """
    both = [one for one in sessions if first in one and second in one]
    a, b = ([one[name] for one in both or sessions if name in one] for name in (first, second))
    if not (a and b):
        return None
    x, y = ([row["effect"] for row in rows] for rows in (a, b))
    width = half_width(np.subtract(x, y).tolist()) if both else half_width(x, y)
    over = "windows" if width is None else "sessions"
    if width is None and all(row["low"] is not None for row in a + b):
        errors = [row["own_error"] if both else (row["high"] - row["effect"]) / Z for row in a + b]
        width = Z * math.hypot(*np.divide(errors, [len(a)] * len(a) + [len(b)] * len(b)))
    lead = fmean(x) - fmean(y)
    ends = [None if width is None else round(lead + side * width, 4) for side in (-1, 1)]
    return {"difference": round(lead, 4), "low": ends[0], "high": ends[1], "over": over, "sessions": len(both or a + b)}


def _p_value(values: list[float]) -> float | None:
    """Two-sided, of Student's test against zero."""
    from scipy.special import stdtr

    if len(values) < 2 or not (error := float(np.std(values, ddof=1)) / math.sqrt(len(values))):
        return None
    return float(f"{2 * stdtr(len(values) - 1, -abs(fmean(values)) / error):.4g}")


def contrasts(members: Sequence[Member]) -> list[Row]:
    """For each arm and two conditions: the later name less the earlier, for the group and for ``each`` person."""
    rows = []
    for arm, names, people in _arms(members):
        for second, first in combinations(names, 2):
            each: list[Row] = [
                {"subject": who} | own for who, one in people.items() if (own := _of_person(one, first, second))
            ]
            if leads := [row["difference"] for row in each]:
                interval = dict(zip(("difference", "low", "high"), mean_with_interval(leads), strict=True))
                head = {"arm": arm, "condition": first, "less": second, "people": len(each)}
                rows.append(head | interval | {"p": _p_value(leads), "each": each})
    return rows


def icc(table: Floats) -> tuple[float, float, float] | None:
    """Of (people, repeats): ICC(A,1) with its 95% interval, after McGraw and Wong (Psychological Methods 1, 1996).

    It is the absolute agreement of single sessions, so a shift that all people share lowers it.
    """
    from scipy.special import fdtri

    n, k = table.shape
    people, repeats = k * table.mean(axis=1).var(ddof=1), n * table.mean(axis=0).var(ddof=1)
    residuals = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean()
    if (error := (residuals**2).sum() / ((n - 1) * (k - 1))) < 1e-12:
        return None
    value = (people - error) / (people + (k - 1) * error + k * (repeats - error) / n)
    a = k * value / (n * (1 - value))
    b = 1 + a * (n - 1)
    freedom = (a * repeats + b * error) ** 2 / ((a * repeats) ** 2 / (k - 1) + (b * error) ** 2 / ((n - 1) * (k - 1)))
    below, above = fdtri(n - 1, freedom, 0.975), fdtri(freedom, n - 1, 0.975)
    noise = k * repeats + (k * n - k - n) * error
    low = n * (people - below * error) / (below * noise + n * people)
    high = n * (above * people - error) / (noise + n * above * people)
    return (float(value), float(low), float(high)) if math.isfinite(low + high) else None


def reliability(members: Sequence[Member]) -> list[Row]:
    """For each arm and condition, over as many first sessions as most of the people who repeated it have."""
    rows = []
    for arm, names, people in _arms(members):
        for name in names:
            each = [[one[name]["effect"] for one in sessions if name in one] for sessions in people.values()]
            counts = sorted(len(own) for own in each if len(own) > 1)
            if len(counts) >= FEWEST_PEOPLE:
                repeats = counts[min((len(counts) - 1) // 2, len(counts) - FEWEST_PEOPLE)]
                table = np.array([own[:repeats] for own in each if len(own) >= repeats])
                if found := icc(table):
                    head = {"arm": arm, "condition": name, "people": len(table), "sessions": repeats}
                    rows.append(head | dict(zip(("icc", "low", "high"), np.round(found, 4).tolist(), strict=True)))
    return rows


METHOD = (
    "An effect is a condition's lift. For the group, each person's sessions were averaged first, and intervals are "
    "Student's over people. Two conditions were contrasted within each person, and tested over people by a two-sided "
    "paired t-test, without correction for the number of contrasts. Test-retest reliability is ICC(A,1): the absolute "
    "agreement of single sessions, in a two-way model (McGraw and Wong, 1996)."
)

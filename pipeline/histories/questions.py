"""What someone asks of their latest session: like last time, like my best, and am I improving?"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .entry import Entry
from .pairs import in_words
from .trend import series_of, trend

Answer = dict[str, Any]
Comparing = Callable[[Entry, Entry], Answer]


def _none(text: str) -> Answer:
    return {"verdict": None, "text": text, "sessions": None}


def sittings(sessions: Sequence[Entry]) -> list[Entry]:
    """Those that have their place in time, and are no mere rests."""
    return [one for one in sessions if one.summary and not one.summary.lacks and one.told.rest != "all"]


def best_of(sessions: Sequence[Entry]) -> Entry | None:
    """Of judged ones, oldest first: the latest with a star, or else the most time in target on the last one's scale."""
    starred = [entry for entry in sessions if entry.starred]
    scored = {entry.number: (entry.judged.in_target, entry.number) for entry in sessions if entry.judged}
    return starred[-1] if starred else max(series_of(sessions), key=lambda one: scored[one.number], default=None)


def _like_best(latest: Entry, others: Sequence[Entry], last: Answer, comparing: Comparing) -> Answer:
    if not (best := best_of(others)) or not (best.judged and latest.judged):
        return _none("No earlier session of this kind is long enough. Give one a star to make it your best.")
    own, theirs = latest.judged.in_target, best.judged.in_target
    why = f"Your best is {best.name}, which has your star." if best.starred else ""
    why = why or f"Your best is {best.name}, with {theirs:.0%} of its time in target."
    if not best.starred and latest.judged.scale == best.judged.scale and round(own or 0, 2) > round(theirs or 0, 2):
        why = f"Your best until now was {best.name}, with {theirs:.0%} of its time in target. This one had {own:.0%}."
    found = last if best is others[-1] else comparing(latest, best)
    return found | {"text": f"{found['text']} {why}"}


def answers(sessions: Sequence[Entry], comparing: Comparing = in_words) -> dict[str, Any]:
    """``sessions`` are oldest first. The answers are about the ``latest``, which is None if there is none."""
    sessions = sittings(sessions)
    if not sessions:
        return {"latest": None, "last": None, "best": None, "trend": None}
    latest = sessions[-1]
    assert latest.summary
    others = [one for one in sessions[:-1] if one.judged and one.judged.kind == latest.summary.kind]
    if not latest.judged:
        last = _none(f"Session {latest.number} cannot be judged. {latest.summary.unjudged}") | {"verdict": "unknown"}
        best = _none("That too needs a session that can be judged.")
    elif not others:
        last = _none("This is your first session of this kind that can be judged. The next is compared with it.")
        best = _none("It is your best so far.")
    else:
        last = comparing(latest, others[-1])
        best = _like_best(latest, others, last, comparing)
    return {"latest": latest.number, "last": last, "best": best, "trend": trend(sessions)}

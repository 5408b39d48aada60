"""What someone asks of their latest session: like last time, like my best, and am I improving?"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .entry import Entry
from .pairs import in_words
from .trend import series_of, share_of, trend

Answer = dict[str, Any]
Comparing = Callable[[Entry, Entry], Answer]
_LEAST_BEST = 0.1


def _none(text: str) -> Answer:
    return {"verdict": None, "text": text, "sessions": None}


def sittings(sessions: Sequence[Entry]) -> list[Entry]:
    """Those that have their place in time, and are no mere rests."""
    return [one for one in sessions if one.summary and not one.summary.lacks and one.told.rest != "all"]


def best_of(sessions: Sequence[Entry], like: Entry) -> Entry | None:
    """Of judged ones, oldest first: the latest with a star, or else the most time in target on this one's scale."""
    if starred := [entry for entry in sessions if entry.starred]:
        return starred[-1]
    alike = [one for one in sessions if one.judged and like.judged and one.judged.scale == like.judged.scale]
    best = max(series_of(alike), key=lambda one: (share_of(one), one.number), default=None)
    return best if best and share_of(best) >= _LEAST_BEST else None


def _like_best(latest: Entry, others: Sequence[Entry], last: Answer, comparing: Comparing) -> Answer:
    if not (best := best_of(others, latest)):
        return _none("No earlier session like this one stands out. Give one a star to make it your best.")
    is_higher = not best.starred and round(share_of(latest), 2) > round(share_of(best), 2)
    which = "Your best before this one was" if latest.starred or is_higher else "Your best is"
    why = "which has your star" if best.starred else f"with {share_of(best):.0%} of its time in target"
    found = last if best is others[-1] else comparing(latest, best)
    more = f" This one had {share_of(latest):.0%}." if is_higher else ""
    return found | {"text": f"{found['text']} {which} {best.name}, {why}.{more}"}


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
        best = _none("That takes two sessions too.")
    else:
        last = comparing(latest, others[-1])
        best = _like_best(latest, others, last, comparing)
    return {"latest": latest.number, "last": last, "best": best, "trend": trend(sessions)}

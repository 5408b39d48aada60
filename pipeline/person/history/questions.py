"""What someone asks of their latest session: like last time, like my best, and am I improving?"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .bands import over_the_days
from .entry import Entry
from .pairs import REFIT, more_days_words
from .teachers import Teachers, sittings
from .trend import series_of, share_of, trend

Answer = dict[str, Any]
Comparing = Callable[[Entry, Entry], Answer]
_LEAST_BEST = 0.1


def _none(text: str) -> Answer:
    return {"verdict": None, "text": text, "sessions": None}


def best_of(sessions: Sequence[Entry], like: Entry) -> Entry | None:
    """They are oldest first. The latest with a star, or else the most time in target on this one's scale."""
    if starred := [entry for entry in sessions if entry.starred]:
        return starred[-1]
    alike = [one for one in sessions if one.judged and like.judged and one.judged.scale == like.judged.scale]
    best = max(series_of(alike), key=lambda one: (share_of(one), one.number), default=None)
    return best if best and share_of(best) >= _LEAST_BEST else None


def _like_best(latest: Entry, others: Sequence[Entry], last: Answer, comparing: Comparing) -> Answer:
    if not (best := best_of(others, latest)):
        more = "" if latest.judged else ", or choose a target activity"
        return _none(f"No earlier session like this one stands out. Give one a star to make it your best{more}.")
    is_higher = not best.starred and round(share_of(latest), 2) > round(share_of(best), 2)
    which = "Your best before this one was" if latest.starred or is_higher else "Your best is"
    why = "which has your star" if best.starred else f"with {share_of(best):.0%} of its time in target"
    found = last if best.number == last["sessions"][1] else comparing(latest, best)
    more = f" This one had {share_of(latest):.0%}." if is_higher else ""
    return found | {"text": f"{found['text']} {which} {best.name}, {why}.{more}"}


def asked_about(sessions: Sequence[Entry], activity: str | None = None) -> list[Entry]:
    """The latest, of an activity if one is named, after the earlier ones of its own."""
    own = [one for one in sittings(sessions) if activity in (None, one.activity)]
    return [one for one in own if one.activity == own[-1].activity]


def _like_last(latest: Entry, others: Sequence[Entry], teachers: Teachers, comparing: Comparing) -> Answer:
    """Until the usual is known, the last is the last with a rest, if this one has one."""
    assert latest.summary
    if not (latest.judged or latest.has_profile) or (latest.has_rest and not (latest.judged or others)):
        text = f"Session {latest.number} cannot be judged. {latest.summary.unjudged}"
        return _none(text) | {"verdict": "unknown", "remedy": REFIT}
    rested = [one for one in others if one.judged and latest.judged]
    if not others and latest.judged:
        return _none("This is your first session of this kind that can be judged. The next is compared with it.")
    if not others:
        is_new = any(
            one.activity == latest.activity and one.series != latest.series for one in sittings(teachers.sessions)
        )
        why = "This one is from another headset, or was saved in another way, so the count begins again. " * is_new
        return _none(why + more_days_words(teachers.days_to_a_verdict(latest), latest.activity))
    found = comparing(latest, rested[-1] if rested and teachers.missing(others[-1], latest) else others[-1])
    if found.get("is_early"):
        return _none(more_days_words(teachers.days_to_a_verdict(latest), latest.activity)) | {"remedy": found["remedy"]}
    return found


def answers(teachers: Teachers, comparing: Comparing, activity: str | None = None) -> dict[str, Any]:
    """They are about the ``latest`` session, which is None if there is none."""
    sessions = asked_about(teachers.sessions, activity)
    if not sessions:
        return dict.fromkeys(("latest", "last", "best", "trend"))
    latest = sessions[-1]
    others = [one for one in sessions[:-1] if (one.judged or one.has_profile) and one.series == latest.series]
    last, days = _like_last(latest, others, teachers, comparing), over_the_days(latest, teachers)
    if last["sessions"]:
        best = _like_best(latest, others, last, comparing)
    else:
        best = _none("That too needs a session that can be judged." if last["verdict"] else "That takes a verdict too.")
    if days and days["change"] and last["sessions"]:
        last = last | {"text": f"{last['text']} {days['change']}"}
    facts = {"latest": latest.number, "activity": latest.activity, "days": days}
    rise = trend(sessions)
    if latest.activity == teachers.aim.zero != "" and not latest.has_rest:
        why = f"Your {latest.activity} is the zero that {teachers.aim.target} is measured from, and is not trained."
        rise = rise | {"verdict": "no-score", "text": why, "points": [], "slope": None, "low": None, "high": None}
        best = best if any(one.starred for one in others) else _none(why)
    return facts | {"last": last, "best": best, "trend": rise}

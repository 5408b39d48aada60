"""Two sessions of a history, compared as `compare` does, against the best that is known of the person."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from ....devices.channels import is_electrode
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.words import plural
from ...answers.asking import answer
from ...answers.result import Result
from ...answers.words.plain import margin_words, named
from ...inputs.defaults import ACROSS_DAYS
from ...inputs.options.chosen import Options
from ...inputs.options.keywords import PairOptions
from .entry import FOCUS, Entry
from .store import moment
from .teachers import Aim, Teachers

_BY_REST = (
    "They were not made in the same way, so this is judged from each one's rest alone: focus is a fall of alpha and a "
    "rise of beta."
)
_AT_REST = (
    "Each stayed at the level of its own rest. That does not show that the two rests were one state, only that "
    "neither moved from it."
)
REFIT = "Refit the headset until every electrode is good, and record again, or choose another session."
GIVE_DATE = "Give it on the session's page in `neurobisim app`."
_TELL_REST = "If both began with a rest, give its times in the details of each, and they can be compared now."


class TooFewDays(NeurobisimError):
    """Nothing is wrong with the sessions, but there is not yet anything to measure them from."""


def more_days_words(count: int, activity: str) -> str:
    days = plural(count, "more day") + f" of {activity}" * bool(activity)
    return f"A verdict takes {days}, from which your usual is learned."


def _is_scored(entry: Entry) -> bool:
    return bool(entry.judged and entry.judged.metric == ACROSS_DAYS)


def _earlier_first(a: Entry, b: Entry) -> list[Entry]:
    return sorted((a, b), key=lambda one: (moment(one.started), one.number))


def _by_own_rests(a: Entry, b: Entry, teachers: Teachers) -> Result | None:
    if not all(one.judged and one.has_rest and not _is_scored(one) for one in (a, b)):
        return None
    return answer((a.as_input(), b.as_input()), "strong", Options("compare", {}, PairOptions))


def _by_usual(a: Entry, b: Entry, teachers: Teachers) -> Result | None:
    """That of the earlier one's activity."""
    if not (a.has_profile and b.has_profile and (usual := teachers.usual(*_earlier_first(a, b)))):
        return None
    (first, crop_a), (second, crop_b) = a.without_rest(), b.without_rest()
    options = Options("compare", {"baseline": usual, "crop_a": crop_a, "crop_b": crop_b}, PairOptions)
    return answer((first, second), "strong", options)


def _by_target(a: Entry, b: Entry, teachers: Teachers) -> Result | None:
    if not (_is_scored(a) and _is_scored(b) and (target := teachers.target(a, a, b))):
        return None
    return answer((a.as_input(), b.as_input()), "strong", Options("compare", {"target": target}, PairOptions))


def _stay_at_rest(result: Result) -> bool:
    is_of_rest_alone = result.model.has_focus and not any(one.recipe.separation for one in result.sessions)
    levels = {row[side]["level"] for row in result.parts for side in "ab" if row[side]} if is_of_rest_alone else set()
    return bool(result.holds) and levels == {"0"}


def _results(a: Entry, b: Entry, teachers: Teachers) -> Iterator[Result]:
    """The line is made for the target activity, against itself or its zero. Any others are better told by the usual."""
    is_of_aim = {a.activity, b.activity} - {teachers.aim.zero} == {teachers.aim.target}
    for road in (_by_own_rests, *((_by_target, _by_usual) if is_of_aim else (_by_usual, _by_target))):
        if (result := road(a, b, teachers)) is not None:
            yield result


def _are_of_other_headsets(a: Entry, b: Entry) -> bool:
    """Channels without names are matched by position."""
    assert a.summary and b.summary
    first, second = a.summary.channels, b.summary.channels
    may_match = {*first} & {*second} or (len(first) == len(second) and not all(map(is_electrode, first + second)))
    return a.summary.has_signal != b.summary.has_signal or not may_match


def _whose(a: Entry, b: Entry, result: Result, aim: Aim) -> str:
    """What they were measured from, where that is the person's other days."""
    differ = f"{a.name} is of {a.activity}, and {b.name} of {b.activity}. " * bool(
        a.activity != b.activity and a.activity and b.activity
    )
    if result.model.has_focus:
        return f"{differ}Focused is like your {aim.target}, and neutral like your {aim.zero}."
    activity = _earlier_first(a, b)[0].activity
    return f"{differ}The usual is that of your {activity}." if activity else ""


def compared(a: Entry, b: Entry, teachers: Teachers) -> Result:
    """Raises if one of them cannot be judged, or there is nothing to measure both from.

    Their own rests come first. Where rest alone says nothing of their state, the person's other days do.
    """
    if a.number == b.number:
        raise NeurobisimError("choose two different sessions.")
    for entry in (a, b):
        if not entry.summary:
            raise NeurobisimError(f"{entry.name} is still being recorded or read. Try again when that is over.")
        if "date" in entry.summary.lacks:
            raise NeurobisimError(f"{entry.name} has no date. {GIVE_DATE}")
        if not (entry.judged or entry.has_profile):
            raise NeurobisimError(f"{entry.name} cannot be judged. {entry.summary.unjudged}".strip())
    if _are_of_other_headsets(a, b):
        raise NeurobisimError(f"{a.name} and {b.name} are from different headsets, or were saved in different ways.")
    results = _results(a, b, teachers)
    if (first := next(results, None)) is None:
        raise _without_a_road(a, b, teachers)
    is_of_rest_alone = not any(one.spans_days or one.recipe.separation for one in first.sessions)
    if is_of_rest_alone and (first.holds is None or _stay_at_rest(first)):
        with suppress(NeurobisimError):
            return next((other for other in islice(results, 1) if other.holds is not None), first)
    return first


def _without_a_road(a: Entry, b: Entry, teachers: Teachers) -> NeurobisimError:
    for entry in (a, b):
        if entry.summary and entry.has_rest and not entry.judged:
            return NeurobisimError(f"{entry.name} cannot be judged. {entry.summary.unjudged}".strip())
    earlier, later = _earlier_first(a, b)
    return TooFewDays(more_days_words(max(1, teachers.missing(earlier, later)), earlier.activity))


def remedy_for(a: Entry, b: Entry, teachers: Teachers, result: Result | None = None) -> str:
    """What the person can do about two that got no verdict, in the terms of a history."""
    if not (a.summary and b.summary) or a.number == b.number or a.summary.lacks or b.summary.lacks:
        return ""
    if a.series[1:] != b.series[1:] and result is None:
        return "Choose two sessions from the same headset, saved in the same way."
    is_spoilt = any(not one.has_profile or (one.has_rest and not one.judged) for one in (a, b))
    if is_spoilt or (result is not None and not result.parts):
        return REFIT
    earlier, later = _earlier_first(a, b)
    if result is None:
        return _TELL_REST * all(one.imported for one in (a, b)) or "Begin each session with a rest to have one sooner."
    if count := teachers.missing(earlier, later):
        return f"With {plural(count, 'more day')} of this kind, they are also set against your usual."
    return "Compare it with another session, or record the next: a clear difference or likeness gets a verdict."


def in_words(a: Entry, b: Entry, teachers: Teachers, comparing: Callable[..., Result] = compared) -> dict[str, Any]:
    """The ``verdict``, its ``text`` and the ``parts``. An `unknown` one has a ``remedy``."""
    pair: dict[str, Any] = {"sessions": [a.number, b.number], "aim": FOCUS, "parts": [], "is_proved": False}
    try:
        result = comparing(a, b, teachers)
    except NeurobisimError as error:
        why = {"text": capitalised(str(error)), "remedy": remedy_for(a, b, teachers)}
        return pair | why | {"verdict": "unknown", "is_drawn": False, "is_early": isinstance(error, TooFewDays)}
    is_of_days, is_at_rest = any(one.spans_days for one in result.sessions), _stay_at_rest(result)
    is_mixed = bool(a.judged and b.judged and a.judged.metric != b.judged.metric and not is_of_days)
    said = [_AT_REST if is_at_rest else capitalised(result.answer((a.name, b.name))), *[_BY_REST] * is_mixed]
    said += filter(None, [named(result.why, (a.name, b.name))])
    said += filter(None, [capitalised(_whose(a, b, result, teachers.aim))] * is_of_days)
    return pair | {
        "verdict": result.verdict,
        "text": " ".join(said),
        "remedy": remedy_for(a, b, teachers, result) if result.holds is None else "",
        "parts": result.parts,
        "margin": margin_words(result.smallest_margin),
        "aim": a.judged.aim if a.judged and not (is_mixed or is_of_days) else FOCUS,
        "is_at_rest": is_at_rest,
        "is_proved": result.holds is not None,
        "is_drawn": True,
    }


def capitalised(text: str) -> str:
    return re.sub(r"(^|\. )([a-z])", lambda found: found[1] + found[2].upper(), text)

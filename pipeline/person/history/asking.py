"""The questions that can be put to a history on disk, by the app, the command line and Python alike."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ....models.helpers.errors import NeurobisimError
from ....models.helpers.words import some
from .entry import Entry
from .pairs import in_words
from .questions import answers, asked_about
from .scoring import aim_words, up_to_date
from .store import Store
from .teachers import Teachers
from .trend import MOST


def pair_in(store: Store, a: int, b: int) -> tuple[Entry, Entry, Teachers]:
    teachers = up_to_date(store, lambda sessions: [one for one in sessions if one.number in (a, b)])
    return store.entry(a), store.entry(b), teachers


def answers_in(
    store: Store,
    activity: str | None = None,
    up_to: int | None = None,
    comparing: Callable[[Entry, Entry, Teachers], dict[str, Any]] = in_words,
) -> dict[str, Any]:
    """``up_to`` is the number of a session after which none counts."""
    named = activity and store.activity_named(activity)
    if named and named not in store.activities():
        raise NeurobisimError(
            f"no session has the activity {named!r}. There are: {some(filter(None, store.activities())) or 'none yet'}."
        )
    teachers = up_to_date(store, lambda sessions: asked_about(sessions, named)[-MOST - 1 :])
    numbers = [entry.number for entry in teachers.sessions]
    if up_to in numbers:
        teachers = replace(teachers, sessions=teachers.sessions[: numbers.index(up_to) + 1])
    found = answers(teachers, lambda a, b: comparing(a, b, teachers), named)
    return found | {"target": aim_words(teachers)} if found["latest"] else found

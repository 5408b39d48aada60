"""A person's choice of a target activity, and the scores that it gives their imported sessions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import msgspec

from ....models.helpers.errors import NeurobisimError
from ....models.helpers.progress import progress
from ....models.helpers.words import some
from ...focus.days.target_line import FEWEST_DAYS_EACH
from .entry import Entry
from .settling import holding
from .store import Store
from .summing import summed_up
from .teachers import Aim, Teachers, sittings


def choose_aim(store: Store, aim: Aim) -> None:
    chosen = Aim(store.activity_named(aim.target), store.activity_named(aim.zero))
    known = [name for name in store.activities() if name]
    if chosen != Aim():
        if not (chosen.target and chosen.zero) or chosen.target == chosen.zero:
            raise NeurobisimError("choose two different activities: one as the target, and one as its zero.")
        if unknown := [name for name in (chosen.target, chosen.zero) if name not in known]:
            raise NeurobisimError(
                f"no session has the activity {unknown[0]!r}. There are: {some(known) or 'none yet'}."
            )
    store.set("aim", msgspec.to_builtins(chosen))


def aim_words(teachers: Teachers) -> str:
    """How well the two activities are told apart, on the headset that was last used for the target."""
    aim, shown = teachers.aim, [one for one in sittings(teachers.sessions) if one.activity == teachers.aim.target]
    if not aim.target:
        return ""
    chosen = f"Focus is the way from {aim.zero} to {aim.target}."
    if lacking := {aim.target, aim.zero} - {one.activity for one in teachers.sessions}:
        return f"{chosen} But no session has the activity {min(lacking)} any more, so choose again."
    with suppress(NeurobisimError):
        if shown and (learned := teachers.target(shown[-1])) and (found := learned.separation):
            how = "clearly" if found.is_clear else "only faintly" if found.separates else "too poorly for any score"
            told = f"{found.accuracy:.0%} of {found.sessions} sessions were placed rightly, each without its own day."
            return " ".join(filter(None, [chosen, f"They are told apart {how}: {told}", *found.hints, found.remedy]))
    return f"{chosen} Scoring begins once each has {FEWEST_DAYS_EACH + 1} days on one headset."


def stale(teachers: Teachers, among: Iterable[Entry]) -> list[Entry]:
    return [one for one in among if one.summary and one.summary.scored_by != teachers.key(one)]


def score(store: Store, teachers: Teachers, entries: Iterable[Entry]) -> bool:
    """Bring these up to date, but for any in another's hands. Returns whether any had to be."""
    due = stale(teachers, entries)
    for at, entry in enumerate(due, 1):
        progress("Scoring session %d of %d", at, len(due))
        with suppress(NeurobisimError), holding(store, entry) as own:
            key, target = teachers.key(entry), None
            with suppress(NeurobisimError):
                target = teachers.target(entry, entry) if key else None
            own = summed_up(own, target=target)
            assert own.summary
            store.settle(replace(own, summary=msgspec.structs.replace(own.summary, scored_by=key)))
    return bool(due)


def up_to_date(store: Store, wanted: Callable[[Sequence[Entry]], Iterable[Entry]] = list) -> Teachers:
    """With the scores of those that are ``wanted`` of all the sessions."""
    teachers = Teachers.of(store)
    return Teachers.of(store) if score(store, teachers, wanted(teachers.sessions)) else teachers

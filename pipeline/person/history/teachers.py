"""Which of a person's sessions teach the calibration that judges another. None ever teaches its own."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

import msgspec

from ....devices.recording import local_date
from ...cells.calibrating.many_days import calibration_from, have_days_for_a_line
from ...focus.calibration import Calibration
from ...focus.days.usual_range import FEWEST_DAYS, sessions_missing
from ...inputs.options.settings import DEFAULTS
from .entry import Entry
from .store import Store

MOST_FOR_USUAL = 10
"""The latest so many before a session are its usual."""
MOST_FOR_TARGET = 20
"""The first so many of each activity give the line to the target. Then the scale stays, so a person can move on it."""


class Aim(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Two activities: the one that is trained toward, and the one that it is measured from. Both are empty for none."""

    target: str = ""
    zero: str = ""


def sittings(sessions: Sequence[Entry]) -> list[Entry]:
    """Those that have their place in time, and are no mere rests or false starts."""
    return [
        one
        for one in sessions
        if one.summary and not (one.summary.lacks or one.summary.is_false_start) and one.told.rest != "all"
    ]


def day_of(entry: Entry) -> str:
    return local_date(entry.started)


@dataclass(frozen=True, eq=False)
class Teachers:
    """``sessions`` are oldest first."""

    sessions: Sequence[Entry]
    aim: Aim = field(default_factory=Aim)

    @classmethod
    def of(cls, store: Store) -> Teachers:
        return cls(store.newest()[::-1], msgspec.convert(store.get("aim") or {}, Aim))

    @cached_property
    def _by_series(self) -> dict[tuple[object, ...], list[Entry]]:
        found = dict[tuple[object, ...], list[Entry]]()
        for one in sittings(self.sessions):
            if one.has_profile:
                found.setdefault(one.series, []).append(one)
        return found

    def alike(self, entry: Entry) -> list[Entry]:
        """Those of its series that can teach, itself too."""
        return self._by_series.get(entry.series, [])

    def of_usual(self, entry: Entry, *judged: Entry) -> list[Entry]:
        """The latest before it. The next ones after it fill in for a session that has too few."""
        left_out, own = {one.number for one in (entry, *judged)}, self.alike(entry)
        at = next((at for at, one in enumerate(own) if one.number == entry.number), len(own))
        before, after = ([one for one in part if one.number not in left_out] for part in (own[:at], own[at:]))
        found = before[-MOST_FOR_USUAL:]
        if _missing(found):  # many sessions of a day or two
            found = [*{day_of(one): one for one in before[:-MOST_FOR_USUAL]}.values()][-FEWEST_DAYS:] + found
        for one in after[: 10 * MOST_FOR_USUAL]:
            if not _missing(found):
                break
            found.append(one)
        return found

    def missing(self, entry: Entry, *judged: Entry) -> int:
        """How many more days its usual takes."""
        return _missing(self.of_usual(entry, *judged))

    def days_to_a_verdict(self, entry: Entry) -> int:
        """With a session on each: until all but the latest two of its series give a usual."""
        days = list(map(day_of, self.alike(entry)))
        return next(more for more in count(1) if not sessions_missing([*days, *map(str, range(more))][:-2]))

    def usual(self, entry: Entry, *judged: Entry) -> Calibration | None:
        found = self.of_usual(entry, *judged)
        return None if _missing(found) else calibration_from([one.profile for one in found], [], DEFAULTS)

    def _of_target(self, like: Entry) -> list[list[Entry]]:
        activities = (self.aim.zero, self.aim.target) if self.aim.target else ()
        return [self._by_series.get((name, *like.series[1:]), [])[:MOST_FOR_TARGET] for name in activities]

    def target(self, like: Entry, *judged: Entry) -> Calibration | None:
        """For sessions of this one's kind, from days on which none of the judged ones was."""
        days = set(map(day_of, judged))
        both = [[one.profile for one in own if day_of(one) not in days] for own in self._of_target(like)]
        return (
            calibration_from(both[0], both[1], DEFAULTS) if both and all(both) and have_days_for_a_line(*both) else None
        )

    def key(self, entry: Entry) -> str:
        """It changes whenever this session's score would. One that is not scored so has none."""
        if not (entry.summary and entry.imported and entry.has_profile) or entry.summary.has_own_rest:
            return ""
        both = [",".join(f"{one.number}@{day_of(one)}" for one in own) for own in self._of_target(entry)]
        return f"{zlib.crc32(';'.join(both).encode()):x}" if both and all(both) and entry.told.rest != "all" else ""


def _missing(entries: Sequence[Entry]) -> int:
    return sessions_missing(list(map(day_of, entries)))

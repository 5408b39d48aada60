"""Markers as phases that last."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import groupby
from operator import itemgetter

Cues = Sequence[tuple[float, str]]
"""Markers as seconds and name, in order."""

END_SUFFIX = " end"
"""After the name of a phase, it names the marker that ends it."""
PLAIN_MARK = "mark"
"""What a person's marker is called unless they name it. In any file it is only a note."""


def phase_ends(cues: Cues) -> list[float | None]:
    """For each marker, where its phase ends: at ``NAME end`` before the phase recurs, or else at the next marker."""
    ends: list[float | None] = []
    upcoming: dict[str, float] = {}
    following = None
    for time, together in groupby(reversed(cues), key=itemgetter(0)):
        names = [name.casefold() for _, name in together]
        own = {name: upcoming.get(name + END_SUFFIX) for name in names}
        ends += [end if (end := own[name]) and end <= upcoming.get(name, end) else following for name in names]
        upcoming |= dict.fromkeys(names, time)
        following = time
    return ends[::-1]


def undeclared(asides: Collection[str], named: Collection[str]) -> frozenset[str]:
    """Which of a person's notes stay notes. To name one as a phase declares them all a design, but for `PLAIN_MARK`."""
    return frozenset(({PLAIN_MARK} & {*asides} if {*asides} & {*named} else {*asides}) - {*named})


def without(cues: Cues, asides: Collection[str]) -> list[tuple[float, str]]:
    return [cue for cue in cues if cue[1].casefold() not in asides]

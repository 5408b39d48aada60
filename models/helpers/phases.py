"""Markers as phases that last."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

Cues = Sequence[tuple[float, str]]
"""Markers as seconds and name, in order."""

END_SUFFIX = " end"
"""After the name of a phase, it names the marker that ends it."""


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

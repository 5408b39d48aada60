"""The `response` model: from which level, which cue led to which level."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from operator import itemgetter

from ..budget import Undecided
from ..cells import NOTHING, Cells, to_text
from ..lts import LTS
from .track import ModelSettings, Session

DEFAULT_MIN_COUNT = 1

Answer = tuple[str, str, str]
"""The level before, the cue, and the level reached."""


def _prevailing(cells: Cells) -> str | None:
    """The commonest level, and of equally common ones the latest."""
    levels = Counter(to_text(cells[cells != NOTHING])[::-1])
    return levels.most_common(1)[0][0] if levels else None


def cue_spans(session: Session, index: int, settings: ModelSettings) -> tuple[slice, slice]:
    """The cells wholly before a cue and wholly after it, for ``response_time`` or up to another cue."""
    reach, cues = session.cells_in(settings.response_time), session.cues
    time = cues[index][0]

    def place(seconds: float) -> float:
        return round(seconds / session.step_s, 6)

    end, start = math.floor(place(time)), math.ceil(place(time))
    before, after = (bisect(cues, time, key=itemgetter(0)) for bisect in (bisect_left, bisect_right))
    earlier, later = cues[before - 1][0] if before else 0.0, cues[after][0] if after < len(cues) else None
    first = max(0, min(end - 1, max(end - reach, math.ceil(place(earlier)))))
    stop = start + reach if later is None else max(start + 1, min(start + reach, math.floor(place(later))))
    return slice(first, end), slice(start, stop)


def answer_to(session: Session, index: int, settings: ModelSettings) -> Answer | None:
    before, after = (_prevailing(session.cells[span]) for span in cue_spans(session, index, settings))
    return (before, session.cues[index][1], after) if before and after else None


def from_answers(answers: Counter[Answer], settings: ModelSettings) -> LTS:
    least = settings.min_count or DEFAULT_MIN_COUNT
    kept = sorted(answer for answer, count in answers.items() if count >= least)
    if not kept:
        raise Undecided("has no marker with usable focus before and after it, which `response` needs.")
    levels = sorted({level for before, _, after in kept for level in (before, after)})
    triples = [("start", f"at {level}", level) for level in levels]
    for before, cue, after in kept:
        triples += [(before, f"cue {cue}", f"to {after}"), (f"to {after}", after, after)]
    return LTS.from_triples(dict.fromkeys(triples))


def response(session: Session, settings: ModelSettings) -> LTS:
    answers = (answer_to(session, index, settings) for index in range(len(session.cues)))
    return from_answers(Counter(filter(None, answers)), settings)

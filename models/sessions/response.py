"""The `response` model: from which level, which cue led to which level."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter

from ..budget import Undecided
from ..cells import NOTHING, Cells, to_text, word_of
from ..helpers.words import clock, some
from ..lts import LTS
from .following import CountingFollower, Follower
from .model import Model, Parting
from .track import Mask, Pair, Track

Answer = tuple[str, str, str]
"""The level before, the cue, and the level reached."""


def _prevailing(cells: Cells) -> str | None:
    """The commonest level, and of equally common ones the latest."""
    levels = Counter(to_text(cells[cells != NOTHING])[::-1])
    return levels.most_common(1)[0][0] if levels else None


@dataclass(frozen=True)
class Response(Model):
    response_time: float
    min_count: int | None

    question = "the same answers to the same cues?"
    agreement = "Focus answers the same cues in the same ways."
    difference = "the cells after each cue whose answer the other session lacks from that level."
    needs_markers = True

    @property
    def least(self) -> int:
        return self.min_count or 1

    def _spans(self, track: Track, index: int) -> tuple[slice, slice]:
        """The cells wholly before a cue and wholly after it, for ``response_time`` or up to another cue."""
        reach, cues = track.cells_in(self.response_time), track.cues
        time = cues[index][0]

        def place(seconds: float) -> float:
            return round(seconds / track.step_s, 6)

        end, start = math.floor(place(time)), math.ceil(place(time))
        before, after = (bisect(cues, time, key=itemgetter(0)) for bisect in (bisect_left, bisect_right))
        earlier, later = cues[before - 1][0] if before else 0.0, cues[after][0] if after < len(cues) else None
        first = max(0, min(end - 1, max(end - reach, math.ceil(place(earlier)))))
        stop = start + reach if later is None else max(start + 1, min(start + reach, math.floor(place(later))))
        return slice(first, end), slice(start, stop)

    def _answer_to(self, track: Track, index: int) -> Answer | None:
        before, after = (_prevailing(track.cells[span]) for span in self._spans(track, index))
        return (before, track.cues[index][1], after) if before and after else None

    def _answers(self, track: Track) -> Counter[Answer]:
        return Counter(filter(None, (self._answer_to(track, index) for index in range(len(track.cues)))))

    def _kept(self, answers: Counter[Answer]) -> list[Answer]:
        return sorted(answer for answer, count in answers.items() if count >= self.least)

    def _built(self, answers: Counter[Answer]) -> LTS:
        if not (kept := self._kept(answers)):
            raise Undecided("has no marker with usable focus before and after it, which `response` needs.")
        levels = sorted({level for before, _, after in kept for level in (before, after)})
        triples = [("start", f"at {level}", level) for level in levels]
        for before, cue, after in kept:
            triples += [(before, f"cue {cue}", f"to {after}"), (f"to {after}", after, after)]
        return LTS.from_triples(dict.fromkeys(triples))

    def lts(self, track: Track) -> LTS:
        return self._built(self._answers(track))

    def class_words(self, track: Track) -> str:
        kept = self._kept(self._answers(track))
        return some((f"at {cue!r}, {word_of(old)} becomes {word_of(new)}" for old, cue, new in kept), joint="; ")

    def parting(self, pair: Pair, step: int) -> Parting:
        kept = [set(self._kept(self._answers(track))) for track in pair]
        time, side, (before, cue, after) = min(
            (time, side, answer)
            for side in (0, 1)
            for index, (time, _) in enumerate(pair[side].cues)
            if (answer := self._answer_to(pair[side], index)) and answer in kept[side] and answer not in kept[1 - side]
        )
        others = sorted(word_of(answer[2]) for answer in kept[1 - side] if answer[:2] == (before, cue))
        instead = f"answers it only with {' or '.join(others)}" if others else "has no answer to it from that level"
        sentence = (
            f"At {clock(pair[side].start_s + time)} {'AB'[side]} was {word_of(before)} "
            f"and answered the cue {cue!r} by being {word_of(after)}; {'AB'[1 - side]} {instead}."
        )
        return Parting.on_one_side(sentence, side, int(time / pair[side].step_s))

    def differing(self, pair: Pair, side: int) -> Mask:
        own, other = (set(self._kept(self._answers(pair[at]))) for at in (side, 1 - side))
        found, track, unshared = super().differing(pair, side), pair[side], own - other
        for index in range(len(track.cues)):
            if self._answer_to(track, index) in unshared:
                found[self._spans(track, index)[1]] = True
        return found

    def follower(self, reference: LTS, step_s: float, name: str) -> Follower:
        answered = 0

        def newest(track: Track) -> Iterator[Answer]:
            nonlocal answered
            while answered < len(track.cues) and self._spans(track, answered)[1].stop <= len(track.cells):
                if answer := self._answer_to(track, answered):
                    yield answer
                answered += 1

        return CountingFollower(reference, step_s, name, self.least, self._built, newest)

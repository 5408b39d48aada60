"""The `parts` model: a cell for each marked condition, or else for each of a few episodes in order."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ...budget import Undecided
from ...cells import NOTHING, SYMBOLS, WORDS, Cells, usable_share
from ...lts import LTS
from ..chains import chain
from ..following import PROVISIONAL, Follower
from ..model import Model, Parting
from ..track import Mask, Pair, Track
from .days import are_steady_across_days, is_sure_across_days
from .departure import are_unlike
from .episodes import SHORTEST_S
from .evidence import may_be_alike, rough_row, unshared_change
from .margin import gaps, leeways, lie_within
from .part import Part
from .reading import Row, levels_of, reading_of, side_by_side
from .table import table_of
from .words import conditions_words, course_words, lead_words, levels_words, method_words, share_of, where_words

_REVIEW_S, _REVIEWS = 10.0, 30
"""Live, the parts are read again this often, or this many times in as long as the session has lasted."""
_DEPARTED = "neutral, with a spectrum unlike that of rest"
_OF_DAYS = "and from day to day a session can stray across the threshold. More days of each state make it surer."
_REMEDY = "A longer rest, longer sessions or a target make it surer."


def _differing_rows(pair: Pair) -> list[Row]:
    """Of the parts that stand side by side: those that clearly differ, then the conditions that only one has.

    If there are none, it is the first two of different levels.
    """
    a, b = map(reading_of, pair)
    rows, shares_rest = side_by_side(a, b), a.measure.shares_rest(b.measure)
    if not a.is_marked:  # one that has no more parts stays at its last
        rows = [(one or a.parts[-1], other or b.parts[-1]) for one, other in rows]
    differing = [(one, other) for one, other in rows if one and other and one.level != other.level]
    clear: list[Row] = [row for row in differing if not row[0].may_equal(row[1], shares_rest)]
    return clear + [row for row in rows if None in row] or [*differing[:1]]


def _told_of(row: Row, pair: Pair) -> list[Part | None]:
    """Of an episode and a much longer one beside it, only the first says where they differ."""
    shares = [share_of(part, track) if part else math.inf for part, track in zip(row, pair, strict=True)]
    return [
        part if part and (part.condition or share < 2 * min(shares)) else None
        for part, share in zip(row, shares, strict=True)
    ]


def _levels_over(track: Track, parts: Iterable[Part]) -> Cells:
    """For each cell, the level of the one of these parts that it lies in."""
    levels = np.full(len(track.cells), NOTHING, np.int8)
    for part in parts:
        for start, stop in part.spans:
            levels[round(start / track.step_s) : round(stop / track.step_s)] = part.level
    return levels


def _first_window(part: Part, differing: Mask, step_s: float) -> int:
    """In which this part differs."""
    start, stop = (round(time / step_s) for time in part.spans[0])
    return start + int(differing[start:stop].argmax()) if stop > start else start


def _shares_rest(pair: Pair) -> bool:
    return reading_of(pair[0]).measure.shares_rest(reading_of(pair[1]).measure)


class Parts(Model):
    question = "the same level in each of their few parts?"
    agreement = "Each part has the same level in both."
    difference = (
        "the parts whose difference of level stands behind the verdict, and any condition that only one session has. "
        "An episode is not shaded where the other is at its level too. Single cells may agree within a shaded part, "
        "and differ outside it."
    )
    uses_measure = takes_margin = True

    def lts(self, track: Track) -> LTS:
        reading = reading_of(track)
        if reading.has_departed:
            return LTS.from_triples([("start", "0", "neutral"), ("neutral", "away from rest", "end")])
        if not reading.is_marked:
            return chain(self.counted(track))
        return LTS.from_triples(
            triple
            for part in sorted(reading.parts, key=lambda part: part.condition)
            for state in [f"during {part.condition}"]
            for triple in (("start", state, state), (state, SYMBOLS[part.level + 1], "end"))
        )

    def counted(self, track: Track) -> Cells:
        with suppress(Undecided):
            return np.array([part.level for part in reading_of(track).parts], np.int8)
        return track.cells[:0]

    def against_judging(self, track: Track) -> str | None:
        if track.caveats.doubt:
            return track.caveats.doubt
        with suppress(Undecided):
            for part in reading_of(track).parts:
                if (
                    not part.condition
                    and part.seconds < 2 * SHORTEST_S
                    and part.own_error > 0.8 * (1 + abs(part.value))
                ):
                    return (
                        "swings too widely for its length: its mean could lie at any level. Record for longer, or "
                        "use --model changes to compare brief changes."
                    )
        return None

    def against_pair(self, pair: Pair, holds: bool) -> str | None:
        a, b = map(reading_of, pair)
        if are_steady_across_days(a, b):
            return (
                None
                if is_sure_across_days(a, b)
                else f"Too close to call. {levels_words((a.parts[0], b.parts[0]))}, {_OF_DAYS}"
            )
        if a.is_neutral and b.is_neutral and (are_unlike(a.measure, b.measure) if holds else may_be_alike(a, b)):
            return (
                "Neither is focused, but their spectra may have moved from rest in different ways, and with rest "
                "alone nothing says whether that is a change of state. A --target would."
            )
        if holds and (side := unshared_change(a, b)) is not None:
            return (
                f"Too close to call. {'AB'[side]} shows signs of a change of level that {'BA'[side]} does not, but too "
                f"faintly to count. {_REMEDY}"
            )
        if holds and (rough := rough_row(a, b)):
            return (
                f"Too close to call. {where_words(rough, pair)}, {levels_words(rough)}, but so roughly that they may "
                "agree by chance. More or longer blocks make it surer."
            )
        if holds:
            return super().against_pair(pair, holds)
        if a.is_marked != b.is_marked:
            marked, bare = "AB" if a.is_marked else "BA"
            return (
                f"{marked} has marked conditions and {bare} has none, so their parts cannot be set side by side. Give "
                f"{bare} its markers in a table of events, or --crop both to one condition."
            )
        if not may_be_alike(a, b):
            return None
        row = _differing_rows(pair)[0]
        return (
            f"Too close to call. {where_words(row, pair)}, {levels_words(row)}, and the evidence does not show that "
            f"they really differ. {_REMEDY}"
        )

    def sureness(self, track: Track) -> float:
        reading = reading_of(track)
        is_steady = all(levels_of(parts) == levels_of(reading.parts) for parts in reading.others)
        may_hide = (reading.is_neutral and reading.measure.departure) or reading.measure.day_error
        nearest = min(part.sureness for parts in (reading.parts, *reading.others) for part in parts)
        return min(nearest, super().sureness(track), 1.0 if is_steady and not may_hide else 0.9)

    def against_margin(self, pair: Pair, holds: bool, margin: float | None) -> str | None:
        a, b = map(reading_of, pair)
        chosen = f" of {margin:g} thresholds" if margin else ""
        if not holds and lie_within(a, b, margin) and (rows := _differing_rows(pair)):
            levels = f"{where_words(rows[0], pair)}, {levels_words(rows[0])}"
            return f"Too close to call. {levels}, but they lie within the margin{chosen} of each other."
        widest = max(gaps(a, b, margin), key=lambda gap: gap.excess, default=None) if holds else None
        if not widest or widest.excess <= 1:
            return None
        both = f"{where_words(widest.row, pair)}, both were {WORDS[widest.row[0].level]}"
        why = "That interval reaches beyond" if margin else "That is more than"
        lead = lead_words(widest.row, _shares_rest(pair))
        return f"Not shown to be the same. {both}, but {lead}. {why} the margin{chosen}."

    def leeways(self, tracks: Sequence[Track], margin: float | None) -> list[float]:
        return leeways(list(map(reading_of, tracks)), margin)

    def smallest_margin(self, pair: Pair) -> float | None:
        a, b = map(reading_of, pair)
        needed = max((gap.needed for gap in gaps(a, b)), default=math.inf)
        return math.ceil(100 * needed) / 100 if math.isfinite(needed) and all(map(all, side_by_side(a, b))) else None

    def method(self, margin: float | None) -> str:
        return method_words(margin)

    def rows(self, tracks: Sequence[Track]) -> list[dict[str, Any]]:
        return table_of(tracks)

    def course(self, track: Track) -> str:
        with suppress(Undecided):
            return _DEPARTED if reading_of(track).has_departed else course_words(reading_of(track).parts, track)
        return super().course(track)

    def class_words(self, track: Track) -> str:
        reading = reading_of(track)
        return (
            _DEPARTED if reading.has_departed else course_words(sorted(reading.parts, key=lambda part: part.condition))
        )

    @property
    def rule(self) -> str:
        return (
            "A part has the level of its lift, which is its mean distance from rest in thresholds: focused begins at "
            "+1, and unfocused at -1. So a brief change shows in a strip and not in the words."
        )

    def parting(self, pair: Pair, step: int) -> Parting:
        if all(reading_of(track).is_neutral for track in pair):
            moved, still = "AB" if reading_of(pair[0]).has_departed else "BA"
            sentence = (
                f"Neither was focused, but the spectrum of {moved} moved clearly away from its rest, and that of "
                f"{still} did not. A --target would tell whether that is the state that you train toward."
            )
            return Parting.on_one_side(sentence, "AB".index(moved), 0)
        row = _differing_rows(pair)[0]
        windows = [
            _first_window(part, self.differing(pair, side), pair[side].step_s) if part else None
            for side, part in enumerate(_told_of(row, pair))
        ]
        if None in row:
            rows = side_by_side(reading_of(pair[0]), reading_of(pair[1]))
            shared = " In those that they share, they do not clearly differ." * any(None not in one for one in rows)
            return Parting(
                f"They had different conditions: {conditions_words(rows)}.{shared}", (windows[0], windows[1])
            )
        lead = lead_words(row, _shares_rest(pair))
        is_across_days = are_steady_across_days(reading_of(pair[0]), reading_of(pair[1]))
        if row[0] and row[1] and row[0].may_equal(row[1], _shares_rest(pair)) and not is_across_days:
            is_whole = len(reading_of(pair[0]).parts) == len(reading_of(pair[1]).parts) == 1
            lead = "the lifts are too rough to prove that alone, but " + (
                f"only the spectrum of {'A' if row[0].level else 'B'} moved clearly away from its rest"
                if is_whole
                else "their courses have clearly different steps"
            )
        sentence = f"{where_words(row, pair)}, {levels_words(row)}: {lead}."
        return Parting(sentence, (windows[0], windows[1]))

    def differing(self, pair: Pair, side: int) -> Mask:
        own, other = pair[side], pair[1 - side]
        levels = _levels_over(own, filter(None, (_told_of(row, pair)[side] for row in _differing_rows(pair))))
        if reading_of(own).is_marked:
            return levels != NOTHING
        return (levels != NOTHING) & (levels != own.beside(other, _levels_over(other, reading_of(other).parts)))

    def answer(self, pair: Pair, holds: bool, reason: str) -> str:
        a, b = map(reading_of, pair)
        if not holds:
            is_told = a.is_marked or len(a.parts) == len(b.parts) == 1
            return (
                f"Different. {reason}"
                if is_told
                else f"Different. A was {self.course(pair[0])}. B was {self.course(pair[1])}. {reason}"
            )
        text = f"The same. Both were {_DEPARTED if a.has_departed else course_words(a.parts)}."
        gap = max(gaps(a, b), key=lambda gap: abs(gap.lead[0]) - gap.lead[1])
        if not gap.is_clear:
            return text
        where = where_words(gap.row, pair)
        if gap.is_beyond_target:
            leader = "A" if gap.lead[0] > 0 else "B"
            return f"{text} {where}, {leader} went further beyond the target, which does not count."
        return f"{text} {where}, {lead_words(gap.row, _shares_rest(pair))}, which is within the margin."

    def follower(self, reference: LTS, step_s: float, name: str) -> Follower:
        return _PartsFollower(reference, step_s, name)


class _PartsFollower(Follower):
    """Later cells can move an earlier part, so nothing is settled before the end."""

    _seconds, _due_s = 0.0, SHORTEST_S

    def see(self, window: int, cell: int) -> None:
        self._seconds = (window + 1) * self._step_s

    def review(self, so_far: Callable[[], Track], reference: Track | None) -> None:
        if self._seconds < self._due_s or reference is None:
            return
        self._due_s = self._seconds + max(_REVIEW_S, self._seconds / _REVIEWS)
        with suppress(Undecided):
            track, theirs = so_far(), reading_of(reference)
            own = reading_of(track)
            if track.caveats.doubt or usable_share(track.cells) < 0.5:
                self.status = {"state": PROVISIONAL, "text": "So far the signal cannot be judged."}
            elif own.is_marked != theirs.is_marked:
                marked = "this session" if own.is_marked else self._name
                text = f"So far only {marked} has marked conditions, so the two cannot be set side by side."
                self.status = {"state": PROVISIONAL, "text": text}
            else:
                levels = {part.condition: part.level for part in theirs.parts}
                by_name = all(levels.get(part.condition) == part.level for part in own.parts)
                same = by_name if own.is_marked else levels_of(theirs.parts)[: len(own.parts)] == levels_of(own.parts)
                how = f"like {self._name}" if same else f"and {self._name} was {course_words(theirs.parts)}"
                course = course_words(own.parts).removesuffix(" throughout")
                text = f"So far you were {course}, {how}. This is provisional."
                self.status = {"state": PROVISIONAL, "matches": same, "text": text}

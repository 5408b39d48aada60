"""The `changes` model: the levels in order, however long each lasts."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..cells import NOTHING, WORDS, Cells, runs, to_text
from ..lts import LTS
from .chains import ChainModel, score_words
from .following import ChainFollower, Follower
from .model import Parting
from .track import Mask, Pair, Track

_SHOWN_LEVELS, _SHOWN_SYMBOLS = 8, 12


class LevelTracker:
    """A new level counts once it has filled ``dwell`` cells since the last counted level was last seen."""

    def __init__(self, dwell: int) -> None:
        self._dwell, self._level = dwell, NOTHING
        self._candidates: dict[int, list[int]] = {}

    def see(self, level: int, window: int, length: int = 1) -> int | None:
        """Take a run of equal cells. If that makes its level count, return the window where it began."""
        if level == NOTHING:
            return None
        candidate = self._candidates.setdefault(level, [window, 0])
        candidate[1] += length
        if level != self._level and candidate[1] < self._dwell:
            return None
        is_new, self._level, self._candidates = level != self._level, level, {}
        return candidate[0] if is_new else None

    def leading(self) -> list[int]:
        """The first window of the commonest level so far, for a session too short for any to count."""
        return [window for window, _ in sorted(self._candidates.values(), key=lambda c: -c[1])[:1]]


def _shared_start(a: Cells, b: Cells) -> int:
    count = min(len(a), len(b))
    return int(np.append(a[:count] != b[:count], True).argmax())


@dataclass(frozen=True)
class Changes(ChainModel):
    dwell: float

    question = "the same levels in the same order?"
    agreement = "Focus passes through the same levels in the same order."
    difference = (
        "the stays at a level between the start and the end that both orders share, wherever the other session is "
        "not at that level too. A difference of pace alone is not shaded."
    )

    def step_windows(self, track: Track) -> NDArray[np.intp]:
        """The window at which each new level begins."""
        windows = np.flatnonzero(track.cells != NOTHING)
        starts, lengths = runs(track.cells[windows])
        if (dwell := track.cells_in(self.dwell)) == 1:
            return windows[starts]
        tracker = LevelTracker(dwell)
        seen = map(tracker.see, track.cells[windows[starts]].tolist(), windows[starts].tolist(), lengths.tolist())
        return np.array([window for window in seen if window is not None] or tracker.leading(), np.intp)

    def against_judging(self, track: Track) -> str | None:
        if track.caveats.doubt or not track.caveats.nudged:
            return track.caveats.doubt
        own, *others = (to_text(self.counted(replace(track, cells=c))) for c in (track.cells, *track.caveats.nudged))
        other = next((course for course in others if course != own), None)
        if other is None:
            return None
        readings = "two courses" if max(len(own), len(other)) > _SHOWN_SYMBOLS else f"`{own}` or `{other}`"
        return (
            f"hangs on a threshold: the slightest move of it decides between {readings}. Hold each state for a "
            "minute or more, and use a --target that differs clearly from rest."
        )

    def course(self, track: Track) -> str:
        if not np.any(track.cells < NOTHING):
            return super().course(track)
        levels = [WORDS[level] for level in self.counted(track).tolist()]
        if len(levels) == 1:
            return f"{levels[0]} throughout"
        first = ", then ".join(levels[:_SHOWN_LEVELS])
        return f"{first}, and so on through {len(levels):,} levels" if len(levels) > _SHOWN_LEVELS else first

    @property
    def rule(self) -> str:
        if not self.dwell:
            return ""
        return (
            f"A new level counts once it has filled {self.dwell:g} s in all since the last counted level was seen, "
            "so a briefer change shows in a strip and not in the words."
        )

    def parting(self, pair: Pair, step: int) -> Parting:
        places = [self.step_windows(track) for track in pair]
        windows = [int(place[step]) if step < len(place) else None for place in places]
        clauses = [
            "stayed so to the end"
            if window is None
            else f"{'turned' if step else 'began'} {WORDS[int(track.cells[window])]} at "
            f"{track.clock_at(window)}{score_words(track, window)}"
            for track, window in zip(pair, windows, strict=True)
        ]
        shared = [WORDS[level] for level in pair[0].cells[places[0][:step]].tolist()]
        shared = ["...", *shared[-_SHOWN_LEVELS:]] if step > _SHOWN_LEVELS else shared
        lead = f"After both were {', '.join(shared)}, " if step else ""
        return Parting(f"{lead}A {clauses[0]} and B {clauses[1]}.", (windows[0], windows[1]))

    def _stays(self, track: Track) -> NDArray[np.intp]:
        """For each cell, the number of the counted level that it belongs to."""
        return np.maximum(np.searchsorted(self.step_windows(track), np.arange(len(track.cells)), "right") - 1, 0)

    def differing(self, pair: Pair, side: int) -> Mask:
        own, other = pair[side], pair[1 - side]
        mine, theirs, stays = self.counted(own), self.counted(other), self._stays(own)
        if not (len(mine) and len(theirs)):
            return super().differing(pair, side)
        first = _shared_start(mine, theirs)
        stop = len(mine) - _shared_start(mine[first:][::-1], theirs[first:][::-1])
        return (first <= stays) & (stays < stop) & (mine[stays] != own.beside(other, theirs[self._stays(other)]))

    def follower(self, reference: LTS, step_s: float, name: str) -> Follower:
        return ChainFollower(reference, step_s, name, LevelTracker(max(1, round(self.dwell / step_s))).see)

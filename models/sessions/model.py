"""What a session model is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ..cells import NOTHING, WORDS, Cells, runs, shares_words
from ..helpers.errors import NeurobisimError
from ..helpers.words import clock
from ..lts import LTS
from .following import Follower
from .track import Mask, Pair, Track

_MOST_RUNS = 4
_UNLIKE = 0.25
"""Two spectra differ if this share of the power lies in other bands."""


@dataclass(frozen=True)
class Parting:
    """A sentence, and the window of each session that it speaks of."""

    sentence: str
    windows: tuple[int | None, int | None]

    @classmethod
    def on_one_side(cls, sentence: str, side: int, window: int) -> Parting:
        return cls(sentence, (None, window) if side else (window, None))


@dataclass(frozen=True)
class Model(ABC):
    """One way to compare sessions: its builder, its guards, its words and its live follower.

    Its fields are the settings that it reads. Only `question`, `agreement` and `lts` have no default.
    """

    question: ClassVar[str]
    """What follows "Do the sessions have"."""
    agreement: ClassVar[str]
    """The reason of a positive verdict."""
    difference: ClassVar[str] = ""
    """What `differing` picks, to follow "Shaded are"."""
    counts_cells: ClassVar[bool] = False
    """Whether only cells of one length can be compared. Other models count in seconds."""
    is_exact: ClassVar[bool] = False
    """Whether every cell must agree, which no two real sittings do."""
    needs_markers: ClassVar[bool] = False
    uses_measure: ClassVar[bool] = False
    takes_margin: ClassVar[bool] = False
    has_focus: ClassVar[bool] = True
    """If not, a cell tells only whether there was a signal."""

    @classmethod
    def setting_names(cls) -> list[str]:
        return [own.name for own in fields(cls)]

    def require_focus(self, what: str) -> None:
        if not self.has_focus:
            raise NeurobisimError(
                f"{what} needs focus, and a person's usual range has no direction. Give a recording of rest as "
                "--baseline, or a calibration with a target as --target."
            )

    @abstractmethod
    def lts(self, track: Track) -> LTS:
        """Raises `Undecided`, with what follows the session's name, if it has too little."""

    def counted(self, track: Track) -> Cells:
        """The cells that shape the system."""
        return track.cells

    def step_windows(self, track: Track) -> NDArray[np.intp] | None:
        """The window of each transition, if the system is a chain."""
        return None

    def against_judging(self, track: Track) -> str | None:
        """Why no verdict can be given on this session, if so. It follows the session's name."""
        return track.caveats.doubt

    def against_matching(self, track: Track) -> str | None:
        """Why it may be shown to differ from another session, but not to be the same."""
        if not track.caveats.is_self_centred or not np.isin(self.counted(track), (0, NOTHING)).all():
            return None
        return (
            "never leaves a baseline that was cut from itself, and any steady state would look so. Give a separate "
            "recording of rest as --baseline, or name the marked phase in which the person rested."
        )

    def against_matching_with(self, track: Track, other: Track) -> str | None:
        """As `against_matching`, beside another session. Two that were cut the same rest are measured alike."""
        is_shared = track.measure and other.measure and track.measure.shares_rest(other.measure)
        return None if is_shared else self.against_matching(track)

    def against_pair(self, pair: Pair, holds: bool) -> str | None:
        """Why this verdict on A and B would mislead, if so."""
        first, second = (track.caveats.stuck for track in pair)
        if holds and first and len(first) == len(second) and np.abs(np.subtract(first, second)).sum() / 2 > _UNLIKE:
            return (
                "Both are stuck at one end of the uncalibrated scale, though their spectra differ, so equal cells show "
                "nothing. Give each a resting recording as --baseline."
            )
        return None

    def sureness(self, track: Track) -> float:
        """Below 1 for one of any two that `against_pair` could object to. The lower, the more it is at fault."""
        return 0.5 if track.caveats.stuck else 1.0

    def against_margin(self, pair: Pair, holds: bool, margin: float | None) -> str | None:
        """Why the verdict does not stand under this margin, or the default one."""
        return None

    def against_verdict(self, pair: Pair, holds: bool, margin: float | None) -> str | None:
        return self.against_margin(pair, holds, margin) or self.against_pair(pair, holds)

    def leeways(self, tracks: Sequence[Track], margin: float | None) -> list[float]:
        """Of sessions with one system: as `sureness`, for `against_margin`."""
        return [1.0] * len(tracks)

    def smallest_margin(self, pair: Pair) -> float | None:
        """That the data would support, if the model takes one."""
        return None

    def rows(self, tracks: Sequence[Track]) -> list[dict[str, Any]]:
        """The table of parts of one session or two, if it has any."""
        return []

    def course(self, track: Track) -> str:
        """What follows "was": its few stays at a level, or else its shares."""
        if not np.any(track.cells < NOTHING):
            return "without a usable signal"
        valued = track.cells[track.cells != NOTHING]
        starts, lengths = runs(valued)
        if len(starts) > _MOST_RUNS:
            return shares_words(track.cells)
        stays = zip(valued[starts].tolist(), lengths.tolist(), strict=True)
        return ", then ".join(f"{WORDS[level]} for {clock(length * track.step_s)}" for level, length in stays)

    def class_words(self, track: Track) -> str:
        """What is true of every session that behaves like this one."""
        return self.course(track)

    @property
    def rule(self) -> str:
        """What a reader must know to see why a strip and the words can differ."""
        return ""

    def method(self, margin: float | None) -> str:
        """What "the same" means, for a methods section."""
        return f"Two sessions were the same if they had {self.question.removesuffix('?')}, as decided by bisimilarity."

    def parting(self, pair: Pair, step: int) -> Parting | None:
        """Given the number of steps that matched. Without one, a difference is explained by its labels."""
        return None

    def differing(self, pair: Pair, side: int) -> Mask:
        """Of two sessions whose systems differ: the cells of one in which that shows."""
        return np.zeros(len(pair[side].cells), bool)

    def answer(self, pair: Pair, holds: bool, reason: str) -> str:
        """The verdict on A and B, for someone who does not know the theory."""
        return f"The same. {reason}" if holds else f"Different. {reason}"

    def follower(self, reference: LTS, step_s: float, name: str) -> Follower:
        return Follower(reference, step_s, name)

"""What a saved session holds beside its samples: how it made its cells, and how it gave feedback."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

StoredSpan = tuple[float, float | None]
"""Start and end in seconds. No end means the session's own."""


@dataclass(frozen=True)
class Stored:
    """``settings`` and ``calibration`` are JSON values, which only the pipeline can read."""

    settings: dict[str, Any]
    baseline: StoredSpan | None = None
    target: StoredSpan | None = None
    crop: StoredSpan | None = None
    calibration: dict[str, Any] | None = None
    self_centred: bool = False
    """Whether the baseline was asked for by times."""
    scored: bool = True
    """False if the session ended before its first cell."""
    more_baseline: tuple[StoredSpan, ...] = ()
    more_target: tuple[StoredSpan, ...] = ()
    """Where the states took turns, the blocks of each after its first."""

    @property
    def rests(self) -> tuple[StoredSpan, ...]:
        return (self.baseline, *self.more_baseline) if self.baseline else ()

    @property
    def targets(self) -> tuple[StoredSpan, ...]:
        return (self.target, *self.more_target) if self.target else ()

    def with_blocks(self, rests: Sequence[StoredSpan], targets: Sequence[StoredSpan]) -> Stored:
        baseline, target = (blocks[0] if blocks else None for blocks in (rests, targets))
        return replace(
            self, baseline=baseline, target=target, more_baseline=tuple(rests[1:]), more_target=tuple(targets[1:])
        )

    @property
    def has_baseline(self) -> bool:
        return bool(self.calibration or self.baseline)

    @property
    def scored_part(self) -> StoredSpan | None:
        """The part that had cells: its crop, or what follows its baseline and target."""
        ends = [span[1] or math.inf for span in (*self.rests, *self.targets)]
        return self.crop or ((max(ends), None) if ends else None)


@dataclass(frozen=True)
class BegunPhase:
    position: int
    name: str
    cue: str
    feedback: bool


@dataclass(frozen=True)
class FeedbackRecord:
    """``protocol`` is the text of its file. ``arm`` is real or sham, and None outside a controlled study.

    In a double-blind one, ``sealed`` holds the arm and the donor, for the ``allocation`` at that path from the session.
    """

    person: str | None
    protocol: str | None
    feedback_hz: float
    glides: bool
    reward_rate: float | None
    inhibit: list[str]
    sent_by: list[str]
    blinded: bool
    arm: str | None
    donor: str | None
    phases: list[BegunPhase] = field(default_factory=list)
    sealed: str | None = None
    allocation: str | None = None

"""The `usual` model: a chain with a trit for each feature of each part."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ...budget import Undecided
from ...cells import SYMBOLS
from ...lts import LTS
from ..chains import run_of
from ..model import Model, Parting
from ..parts.table import nth_part
from ..parts.words import listed
from ..track import Mask, Pair, Track
from .reading import USUAL, UsualPart, parts_of, side_by_side_in_time
from .words import AS_USUAL, part_row, unusual_words, with_verb

CLOSE, APART = 0.85, 0.7
"""Equal trits stand if the parts lie within the first distance of each other, and unequal ones beyond the second."""
CLEARLY_UNUSUAL = USUAL + 0.05
BOTH_UNUSUAL_APART = 1.3
"""Where both are unusual, a feature that is nearly out can part their trits, so it takes more."""
LEAST_LEAD = 0.75
"""A feature whose trits differ must differ that way itself, by this many standard deviations."""
_BY_PLACE = "so there each band is set against the others at its own place only."
_REMEDY, _FEW_SESSIONS = " More days make the usual surer.", 10


def _rows(pair: Pair) -> list[tuple[UsualPart, UsualPart]]:
    return side_by_side_in_time(parts_of(pair[0]), parts_of(pair[1]))


def _clearly_differ(one: UsualPart, other: UsualPart) -> bool:
    apart = BOTH_UNUSUAL_APART if any(one.trits) and any(other.trits) else APART
    is_clear = max(one.distance, other.distance) > CLEARLY_UNUSUAL and one.distance_from(other) > apart
    leads = np.subtract(one.trits, other.trits) * (one.changes - other.changes) / one.spreads
    return is_clear and bool(leads.max() > LEAST_LEAD)


def _each(pair: Pair) -> str:
    return f"A {with_verb(parts_of(pair[0]))}. B {with_verb(parts_of(pair[1]))}."


class AsUsual(Model):
    question = "the same bands below, within and above the person's usual?"
    agreement = "Each band stands alike to the usual in both."
    difference = "the parts that stand differently to the usual."
    uses_measure, has_focus = True, False

    def lts(self, track: Track) -> LTS:
        steps = [
            f"{name} {SYMBOLS[trit + 1]}"
            for part in parts_of(track)
            for name, trit in zip(part.usual.names, part.trits, strict=True)
        ]
        labels, letters = np.unique(steps, return_inverse=True)
        return run_of(letters, tuple(labels.tolist()))

    def against_matching(self, track: Track) -> str | None:
        return None

    def against_pair(self, pair: Pair, holds: bool) -> str | None:
        first, second = (parts_of(track)[0].usual for track in pair)
        if first.names != second.names:
            return "They were measured at different places on the head. Give both the same calibration as --baseline."
        remedy = _REMEDY * (first.sessions < _FEW_SESSIONS)
        if holds and any(one.distance_from(other) > CLOSE for one, other in _rows(pair)):
            both = with_verb(parts_of(pair[0]), is_plural=True)
            return f"Too close to call. Both {both}, but they lie too far apart to be called the same.{remedy}"
        if not (holds or any(_clearly_differ(*row) for row in _rows(pair))):
            return f"Too close to call. {_each(pair)} Ordinary days can differ by that much.{remedy}"
        return None

    def sureness(self, track: Track) -> float:
        """Any two may lie too near or too far for their trits."""
        return 0.5

    def rows(self, tracks: Sequence[Track]) -> list[dict[str, Any]]:
        if len(tracks) == 1:
            parts = parts_of(tracks[0])
            return [{"part": nth_part(at, len(parts)), **part_row(one, tracks[0])} for at, one in enumerate(parts)]
        rows = _rows((tracks[0], tracks[1]))
        return [
            {
                "part": nth_part(at, len(rows)),
                "a": part_row(one, tracks[0]),
                "b": part_row(other, tracks[1]),
                "distance": round(one.distance_from(other), 3),
            }
            for at, (one, other) in enumerate(rows)
        ]

    def course(self, track: Track) -> str:
        with suppress(Undecided):
            said = (f"unusual, with {unusual_words(one)}" if any(one.trits) else AS_USUAL for one in parts_of(track))
            return ", then ".join(said)
        return "without enough signal"

    @property
    def rule(self) -> str:
        return (
            "Each band is measured against the overall size of the signal, which the fit of a headset changes. "
            "One may stray on an ordinary day, so none is above or below unless the part is unusual as a whole."
        )

    def method(self, margin: float | None) -> str:
        return (
            f"Each feature of a part was below, within or above the usual. Two sessions were the same if those trits "
            f"were, as decided by bisimilarity, and they lay within a Mahalanobis distance of {CLOSE:g} of each other."
        )

    def parting(self, pair: Pair, step: int) -> Parting:
        row = next((row for row in _rows(pair) if _clearly_differ(*row)), _rows(pair)[0])
        first, second = (int(part.start / track.step_s) for part, track in zip(row, pair, strict=True))
        return Parting(_each(pair), (first, second))

    def differing(self, pair: Pair, side: int) -> Mask:
        shaded, step_s = np.zeros(len(pair[side].cells), bool), pair[side].step_s
        for row in (row for row in _rows(pair) if _clearly_differ(*row)):
            shaded[round(row[side].start / step_s) : round(row[side].stop / step_s)] = True
        return shaded

    def answer(self, pair: Pair, holds: bool, reason: str) -> str:
        said = f"The same. Both {with_verb(parts_of(pair[0]), is_plural=True)}." if holds else f"Different. {reason}"
        refitted = [name for name, track in zip("AB", pair, strict=True) if any(parts_of(track)[0].usual.gains)]
        return f"{said} The headset may have sat differently in {listed(refitted)}, {_BY_PLACE}" if refitted else said

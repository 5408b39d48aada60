"""BioSemi's Status channel: sixteen trigger lines and, above them, the amplifier's own state."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...models.helpers.words import clock, some
from ..recording import Gaps
from .contact import CMS, Ratings
from .edf_header import EdfHeader

_NEW_EPOCH, _CMS_IN_RANGE, _OF_AMPLIFIER = 1 << 16, 1 << 20, 0b1010_1110 << 16
"""The last has the bits of its speed mode and its model."""
_PAUSE_SAMPLES = 8
"""The file does not say how long a pause was. This many are too many to be bridged."""
_LEAST_IDLE = 0.8


@dataclass(frozen=True, eq=False)
class Status:
    bits: NDArray[np.int32]

    @classmethod
    def of(cls, header: EdfHeader | None, n_samples: int) -> Status | None:
        """MNE keeps only 17 of the 24 bits."""
        bits = header.wide_values("status") if header else None
        return cls(bits) if bits is not None and len(bits) == n_samples else None

    @property
    def codes(self) -> NDArray[np.int32]:
        """Lines that are not wired stay high. Nor is a return to the level at which it idles a marker."""
        codes = self.bits & 0xFFFF
        always = int(np.bitwise_and.reduce(codes))
        codes &= ~(always & 0xFF00 | (0xFF if always & 0xFF == 0xFF else 0))
        return np.where(codes == codes[0], 0, codes) if np.mean(codes == codes[0]) > _LEAST_IDLE else codes

    @property
    def ratings(self) -> Ratings:
        """Other programs write a Status too, and leave the high bits alone."""
        is_told = (self.bits & _CMS_IN_RANGE).any() or np.bitwise_and.reduce(self.bits) & _OF_AMPLIFIER
        return {CMS: self.bits & _CMS_IN_RANGE} if is_told else {}

    def pauses(self, sfreq: float, notes: list[str]) -> Gaps:
        resumed = np.flatnonzero(np.diff(self.bits & _NEW_EPOCH) > 0) + 1
        resumed = resumed[resumed > _PAUSE_SAMPLES] if len(resumed) < len(self.bits) / sfreq else resumed[:0]
        if len(resumed):
            times = some([clock(at / sfreq) for at in resumed.tolist()])
            notes.append(
                f"The recording was paused at {times}. The file does not say for how long, so the gap is brief."
            )
        return np.column_stack([resumed, np.full(len(resumed), _PAUSE_SAMPLES)])

"""What a user can tell the readers where a file does not say."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, fields, replace
from typing import Any

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from .units import microvolts_per


@dataclass(frozen=True)
class ReadOptions:
    """``sfreq`` and ``unit`` win over what a file states. ``channels`` are read even if they seem no EEG."""

    sfreq: float | None = None
    unit: str | None = None
    board: str | None = None
    stream: str | None = None
    allow_truncated: bool = False
    channels: tuple[str, ...] = ()
    events: PathLike | None = None

    def __post_init__(self) -> None:
        if self.sfreq is not None and not 0 < self.sfreq < math.inf:
            raise NeurobisimError(f"--sfreq must be a positive number of hertz, not {self.sfreq}.")
        if self.unit is not None and microvolts_per(self.unit) is None:
            raise NeurobisimError(
                f"unknown unit {self.unit!r}. Choose from: uV, mV, V, nV, or the size of one count, such as 0.195uV."
            )

    def for_mne(self) -> ReadOptions:
        """A Raw or Epochs in memory has its own rate, and is in volts."""
        return replace(self, sfreq=None, unit=None)

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in READING} | {"events": self.events and os.fspath(self.events)}


READING = tuple(field.name for field in fields(ReadOptions) if field.name != "channels")
"""The options that only readers take."""

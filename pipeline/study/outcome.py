"""What the work on one file of a study gives back, and the bytes in which the cache keeps it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from ...devices.stored import FeedbackRecord
from ...models.sessions.track import Track
from ..answers.why import PartSpectrum
from ..inputs.agreement import Candidate


@dataclass(frozen=True)
class Terms:
    """The part of an agreement that one file's cells depend on."""

    settings: dict[str, Any]
    use_stored: bool


@dataclass(frozen=True)
class Digest:
    """A session's cells, and what learning, the methods text and the tables need of its windows."""

    track: Track
    is_timed: bool
    rest: str
    shown: FeedbackRecord | None
    is_hidden: bool
    """Whether all of its outcome is left out, but for the ``means``, which may be shown only pooled."""
    notes: list[str]
    warnings: list[str]
    means: dict[str, Any]
    untrained: str
    """Why it has no means, to follow its name."""
    methods: dict[str, str]
    windows: dict[str, list[Any]]
    phases: list[dict[str, Any]]
    effects: list[dict[str, Any]]
    courses: list[dict[str, Any]]
    rules: list[dict[str, Any]]
    markers: list[str]
    spectra: list[PartSpectrum]
    is_training: bool
    """Whether it had feedback, or is judged on a band that is trained."""


@dataclass
class Outcome:
    """As far as the work got. A transition system has nothing but the defaults."""

    is_session: bool = False
    candidate: Candidate | None = None
    started: str | None = None
    terms: Terms | None = None
    digest: Digest | None = None
    error: str = ""

    def to_bytes(self) -> bytes:
        return msgspec.msgpack.encode(self, enc_hook=lambda array: [array.dtype.str, array.tolist()])

    @classmethod
    def from_bytes(cls, data: bytes) -> Outcome:
        return msgspec.msgpack.decode(data, type=cls, dec_hook=lambda _, array: array and np.array(array[1], array[0]))

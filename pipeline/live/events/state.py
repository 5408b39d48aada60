"""How a live session stands at this moment."""

from __future__ import annotations

import os
from typing import Any, Literal

import msgspec


class FeedbackState(msgspec.Struct, frozen=True, kw_only=True):
    """What the wearer is shown. While it is not ``on``, nothing in it tells how they do."""

    on: bool = True
    cell: str | None
    word: str
    focus: float | None = None
    brightness: float
    value: float = 0.5
    """The focus, or 0.5 while there is none, for receivers that always need a number."""
    rewarded: bool = False
    withheld: str | None = None
    """Why there can be no reward, such as ``muscle``."""

    def to_json(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self)


class PhaseState(msgspec.Struct, frozen=True, kw_only=True):
    """The phase that is under way, which is ``number`` of ``count``. One that starts again keeps its number."""

    name: str
    cue: str
    remaining: float
    """Of its ``seconds``."""
    kind: str
    number: int
    count: int
    seconds: float


class LiveState(msgspec.Struct, kw_only=True):
    """Other threads may read it between any two assignments, so set last the field that they wait for."""

    status: Literal["connecting", "fitting", "running", "ended"] = "connecting"
    seconds: float = 0.0
    alert: str | None = None
    """A warning that stands for as long as no samples come."""
    outage: str | None = None
    """And one for as long as those that come are of no use, with the likely cause."""
    phase: PhaseState | None = None
    board: str
    headset: str | None = None
    """The name of a Bluetooth headset, once it is connected."""
    speed: float
    """Times real time, or 0 for flat out."""
    person: str | None
    file: str
    blinded: bool
    reference: dict[str, Any] | None = None
    """How it stands against the reference: a ``state``, a ``text`` and whatever the session model adds."""
    rules: list[dict[str, Any]]
    """For each ``rule``, its ``verdict``, ``reason`` and the ``seconds`` at which it was broken."""
    calibration: str | None = None
    """What the calibration found."""
    plain_calibration: str | None = None
    """The same, in words for the wearer."""
    sound: bool
    """Whether the protocol asks for it."""
    media: bool
    """And whether it asks for the wearer's own video or music."""
    adapts: bool
    """Whether the threshold of reward moves, so that being rewarded is not being on target."""
    paused: bool = False
    trains_band: bool
    """Whether `+` means the power of a band, and not focus."""
    offer: dict[str, str] | None = None
    """After a calibration that failed or is weak: each choice, with its label."""
    lost_seconds: float = 0.0
    gaps: int = 0
    feedback: FeedbackState
    settings: dict[str, Any]
    id: str = msgspec.field(default_factory=lambda: os.urandom(4).hex())
    """By which a page tells this session from the next at the same address."""
    stage: Literal["fit", "calibrate", "train", "summary"] = "fit"
    waiting: bool = False
    """For the wearer to fit the headset and start."""
    notes: list[str]
    summary: dict[str, Any] | None = None
    """Once it is over."""

    def to_json(self) -> dict[str, Any]:
        fields = msgspec.structs.asdict(self)
        return fields | {name: msgspec.to_builtins(fields[name]) for name in ("phase", "feedback")}

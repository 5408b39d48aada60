"""Comparisons that need no hardware and no files, and show each verdict."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...devices.recording import Recording
from ...devices.simulator import simulate
from ..answers.result import Result
from ..answers.witness.verify import Verification, verify
from ..live.capture import capture
from .compare import compare

_STREAM_S = 3.0


class Scene(NamedTuple):
    title: str
    result: Result
    verification: Verification | None


def _scene(title: str, a: Recording, b: Recording, **options: Any) -> Scene:
    with tempfile.TemporaryDirectory() as folder:
        witness = Path(folder, "witness.json")
        result = compare(a, b, witness=witness, **options)
        return Scene(title, result, None if result.holds is None else verify(witness, a, b))


def _sitting(seed: int, course: str) -> Recording:
    return simulate(f"rest=neutral:60,go={course}", seed=seed, n_channels=4, blinks=12, mains=50, drift=1, wander=1)


def scenes() -> Iterator[Scene]:
    monday, own = _sitting(1, "low:300,high:900"), {"baseline": "rest"}
    yield _scene("Two simulated sittings of 20 and 15 minutes", monday, _sitting(2, "low:420,high:480"), **own)
    yield _scene(
        "The first again, and one with a lapse", monday, _sitting(3, "low:300,high:360,low:300,high:240"), **own
    )
    first, second = (capture("synthetic", _STREAM_S) for _ in range(2))
    yield _scene("Two streams from BrainFlow's synthetic board, cell by cell", first, second)
    flat = replace(first, samples=np.zeros_like(first.samples), name="The first headset")
    yield _scene("Two headsets lying on a table", flat, flat)

"""Three comparisons that need no hardware and no files, one for each verdict."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...devices.recording import Recording
from ...devices.simulator import simulate
from ..answers.result import Result
from ..live.capture import capture
from .compare import compare
from .verify import Verification, verify

_STREAM_S = 3.0


class Scene(NamedTuple):
    title: str
    result: Result
    verification: Verification | None


def _scene(title: str, a: Recording, b: Recording) -> Scene:
    with tempfile.TemporaryDirectory() as folder:
        witness = Path(folder, "witness.json")
        result = compare(a, b, witness=witness)
        return Scene(title, result, None if result.holds is None else verify(witness, a, b))


def scenes() -> Iterator[Scene]:
    first, second = (capture("synthetic", _STREAM_S) for _ in range(2))
    yield _scene("Two streams from BrainFlow's synthetic board", first, second)
    steady = simulate("low:20,high:40", seed=1, blinks=10, mains=50)
    lapsing = simulate("low:20,high:22,low:8,high:10", seed=2, blinks=10, mains=50)
    yield _scene("Two simulated sessions, one with a lapse of focus", steady, lapsing)
    flat = replace(steady, samples=np.zeros_like(steady.samples), name="The first headset")
    yield _scene("Two headsets lying on a table", flat, flat)

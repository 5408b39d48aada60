"""Another session's feedback, to be shown as a sham."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ....devices.readers import ReadOptions
from ....devices.recording import Recording
from ....devices.store.reader import read_feedback
from ....devices.stored import FeedbackRecord
from ....models.budget import Budget
from ....models.helpers.errors import NeurobisimError
from ...cells.coder import Coder
from ...cells.recipe import agree_on, recipe_for
from ...focus.scoring import glides
from ...focus.spectra import Floats
from ...inputs.cropping import positions
from ...inputs.loading import Input, load_eeg
from ...inputs.options.chosen import Options
from ...inputs.options.keywords import SessionOptions
from .easing import Easing

_LEAST_USABLE = 0.5


@dataclass(frozen=True, eq=False)
class Donor:
    """The updates during which its feedback was on, ``hz`` to a second."""

    name: str
    hz: float
    values: Floats
    withheld: NDArray[np.str_]
    shown: FeedbackRecord | None

    @classmethod
    def read(cls, path: Path, hz: float) -> Donor:
        """``hz`` is for a recording that stores no feedback, which is then worked out from its signal."""
        recording = load_eeg(path, ReadOptions())
        if recording.shown:
            shown, hz = read_feedback(path), recording.shown.feedback_hz
            values, withheld = shown.value[shown.is_on], shown.withheld[shown.is_on]
        else:
            values = _worked_out(recording, hz)
            withheld = np.full(len(values), "")
        if not len(values) or np.isfinite(values).mean() < _LEAST_USABLE:
            raise NeurobisimError(f"{path}: has feedback for under half of its time. Choose another donor.")
        borrowed = _without_holes(np.isfinite(values))
        return cls(path.name, hz, values[borrowed], withheld[borrowed], recording.shown)

    @property
    def seconds(self) -> float:
        return len(self.values) / self.hz

    def from_share(self, share: float) -> Donor:
        """Starting this far in, and going round."""
        roll = -int(share * len(self.values))
        return replace(self, values=np.roll(self.values, roll), withheld=np.roll(self.withheld, roll))

    def at(self, seconds: float) -> tuple[float, str]:
        """Past its end it plays backwards, as stopping would give it away."""
        index = _mirrored(round(seconds * self.hz), len(self.values))
        return float(self.values[index]), str(self.withheld[index])


def _mirrored(index: int | NDArray[np.int64], count: int) -> NDArray[np.int64]:
    return np.asarray(np.minimum(index % (2 * count), 2 * count - 1 - index % (2 * count)))


def _without_holes(is_known: NDArray[np.bool_]) -> NDArray[np.int64]:
    """An index for each update. The donor's own blinks are filled by what came before them, played backwards."""
    known, latest = np.flatnonzero(is_known), np.maximum(np.cumsum(is_known) - 1, 0)
    since = np.arange(len(is_known)) - known[latest]
    return known[_mirrored(latest - since, len(known))]


def _worked_out(recording: Recording, hz: float) -> Floats:
    found = Input(recording.name, recording)
    agreement, (resolver,) = agree_on([found], Options("sham", {}, SessionOptions), Budget())
    recipe = recipe_for(found, agreement, resolver, None)
    coder, (first, stop) = (
        Coder(recording.name, recording, recipe.settings, recipe.calibration, feedback_hz=hz),
        positions(recording, recipe.crop),
    )
    values, step = [np.zeros(0)], round(recording.sfreq)
    for at in range(first, stop, step):
        rows = recording.timeline(at, min(at + step, stop))
        values += [glances.focus[:, 0]] if (glances := coder.glance(*rows)) else []
        coder.feed(*rows)
    focus, easing = np.concatenate(values), Easing()
    return (
        np.array([easing.toward(one, n / hz) for n, one in enumerate(focus, 1)]) if glides(recipe.settings) else focus
    )

"""From samples to focus, a batch at a time. Live and offline work both go through here, so their cells agree."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...devices.boards.stream import StreamInfo
from ...devices.recording import Recording, Samples
from ...models.helpers.errors import NeurobisimError
from ...models.sessions.track import Caveats, Measure
from ..focus.calibration import Calibration
from ..focus.decoders.artifacts import MUSCLE
from ..focus.inhibits import withheld
from ..focus.measuring import measure_of
from ..focus.scoring import Pooler, Scored, Scorer, cells_of, glides
from ..focus.settings import Settings
from ..focus.spectra import Floats, Spectra
from ..inputs.channels import Header, columns_of, cutter_for


@dataclass(frozen=True, eq=False)
class Batch:
    """The windows that some positions completed, what the metrics made of them, and the focus of the cells."""

    spectra: Spectra | None
    scored: Scored | None
    focus: Floats


@dataclass(frozen=True, eq=False)
class Glances:
    """Windows for feedback: where each ends, from the coder's start; focus; faults; and what withholds reward."""

    ends: NDArray[np.int64]
    focus: Floats
    faults: NDArray[np.uint8]
    causes: NDArray[np.str_]


class Coder:
    """One stretch of a session, on a window grid that starts at the first position that it is fed.

    Without ``is_scoring`` it only watches the signal, as during a baseline.
    """

    def __init__(
        self,
        name: str,
        source: Recording | StreamInfo,
        settings: Settings,
        calibration: Calibration | None = None,
        is_scoring: bool = True,
        feedback_hz: float = 1.0,
        feedback_inhibits: Collection[str] = (),
    ) -> None:
        columns = columns_of(Header.of(source, name), settings, calibration.channels if calibration else None)
        if calibration and (cause := calibration.mismatch(settings, len(columns))):
            raise NeurobisimError(f"{name}: the calibration {cause}. Give one of the same headset and settings.")
        self.channels, self.is_scoring = tuple(source.channels[column] for column in columns), is_scoring
        self._cutter = cutter_for(source, name, settings, columns)
        self._slider, self._slid = cutter_for(source, name, settings.but(hop=1 / feedback_hz), columns), 0
        self._slider.share_screen(self._cutter)
        self._scorer = Scorer(settings, calibration, feedback_inhibits, feedback_hz) if is_scoring else None
        self._settings, self._pooler = settings, Pooler(settings, len(settings.metric))
        self._calibration = calibration
        self._none: Floats = np.zeros((0, len(settings.metric)))
        self.batch, self.glance_batch = self._cutter.batch, self._slider.batch
        self.hop_s = self._cutter.hop / source.sfreq
        self.step_s = self.hop_s * settings.windows_in(settings.block)

    def feed(self, rows: Samples, lost: NDArray[np.bool_], rejected: NDArray[np.uint8] | None = None) -> Batch:
        """``rejected`` has faults to add, a row for each window from the next one on."""
        spectra = self._cutter.feed(rows, lost, self._slider)
        if spectra and rejected is not None:
            spectra = spectra.without(rejected[: len(spectra.faults)])
        if not (spectra and self._scorer):
            return Batch(spectra, None, self._none)
        spectra = self._scorer.inhibits.screened(spectra)
        scored = self._scorer.feed(spectra)
        return Batch(spectra, scored, self._pooler.feed(scored.focus))

    def finish(self) -> Floats:
        """The focus of a last cell that is not whole, if it counts."""
        return self._pooler.finish()

    def review(self, whole: Scored) -> Caveats:
        """Of all that was fed."""
        nudged = self._scorer.nudged(whole) if self._scorer else []
        return Caveats(
            self.doubt(whole), tuple(cells_of(Pooler(self._settings, one.shape[1]).whole(one)) for one in nudged)
        )

    def doubt(self, whole: Scored) -> str | None:
        return self._scorer.doubt(whole) if self._scorer else None

    def measure(self, whole: Scored, proper: tuple[float, float] | None = None) -> Measure | None:
        """``proper`` is in seconds from the first window."""
        windows = proper and (round(proper[0] / self.hop_s), round(proper[1] / self.hop_s))
        return measure_of(whole, self.hop_s, self._settings, self._calibration, windows)

    def glance(self, rows: Samples, lost: NDArray[np.bool_]) -> Glances | None:
        """Give it the same positions as `feed`, just before. It leaves no trace in the cells."""
        spectra = self._slider.feed(rows, lost)
        if spectra is None:
            return None
        count, first = len(spectra.faults), self._slid
        ends, self._slid = self._slider.size + self._slider.hop * np.arange(first, first + count), first + count
        if not self._scorer:
            return Glances(ends, np.full((count, self._none.shape[1]), np.nan), spectra.faults, np.full(count, ""))
        focus, faults, causes = self._scorer.glance(spectra)
        focus = np.where((causes == MUSCLE)[:, None], np.nan, withheld(focus, causes))
        if self._settings.smooth and not glides(self._settings):
            focus = np.concatenate([self._pooler.smoothed(row[None], remember=False) for row in focus])
        return Glances(ends, withheld(focus, causes), faults, causes)

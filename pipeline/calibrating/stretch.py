"""A part of a recording in which the person held one state, to calibrate on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ...devices.recording import Recording
from ...models.errors import NeurobisimError
from ..config.settings import Settings
from ..config.spans import Span
from ..focus.calibration import Calibration, enough_of
from ..focus.spectra import Spectra
from ..inputs.channels import Header, columns_of, cutter_for
from ..inputs.parts import positions


@dataclass(frozen=True, eq=False)
class Windows:
    """The spectra of a stretch, from a file or from a live phase."""

    name: str
    spectra: Spectra
    seconds: float
    channels: tuple[str, ...]
    named: bool

    def calibration(self, settings: Settings, metrics: Iterable[str], target: Windows | None = None) -> Calibration:
        """Taking these as rest."""
        rest = Calibration.learn([self.spectra], self.seconds, self.channels, self.named, settings, metrics, self.name)
        if target is None:
            return rest
        if len(target.channels) != len(self.channels):
            raise NeurobisimError(
                f"{target.name}: has other channels than the baseline {self.name}. Drop --channels all."
            )
        order = columns_of(Header.of(target, target.name), Settings(), self.channels)
        aligned = Spectra(target.spectra.freqs, target.spectra.values[:, order], target.spectra.faults[:, order])
        return rest.aimed(self.spectra, aligned, settings.hop_s)


@dataclass(frozen=True, eq=False)
class Stretch:
    recording: Recording
    span: Span | None = None

    def overlaps(self, other: Stretch) -> bool:
        (start, stop), (first, last) = positions(self.recording, self.span), positions(other.recording, other.span)
        return self.recording is other.recording and max(start, first) < min(stop, last)

    def windows(self, settings: Settings, role: str) -> Windows:
        """``role`` is baseline or target."""
        recording = self.recording
        columns = columns_of(Header.of(recording, recording.name), settings)
        start, stop = positions(recording, self.span)
        batches = cutter_for(recording, recording.name, settings, columns).over(recording, start, stop)
        channels, seconds = tuple(recording.channels[column] for column in columns), (stop - start) / recording.sfreq
        spectra = enough_of(batches, seconds, settings, recording.name, role)
        return Windows(recording.name, spectra, seconds, channels, recording.named)

    def calibration(self, settings: Settings, metrics: Iterable[str], target: Stretch | None = None) -> Calibration:
        """Taking this as rest."""
        if target and self.overlaps(target):
            raise NeurobisimError(
                f"{self.recording.name}: the baseline and the target overlap. Give each its own span."
            )
        rest = self.windows(settings, "baseline")
        return rest.calibration(settings, metrics, target.windows(settings, "target") if target else None)

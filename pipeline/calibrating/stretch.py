"""A part of a recording in which the person held one state, to calibrate on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...devices.recording import Recording
from ...models.errors import NeurobisimError
from ..config.spans import Span
from ..focus.calibration import Calibration
from ..focus.needs import MIN_BASELINE_S
from ..focus.settings import Settings
from ..focus.spectra import Spectra
from ..inputs.channels import Header, columns_of, cutter_for
from ..inputs.parts import positions

MIN_USABLE_S = 15.0
MAX_BASELINE_S = 1800.0


def enough_of(batches: Iterable[Spectra], seconds: float, settings: Settings, source: str, role: str) -> Spectra:
    """All windows of a baseline or a target, which ``role`` names. Raises if there is too little to learn from."""
    if not MIN_BASELINE_S - 0.01 <= seconds <= MAX_BASELINE_S:
        part = "`neurobisim calibrate FILE --crop START:END`" if role == "baseline" else "--target START:END"
        raise NeurobisimError(
            f"{source}: the {role} lasts {seconds:.0f} s. It must last from {MIN_BASELINE_S:.0f} s to "
            f"{MAX_BASELINE_S / 60:.0f} min; {part} takes a part."
        )
    parts = list(batches)
    usable = sum(int(part.usable.any(axis=1).sum()) for part in parts)
    if usable < 5 or usable * settings.hop_s < MIN_USABLE_S:
        raise NeurobisimError(
            f"{source}: the {role} has only {usable} usable windows; it needs {MIN_USABLE_S:.0f} s and 5 "
            "windows. Check the electrodes, sit still, and record it again."
        )
    return Spectra.joined(parts)


@dataclass(frozen=True, eq=False)
class Stretch:
    """It remembers what was learned from it, as several sessions may share it."""

    recording: Recording
    span: Span | None = None
    _learned: dict[Any, Calibration] = field(default_factory=dict, repr=False)

    @property
    def seconds(self) -> float:
        start, stop = positions(self.recording, self.span)
        return (stop - start) / self.recording.sfreq

    def overlaps(self, other: Stretch) -> bool:
        (start, stop), (first, last) = positions(self.recording, self.span), positions(other.recording, other.span)
        return self.recording is other.recording and max(start, first) < min(stop, last)

    def channels(self, settings: Settings) -> list[str]:
        return [self.recording.channels[column] for column in columns_of(Header.of(self.recording), settings)]

    def batches(self, settings: Settings, like: Sequence[str] | None = None) -> Iterator[Spectra]:
        """Its windows, with the channels in the order of ``like``."""
        recording = self.recording
        cutter = cutter_for(recording, recording.name, settings, columns_of(Header.of(recording), settings, like))
        return cutter.over(recording, *positions(recording, self.span))

    def windows(self, settings: Settings, role: str, like: Sequence[str] | None = None) -> Spectra:
        return enough_of(self.batches(settings, like), self.seconds, settings, self.recording.name, role)

    def calibration(self, settings: Settings, target: Stretch | None = None, also: Sequence[str] = ()) -> Calibration:
        """Taking this as rest. It serves the metrics of the settings, and ``also`` those."""
        key = (repr(settings), target, *also)
        if key not in self._learned:
            self._learned[key] = self._learn(settings, target, (*also, *settings.metric))
        return self._learned[key]

    def _learn(self, settings: Settings, target: Stretch | None, metrics: Sequence[str]) -> Calibration:
        name, channels = self.recording.name, self.channels(settings)
        if target and self.overlaps(target):
            raise NeurobisimError(f"{name}: the baseline and the target overlap. Give each its own span.")
        cut = settings.but(metric=metrics)
        rest = self.windows(cut, "baseline")
        zero = Calibration.of(rest, self.seconds, channels, self.recording.named, settings, metrics)
        if target is None:
            return zero
        if len(target.channels(settings)) != len(channels):
            raise NeurobisimError(
                f"{target.recording.name}: has other channels than the baseline {name}. Drop --channels all."
            )
        return zero.aimed(rest, target.windows(cut, "target", channels), settings)

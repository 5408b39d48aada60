"""A live session's calibration, from what was given beforehand and from its own phases."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from ...devices.recording import Recording
from ...models.errors import NeurobisimError
from ..calibrating.given import Given
from ..calibrating.resolver import Resolver
from ..calibrating.stretch import Stretch
from ..focus.decoders.separation import Separation
from ..focus.needs import aimed_metric
from ..focus.scoring import decoders_for
from ..focus.settings import Settings
from ..inputs.channels import Header
from ..training.protocol import BASELINE, TARGET


class Calibrator:
    """``awaited`` has the roles of the phases still to come. ``calibration`` is whole once there are none."""

    def __init__(
        self, board: Header, settings: Settings, resolver: Resolver, awaited: Collection[str], keep_in: Path | None
    ) -> None:
        """Everything that was given is checked here, before anyone sits down."""
        self._board, self._settings, self._resolver = board, settings, resolver
        self._keep_in, self.awaited = keep_in, set(awaited)
        self.calibration = None if awaited else resolver.calibration(board, settings)
        if not awaited or not aimed_metric(settings):
            return
        if resolver.baseline:
            resolver.baseline.stretch(board, BASELINE).windows(settings, BASELINE)
        elif resolver.target and not resolver.target_has_rest:
            resolver.target.stretch(board, TARGET).windows(settings, TARGET)
        elif TARGET not in awaited:
            resolver.axis(board, settings)

    def take(self, role: str, phase: Recording) -> None:
        """A phase that is over. Raises, and still awaits it, if nothing can be learned."""
        stretch, resolver = Stretch(phase), self._resolver
        stretch.windows(self._settings, role)
        resolver = (
            replace(resolver, baseline=Given(stretch)) if role == BASELINE else replace(resolver, target=Given(stretch))
        )
        learn = resolver.calibration if self.awaited == {role} else resolver.zero
        self.calibration, self._resolver = learn(self._board, self._settings), resolver
        self.awaited.remove(role)

    @property
    def _separation(self) -> Separation | None:
        return self.calibration.separation_under(self._settings.metric) if self.calibration else None

    @property
    def is_misleading(self) -> bool:
        """Whether feedback would be noise, because rest and the target do not separate."""
        return bool(self._separation and not self._separation.separates)

    def remarks(self) -> list[str]:
        """What the metrics say of a calibration that is whole."""
        if self.awaited or not self.calibration:
            return []
        return [text for decoder in decoders_for(self._settings, self.calibration) for text in decoder.remarks()]

    def conclude(self) -> str | None:
        """Keep a new calibration under the person's name, and say what it found. None if it has no target."""
        if not (self.calibration and self._separation):
            return None
        lines = str(self._separation).splitlines()
        if self.is_misleading:
            lines.append("Feedback stays off, as it would be noise. The EEG is still saved.")
        elif self._keep_in:
            try:
                self.calibration.save(self._keep_in)
                lines.append(f"Saved as {self._keep_in}. Next time, only rest is asked for.")
            except (NeurobisimError, OSError) as error:
                lines.append(f"It could not be saved ({error}). This session holds it: give that as --target.")
        return " ".join(lines)

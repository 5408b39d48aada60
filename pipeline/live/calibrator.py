"""A live session's calibration, from what was given beforehand and from its own phases."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from ...models.errors import NeurobisimError
from ..calibrating.given import Baseline
from ..calibrating.resolver import Target, aimed_calibration, missing_target
from ..calibrating.stretch import Windows
from ..config.metrics import TOWARD
from ..config.settings import Settings
from ..focus.calibration import Calibration
from ..focus.decoders.registry import metric_class
from ..inputs.channels import Header
from ..training.protocol import BASELINE, TARGET


class Calibrator:
    """``awaited`` has the roles of the phases still to come. ``calibration`` is whole once there are none."""

    def __init__(
        self,
        board: Header,
        settings: Settings,
        baseline: Baseline | None,
        target: Target | None,
        awaited: Collection[str],
        keep_in: Path | None,
    ) -> None:
        """Everything that was given is checked here, before anyone sits down."""
        self._settings, self._keep_in, self.awaited = settings, keep_in, set(awaited)
        self._windows: dict[str, Windows] = {}
        self._earlier: Calibration | None = None
        self.calibration: Calibration | None = None
        if TOWARD not in settings.metric:
            self.calibration = baseline.calibration(board, settings) if baseline else None
        elif not awaited:
            self.calibration = aimed_calibration(board, settings, baseline, target)
        elif baseline:
            self._windows[BASELINE] = baseline.stretch(board).windows(settings, BASELINE)
        elif target and (target.rest or isinstance(target.source, Calibration)):
            self._earlier = target.calibration(board, None, settings)
        elif target:
            self._windows[TARGET] = target.stretch(board).windows(settings, TARGET)
        elif TARGET not in awaited:
            raise missing_target(board.name)

    def take(self, role: str, windows: Windows) -> None:
        """A phase that is over. Raises, and still awaits it, if nothing can be learned."""
        known = self._windows | {role: windows}
        if BASELINE in known:
            own = known[BASELINE].calibration(self._settings, self._settings.metric, known.get(TARGET))
            self.calibration = own.aimed_like(self._earlier) if self._earlier else own
        self.awaited.remove(role)
        self._windows = known if self.awaited else {}

    @property
    def is_misleading(self) -> bool:
        """Whether feedback would be noise, because rest and the target do not separate."""
        found = self.calibration and TOWARD in self._settings.metric and self.calibration.separation
        return bool(found and not found.separates)

    def remarks(self) -> list[str]:
        """What the metrics say of a calibration that is whole."""
        if self.awaited or not self.calibration:
            return []
        metrics = (metric_class(name)(self._settings, self.calibration.fits[name]) for name in self._settings.metric)
        return [text for metric in metrics for text in metric.remarks()]

    def conclude(self) -> str | None:
        """Keep a new calibration under the person's name, and say what it found. None if it has no target."""
        if not (self.calibration and self.calibration.separation and TOWARD in self._settings.metric):
            return None
        lines = str(self.calibration.separation).splitlines()
        if self.is_misleading:
            lines.append("Feedback stays off, as it would be noise. The EEG is still saved.")
        elif self._keep_in:
            try:
                self.calibration.save(self._keep_in)
                lines.append(f"Saved as {self._keep_in}. Next time, only rest is asked for.")
            except (NeurobisimError, OSError) as error:
                lines.append(f"It could not be saved ({error}). This session holds it: give that as --target.")
        return " ".join(lines)

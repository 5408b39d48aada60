"""A target, in whichever form it was given, and the calibration that it yields with each sitting's rest."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...devices.readers import ReadOptions
from ...devices.recording import Recording
from ...models.budget import Budget
from ...models.errors import NeurobisimError
from ..config.metrics import TOWARD
from ..config.settings import Settings
from ..focus.calibration import Calibration
from ..focus.needs import missing_baseline
from ..inputs.channels import Header
from ..inputs.parts import rest_of, scored_part, span_in, target_of
from .given import Baseline, GivenState, fitting, open_state, rest_is_needed, stored_calibration
from .stretch import Stretch


@dataclass(frozen=True, eq=False)
class Target(GivenState):
    rest: Baseline | None = None
    """The rest of the target's own sitting, where that is not each session's baseline."""
    learned_in: Recording | None = None
    """The saved session in which a calibration was made, from which it can be made again for other settings."""

    @classmethod
    def open(cls, value: Any, reading: ReadOptions, budget: Budget) -> Target:
        """A saved session offers the target that it had or, with none, what followed its baseline."""
        source = open_state(value, reading, budget, "target")
        if isinstance(source, Recording) and TOWARD in Header.of(source, source.name).metrics:
            kept = Calibration.from_json((source.stored or {})["calibration"], source.name)
            return cls(kept, learned_in=source if target_of(source) else None)
        if isinstance(source, Calibration) and not source.separation:
            raise NeurobisimError(
                "the calibration given as --target holds only rest. Make one of both states with "
                "`neurobisim calibrate REST --target TASK`, or give this one as --baseline."
            )
        return cls(source, Baseline(source) if isinstance(source, Recording) and rest_of(source) else None)

    def stretch(self, session: Recording | Header) -> Stretch:
        """Unless it is a calibration. The session's header is enough unless it is a span."""
        if isinstance(self.source, Recording):
            return Stretch(self.source, scored_part(self.source))
        assert isinstance(session, Recording)
        return Stretch(session, span_in(session, self.span, " (--target)"))

    def calibration(self, session: Recording | Header, baseline: Baseline | None, settings: Settings) -> Calibration:
        """Of the target's own sitting."""
        if isinstance(self.source, Calibration):
            learned = stored_calibration(self.learned_in, settings) if self.learned_in else self.source
            return fitting(learned, session, settings, "target")
        if (rest := self.rest or baseline) is None:
            raise rest_is_needed(session.name) if session.stored else missing_baseline(session.name, "--target")
        return rest.stretch(session).calibration(settings, settings.metric, self.stretch(session))


def missing_target(name: str) -> NeurobisimError:
    return NeurobisimError(
        f"{name}: the metric {TOWARD} needs a target: 30 s or more of the same person in the state that they train "
        "toward. Pass --target with that recording, or with a calibration or saved session that has one."
    )


def aimed_calibration(
    session: Recording | Header, settings: Settings, baseline: Baseline | None, target: Target | None
) -> Calibration:
    """The zero comes from the session's own rest and the axis from the target. What is given wins."""
    header = Header.of(session, session.name)
    saved = session if isinstance(session, Recording) and header.has_baseline else None
    own = baseline.calibration(session, settings) if baseline else saved and stored_calibration(saved, settings)
    if target:
        rest = baseline or (Baseline(saved) if saved and rest_of(saved) else None)
        learned = target.calibration(session, rest, settings)
    elif own and own.separation:
        return own
    elif not (saved and TOWARD in header.metrics):
        raise missing_target(session.name)
    elif not (learned := stored_calibration(saved, settings)).separation:
        raise NeurobisimError(
            f"{session.name}: its target was learned in another sitting, with other settings or channels. Pass the "
            "session in which it was learned as --target, or keep to the stored settings."
        )
    return own.aimed_like(learned) if own else learned

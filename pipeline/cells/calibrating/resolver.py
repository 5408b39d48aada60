"""The one rule for a session's calibration, behind `calibrate`, `compare`, `group` and `live`.

The zero comes from the sitting's own rest, and the axis from the target. What is given wins over what is stored.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ....devices.channels import channel_key
from ....devices.recording import Recording
from ....models.budget import Budget
from ....models.helpers.errors import NeurobisimError
from ...focus.calibration import Calibration
from ...focus.decoders.registry import needs_target
from ...focus.needs import aimed_metric, missing_baseline, needs_baseline
from ...focus.settings import ALL_CHANNELS, Settings
from ...inputs.agreement import Candidate
from ...inputs.channels import Header, columns_of, require_one_kind
from ...inputs.defaults import ACROSS_DAYS
from ...inputs.options.chosen import Options
from .learning import with_many_days
from .state_signal import StateSignal
from .state_source import StateSource, header_of, names_a_span, own_rest, rest_is_needed, target_in


@dataclass(frozen=True, eq=False)
class Resolver:
    """A session may be only a header, as a live one is, if neither state is a span of it."""

    baseline: StateSource | None = None
    target: StateSource | None = None
    target_rest: StateSource | None = None
    """The rest of the target's own sitting, where that is not the session's baseline."""
    also: tuple[str, ...] = ()
    """Metrics to learn beside those of the settings."""

    @classmethod
    def of(cls, baseline: Any, target: Any, options: Options, budget: Budget) -> Resolver:
        """From the values of the two options."""
        (baseline, target), reading = with_many_days(baseline, target, options), options.reading
        rest, aim = StateSource.baseline(baseline, reading, budget), StateSource.target(target, reading, budget)
        shown_in = aim.state.recordings if aim and isinstance(aim.state, StateSignal) else []
        beside = list(filter(None, map(own_rest, shown_in)))
        return cls(rest, aim, StateSource(StateSignal.pooled(beside)) if beside else None)

    @property
    def target_has_rest(self) -> bool:
        """Whether the target can be learned without the session's baseline."""
        return bool(self.target and (self.target_rest or isinstance(self.target.state, Calibration)))

    def candidate(self, session: Header) -> Candidate:
        return Candidate(session, header_of(self.baseline), header_of(self.target))

    def calibration(
        self, session: Recording | Header, settings: Settings, use_stored: bool = True
    ) -> Calibration | None:
        """None if it has no rest, and the settings need none."""
        if not (metric := aimed_metric(settings)):
            own = self.zero(session, settings, use_stored)
            if not own and (needy := needs_baseline(settings)):
                raise missing_baseline(session.name, needy)
            return own
        if self.target and self.baseline and (self.target_rest is self.baseline or not self.target_has_rest):
            return self.axis(session, settings)
        own = self._zero_if_any(session, settings) if metric == ACROSS_DAYS else self.zero(session, settings)
        if own and not self.target and metric in own.aimed_metrics:
            return own
        learned = self.axis(session, settings)
        return own.aimed_like(learned) if own else learned

    def _zero_if_any(self, session: Recording | Header, settings: Settings) -> Calibration | None:
        """A rest that a session stores only as a calibration for other metrics is done without."""
        if self.baseline:
            return self.zero(session, settings)
        with suppress(NeurobisimError):
            return self.zero(session, settings)
        return None

    def zero(self, session: Recording | Header, settings: Settings, use_stored: bool = True) -> Calibration | None:
        """Of the sitting's own rest."""
        if self.baseline and isinstance(self.baseline.state, Calibration):
            return fitting(self.baseline.state, session, settings)
        if self.baseline:
            return self.baseline.signal(session, "baseline").calibration(settings, also=self.also)
        if use_stored and isinstance(session, Recording) and Header.of(session).has_baseline:
            return _stored(session, settings)
        return None

    def axis(self, session: Recording | Header, settings: Settings) -> Calibration:
        """Of the sitting in which the target was shown."""
        if self.target is None:
            return _stored_axis(session, settings)
        if isinstance(self.target.state, Calibration):
            learned = _stored(self.target.learned_in, settings) if self.target.learned_in else self.target.state
            if missing := [name for name in filter(needs_target, settings.metric) if name not in learned.aimed_metrics]:
                raise NeurobisimError(
                    f"the calibration of the target has nothing for the metric {missing[0]}. Make it again."
                )
            return fitting(learned, session, settings, "target")
        if given := self.target_rest or self.baseline:
            rest = given.signal(session, "baseline")
        elif isinstance(session, Recording) and (own := own_rest(session)):
            rest = own
        else:
            raise rest_is_needed(session.name) if session.stored else missing_baseline(session.name, "--target")
        return rest.calibration(settings, self.target.signal(session, "target"), self.also)


def _stored(session: Recording, settings: Settings) -> Calibration:
    """The one that the live session used or, for other settings, a new one from the same spans."""
    assert session.stored
    try:
        return fitting(Calibration.from_json(session.stored.calibration, session.name), session, settings)
    except NeurobisimError:
        if not (rest := own_rest(session)):
            raise
    return rest.calibration(settings, target_in(session) if aimed_metric(settings) and session.stored.target else None)


def _stored_axis(session: Recording | Header, settings: Settings) -> Calibration:
    metric = aimed_metric(settings)
    if not (isinstance(session, Recording) and Header.of(session).has_target):
        raise NeurobisimError(
            f"{session.name}: the metric {metric} needs a target: 30 s or more of the same person in the state that "
            "they train toward. Pass --target with that recording, or with a calibration or saved session that has one."
        )
    if metric not in (learned := _stored(session, settings)).aimed_metrics:
        raise NeurobisimError(
            f"{session.name}: its target was learned in another sitting, with other settings or channels. Pass the "
            "session in which it was learned as --target, or keep to the stored settings."
        )
    return learned


def fitting(
    calibration: Calibration, session: Recording | Header, settings: Settings, role: str = "baseline"
) -> Calibration:
    """The same, if it can serve this session under these settings."""
    header = Header.of(session)
    require_one_kind([header, Header.of(calibration)])
    columns = columns_of(header, settings)
    keys = {channel_key(header.channels[column]) for column in columns}
    by_name = header.named and calibration.named and settings.channels != ALL_CHANNELS
    strangers = by_name and keys != set(map(channel_key, calibration.channels))
    if cause := calibration.mismatch(settings, 0 if strangers else len(columns)):
        raise NeurobisimError(
            f"{header.name}: the calibration of the {role} {cause}. Make it again with the same settings and "
            f"channels (`neurobisim calibrate`), or pass the recording that it was made from as --{role}."
        )
    return calibration


def resolvers_for(sides: Sequence[int], options: Options, budget: Budget) -> tuple[dict[int, Resolver], list[str]]:
    """For each of these sides of a comparison, with notes. A file that both are given is opened once."""
    opened: dict[int, StateSource | None] = {}

    def baseline(value: Any) -> StateSource | None:
        if id(value) not in opened:
            opened[id(value)] = StateSource.baseline(value, options.reading, budget)
        return opened[id(value)]

    common, target = with_many_days(options["baseline"], options["target"], options) if sides else (None, None)
    given = {side: options.for_side("baseline", side) for side in sides}
    baselines = {side: baseline(common if own is options["baseline"] else own) for side, own in given.items()}
    shared, notes = Resolver.of(None, target, options, budget), []
    if shared.target and not (shared.target.span or shared.target_has_rest):
        if options["baseline"] is not None and not names_a_span(options["baseline"]):
            shared = replace(shared, target_rest=baseline(options["baseline"]))
        elif len(sides) > 1:
            notes.append(
                "The target is learned against each session's own baseline, so a refitted headset counts as part of "
                "it. `neurobisim calibrate REST --target TASK`, on one sitting, is surer."
            )
    return {side: replace(shared, baseline=own) for side, own in baselines.items()}, notes

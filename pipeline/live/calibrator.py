"""A live session's calibration, from what was given beforehand and from its own phases."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace

import numpy as np

from ...devices.boards.stream import StreamInfo
from ...devices.recording import Recording
from ...devices.stored import Stored
from ...models.helpers.errors import NeurobisimError
from ..cells.calibrating.checking import passes_check
from ..cells.calibrating.resolver import Resolver
from ..cells.calibrating.state_signal import MIN_USABLE_S, StateSignal
from ..cells.calibrating.state_source import StateSource
from ..focus.decoders.held_out import FOLDS
from ..focus.decoders.registry import trains_band
from ..focus.decoders.separation import Separation
from ..focus.needs import aimed_metric
from ..focus.scoring import decoders_for
from ..focus.settings import Settings
from ..focus.spectra import Fault, no_brain_in
from ..inputs.channels import Header
from ..inputs.defaults import WITH_REST, served_in_place_of
from ..inputs.options.spans import Span
from ..inputs.protocol import BASELINE, CHECK, TARGET, Phase, baseline_phase
from ..person.kept import KeptCalibration, device_of
from .heard import HeardBlock, as_recording, spans_of
from .training.schedule import GUIDED_S, alternation

AGAIN, BAND, GO_ON = "again", "band", "go"
"""What the wearer may choose after a calibration that failed or is weak."""


@dataclass(frozen=True)
class Keeping:
    """For a named person: the shelf that the target came from, if one did, and where a new one goes."""

    source: KeptCalibration | None
    own: KeptCalibration


class Calibrator:
    """``awaited`` has the roles of the phases still to come. ``calibration`` is whole once there are none."""

    def __init__(
        self, info: StreamInfo, settings: Settings, resolver: Resolver, phases: Sequence[Phase], keeping: Keeping | None
    ) -> None:
        """Everything that was given is checked here, before anyone sits down."""
        self._info, self._board, self.settings = info, Header.of(info), settings
        self._given = replace(resolver, also=() if trains_band(settings.metric) else WITH_REST)
        self.keeping, self._failures = keeping, 0
        self._begin(phases)
        self._stamp = keeping.own.stamp if keeping else None
        board, resolver, awaited = self._board, self._given, self.awaited
        self.calibration = None if awaited else resolver.calibration(board, settings)
        if not awaited or not aimed_metric(settings):
            return
        if resolver.baseline:
            resolver.baseline.signal(board, BASELINE).windows(settings, BASELINE)
        elif resolver.target and not resolver.target_has_rest:
            resolver.target.signal(board, TARGET).windows(settings, TARGET)
        elif TARGET not in awaited:
            resolver.axis(board, settings)

    def _begin(self, phases: Sequence[Phase]) -> None:
        self._phases = [phase for phase in phases if phase.role]
        self.awaited = [str(phase.role) for phase in self._phases]
        self._blocks: list[HeardBlock] = []

    def spans(self, *roles: str) -> list[Span]:
        return spans_of(self._blocks, self._info.sfreq, *roles)

    def take(self, block: HeardBlock) -> None:
        """A phase that is over. Raises, and still awaits it, if too little of it can be used."""
        blocks, sfreq, settings = [*self._blocks, block], self._info.sfreq, self.settings
        heard, resolver = as_recording(blocks, self._info), self._given
        states = {one.role: StateSignal.of(heard, *spans_of(blocks, sfreq, one.role)) for one in blocks}
        latest = StateSignal(states[block.role].blocks[-1:])
        faults = np.concatenate([part.faults for part in latest.batches(settings)])
        usable_s = settings.hop_s * int((faults == Fault.NONE).any(axis=1).sum())
        if 2 * usable_s < settings.hop_s * len(faults) and (found := no_brain_in(faults)):
            raise NeurobisimError(f"It was {found[0]}. {found[1]}")
        if usable_s < min(MIN_USABLE_S, (latest.seconds - settings.window + settings.hop_s) // 2):
            raise NeurobisimError("Check the electrodes.")
        if BASELINE in states:
            resolver = replace(resolver, baseline=StateSource(states[BASELINE]))
        if TARGET in states:
            resolver = replace(resolver, target=StateSource(states[TARGET]))
        if len(self.awaited) == 1:
            self.calibration = resolver.calibration(self._board, settings)
            if (
                self.calibration
                and CHECK in states
                and not passes_check(self.calibration, states[BASELINE], states[CHECK], settings)
            ):
                self.calibration = self.calibration.having_failed_check()
        elif block.role == BASELINE and self.awaited.count(BASELINE) == 1:
            self.calibration = resolver.zero(self._board, settings)
        self._blocks = blocks
        self.awaited.remove(block.role)

    @property
    def separation(self) -> Separation | None:
        """Of a calibration that is whole, if the metric uses a target."""
        return (
            self.calibration.separation_under(self.settings.metric) if self.calibration and not self.awaited else None
        )

    @property
    def has_failed(self) -> bool:
        """Whether cells and feedback would be noise."""
        return bool(self.separation and not self.separation.separates)

    def remarks(self) -> list[str]:
        """What the metrics say of a calibration that is whole."""
        if self.awaited or not self.calibration:
            return []
        return [text for decoder in decoders_for(self.settings, self.calibration) for text in decoder.remarks()]

    def conclude(self) -> tuple[str, str] | None:
        """Keep what was learned under the person's name, and say what was found: in full, and for the wearer.

        None if it has no target.
        """
        if not (found := self.separation):
            return None
        added_up = self._with_earlier_tries()
        if added_up:
            before, after = added_up, ""
        elif self.has_failed:
            self._failures += 1
            before, after = "", "There is no feedback and no score. The EEG is still saved."
            after += " Your next try adds to this one." * bool(self.keeping and not self.keeping.own.file.exists())
        else:
            before = "The calibration fits you and this headset today." if self.spans(CHECK) else ""
            try:
                with self.keeping.own.locked() if self.keeping else nullcontext():
                    after = self._keep(self.keeping) if self.keeping else ""
            except (NeurobisimError, OSError) as error:
                after = f"It could not be kept ({error}). This session holds it: give that as --target."
        found = self.separation or found
        full, plain = str(found).splitlines(), [found.plain_finding, *found.hints * found.separates, found.plain_remedy]
        plain.append(after.replace(f"Saved as {self.keeping.own.file}", "It is kept") if self.keeping else after)
        return " ".join(filter(None, [before, *full, after])), " ".join(filter(None, [before, *plain]))

    def _sitting(self) -> Recording:
        stored = Stored({}).with_blocks(self.spans(BASELINE), self.spans(TARGET, CHECK))
        return replace(as_recording(self._blocks, self._info), stored=stored)

    def _with_earlier_tries(self) -> str:
        """A named person's tries add up until they have a calibration. Says so, if together they give one."""
        assert self.calibration and self.separation
        if not (self.keeping and self.spans(TARGET) and self.separation.alternations >= FOLDS):
            return ""
        shelf = self.keeping.own
        with suppress(NeurobisimError, OSError), shelf.locked():
            if shelf.file.exists() or not (self.has_failed or shelf.folder.exists()):
                return ""
            learned = shelf.with_earlier_tries(self._sitting(), device_of(self._info.board), self.settings)
            if learned and learned.separation and (self.has_failed or learned.separation.score > self.separation.score):
                learned.save(shelf.file)
                self.calibration, self._stamp = self.calibration.aimed_like(learned), shelf.stamp
                return "Together with your earlier tries, this is enough for a calibration, which is kept."
        return ""

    def _keep(self, keeping: Keeping) -> str:
        assert self.calibration and self.separation
        device, shelf = device_of(self._info.board), keeping.own
        if self.spans(TARGET) and not self.separation.confirmed:
            return "It serves this session, and is not kept."
        if not (self.spans(TARGET) or (self.spans(CHECK) and keeping.source == shelf)):
            return ""
        sitting = self._sitting()
        if self.spans(TARGET) and shelf.stamp != self._stamp:
            return f"It serves this session, and is not kept: another session has just written {shelf.file}."
        if self.spans(TARGET):
            shelf.begin(self.calibration, sitting, device)
            self._stamp = shelf.stamp
            return f"Saved as {shelf.file}. Next time, a minute's check is enough."
        shelf.add(sitting, device)
        with suppress(NeurobisimError):  # with one check and no other signal there is too little to learn from
            learned = shelf.relearned(self.settings)
            if learned.separation and learned.separation.confirmed:
                shelf.update(learned)
                if aimed_metric(self.settings) == learned.aimed_metrics[0]:
                    self.calibration = self.calibration.aimed_like(learned)
        self._stamp = shelf.stamp
        return "Today's check is added to what is known of you."

    @property
    def _band_metric(self) -> str | None:
        fits = self.calibration.fits if self.calibration else {}
        return name if (name := served_in_place_of(WITH_REST.prompt, [fits])) in fits else None

    @property
    def _repeats_check(self) -> bool:
        """One failed check may be chance, and is no reason to replace a person's calibration."""
        return bool(self.spans(CHECK)) and self._failures < 2

    def choices(self) -> dict[str, str]:
        """Each with its label. There are some if it has failed, or if a named person's new one is weak."""
        is_weak = bool(self.keeping and self.spans(TARGET) and self.separation and not self.separation.is_clear)
        if not (self.has_failed or is_weak):
            return {}
        again = "Check again" if self._repeats_check else "Calibrate anew" if self.spans(CHECK) else "Try again"
        others = {
            BAND: "Train a plain band (beta over alpha)" if self._band_metric else "",
            GO_ON: "" if self.has_failed else "Go on",
        }
        return {AGAIN: again} | {name: label for name, label in others.items() if label}

    def start_again(self) -> list[Phase]:
        """Forget what was heard, and return the phases to hear."""
        phases = self._phases
        if not (self._repeats_check or (self.spans(TARGET) and self.spans(BASELINE))):
            phases, self._given = alternation(baseline_phase(GUIDED_S, is_guided=True)), Resolver(also=self._given.also)
        self._begin(phases)
        self.calibration = None
        return phases

    def turn_to_band(self) -> None:
        self.settings = self.settings.but(metric=(self._band_metric,))

"""What a processing change is held against: the original's focus on its own scale, and what it rejected."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...devices.recording import Recording
from ...devices.store.guard import check_outputs
from ...models.budget import Budget, Undecided
from ...models.cells import write_trits
from ...models.errors import NeurobisimError
from ...models.files import PathLike
from ..config.metrics import TOWARD
from ..config.options import Options
from ..config.settings import Settings
from ..focus.calibration import MAX_BASELINE_S, Calibration, enough_of
from ..focus.decoders.decoder import narrowed
from ..focus.decoders.registry import metric_class
from ..focus.needs import needs_baseline
from ..focus.scoring import cells_of
from ..focus.spectra import Fault, Floats, Spectra
from ..inputs.cell_facts import CellFacts
from ..inputs.channels import Header, columns_of, cutter_for, matched_by_position
from ..inputs.loading import Input
from ..inputs.parts import positions
from ..inputs.unused import no_effect
from .encoded import Encoding
from .offline import encode
from .recipe import EncodingPlan, plan_all
from .signal import TOLD_BANDS

VERSION = 1
_FEWEST_WINDOWS = 2
_DIGITS = 6
_WHOLE_MAINS_CYCLES_S = 0.1
_UNUSED = ("model", "baseline_a", "baseline_b", "crop_a", "crop_b", "equivalence")


@dataclass(frozen=True, eq=False)
class Original:
    """``faults`` and ``powers`` are those of `Signal`. Ready-made scores have none."""

    input: Input
    encoding: Encoding
    faults: NDArray[np.uint8] | None = None
    powers: Floats | None = None

    @classmethod
    def of(cls, found: Input, plan: EncodingPlan, budget: Budget) -> Original:
        """Of EEG or scores, or as a golden file stored it."""
        if found.facts and found.facts.original:
            return cls._stored(found, found.facts.step_s, found.facts.original)
        session = encode(found, plan, budget, _jumps(found.eeg, plan) if found.eeg else None)
        return cls(found, session, *((session.signal.faults, session.signal.by_channel) if session.signal else ()))

    @property
    def focus(self) -> Floats:
        assert self.encoding.scores is not None
        return self.encoding.scores

    def save(self, path: PathLike) -> None:
        """A `.trits` file that also holds all of this, so that it can stand for the recording."""
        check_outputs([path], kind="trits")
        facts = CellFacts(self.encoding.step_s, self.encoding.cues, original=self.to_json())
        write_trits(path, cells_of(self.focus.round(_DIGITS)), "\n".join(facts.comments("on its own scale")))

    def to_json(self) -> dict[str, Any]:
        def listed(values: Floats) -> list[list[float | None]]:
            return [[v if math.isfinite(v) else None for v in row] for row in values.round(_DIGITS).T.tolist()]

        plan = self.encoding.recipe
        return {
            "version": VERSION,
            "settings": plan.settings.to_json(),
            **plan.to_json(),
            "focus": listed(self.focus),
            "faults": None if self.faults is None else ["".join(map(str, row)) for row in self.faults.T.tolist()],
            "powers": None if self.powers is None else listed(self.powers),
        }

    @classmethod
    def _stored(cls, found: Input, step_s: float, data: dict[str, Any]) -> Original:
        if data.get("version") != VERSION:
            raise NeurobisimError(f"{found.name}: is a golden file of a later release. Upgrade neurobisim.")
        try:
            settings, crop = Settings.stored(data["settings"], found.name), data["crop"]
            calibration = data["calibration"] and Calibration.from_json(data["calibration"], found.name)
            plan = EncodingPlan(settings, crop and (float(crop[0]), crop[1] and float(crop[1])), calibration)
            focus = np.array(data["focus"], np.float64).reshape(len(settings.metric) if calibration else 1, -1).T
            session = Encoding(found.name, cells_of(focus), step_s, plan, focus)
            if not np.array_equal(session.cells, np.asarray(found.content)):
                raise ValueError("its cells were edited")
            if not calibration:
                return cls(found, session)
            faults = np.array([list(map(Fault, map(int, row))) for row in data["faults"]], np.uint8)
            powers = np.array(data["powers"], np.float64).reshape(len(TOLD_BANDS), len(calibration.channels))
            return cls(found, session, faults.reshape(len(calibration.channels), -1).T, powers.T)
        except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
            raise NeurobisimError(f"{found.name}: this golden file is damaged ({error}). Write it again.") from error


def _jumps(recording: Recording, plan: EncodingPlan) -> NDArray[np.uint8]:
    """Faults on both sides of a jump past ``max_ptp`` that falls between two windows, as at a splice.

    Neither window shows it, yet any filter rings there.
    """
    settings, like = plan.settings, plan.calibration.channels if plan.calibration else None
    columns, (start, stop) = (
        columns_of(Header.of(recording, recording.name), settings, like),
        positions(recording, plan.crop),
    )
    cutter = cutter_for(recording, recording.name, settings, columns)
    faults = np.zeros(((stop - start) // cutter.hop, len(columns)), np.uint8)
    span = round(_WHOLE_MAINS_CYCLES_S * recording.sfreq)
    for window in range(1, len(faults) if cutter.hop == cutter.size else 0):
        border = start + window * cutter.hop
        rows = recording.timeline(border - span, border + span)[0][:, columns]
        with np.errstate(invalid="ignore"):
            is_jump = np.abs(rows[:span].mean(axis=0) - rows[span:].mean(axis=0)) > settings.max_ptp
        faults[window - 1 : window + 1, is_jump] = Fault.AMPLITUDE
    return faults


def other_channels(name: str, channels: Sequence[str], after: Recording) -> NeurobisimError:
    return NeurobisimError(
        f"{after.name}: has the EEG channels {', '.join(after.channels[:20])}, but {name} has "
        f"{', '.join(channels[:20])}. If the change is meant to drop some, name the others with --channels."
    )


def plan_for(inputs: list[Input], options: Options, budget: Budget) -> tuple[EncodingPlan, list[str]]:
    """One plan for the original, which comes first, and for what is held against it."""
    before = inputs[0]
    if before.facts and before.facts.original:
        plan = Original.of(before, EncodingPlan(Settings()), budget).encoding.recipe
        if differing := [name for name, value in options.settings.items() if getattr(plan.settings, name) != value]:
            raise NeurobisimError(
                f"{before.name}: was written with another {options.flag(differing[0])}. Write it again."
            )
        return plan, no_effect(options, ("baseline", "target", "crop"), f"{before.name} has its own")
    for found in inputs[:1]:
        if not isinstance(found.content, Recording):
            raise NeurobisimError(f"{found.name}: has no focus to hold within a margin. Give EEG or focus scores.")
    if before.eeg and (after := inputs[-1].eeg) and "channels" not in options.settings:
        own, other = (Header.of(one, one.name) for one in (before.eeg, after))
        if not (own.keys <= other.keys or matched_by_position([own, other])):
            raise other_channels(before.name, own.channels, after)
    is_given = bool(options.given.keys() & {"baseline", "target"})
    # A saved session's own baseline and span would apply to one side only.
    bare = [replace(found, content=replace(found.eeg, stored=None)) if found.eeg else found for found in inputs]
    (plan, *_), notes = plan_all(bare, options, budget, own_scale=not is_given)
    notes += no_effect(options, _UNUSED, "with a margin, both have one scale and span, cell by cell")
    if before.eeg and not is_given:
        plan = replace(plan, calibration=_own_scale(before.eeg, plan), baseline="the whole original")
    return plan, notes


def _own_scale(recording: Recording, plan: EncodingPlan) -> Calibration:
    """Learned from the recording itself, so that all three levels occur. Windows of a long one are spread evenly."""
    settings, (start, stop) = plan.settings, positions(recording, plan.crop)
    if TOWARD in settings.metric:
        raise NeurobisimError(f"the metric {TOWARD} needs a --target.")
    seconds, columns = (stop - start) / recording.sfreq, columns_of(Header.of(recording, recording.name), settings)
    sparse = settings.but(hop=settings.hop_s * max(1, math.ceil(seconds / MAX_BASELINE_S)))
    parts = list(cutter_for(recording, recording.name, sparse, columns).over(recording, start, stop))
    if needs_baseline(settings):
        enough_of(parts, min(seconds, MAX_BASELINE_S), settings, recording.name, "baseline")
    if (usable := sum(int(part.usable.any(axis=1).sum()) for part in parts)) < _FEWEST_WINDOWS:
        raise Undecided(
            f"{recording.name} has {usable} usable windows. `neurobisim inspect` shows which channels fail."
        )
    channels = [recording.channels[column] for column in columns]
    whole = Spectra.joined(parts)
    calibration = Calibration.of(whole, seconds, channels, recording.named, settings, settings.metric)
    fits = {name: narrowed(metric_class(name)(settings, calibration.fits[name]), whole) for name in settings.metric}
    return replace(calibration, fits=calibration.fits | fits)

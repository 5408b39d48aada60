"""What a processing change is held against: the original's focus on its own scale, and what it rejected."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...devices.recording import Recording
from ...models.budget import Budget
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ...models.helpers.words import some
from ...models.sessions.track import Track
from ..focus.calibration import Calibration
from ..focus.scoring import cells_of
from ..focus.spectra import Fault, Floats
from ..inputs.channels import Header, columns_of, cutter_for, matched_by_position
from ..inputs.cropping import positions, span_in
from ..inputs.loading import Input
from ..inputs.options.chosen import Options
from ..inputs.options.settings import SETTINGS, stored_settings
from ..inputs.trits_file import write_track
from ..inputs.unused import no_effect
from .calibrating.own_scale import own_scale
from .calibrating.state_signal import StateSignal
from .encoded import Encoded
from .offline import encode
from .recipe import Recipe, agree_on, recipe_for
from .signal import TOLD_BANDS

VERSION = 1
_DIGITS = 6
_WINDOWS_PER_BATCH = 256
_WHOLE_MAINS_CYCLES_S = 0.1
_UNUSED = ("model", "baseline_a", "baseline_b", "crop_a", "crop_b", "equivalence")


@dataclass(frozen=True, eq=False)
class Original:
    """``faults`` and ``powers`` are those of `Signal`. Ready-made scores have none."""

    input: Input
    encoding: Encoded
    faults: NDArray[np.uint8] | None = None
    powers: Floats | None = None

    @classmethod
    def of(cls, found: Input, recipe: Recipe, budget: Budget) -> Original:
        """Of EEG or scores, or as a golden file stored it."""
        if found.original:
            return cls.stored(found)
        session = encode(found, recipe, budget, _jumps(found.eeg, recipe) if found.eeg else None)
        return cls(found, session, *((session.signal.faults, session.signal.by_channel) if session.signal else ()))

    @property
    def focus(self) -> Floats:
        assert self.encoding.scores is not None
        return self.encoding.scores

    def save(self, path: PathLike) -> None:
        """A `.trits` file that also holds all of this, so that it can stand for the recording."""
        track = Track(cells_of(self.focus.round(_DIGITS)), self.encoding.step_s, self.encoding.cues)
        write_track(path, track, "on its own scale", self.to_json())

    def to_json(self) -> dict[str, Any]:
        def listed(values: Floats) -> list[list[float | None]]:
            return [[v if math.isfinite(v) else None for v in row] for row in values.round(_DIGITS).T.tolist()]

        recipe = self.encoding.recipe
        return {
            "version": VERSION,
            "settings": recipe.settings.to_json(),
            **recipe.to_json(),
            "focus": listed(self.focus),
            "faults": None if self.faults is None else ["".join(map(str, row)) for row in self.faults.T.tolist()],
            "powers": None if self.powers is None else listed(self.powers),
        }

    @classmethod
    def stored(cls, found: Input) -> Original:
        track, data = found.content, found.original or {}
        assert isinstance(track, Track)
        if data.get("version") != VERSION:
            raise NeurobisimError(f"{found.name}: is a golden file of a later release. Upgrade neurobisim.")
        try:
            settings, crop = stored_settings(data["settings"], found.name), data["crop"]
            calibration = data["calibration"] and Calibration.from_json(data["calibration"], found.name)
            recipe = Recipe(settings, crop and (float(crop[0]), crop[1] and float(crop[1])), calibration)
            focus = np.array(data["focus"], np.float64).reshape(len(settings.metric) if calibration else 1, -1).T
            session = Encoded(
                cells_of(focus),
                track.step_s,
                (),
                found.name,
                recipe.crop[0] if recipe.crop else 0.0,
                focus,
                recipe=recipe,
            )
            if not np.array_equal(session.cells, track.cells):
                raise ValueError("its cells were edited")
            if not calibration:
                return cls(found, session)
            faults = np.array([list(map(Fault, map(int, row))) for row in data["faults"]], np.uint8)
            powers = np.array(data["powers"], np.float64).reshape(len(TOLD_BANDS), len(calibration.channels))
            return cls(found, session, faults.reshape(len(calibration.channels), -1).T, powers.T)
        except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
            raise NeurobisimError(f"{found.name}: this golden file is damaged ({error}). Write it again.") from error


def _jumps(recording: Recording, recipe: Recipe) -> NDArray[np.uint8]:
    """Faults on both sides of a jump past ``max_ptp`` that falls between two windows, as at a splice.

    Neither window shows it, yet any filter rings there.
    """
    settings, like = recipe.settings, recipe.calibration.channels if recipe.calibration else None
    columns, (start, stop) = columns_of(Header.of(recording), settings, like), positions(recording, recipe.crop)
    cutter, span = (
        cutter_for(recording, recording.name, settings, columns),
        round(_WHOLE_MAINS_CYCLES_S * recording.sfreq),
    )
    is_jump = np.zeros(((stop - start) // cutter.hop, len(columns)), bool)
    for first in range(0, len(is_jump) - 1 if cutter.hop == cutter.size else 0, _WINDOWS_PER_BATCH):
        last = min(first + _WINDOWS_PER_BATCH + 1, len(is_jump))
        rows = recording.timeline(start + first * cutter.hop, start + last * cutter.hop)[0]
        windows = rows[:, columns].reshape(-1, cutter.hop, len(columns))
        with np.errstate(invalid="ignore"):
            after = np.abs(windows[:-1, -span:].mean(axis=1) - windows[1:, :span].mean(axis=1)) > settings.max_ptp
        is_jump[first : last - 1] |= after
        is_jump[first + 1 : last] |= after
    return np.where(is_jump, Fault.AMPLITUDE, Fault.NONE).astype(np.uint8)


def other_channels(name: str, channels: Sequence[str], after: Recording) -> NeurobisimError:
    return NeurobisimError(
        f"{after.name}: has the EEG channels {some(after.channels, 20)}, but {name} has "
        f"{some(channels, 20)}. If the change is meant to drop some, name the others with --channels."
    )


def original_for(inputs: list[Input], options: Options, budget: Budget) -> tuple[Original, list[str]]:
    """Of the first input, under one recipe that also serves what is held against it. Also returns notes."""
    before = inputs[0]
    if before.original:
        golden = Original.stored(before)
        settings = golden.encoding.recipe.settings
        if differing := [name for name, value in options.among(SETTINGS).items() if getattr(settings, name) != value]:
            raise NeurobisimError(
                f"{before.name}: was written with another {options.flag(differing[0])}. Write it again."
            )
        return golden, no_effect(options, ("baseline", "target", "crop"), f"{before.name} has its own")
    if not isinstance(before.content, Recording):
        raise NeurobisimError(f"{before.name}: has no focus to hold within a margin. Give EEG or focus scores.")
    for recording in filter(None, (found.eeg for found in inputs)):
        recording.require_signal("A margin")
    if before.eeg and (after := inputs[-1].eeg) and "channels" not in options.settings:
        own, other = Header.of(before.eeg), Header.of(after)
        if not (own.keys <= other.keys or matched_by_position([own, other])):
            raise other_channels(before.name, own.channels, after)
    # A saved session's own baseline and span would apply to one side only.
    bare = [replace(found, content=replace(found.eeg, stored=None)) if found.eeg else found for found in inputs]
    agreement, resolvers = agree_on(bare, options, budget)
    if before.eeg and not options.given.keys() & {"baseline", "target"}:
        span = span_in(before.eeg, options["crop"])
        whole = StateSignal.of(before.eeg, span)
        recipe = Recipe(agreement.settings, span, own_scale(whole, agreement.settings), baseline="the whole original")
    else:
        recipe = recipe_for(bare[0], agreement, resolvers[0], options["crop"])
    notes = no_effect(options, _UNUSED, "with a margin, both have one scale and span, cell by cell")
    return Original.of(before, recipe, budget), agreement.notes + notes

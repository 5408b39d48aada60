"""A session as cells, which a model turns into an LTS."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

import numpy as np

from ...devices.recording import Recording
from ...models.budget import Undecided
from ...models.cells import NOTHING, WORDS, filling_level, usable_share
from ...models.lts import LTS
from ...models.sessions.model import Model
from ...models.sessions.track import Caveats, Track
from ..focus.days.profile import mark_of
from ..focus.decoders.decoder import Decoder
from ..focus.scoring import decoders_for
from ..focus.spectra import no_brain_in
from ..inputs.blinding import HIDDEN
from ..inputs.options.settings import DEFAULTS
from .recipe import Recipe
from .signal import Signal

PLENTY_S = 300.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Encoded(Track):
    """A session's cells, with the recipe that made them and what its windows showed."""

    recipe: Recipe = field(repr=False)
    signal: Signal | None = field(default=None, repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)
    recording: Recording | None = field(default=None, repr=False)

    def hidden(self) -> Encoded:
        """With its times and its signal's quality, and nothing of how the person did."""
        return replace(
            self,
            cells=np.full_like(self.cells, NOTHING),
            scores=None if self.scores is None else np.full_like(self.scores, np.nan),
            caveats=Caveats(HIDDEN),
            measure=None,
            signal=self.signal and self.signal.without_powers(),
        )

    @property
    def is_hidden(self) -> bool:
        return self.caveats.doubt == HIDDEN

    @property
    def markers(self) -> set[str]:
        """The names of all that its recording has, also where there are no cells."""
        return {name for _, name in (self.recording.markers if self.recording else self.cues)}

    @property
    def model(self) -> Model:
        return self.recipe.settings.session_model()

    @property
    def spans_days(self) -> bool:
        """Whether it is measured from the person's other days."""
        return bool(self.measure and (self.measure.day_error or self.measure.usual))

    @property
    def has_enough(self) -> bool:
        """Of usable signal. Across days a few minutes tell as much as many, unless more than usual is asked for."""
        share, least = usable_share(self.cells), self.recipe.settings.min_usable
        is_plenty = (
            self.spans_days and least <= DEFAULTS.min_usable and share * len(self.cells) * self.step_s >= PLENTY_S
        )
        return share >= least or (is_plenty and not (self.signal and self.signal.is_mostly_tense))

    @property
    def why_empty(self) -> str:
        """What to say after its name if it has no cells."""
        if self.recording and self.recipe.crop and self.recipe.crop[0] >= self.recording.duration:
            return "ended before its first cell."
        return f"is shorter than one cell of {self.step_s:g} s."

    def lts(self, model: Model | None = None) -> LTS:
        """Raises `Undecided` if the session has too little to stand for anything, or if its levels would mislead."""
        model, settings, share = model or self.model, self.recipe.settings, usable_share(self.cells)
        try:
            if self.is_hidden:
                raise Undecided(HIDDEN)
            if not len(self.cells):
                raise Undecided(self.why_empty)
            if not self.has_enough and self.signal and (found := no_brain_in(self.signal.faults)):
                raise Undecided(f"is no brain's signal for much of its length, but {found[0]}. {found[1]}")
            if not self.has_enough and self.signal and self.signal.is_mostly_tense:
                usual, more = (
                    ("on other days", "") if self.spans_days else ("its rest", ", and a rest from the same sitting")
                )
                raise Undecided(
                    f"has far more power above 30 Hz than {usual}, for most of its length. That is muscle or "
                    f"noise, and cannot be judged. Record with the jaw and brow loose{more}."
                )
            if not self.has_enough:
                raise Undecided(
                    f"has a value in only {math.floor(100 * share)}% of its windows, and --min-usable asks for "
                    f"{settings.min_usable:.0%}. `neurobisim inspect` shows which channels fail."
                )
            if doubt := model.against_judging(self):
                raise Undecided(doubt)
            return model.lts(self)
        except Undecided as reason:
            raise Undecided(f"{self.name} {reason}") from None

    def why_unmatched(self, model: Model | None = None, other: Track | None = None) -> str | None:
        """Why an equal system would not show that another session is the same, if so."""
        model = model or self.model
        reason = model.against_matching_with(self, other) if other else model.against_matching(self)
        return reason and f"{self.name} {reason}"

    def doubts(self) -> list[str]:
        """Why a verdict on it would be `unknown`, if so."""
        doubt = self.model.against_judging(self)
        return [f"{self.name} {doubt}"] if doubt else list(filter(None, [self.why_unmatched()]))

    def warnings(self) -> list[str]:
        """What may mislead."""
        if doubts := self.doubts():
            return doubts
        found = self.recipe.separation
        remarks = [f"{self.name}: {text}" for decoder in self.decoders() for text in decoder.remarks()]
        if self.recording and self.spans_days and self._has_taught(mark_of(self.recording)):
            remarks.append(f"{self.name} is one of the sessions that its calibration is from, and so fits it too well.")
        return remarks + ([f"{found.finding} {found.remedy}"] if found and found.remedy else self._saturation())

    def _has_taught(self, mark: str) -> bool:
        return any(mark in one.fit.get("axis", one.fit).get("taught", ()) for one in self.decoders())

    def decoders(self) -> list[Decoder]:
        """Those that made it, with what they learned. None if it was not made from EEG."""
        return decoders_for(self.recipe.settings, self.recipe.calibration) if self.signal else []

    def _saturation(self) -> list[str]:
        if self.recipe.is_scaled:  # it may be a success
            return []
        if self.scores is None or not (filled := self.filled_by()):
            return []
        remedy = "" if self.recipe.calibration else " --baseline centres the scale on the person."
        return [f"{self.name} is {filled}: the scale is saturated.{remedy}"]

    def filled_by(self) -> str | None:
        """In words, the one level that nearly all cells with a value have, if there is one."""
        if (level := filling_level(self.cells)) is None:
            return None
        return f"{WORDS[level]} in {np.mean(self.cells[self.cells < NOTHING] == level):.0%} of its windows"

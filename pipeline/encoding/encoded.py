"""A session as cells, which a model turns into an LTS."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...devices.recording import Recording
from ...devices.store.guard import check_outputs
from ...models.budget import Undecided
from ...models.cells import NOTHING, WORDS, Cells, to_text, usable_share, write_trits
from ...models.errors import NeurobisimError
from ...models.files import PathLike
from ...models.lts import LTS
from ...models.sessions import MODELS, Session
from ...models.sessions.shares import course_words, shares_words
from ..config.metrics import TOWARD
from ..config.settings import Settings
from ..config.spans import clock
from ..focus.decoders.decoder import Metric
from ..focus.decoders.registry import metric_class
from ..focus.needs import needs_baseline
from ..focus.spectra import Floats
from ..inputs.cell_facts import CellFacts
from ..report.markup import card, strip_html
from .caveats import Caveats
from .recipe import EncodingPlan
from .signal import Signal

if TYPE_CHECKING:
    import polars as pl

_SATURATED = 0.95


@dataclass(frozen=True, eq=False)
class Encoding:
    """A session as cells, one every ``step_s`` seconds. It is what `trits` returns, and an input of `compare`.

    Attributes
    ----------
    trits : str
        A symbol a cell: ``+`` focused, ``0`` neutral, ``-`` unfocused, ``.`` no signal, ``!`` contradiction.
    cells : array of int8
        The same as numbers: -1, 0 and 1, then 2 for ``.`` and 3 for ``!``.
    focus : array of float
        The score behind each cell, NaN for none. ``scores`` has a column for each metric.
    cues : tuple of (float, str)
        The markers, in seconds from the first cell.
    recipe
        The ``settings``, ``crop`` and ``calibration`` that made it.
    """

    name: str
    cells: Cells = field(repr=False)
    step_s: float
    recipe: EncodingPlan = field(repr=False)
    scores: Floats | None = field(default=None, repr=False)
    cues: tuple[tuple[float, str], ...] = field(default=(), repr=False)
    signal: Signal | None = field(default=None, repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)
    caveats: Caveats = field(default=Caveats(), repr=False)
    source: Recording | None = field(default=None, repr=False)

    @property
    def trits(self) -> str:
        return to_text(self.cells)

    @property
    def focus(self) -> Floats:
        """The first metric's score for each cell."""
        return np.full(len(self.cells), np.nan) if self.scores is None else self.scores[:, 0]

    @property
    def session(self) -> Session:
        return Session(self.cells, self.step_s, self.cues)

    def clock_at(self, window: float) -> str:
        """On the recording's own clock, which counts the baseline and all that a crop left out."""
        return clock(self.start_s + window * self.step_s)

    @property
    def start_s(self) -> float:
        return self.recipe.crop[0] if self.recipe.crop else 0.0

    def strip(self) -> str:
        """The cells as HTML."""
        return strip_html(self.cells, self.start_s, self.step_s)

    def _repr_html_(self) -> str:
        course = course_words(self.session, self.recipe.settings)
        return card(f"{self.name}: {course}", self.warnings(), [(shares_words(self.cells), self.strip())])

    @property
    def facts(self) -> CellFacts:
        return CellFacts(self.step_s, self.cues, self.caveats.to_json())

    @property
    def why_empty(self) -> str:
        """What to say after its name if it has no cells."""
        if self.source and self.recipe.crop and self.recipe.crop[0] >= self.source.duration:
            return "ended before its first cell."
        return f"is shorter than one cell of {self.step_s:g} s."

    def focus_at(self, window: int) -> float | None:
        known = self.scores is not None and window < len(self.cells) and math.isfinite(self.scores[window, 0])
        return float(self.scores[window, 0]) if known and self.scores is not None else None

    def lts(self, model: str | None = None) -> LTS:
        """Raises `Undecided` if the session has too little to stand for anything, or if its levels would mislead."""
        settings, share = self.recipe.settings, usable_share(self.cells)
        try:
            if not len(self.cells):
                raise Undecided(self.why_empty)
            if share < settings.min_usable:
                raise Undecided(
                    f"has a value in only {math.floor(100 * share)}% of its windows, and --min-usable asks for "
                    f"{settings.min_usable:.0%}. `neurobisim inspect` shows which channels fail."
                )
            if doubt := self.caveats.against_judging(self.session, settings, model or settings.model):
                raise Undecided(doubt)
            return MODELS[model or settings.model](self.session, settings)
        except Undecided as reason:
            raise Undecided(f"{self.name} {reason}") from None

    def why_unmatched(self, model: str | None = None) -> str | None:
        """Why an equal system would not show that another session is the same, if so."""
        settings = self.recipe.settings
        reason = self.caveats.against_matching(self.session, settings, model or settings.model)
        return reason and f"{self.name} {reason}"

    def doubts(self) -> list[str]:
        """Why a verdict on it would be `unknown`, if so."""
        settings = self.recipe.settings
        doubt = self.caveats.against_judging(self.session, settings, settings.model)
        return [f"{self.name} {doubt}"] if doubt else list(filter(None, [self.why_unmatched()]))

    def warnings(self) -> list[str]:
        """What may mislead."""
        settings, calibration = self.recipe.settings, self.recipe.calibration
        if doubts := self.doubts():
            return doubts
        found = calibration.separation if calibration and TOWARD in settings.metric else None
        remarks = [f"{self.name}: {text}" for metric in self.metrics() for text in metric.remarks()]
        return remarks + ([f"{found.finding} {found.remedy}"] if found and found.remedy else self._saturation())

    def metrics(self) -> list[Metric]:
        """Those that made it, with what they learned. None if it was not made from EEG."""
        settings, fits = self.recipe.settings, self.recipe.calibration.fits if self.recipe.calibration else {}
        return [metric_class(name)(settings, fits.get(name)) for name in settings.metric if self.signal]

    def _saturation(self) -> list[str]:
        settings = self.recipe.settings
        if self.recipe.calibration and (settings.scale != "fixed" or needs_baseline(settings)):  # it may be a success
            return []
        if self.scores is None or not (filled := self.filled_by()):
            return []
        remedy = "" if self.recipe.calibration else " --baseline centres the scale on the person."
        return [f"{self.name} is {filled}: the scale is saturated.{remedy}"]

    def filled_by(self) -> str | None:
        """In words, the one level that nearly all cells with a value have, if there is one."""
        counts = np.bincount(self.cells[self.cells < NOTHING] + 1, minlength=1)
        share = counts.max() / max(1, counts.sum())
        return f"{WORDS[int(counts.argmax()) - 1]} in {share:.0%} of its windows" if share > _SATURATED else None

    def save(self, path: PathLike) -> None:
        """Write a `.trits` file, with the cells' length, the markers and the settings in comments."""
        check_outputs([path], kind="trits")
        if not len(self.cells):
            raise NeurobisimError(f"{self.name}: {self.why_empty}")
        changed = {k: v for k, v in self.recipe.settings.to_json().items() if v != Settings().to_json()[k]}
        hangs = self.caveats.against_judging(self.session, self.recipe.settings, "changes")
        facts = (self if hangs else replace(self, caveats=replace(self.caveats, nudged=()))).facts
        write_trits(path, self.cells, "\n".join(facts.comments(f"settings other than the defaults: {changed}")))

    def table(self, unblind: bool = False) -> pl.DataFrame:
        """A Polars table with a row per window. A double-blind session's feedback is left out unless asked for."""
        from .table import as_frame, window_columns

        return as_frame(window_columns(self, unblind))

    def to_json(self) -> dict[str, Any]:
        def listed(column: Floats) -> list[float | None]:
            return [value if math.isfinite(value) else None for value in column.tolist()]

        metrics = self.recipe.settings.metric
        several = self.scores is not None and self.scores.shape[1] > 1
        return {
            "trits": self.trits,
            "focus": listed(self.focus),
            **(
                {"focus_by_metric": dict(zip(metrics, map(listed, self.scores.T), strict=True))}
                if several and self.scores is not None
                else {}
            ),
            "step_seconds": self.step_s,
            "usable": usable_share(self.cells),
            "channels": list(self.signal.channels) if self.signal else [],
            "settings": self.recipe.settings.to_json(),
            **self.recipe.to_json(),
            "notes": list(self.notes),
            "warnings": self.warnings(),
        }

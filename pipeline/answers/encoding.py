"""What `trits` returns."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...models.budget import Budget, Undecided
from ...models.cells import shares_words, usable_share
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ...models.sessions import MODELS
from ..cells.encoded import Encoded
from ..cells.own_rest import from_own_rest
from ..cells.systems import EncodedInput
from ..focus.spectra import Floats
from ..inputs.blinding import HIDDEN
from ..inputs.loading import Input
from ..inputs.options.chosen import Options
from ..inputs.options.settings import changed_settings
from .effects import course_rows, effect_rows
from .report.markup import card, strip_html
from .why import part_spectra

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False, kw_only=True)
class Encoding(Encoded):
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

    options: Options = field(repr=False)

    @classmethod
    def of(cls, session: Encoded, options: Options) -> Encoding:
        return cls(**vars(session), options=options)

    @cached_property
    def _rested(self) -> Encoded:
        return from_own_rest(self, self.options) if self.cues else self

    def _repr_html_(self) -> str:
        title = f"{self.name}: {self.model.course(self)}"
        strips = [(shares_words(self.cells), strip_html(self))] if self.model.has_focus else []
        return card(title, self.warnings(), strips)

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        """Write a `.trits` file, with the cells' length, the markers and the settings in comments."""
        if not len(self.cells):
            raise NeurobisimError(f"{self.name}: {self.why_empty}")
        if self.is_hidden:
            raise NeurobisimError(f"{self.name}: {HIDDEN}")
        settings = self.recipe.settings
        from ..inputs.trits_file import write_track

        sure = replace(self, caveats=replace(self.caveats, nudged=()))
        hangs = any(
            one.against_judging(self) != one.against_judging(sure) for one in map(settings.session_model, MODELS)
        )
        track = self if hangs else sure
        write_track(
            path,
            replace(track, measure=self.measure if self.model.uses_measure else None),
            f"settings other than the defaults: {changed_settings(settings)}",
            overwrite=overwrite or None,
        )

    @property
    def parts(self) -> list[dict[str, Any]]:
        """A row for each part, as the model `parts` or `usual` finds them. There are none if it cannot be judged."""
        model = self.recipe.settings.session_model("parts") if self.model.has_focus else self.model
        with suppress(Undecided):
            self.lts(model)
            return model.rows([self])
        return []

    @property
    def effects(self) -> list[dict[str, Any]]:
        """Each marked condition's effect against rest, with its interval and its artifacts. See docs/studies.md."""
        return effect_rows(self._rested)

    @property
    def courses(self) -> list[dict[str, Any]]:
        """The mean focus from 10 s before each kind of marker to 30 s after it."""
        return course_rows(self._rested)

    @property
    def bands(self) -> list[dict[str, Any]]:
        """A row for each part, channel and band, with its change from rest. See docs/sessions.md."""
        return [row for part in part_spectra(self._rested) for row in part.rows()]

    def table(self, unblind: bool = False) -> pl.DataFrame:
        """A Polars table with a row per window. A double-blind session's focus is left out unless asked for."""
        from ..cells.table import as_frame, window_columns

        session: Encoded = self
        if unblind and self.is_hidden and self.recording:
            session = EncodedInput.make(Input(self.name, self.recording), self.recipe, Budget()).disclosed(True).session
        return as_frame(window_columns(session, unblind))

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
            **({"parts": self.parts} if self.model.uses_measure else {}),
            **({"effects": self.effects, "courses": self.courses} if self.cues else {}),
            "step_seconds": self.step_s,
            "usable": usable_share(self.cells),
            "channels": list(self.signal.channels) if self.signal else [],
            "settings": self.recipe.settings.to_json(),
            **self.recipe.to_json(),
            "notes": list(self.notes),
            "warnings": self.warnings(),
        }

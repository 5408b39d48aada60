"""A changed signal on the original's scale, and the two systems that ask whether it stays within a margin."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...devices.recording import Recording
from ...models.budget import Budget
from ...models.cells import NOTHING
from ...models.helpers.errors import NeurobisimError
from ...models.sessions.chains import chain
from ...models.sessions.tolerance import allowing, margins_needed, margins_used
from ..focus.calibration import Calibration
from ..focus.scoring import cells_of
from ..focus.settings import Settings
from ..focus.spectra import Fault, Floats
from ..inputs.loading import Input
from .calibrating.resolver import fitting
from .encoded import Encoded
from .mixups import mixup
from .offline import encode
from .original import Original, other_channels
from .systems import EncodedInput

EDGE_S = 1.0
"""A filter has no signal beyond an end or a gap, and pads there as it sees fit."""
_MOST_FREE = 0.4
"""Of the cells with a value. Short recordings and epochs would be left with too little, so they have no free edges."""
_SPILL_S = 4.0
"""How far a high-pass filter spreads a large artifact."""
_LOSSES = (Fault.LOST, Fault.NAN, Fault.RAILED, Fault.FLAT, Fault.AMPLITUDE)
_HEADROOM = 2
"""Times ``max_ptp``. A change may lift a channel just over the limit, but not by a wrong unit."""
_DRIFT = 0.05
"""Of a window."""


@dataclass(frozen=True, eq=False)
class Change:
    """``needed`` is as `margins_needed` gives it, with free cells added for padding at the end."""

    original: Original
    after: Input
    encoding: Encoded
    needed: Floats
    margin: float
    mixup: str | None = None
    """What leaves the changed signal without any value, though it has a focus."""

    @classmethod
    def of(cls, original: Original, after: Input, margin: float, budget: Budget) -> Change:
        """A channel that the original rejected in a window is left out of the changed signal there too."""
        before = original.encoding
        recipe, settings = before.recipe, before.recipe.settings
        if not isinstance(after.content, Recording) or after.content.is_scores != (original.faults is None):
            kind = "focus scores" if original.faults is None else "EEG"
            raise NeurobisimError(f"{after.name}: must be {kind}, as {before.name} is.")
        if recipe.calibration:
            _require_channels(original, after.content, recipe.calibration)
        session = _scored(original, after, budget)
        if abs(session.step_s - before.step_s) * len(before.cells) > _DRIFT * max(settings.window, before.step_s):
            raise NeurobisimError(
                f"a cell of {before.name} lasts {before.step_s:g} s and one of {after.name} {session.step_s:g} s, so "
                "they drift apart. Choose a --window and --hop that are whole samples at both rates."
            )
        padding = math.ceil(EDGE_S / before.step_s)
        needed = margins_needed(original.focus, _at_edges(original))
        signal, fault = session.signal, None
        if (
            signal
            and original.powers is not None
            and (fault := mixup(signal.channels, original.powers, signal.by_channel))
        ):
            scores = np.full_like(np.asarray(session.scores), np.nan)
            session = replace(session, scores=scores, cells=cells_of(scores))
        return cls(original, after, session, np.pad(needed, ((0, padding), (0, 0))), margin, fault)

    @property
    def cells(self) -> NDArray[np.int8]:
        """The changed signal's. Where it ends early, it has no value."""
        missing = max(0, len(self.original.focus) - len(self.encoding.cells))
        return np.pad(self.encoding.cells, (0, missing), constant_values=NOTHING)

    @cached_property
    def used(self) -> Floats:
        return margins_used(self.needed, self.cells)

    @property
    def is_judged(self) -> NDArray[np.bool_]:
        return np.asarray(self.needed.any(axis=1))

    def sides(self) -> list[EncodedInput]:
        """The implementation, then the spec."""
        before, spec = self.original.encoding, allowing(self.needed <= self.margin)
        return [
            EncodedInput(self.after, before.recipe, self.encoding, system=chain(self.cells)),
            EncodedInput(self.original.input, before.recipe, before, system=spec),
        ]


def _require_channels(original: Original, after: Recording, calibration: Calibration) -> None:
    try:
        fitting(calibration, after, original.encoding.recipe.settings)
    except NeurobisimError:
        raise other_channels(original.input.name, calibration.channels, after) from None


def _widened(marks: NDArray[np.bool_], seconds: float, settings: Settings, beyond: bool = False) -> NDArray[np.bool_]:
    """The windows within so many seconds of a marked one. ``beyond`` marks what lies past the ends."""
    reach = math.ceil(seconds / settings.hop_s - 0.05)
    return np.convolve(np.pad(marks, reach, constant_values=beyond), np.ones(2 * reach + 1), "valid") > 0


def _share_per_cell(marks: NDArray[np.bool_], count: int, settings: Settings, beyond: bool) -> Floats:
    block = settings.windows_in(settings.block)
    padded = np.pad(marks, (0, max(0, count * block - len(marks))), constant_values=beyond)
    return np.asarray(padded[: count * block].reshape(count, block).mean(axis=1))


def _scored(original: Original, after: Input, budget: Budget) -> Encoded:
    """A cell has no value if it lost a channel that the original had, however well the others do."""
    recipe, rejected = original.encoding.recipe, original.faults

    def encoded(max_ptp: float) -> Encoded:
        return encode(after, replace(recipe, settings=recipe.settings.but(max_ptp=max_ptp)), budget, rejected)

    session = encoded(_HEADROOM * recipe.settings.max_ptp)
    if rejected is None or session.signal is None or not (count := min(len(rejected), len(session.signal.faults))):
        return replace(session, recipe=recipe)
    signal, rejected = session.signal, rejected[:count]
    is_lost = np.isin(signal.faults[:count], _LOSSES) & (rejected == Fault.NONE)
    is_spill = is_lost & (signal.faults[:count] == Fault.AMPLITUDE)
    if is_spill.any():
        is_spill &= np.column_stack([_widened(own != Fault.NONE, _SPILL_S, recipe.settings) for own in rejected.T])
        session = encoded(math.inf) if is_spill.any() else session
    lacks = _share_per_cell(np.any(is_lost & ~is_spill, axis=1), len(session.cells), recipe.settings, False) > 0
    scores = np.where(lacks[:, None], np.nan, np.asarray(session.scores))
    return replace(session, recipe=recipe, signal=signal, scores=scores, cells=cells_of(scores))


def _at_edges(original: Original) -> NDArray[np.bool_]:
    """The cells of which most windows lie within `EDGE_S` of an end or a gap."""
    settings, count = original.encoding.recipe.settings, len(original.focus)
    if original.faults is None or not count:
        return np.zeros(count, bool)
    is_gap = np.all(np.isin(original.faults, (Fault.LOST, Fault.NAN)), axis=1)
    near = _share_per_cell(_widened(np.asarray(is_gap), EDGE_S, settings, True), count, settings, True) >= 0.5
    has_value = original.encoding.cells != NOTHING
    return near & (np.sum(near & has_value) < _MOST_FREE * has_value.sum())

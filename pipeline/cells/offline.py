"""Encode an input that is whole."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...devices.recording import Recording
from ...models.budget import Budget
from ...models.cells import filling_level
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.phases import undeclared
from ...models.helpers.progress import progress
from ...models.lts import LTS
from ...models.sessions.track import Caveats, Measure, Track
from ..focus.days.profile import DAY_BANDS, band_logs
from ..focus.scoring import Pooler, Scored, cells_of
from ..focus.spectra import Fault, Floats
from ..inputs.cropping import cues_of, positions
from ..inputs.loading import Input
from .coder import Coder
from .encoded import Encoded
from .intruders import Intruders
from .recipe import Recipe
from .signal import TABLE_BANDS, Signal, band_powers


def encode(found: Input, recipe: Recipe, budget: Budget, rejected: NDArray[np.uint8] | None = None) -> Encoded:
    """``rejected`` has faults of each window and channel that count beside the signal's own."""
    content = found.content
    if isinstance(content, LTS):
        raise NeurobisimError(f"{found.name}: is a transition system, which has no cells. Give a recording or .trits.")
    if isinstance(content, Track):
        track = replace(content, name=found.name, step_s=content.step_s if found.is_timed else recipe.settings.step_s)
        return Encoded(**vars(track.cropped(*recipe.crop or (0.0, None))), recipe=recipe, notes=recipe.notes)
    scores, step_s, signal, caveats, measure = (
        _pooled(content, recipe) if content.is_scores else _measured(content, found.name, recipe, budget, rejected)
    )
    start_s, end_s = (position / content.sfreq for position in positions(content, recipe.crop))
    cues = tuple((time - start_s, name) for time, name in cues_of(content) if start_s <= time < end_s)
    cells, start_s = cells_of(scores), recipe.crop[0] if recipe.crop else 0.0
    if signal and not recipe.is_scaled and filling_level(cells):
        caveats = replace(caveats, stuck=signal.shares())
    asides = undeclared(content.asides, recipe.rest_names) & {name.casefold() for _, name in cues}
    caveats = replace(caveats, asides=tuple(sorted(asides)))
    has_focus = recipe.settings.session_model().has_focus
    track = Track(cells, step_s, cues, found.name, start_s, scores if has_focus else None, caveats, measure)
    notes = (*content.notes, *recipe.notes, *(signal.intruders if signal else ()))
    return Encoded(**vars(track), recipe=recipe, signal=signal, notes=notes, recording=content)


def _pooled(table: Recording, recipe: Recipe) -> tuple[Floats, float, None, Caveats, None]:
    """Ready-made scores, of which each row is a window."""
    settings = recipe.settings.but(hop=1 / table.sfreq)
    rows = np.asarray(table.timeline(*positions(table, recipe.crop))[0], np.float64)
    return Pooler(settings, 1).whole(rows), settings.step_s, None, Caveats(), None


def _measured(
    recording: Recording, name: str, recipe: Recipe, budget: Budget, rejected: NDArray[np.uint8] | None
) -> tuple[Floats, float, Signal, Caveats, Measure | None]:
    coder, (first, stop) = (
        Coder(name, recording, recipe.settings, recipe.calibration),
        positions(recording, recipe.crop),
    )
    scores, scored, intruders = [], [], Intruders()
    faults, bands = [np.zeros((0, len(coder.channels)), np.uint8)], [np.zeros((0, len(TABLE_BANDS)))]
    freqs, levels, densities = np.zeros(0), [np.zeros((0, len(coder.channels), len(DAY_BANDS)))], []
    for at in range(first, stop, coder.batch):
        budget.check()
        progress("Encoding %s: %d%%", recording.name, 100 * (at - first) // (stop - first))
        ahead = None if rejected is None else rejected[sum(map(len, faults)) :]
        batch = coder.feed(*recording.timeline(at, min(at + coder.batch, stop)), ahead)
        scores.append(batch.focus)
        if (spectra := batch.spectra) and batch.scored:
            scored.append(batch.scored)
            if (noisy := batch.scored.noisy) is not None:
                spectra = spectra.without(noisy * np.uint8(Fault.AMPLITUDE))
            faults.append(spectra.faults)
            intruders.see(spectra)
            levels.append(band_logs(spectra))
            densities.append(spectra.densities().astype(np.float32))
            bands.append(band_powers(spectra))
            freqs = spectra.freqs
    table, whole = np.concatenate(faults), Scored.joined(scored) if scored else None
    by_window = np.concatenate(densities or [np.zeros((0, 0), np.float32)])
    counts = np.count_nonzero(table == Fault.NONE, axis=1)
    power = counts / max(1, counts.sum()) @ np.nan_to_num(by_window)
    feature, inhibited = (whole.feature, whole.inhibited) if whole else (np.zeros(0), np.full(0, ""))
    signal = Signal(
        coder.channels,
        recording.sfreq,
        table,
        freqs,
        power,
        coder.hop_s,
        np.concatenate(bands),
        feature,
        inhibited,
        np.concatenate(levels),
        by_window,
        intruders.notes(),
    )
    caveats = replace(coder.review(whole) if whole else Caveats(), is_self_centred=recipe.is_self_centred)
    measure = coder.measure(whole, recipe.proper) if whole else None
    measure = measure and replace(measure, rest_names=recipe.rest_names, pools_rounds=recipe.pools_rounds)
    return np.concatenate([*scores, coder.finish()]), coder.step_s, signal, caveats, measure

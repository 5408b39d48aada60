"""Encode an input that is whole."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...devices.recording import Recording
from ...models.budget import Budget
from ...models.cells import Cells
from ...models.errors import NeurobisimError
from ...models.lts import LTS
from ...models.progress import progress
from ..focus.scoring import Pooler, Scored, cells_of
from ..focus.spectra import Fault, Floats
from ..inputs.cell_facts import CellFacts
from ..inputs.loading import Input
from ..inputs.parts import cues_of, positions
from .caveats import Caveats
from .coder import Coder
from .encoded import Encoding
from .recipe import EncodingPlan
from .signal import TABLE_BANDS, TOLD_BANDS, Signal, band_powers


def encode(found: Input, plan: EncodingPlan, budget: Budget, rejected: NDArray[np.uint8] | None = None) -> Encoding:
    """``rejected`` has faults of each window and channel that count beside the signal's own."""
    content = found.content
    if isinstance(content, LTS):
        raise NeurobisimError(f"{found.name}: is a transition system, which has no cells. Give a recording or .trits.")
    if not isinstance(content, Recording):
        return _ready_made(found.name, content, found.facts or CellFacts(plan.settings.step_s), plan)
    scores, step_s, signal, caveats = (
        _pooled(content, plan) if content.is_scores else _measured(content, found.name, plan, budget, rejected)
    )
    start_s, end_s = (position / content.sfreq for position in positions(content, plan.crop))
    cues = tuple((time - start_s, name) for time, name in cues_of(content) if start_s <= time < end_s)
    return Encoding(
        found.name,
        cells_of(scores),
        step_s,
        plan,
        scores,
        cues,
        signal,
        (*content.notes, *plan.notes),
        caveats,
        content,
    )


def _ready_made(name: str, cells: Cells, facts: CellFacts, plan: EncodingPlan) -> Encoding:
    (start, end), step_s = plan.crop or (0.0, None), facts.step_s
    first = round(start / step_s)
    part = slice(first, None if end is None else round(end / step_s))
    within = (cue for cue in facts.cues if start <= cue[0] < (math.inf if end is None else end))
    cues = tuple((max(0.0, time - first * step_s), marker) for time, marker in within)
    caveats = Caveats.from_json(facts.caveats, name) if facts.caveats else Caveats()
    return Encoding(name, cells[part], step_s, plan, cues=cues, notes=plan.notes, caveats=caveats.part(part))


def _pooled(table: Recording, plan: EncodingPlan) -> tuple[Floats, float, None, Caveats]:
    """Ready-made scores, of which each row is a window."""
    settings = plan.settings.but(hop=1 / table.sfreq)
    rows = np.asarray(table.timeline(*positions(table, plan.crop))[0], np.float64)
    return Pooler(settings, 1).whole(rows), settings.step_s, None, Caveats()


def _measured(
    recording: Recording, name: str, plan: EncodingPlan, budget: Budget, rejected: NDArray[np.uint8] | None
) -> tuple[Floats, float, Signal, Caveats]:
    coder, (first, stop) = Coder(name, recording, plan.settings, plan.calibration), positions(recording, plan.crop)
    scores, scored = [], []
    faults, bands = [np.zeros((0, len(coder.channels)), np.uint8)], [np.zeros((0, len(TABLE_BANDS)))]
    freqs, power, logs = np.zeros(0), np.zeros(1), np.zeros((len(coder.channels), len(TOLD_BANDS)))
    for at in range(first, stop, coder.batch):
        budget.check()
        progress("Encoding %s: %d%%", name, 100 * (at - first) // (stop - first))
        ahead = None if rejected is None else rejected[sum(map(len, faults)) :]
        batch = coder.feed(*recording.timeline(at, min(at + coder.batch, stop)), ahead)
        scores.append(batch.focus)
        if (spectra := batch.spectra) and batch.scored:
            scored.append(batch.scored)
            faults.append(spectra.faults)
            logs = logs + np.nansum([spectra.log_power(band) for band in TOLD_BANDS.values()], axis=1).T
            bands.append(band_powers(spectra))
            freqs, power = spectra.freqs, power + 2 * (np.abs(spectra.values) ** 2).sum(axis=(0, 1))
    table, whole = np.concatenate(faults), Scored.joined(scored) if scored else None
    power = power[: len(freqs)] / max(1, int(np.count_nonzero(table == Fault.NONE)))
    counts = np.count_nonzero(table == Fault.NONE, axis=0)[:, None]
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
        logs / np.where(counts, counts, np.nan),
    )
    caveats = replace(coder.review(whole) if whole else Caveats(), is_self_centred=plan.is_self_centred)
    return np.concatenate([*scores, coder.finish()]), coder.step_s, signal, caveats

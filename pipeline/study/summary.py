"""What a study keeps of each session's windows: means for learning, and a row per phase."""

from __future__ import annotations

from itertools import groupby
from typing import Any

import numpy as np

from ...models.cells import hits, time_in_target, usable_share
from ..cells.encoded import Encoded
from ..cells.signal import TABLE_BANDS
from ..cells.table import Columns, cells_in
from ..focus.decoders.coupling import known_mean
from ..focus.spectra import Floats

MEASURES = ("feature", "feature_from_baseline", "time_in_target")
BLOCKS = 8
"""A session's training is cut into this many blocks, whose means are far less dependent than its windows."""
PHASE_MEANS = ("focus", "feature", *TABLE_BANDS, "feedback", "rewarded")


def _mean(values: Floats) -> float | None:
    mean = float(known_mean(values, axis=0))
    return mean if np.isfinite(mean) else None


def training_means(session: Encoded, columns: Columns) -> dict[str, Any]:
    """For each measure, its ``mean`` over the windows of training, and each block's mean as (minutes, value)."""
    centre = next((metric.fit.get("centre") for metric in session.decoders()), None)
    measures = (
        columns["feature"],
        columns["feature"] - (centre if isinstance(centre, float) else np.nan),
        hits(cells := cells_in(columns)),
    )
    found = {}
    for name, values in zip(MEASURES, measures, strict=True):
        rows = np.flatnonzero(columns["training"] & np.isfinite(values))
        blocks = np.array_split(rows, BLOCKS) if len(rows) >= 2 * BLOCKS else []
        points = [(float(columns["seconds"][block].mean()) / 60, float(values[block].mean())) for block in blocks]
        found[name] = {"mean": _mean(values[rows]), "windows": len(rows), "blocks": points}
    found["time_in_target"]["mean"] = time_in_target(cells[columns["training"]])
    return found | {"has_own_target": session.recipe.has_own_target}


def phase_rows(columns: Columns, hop_s: float) -> list[dict[str, Any]]:
    """A phase that comes again gets a row each time."""
    rows, first, cells = [], 0, cells_in(columns)
    is_hidden = "" in columns["cell"][:1]
    for (name, training), run in groupby(zip(columns["phase"], columns["training"], strict=True)):
        own = slice(first, first := first + len(list(run)))
        rows.append(
            {
                "phase": str(name),
                "training": bool(training),
                "session_seconds": float(columns["session_seconds"][own.start]),
                "duration": (own.stop - own.start) * hop_s,
                "usable": float(np.mean(columns["rejected"][own] == "")) if is_hidden else usable_share(cells[own]),
                "time_in_target": time_in_target(cells[own]),
                **{key: _mean(columns[key][own]) for key in PHASE_MEANS},
            }
        )
    return rows

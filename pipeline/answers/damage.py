"""How much a processing change broke, where, and why. These figures stand beside the verdict."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...devices.recording import Recording
from ...models.cells import NOTHING, runs
from ...models.helpers.words import clock, some
from ..cells.changed import Change
from ..cells.signal import TOLD_BANDS
from ..focus.spectra import NO_BRAIN, Fault, Floats
from ..inputs.channels import Header, columns_of, cutter_for

_SAMPLED_WINDOWS = 60
_NOTABLE = math.log(1.1)
_LAGS = 10
_FAULTS = {
    Fault.LOST: "missing or dropped",
    Fault.NAN: "NaN, which filters spread",
    Fault.RAILED: "railed",
    Fault.FLAT: "flat, or far too small",
    Fault.AMPLITUDE: "far too large",
    Fault.MUSCLE: "rejected as muscle",
} | {fault: what for fault, (what, _) in NO_BRAIN.items()}


def damage(change: Change) -> dict[str, Any]:
    before, used = change.original.encoding, change.used
    is_broken, count = used > change.margin, len(before.cells)
    broken = np.flatnonzero(is_broken)
    starts, lengths = runs(is_broken.astype(np.int8))
    judged = int(change.is_judged.sum()) + max(0, len(used) - len(change.needed))
    within = broken[broken < min(count, len(change.encoding.cells))]
    moved = change.encoding.focus[within] - before.focus[within]
    most = float(used.max(initial=0))
    return {
        "margin": change.margin,
        "cells": count,
        "judged": judged,
        "broken": len(broken),
        "share": len(broken) / max(1, judged),
        "spans": [
            [before.start_s + start * before.step_s, before.start_s + (start + length) * before.step_s]
            for start, length in zip(starts.tolist(), lengths.tolist(), strict=True)
            if is_broken[start]
        ],
        "rose": int(np.sum(moved > 0)),
        "fell": int(np.sum(moved < 0)),
        "lost": int(np.sum(change.cells[broken] == NOTHING)),
        "lost_because": change.mixup or _why_lost(change, within[np.isnan(moved)]),
        "bands": _bands(change, within[~np.isnan(moved)]),
        "least_margin": math.ceil(1000 * most) / 1000 if math.isfinite(most) else None,
        "longer_by_seconds": (len(change.encoding.cells) - count) * before.step_s,
        "late_by_seconds": _lag(change) * before.step_s,
    }


def _first_windows(change: Change, cells: NDArray[np.intp]) -> NDArray[np.intp]:
    settings = change.encoding.recipe.settings
    return cells * settings.windows_in(settings.block)


def _why_lost(change: Change, cells: NDArray[np.intp]) -> str | None:
    signal, faults = change.encoding.signal, change.original.faults
    if signal is None or faults is None:
        return None
    windows = _first_windows(change, cells)
    own = np.where(faults[windows] == Fault.NONE, signal.faults[windows], Fault.NONE)
    if not own.any():
        return None
    names = [name for name, column in zip(signal.channels, own.T, strict=True) if column.any()]
    who = "the signal" if len(names) == len(signal.channels) else some(names)
    return f"{who}: {_FAULTS[Fault(int(np.bincount(own[own > 0]).argmax()))]}"


def _lag(change: Change) -> int:
    """By how many cells the changed signal is late, if undoing that removes most of the difference in focus."""
    before, after = change.original.encoding.focus, change.encoding.focus

    def difference(lag: int) -> float:
        at = np.arange(max(0, lag), min(len(after), len(before) + lag))
        sizes = np.abs(after[at] - before[at - lag])
        return float(np.median(sizes[np.isfinite(sizes)])) if np.isfinite(sizes).any() else math.inf

    reach = min(_LAGS, len(before) // 5)
    best = min(range(-reach, reach + 1), key=difference)
    return best if difference(best) < 0.1 * difference(0) < math.inf else 0


def _powers(recording: Recording, change: Change, windows: NDArray[np.intp]) -> Floats:
    """Log power by window, channel and band."""
    recipe, found = change.encoding.recipe, []
    like = recipe.calibration.channels if recipe.calibration else None
    columns = columns_of(Header.of(recording), recipe.settings, like)
    for window in windows.tolist():
        cutter = cutter_for(recording, recording.name, recipe.settings, columns)
        start = round(change.encoding.start_s * recording.sfreq) + window * cutter.hop
        spectra = next(cutter.over(recording, start, start + cutter.size))
        found.append(np.stack([spectra.log_power(band)[0] for band in TOLD_BANDS.values()], axis=-1))
    return np.array(found)


def _bands(change: Change, cells: NDArray[np.intp]) -> list[dict[str, Any]]:
    """Each band whose power moved in some channels: in the broken cells or, against a golden file, overall."""
    signal, before, after = change.encoding.signal, change.original.input.eeg, change.after.eeg
    if not (signal and after and len(cells)) or change.original.powers is None:
        return []
    moves = signal.by_channel - change.original.powers
    if before:
        windows = _first_windows(change, cells[:: math.ceil(len(cells) / _SAMPLED_WINDOWS)])
        each = _powers(after, change, windows) - _powers(before, change, windows)
        moves = np.nansum(each, axis=0) / np.maximum(np.isfinite(each).sum(axis=0), 1)
    found = []
    for band, column in zip(TOLD_BANDS, np.nan_to_num(moves).T, strict=True):
        for sign in (1, -1):
            if order := [at for at in np.argsort(-sign * column).tolist() if sign * column[at] > _NOTABLE]:
                channels = {signal.channels[at]: round(math.exp(column[at]), 4) for at in order}
                found.append({"band": band, "ratio": math.exp(column[order].mean()), "channels": channels})
    return sorted(found, key=lambda one: -abs(math.log(one["ratio"])) * len(one["channels"]))


def damage_lines(found: dict[str, Any], n_channels: int) -> Iterator[str]:
    yield "  Where:     " + some([f"{clock(start)}-{clock(end)}" for start, end in found["spans"]])
    ways = [f"{way} in {found[way]:,}" for way in ("rose", "fell") if found[way]]
    why = f" ({found['lost_because']})" if found["lost_because"] else ""
    if found["lost"]:
        ways.append(f"has no value in {found['lost']:,}{why}")
    if ways:
        yield f"  Direction: focus {', '.join(ways)}"
    if lag := found["late_by_seconds"]:
        yield f"  Cause:     the changed signal is {abs(lag):g} s {'late' if lag > 0 else 'early'}"
    for one in () if lag else found["bands"][:3]:
        names, ratio = list(one["channels"]), one["ratio"]
        where = f"every channel, most at {names[0]}" if len(names) == n_channels > 1 else some(names)
        yield f"  Power:     {one['band']} {'rose' if ratio > 1 else 'fell'} to {ratio:.3g} times, at {where}"
    if abs(longer := found["longer_by_seconds"]) > 1:
        yield f"  Length:    the changed signal is {abs(longer):g} s {'longer' if longer > 0 else 'shorter'}"
    least = found["least_margin"]
    yield f"  Margin:    {'none would pass' if least is None else f'the least that would pass is {least:g}'}"

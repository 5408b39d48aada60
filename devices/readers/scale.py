"""From a signal's unit, stated or not, to microvolts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...models.helpers.errors import NeurobisimError
from ..recording import Recording, Samples
from .options import ReadOptions
from .units import is_counts, microvolts_per

_NOT_VOLTS_UV = 3e5
"""No EEG swings this much from second to second, so such data is microvolts under the name of volts."""
MISLABELLED = "are a million times too large for EEG: microvolts stored as volts is assumed."
_NOT_MICROVOLTS = 200
"""Whole numbers that swing this much in a usual second are an amplifier's counts."""


def first_seconds(samples: Samples, sfreq: float) -> Samples:
    """The first minutes as (seconds, samples, channels)."""
    size = max(1, min(len(samples), round(sfreq)))
    return samples[: min(len(samples) // size, 300) * size].reshape(-1, size, samples.shape[1])


def are_whole(samples: Samples) -> bool:
    head = samples[:2000][np.isfinite(samples[:2000])]
    return bool(np.all(head == np.round(head)))


def _swings(samples: Samples, sfreq: float) -> NDArray[np.float64]:
    with np.errstate(invalid="ignore", over="ignore"):
        return np.array(first_seconds(samples, sfreq).swapaxes(1, 2), np.float64, order="C").std(axis=2)


def _typical(swings: NDArray[np.float64]) -> float:
    """The median standard deviation of a second of a channel that is not flat."""
    return float(np.median(swings[swings > 0])) if np.any(swings > 0) else 0.0


def to_microvolts(name: str, samples: Samples, sfreq: float, units: Sequence[str], options: ReadOptions) -> list[str]:
    """Scale in place. Returns notes of what was assumed."""
    factors, notes = microvolt_factors(name, samples, sfreq, units, options)
    if np.any(factors != 1):
        with np.errstate(over="ignore"):
            samples *= factors
    return notes


def microvolt_factors(
    name: str, samples: Samples, sfreq: float, units: Sequence[str], options: ReadOptions
) -> tuple[NDArray[np.float64], list[str]]:
    """For each channel, given the unit that the source states for it. The user's unit wins. Also returns notes."""
    stated, notes = list(map(microvolts_per, units)), list[str]()
    if given := options.unit and microvolts_per(options.unit):
        overridden = dict.fromkeys(unit for unit, own in zip(units, stated, strict=True) if own not in (None, given))
        return np.full(len(units), given), [overriding(options.unit, unit) for unit in list(overridden)[:1]]
    unstated, unit = [index for index, factor in enumerate(stated) if factor is None], "uV"
    if unstated:
        part = samples if len(unstated) == len(stated) else samples[:, unstated]
        swing, is_whole = _typical(_swings(part, sfreq)), are_whole(part)
        if any(map(is_counts, units)) or (is_whole and swing > _NOT_MICROVOLTS):
            raise NeurobisimError(
                f"{name}: its values are raw counts of an amplifier, which swing by {swing:,.0f}, and not microvolts. "
                "Give the size of one count, such as --unit 0.195uV (a Cyton's is 0.02235uV)."
            )
        unit = "V" if 0 < swing < 1e-3 else "mV" if 0 < swing < 0.2 else "uV"
        doubt = " They are whole numbers: if they are counts, give the size of one." if is_whole and swing > 0 else ""
        notes.append(f"It states no unit; {unit} is assumed from the size of the values (--unit overrides).{doubt}")
    factors = np.array([factor or microvolts_per(unit) for factor in stated], np.float64)
    if not unstated and (too_large := _mislabelled(_swings(samples, sfreq) * factors)).any():
        factors[too_large] *= 1e-6
        which = "The values" if too_large.all() else f"The values of {too_large.sum()} channels"
        notes.append(f"{which} {MISLABELLED}")
    return factors, notes


def overriding(given: str | None, stated: str) -> str:
    return f"Its values are taken to be in {given} (--unit), and not in {stated} as it says."


def in_unit(recording: Recording, unit: str | None) -> Recording:
    """Of a format that is in microvolts as a rule."""
    if not unit or (factor := microvolts_per(unit) or 1) == 1 or recording.is_scores or not recording.has_signal:
        return recording
    rails = (*recording.rails, *(rail * factor for rail in recording.rails))
    notes = (*recording.notes, overriding(unit, "uV"))
    return replace(recording, samples=recording.samples * np.float32(factor), rails=rails, notes=notes)


def _mislabelled(swings: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The channels that hold microvolts as volts. Flat and quiet ones go with the majority."""
    mostly = _typical(swings) > _NOT_VOLTS_UV
    each = np.array([_typical(column) for column in swings.T])
    return (each > _NOT_VOLTS_UV / 100) | (each == 0) if mostly else each > 3 * _NOT_VOLTS_UV

"""What lies behind a level: each part's spectrum, its bands by channel against rest, and which carry a difference."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...devices.channels import channel_key
from ...models.budget import Undecided
from ...models.sessions.parts.conditions import SETTLING_S, Blocks, has_enough, marked_blocks
from ...models.sessions.parts.reading import pooled_measure
from ...models.sessions.parts.table import nth_part
from ...models.sessions.parts.words import listed
from ..cells.encoded import Encoded
from ..cells.signal import Signal
from ..focus.days.profile import DAY_BANDS
from ..focus.decoders.coupling import as_json, known_mean
from ..focus.decoders.decoder import known_median
from ..focus.spectra import Floats

Row = dict[str, Any]
DECIBELS = 10 / np.log(10)
"""In a natural log of power."""
_SHOWN_CHANNELS, _LEAST_CHANGE = 3, np.log(1.1)


@dataclass(frozen=True, eq=False)
class PartSpectrum:
    """``levels`` and ``rest_levels`` are mean logs by channel and band. The latter are NaN where there is no rest."""

    part: str
    condition: str
    seconds: float
    channels: tuple[str, ...]
    named: bool
    levels: np.ndarray
    rest_levels: np.ndarray
    freqs: np.ndarray
    power: np.ndarray
    rest_power: np.ndarray
    """It is empty if it is not known."""
    alpha_peak: float | None

    @property
    def changes(self) -> Floats:
        return np.asarray(self.levels - self.rest_levels)

    def without_rest(self) -> PartSpectrum:
        return replace(self, rest_levels=np.full_like(self.levels, np.nan), rest_power=np.zeros(0))

    def rows(self) -> list[Row]:
        """One for each channel and band, with its power in microvolts squared."""
        figures = np.stack([np.exp(self.levels), np.exp(self.rest_levels), DECIBELS * self.changes], axis=2).round(4)
        return [
            {"part": self.part, "channel": channel, "band": band}
            | dict(zip(("power", "rest_power", "change_db"), as_json(own), strict=True))
            | {"alpha_peak": self.alpha_peak}
            for channel, of_channel in zip(self.channels, figures, strict=True)
            for band, own in zip(DAY_BANDS, of_channel, strict=True)
        ]


def _windows(signal: Signal, blocks: Blocks, settling_s: float) -> np.ndarray:
    edges = ((round((start + settling_s) / signal.hop_s), round(stop / signal.hop_s)) for start, stop in blocks)
    return np.concatenate([np.arange(len(signal.levels))[start:stop] for start, stop in edges])


def _rest_of(session: Encoded, signal: Signal, levels: Floats) -> tuple[Floats, Floats]:
    """Its marked rests or else its baseline. Other days tell nothing of today's gain, so that is taken out."""
    rests, _ = marked_blocks(session, session.measure.rest_names if session.measure else ())
    if rests and has_enough(pooled_measure(session), rests):
        windows = _windows(signal, rests, SETTLING_S)
        return known_mean(signal.levels[windows], axis=0), known_mean(signal.densities[windows].astype(float), axis=0)
    calibration = session.recipe.calibration
    if not calibration or (rest := calibration.rest_levels(session.recipe.settings.metric[0])) is None:
        return np.full_like(levels, np.nan), np.zeros(0)
    if session.spans_days:
        return rest + known_median((levels - rest).ravel()), np.zeros(0)
    return rest, calibration.rest_power[: len(signal.freqs)]


def _spectrum(session: Encoded, name: str, row: Row) -> PartSpectrum:
    """``row`` is of the table of parts."""
    assert session.signal and session.recording
    signal, condition = session.signal, row.get("condition", "")
    blocks = [(start - session.start_s, stop - session.start_s) for start, stop in row["spans"]]
    windows = _windows(signal, blocks, SETTLING_S * bool(condition))
    levels, power = (known_mean(one[windows].astype(float), axis=0) for one in (signal.levels, signal.densities))
    rest_levels, rest_power = _rest_of(session, signal, levels)
    head = name, condition, len(windows) * signal.hop_s, signal.channels, session.recording.named
    return PartSpectrum(*head, levels, rest_levels, signal.freqs, power, rest_power, signal.peak_of(power))


def part_spectra(session: Encoded) -> list[PartSpectrum]:
    """For each part. A session that has none is one."""
    if not (session.signal and session.recording and np.isfinite(session.signal.levels).any()):
        return []
    model = session.recipe.settings.session_model("parts") if session.model.has_focus else session.model
    rows: list[Row] = []
    with suppress(Undecided):
        if session.model.uses_measure or marked_blocks(session, ())[1]:
            rows = model.rows([session])
    whole = {
        "part": nth_part(0, 1),
        "spans": [[session.start_s, session.start_s + len(session.cells) * session.step_s]],
    }
    return [_spectrum(session, row["part"], row) for row in rows or [whole] * bool(len(session.cells))]


def _weights(session: Encoded, follows_focus: bool) -> Floats:
    """By channel and band: what a change of 1 says, going by how it varies with the session's own measure."""
    assert session.signal
    centred = session.signal.levels - known_mean(session.signal.levels, axis=0)
    variances = np.maximum(known_mean(centred**2, axis=0), 1e-4)
    if not (follows_focus and session.measure):
        return np.asarray(1 / np.sqrt(variances))
    values = session.measure.values - known_mean(session.measure.values, axis=0)
    return np.asarray(known_mean(centred * values[:, None, None], axis=0) / variances)


def carrier_words(pair: Sequence[Encoded], rows: Sequence[Row]) -> str:
    """A sentence on the band and channels behind the largest difference among these parts, which stand side by side."""
    rows = [row for row in rows if row.get("difference")]
    if not (rows and all(one.signal and one.recording for one in pair)):
        return ""
    row = max(rows, key=lambda row: (row["a"]["level"] != row["b"]["level"], abs(row["difference"]["focus"])))
    a, b = (_spectrum(session, row["part"], row[side]) for session, side in zip(pair, "ab", strict=True))
    keys = [list(map(channel_key, one.channels)) for one in (a, b)]
    order = list(map(keys[1].index, keys[0])) if sorted(keys[0]) == sorted(keys[1]) else list(range(len(keys[1])))
    if len(order) != len(a.channels):
        return ""
    has_rests = all(np.isfinite(one.changes).any() for one in (a, b))
    first, second = (a.changes, b.changes[order]) if has_rests else (a.levels, b.levels[order])
    lead = row["difference"]["focus"]
    follows_focus = abs(lead) > 1 or row["a"]["level"] != row["b"]["level"]
    scores = np.nan_to_num(
        (first - second) * (_weights(pair[0], follows_focus) + _weights(pair[1], follows_focus)[order])
    )
    scores = np.maximum(scores * np.sign(lead), 0) if follows_focus else np.abs(scores)
    band = int(scores.sum(axis=0).argmax())
    carrying = [at for at in np.argsort(-scores[:, band]).tolist() if scores[at, band] > scores[:, band].max() / 2]
    mine, theirs = (one[carrying, band].mean() if carrying else 0.0 for one in (first, second))
    if abs(mine - theirs) < _LEAST_CHANGE:
        return ""
    names = [a.channels[at] for at in carrying[:_SHOWN_CHANNELS]]
    where = f"at {listed(names)}" if len(carrying) == len(names) else f"on {len(carrying)} of {len(order)} channels"
    how = (
        f"A had {np.exp(mine):.2g} times its power at rest, and B {np.exp(theirs):.2g} times"
        if has_rests
        else f"A had {np.exp(mine - theirs):.2g} times the power of B"
    )
    return f"The difference lies most in {DAY_BANDS[band]} {where}, where {how}."

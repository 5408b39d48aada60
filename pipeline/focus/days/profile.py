"""All that a calibration from many days needs of one session: a few hundred numbers."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise

import numpy as np

from ....devices.recording import APP_BANDS, Recording, local_date, local_time
from ..decoders.coupling import as_json, known_mean
from ..spectra import Floats, Spectra

DAY_BANDS = tuple(APP_BANDS)
"""The bands that an app's export has too."""
MOST_PIECES, SHORTEST_PIECE_S = 10, 15.0
LEAST_SHARE = 0.2
"""An electrode that is usable for less of a session is left out of it."""


def band_logs(spectra: Spectra) -> Floats:
    """(windows, channels, `DAY_BANDS`), NaN for a rejected channel."""
    return spectra.log_powers(list(APP_BANDS.values()))


@dataclass(frozen=True)
class Profile:
    """``pieces`` has the mean of `band_logs` in each of up to ten equal pieces of the session."""

    started: str | None
    seconds: float
    channels: tuple[str, ...]
    named: bool
    has_signal: bool
    pieces: list[list[list[float | None]]]
    mark: str
    """As `mark_of` gives it."""

    @property
    def levels(self) -> Floats:
        return np.array(self.pieces, float)

    @property
    def means(self) -> Floats:
        return known_mean(self.levels, axis=0)

    def on(self, columns: Sequence[int]) -> Profile:
        channels = tuple(self.channels[column] for column in columns)
        return replace(self, channels=channels, pieces=as_json(self.levels[:, list(columns)]))


def mark_of(recording: Recording) -> str:
    """By which a session is known again, so that its user can be told that it taught its own calibration."""
    some_rows = recording.samples[:: max(1, recording.n_samples // 64)]
    return hashlib.sha256(np.nan_to_num(some_rows).round(1).tobytes()).hexdigest()[:8]


def pieces_of(batches: Iterable[Spectra], hop_s: float) -> list[list[list[float | None]]] | None:
    """None if no electrode has enough usable signal."""
    logs = np.concatenate([*map(band_logs, batches)] or [np.zeros((0, 0, len(DAY_BANDS)))])
    is_heard = np.isfinite(logs).sum(axis=0) >= max(LEAST_SHARE * len(logs), SHORTEST_PIECE_S / hop_s)
    if not is_heard.any():
        return None
    count = int(np.clip(len(logs) * hop_s // SHORTEST_PIECE_S, 2, MOST_PIECES))
    pieces = [known_mean(piece, axis=0, least=LEAST_SHARE * len(piece)) for piece in np.array_split(logs, count)]
    return as_json(np.where(is_heard, pieces, np.nan))


def dates_of(profiles: Sequence[Profile]) -> list[str] | None:
    """None unless all have one. Recordings that would overlap in time bear the date on which they were written."""
    starts = [one.started for one in profiles if local_time(one.started)]
    if len(starts) < len(profiles):
        return None
    times = sorted((datetime.fromisoformat(one.started or "").timestamp(), one.seconds) for one in profiles)
    overlaps = sum(later + 1 < start + seconds / 2 for (start, seconds), (later, _) in pairwise(times))
    dates = list(map(local_date, starts))
    return None if len(set(dates)) == 1 and overlaps else dates


def day_numbers(profiles: Sequence[Profile]) -> list[int]:
    """Without dates, each is taken to be a day after the one before it."""
    dates = dates_of(profiles)
    return [datetime.fromisoformat(date).toordinal() for date in dates] if dates else list(range(len(profiles)))

"""The last few seconds of signal, for the page's traces and band powers. The loop only appends to it."""

from __future__ import annotations

from collections import deque
from typing import Any

import numpy as np

from ....devices.boards.stream import StreamInfo
from ....devices.recording import Samples
from ...cells.signal import TABLE_BANDS, band_powers
from ...focus.spectra import analyse
from ...focus.windows import TOP_HZ

_SECONDS, _POINTS_PER_S, _MOST_CHANNELS = 4, 50, 16
_SHOWN_BANDS = ("theta", "alpha", "beta", "gamma")


class Monitor:
    def __init__(self, info: StreamInfo, max_ptp: float) -> None:
        self._info, self._max_ptp, self._size = info, max_ptp, round(_SECONDS * info.sfreq)
        self._chunks: deque[Samples] = deque()
        self._count = 0

    def add(self, samples: Samples) -> None:
        self._chunks.append(samples)
        self._count += len(samples)
        while self._count - len(self._chunks[0]) >= self._size:
            self._count -= len(self._chunks.popleft())

    def snapshot(self) -> dict[str, Any]:
        """Worked out in the thread that asks. Means over 20 ms, which also take most mains hum out of the picture."""
        chunks, info = list(self._chunks), self._info
        rows = np.concatenate(chunks)[-self._size :, :_MOST_CHANNELS] if chunks else np.zeros((0, 0))
        second, step = round(info.sfreq), max(1, round(info.sfreq / _POINTS_PER_S))
        if len(rows) < second:
            return {"traces": [], "bands": {}}
        spectra = analyse(
            rows[-second:].T[None], np.zeros((1, second), bool), info.sfreq, info.rails, self._max_ptp, TOP_HZ
        )
        powers = dict(zip(TABLE_BANDS, band_powers(spectra)[0].tolist(), strict=True))
        points = (
            np.nan_to_num(rows[len(rows) % step :], posinf=0, neginf=0)
            .reshape(-1, step, rows.shape[1])
            .mean(axis=1, dtype=float)
        )
        points = np.round(points - np.median(points, axis=0), 1)
        return {
            "traces": [
                {"name": name, "values": own} for name, own in zip(info.channels, points.T.tolist(), strict=False)
            ],
            "bands": {name: powers[name] for name in _SHOWN_BANDS if np.isfinite(powers[name])},
        }

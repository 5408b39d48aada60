"""Notes on what the screen found in a session."""

from __future__ import annotations

from collections import Counter

import numpy as np

from ..focus.spectra import NO_BRAIN, Fault, Spectra

_LEAST_SHARE, _LEAST_WINDOWS = 0.1, 10
_LEAST_COVERED = 0.4
"""Clean signal has a spike covered in up to a quarter of its windows."""


class Intruders:
    def __init__(self) -> None:
        self._windows = self._covered = 0
        self._tones, self._faults = Counter[float](), Counter[Fault]()

    def see(self, spectra: Spectra) -> None:
        if spectra.tone_hz is None or spectra.is_covered is None:
            return
        is_kept = spectra.usable.any(axis=1)
        self._windows += len(spectra.faults)
        self._covered += int(np.count_nonzero(spectra.is_covered & is_kept))
        self._tones.update(np.round(spectra.tone_hz[np.isfinite(spectra.tone_hz) & is_kept]).tolist())
        self._faults.update({fault: int((spectra.faults == fault).any(axis=1).sum()) for fault in NO_BRAIN})

    def notes(self) -> tuple[str, ...]:
        least, found = max(_LEAST_WINDOWS, _LEAST_SHARE * self._windows), []
        for fault, count in self._faults.items():
            if count >= least:
                what, remedy = NO_BRAIN[fault]
                found.append(f"{count / self._windows:.0%} of its windows have no value, being {what}. {remedy}")
        if self._tones.total() >= least:
            hertz, share = self._tones.most_common(1)[0][0], self._tones.total() / self._windows
            found.append(f"A steady tone near {hertz:g} Hz was taken out of {share:.0%} of its windows.")
        if self._covered >= max(2 * least, _LEAST_COVERED * self._windows):
            share = self._covered / self._windows
            found.append(f"Spikes, such as a heartbeat's, were taken out of {share:.0%} of its windows.")
        return tuple(found)

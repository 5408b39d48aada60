"""The BDF files of OpenBCI's GUI, of which versions 5 and 6 state the wrong scale.

Up to version 4 it stored the amplifier's counts. Since then it stores whole microvolts under the same header, so
a reader gets values 44.7 times too small (535 times for a Ganglion). Only the values tell the two apart.
"""

from __future__ import annotations

import re

import numpy as np

from ..recording import Samples
from .edf_header import EdfHeader
from .scale import first_seconds

_TOP_COUNT = 2**23 - 1
_TOPS_UV = (187_500, 15_686)
_BEFORE_VERSION_5 = re.compile(r".*1[3-9]")
_BAND_HZ = (4, 30)
_TOO_QUIET_UV, _QUIET_UV = 1.0, 2.0
"""Root mean square in the band. Scalp EEG has several microvolts."""


def stated_top(header: EdfHeader) -> float | None:
    """The top of the range in microvolts, if the header is one that those versions write."""
    own = [signal for signal in header.edf.signals if re.fullmatch(r"EEG \d+", signal.label)]
    ranges = {(int(signal.physical_max), signal.digital_max) for signal in own}
    tops = [top for top in _TOPS_UV if ranges == {(top, _TOP_COUNT)}]
    return tops[0] if tops and not _BEFORE_VERSION_5.fullmatch(header.date) else None


def _band_level(samples: Samples, sfreq: float) -> float:
    seconds = np.nan_to_num(first_seconds(samples, sfreq)).astype(np.float64)
    taper = np.hanning(seconds.shape[1] + 2)[1:-1, None]
    spectrum = np.fft.rfft((seconds - seconds.mean(axis=1, keepdims=True)) * taper, axis=1)
    power = np.sum(np.abs(spectrum[:, _BAND_HZ[0] : _BAND_HZ[1] + 1]) ** 2, axis=1)
    levels = np.sqrt(2 * power / (len(taper) * np.sum(taper**2)))[np.ptp(seconds, axis=1) > 0]
    return float(np.median(levels)) if len(levels) else np.inf


def mend(samples: Samples, sfreq: float, top: float) -> tuple[bool, list[str]]:
    """Scale in place if the file is of version 5 or 6. Returns whether it is, and notes."""
    factor = _TOP_COUNT / top
    reach = max(np.fmax.reduce(samples, axis=None), -np.fmin.reduce(samples, axis=None)) * factor / top
    if not reach < 1.001:
        return False, []
    level = _band_level(samples, sfreq)
    if level < _TOO_QUIET_UV or reach > 0.9999:
        samples *= factor
        return True, [
            f"OpenBCI GUI 5 and 6 write BDF {factor:.3g} times too small; that is corrected (--unit overrides)."
        ]
    doubt = f"If OpenBCI GUI 5 or 6 wrote this file, it is {factor:.3g} times too small: give --unit {factor:.4g}uV."
    return False, [doubt] if level < _QUIET_UV else []

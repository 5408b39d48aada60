"""Samples arrive, but none can be used. Someone with closed eyes must be told that aloud."""

from __future__ import annotations

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from ...focus.spectra import NO_BRAIN, Fault

_AFTER_S, _BACK_S = 4.0, 2.0
"""So long without a usable electrode is more than a cough. So long with one ends it."""
_CAUSES = NO_BRAIN | {
    Fault.RAILED: ("railed electrodes, stuck at the amplifier's limit", "Check their contact, and the reference."),
    Fault.FLAT: ("a flat line", "Check the leads."),
    Fault.AMPLITUDE: ("swings far too large", "Hold still, and check the electrodes."),
    Fault.NAN: ("no contact", "Check the headset."),
}


class Outage:
    """``text`` says the cause and the remedy, for as long as it lasts."""

    def __init__(self) -> None:
        self.text: str | None = None
        self._faults, self._good_s, self._bad_s = Counter[int](), 0.0, 0.0

    def see(self, faults: NDArray[np.uint8], seconds: float) -> None:
        """Each channel's, in the window that ends then. Lost samples are the link's to tell."""
        if not faults.all():
            self._good_s = seconds if not self.text or seconds - self._bad_s >= _BACK_S else self._good_s
            if self._good_s == seconds:
                self.text, self._faults = None, Counter()
        elif Fault.LOST not in faults:
            self._bad_s = seconds
            self._faults.update(faults.tolist())
            if not self.text and seconds - self._good_s >= _AFTER_S:
                what, remedy = _CAUSES[Fault(self._faults.most_common(1)[0][0])]
                self.text = f"There is no brain signal, but {what}. {remedy}"
        elif not self.text:
            self._good_s = seconds

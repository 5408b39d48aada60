"""Put a radio's packets back in the order of their counter."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..loss import PacketCounter
from .stream import Chunk

LATE_S = 0.2
"""How long the samples after a missing packet wait for it. One that comes later stays lost."""
_BEHIND_S, _BEHIND_SHARE = 2.0, 0.3
"""A count that is behind by less than both is of a late packet, and not of a loss of almost a whole turn."""


class PacketOrder:
    def __init__(self, counter: PacketCounter, sfreq: float) -> None:
        self._period, self._waiting = counter.period, round(LATE_S * sfreq)
        self._behind = round(min(_BEHIND_S * sfreq / counter.samples, _BEHIND_SHARE * counter.period))
        self._last: int | None = None
        self._held: Chunk | None = None

    def ordered(self, new: Chunk | None, flush: bool = False) -> Chunk | None:
        """The samples whose turn has come. Stamps stay in the order of arrival."""
        if not (parts := [part for part in (self._held, new) if part]):
            return None
        samples, stamps, counts = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("samples", "stamps", "counts")
        )
        steps = np.diff(counts, prepend=counts[0] if self._last is None else self._last)
        places = np.cumsum((steps + self._behind) % self._period - self._behind)
        kept = np.flatnonzero(places >= 0)
        order = kept[np.argsort(places[kept], kind="stable")]
        jumps = np.flatnonzero(np.diff(places[order], prepend=0) > 1)
        ready = len(order) if flush else int(jumps[jumps > len(order) - self._waiting].min(initial=len(order)))

        def part(rows: slice) -> Chunk | None:
            own = order[rows]
            return (
                replace(parts[0], samples=samples[own], stamps=stamps[kept[rows]], counts=counts[own])
                if len(own)
                else None
            )

        self._held, found = part(slice(ready, None)), part(slice(ready))
        self._last = int(found.counts[-1]) if found else self._last
        return found

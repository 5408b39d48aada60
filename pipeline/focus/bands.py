"""Frequency bands as users write them, and the metrics that are made of them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...models.helpers.errors import NeurobisimError

NAMED_BANDS = {
    "theta": (4.0, 7.0),
    "alpha": (8.0, 12.0),
    "upper-alpha": (10.0, 12.0),
    "smr": (12.0, 15.0),
    "beta": (13.0, 30.0),
}
MAX_HZ = 500.0
_MOST_FROM_PEAK_HZ = 6.0
_NUMBER = r"\d{1,4}(?:\.\d{1,6})?"
_FIXED = re.compile(rf"({_NUMBER})(?:-|\.\.)({_NUMBER})")
_RELATIVE = re.compile(rf"peak([-+]{_NUMBER})?\.\.peak([-+]{_NUMBER})?")
POWER, ASYMMETRY, COHERENCE = KINDS = ("power", "asymmetry", "coherence")
_DOWN = ":down"


@dataclass(frozen=True)
class Band:
    """Edges in hertz, both included. If ``is_relative``, they count from the person's alpha peak."""

    low: float
    high: float
    is_relative: bool = False

    @classmethod
    def parse(cls, text: str) -> Band:
        if text in NAMED_BANDS:
            return cls(*NAMED_BANDS[text])
        if (found := _FIXED.fullmatch(text)) and 0 < float(found[1]) < float(found[2]) <= MAX_HZ:
            return cls(float(found[1]), float(found[2]))
        if found := _RELATIVE.fullmatch(text):
            low, high = float(found[1] or 0), float(found[2] or 0)
            if -_MOST_FROM_PEAK_HZ <= low < high <= 30:
                return cls(low, high, is_relative=True)
        raise NeurobisimError(
            f"cannot read the band {text!r}. Write LOW-HIGH in hertz (12-15), edges from the alpha peak "
            f"(peak..peak+2), or one of {', '.join(NAMED_BANDS)}."
        )

    def at(self, peak_hz: float) -> tuple[float, float]:
        return (self.low + peak_hz, self.high + peak_hz) if self.is_relative else (self.low, self.high)


@dataclass(frozen=True)
class BandForm:
    """``KIND:BAND``, ``power:BAND/BAND`` or a band's name, each perhaps with ``:down``."""

    kind: str
    bands: tuple[Band, ...]
    is_down: bool

    @classmethod
    def parse(cls, name: str) -> BandForm | None:
        """None if the name is not of this form at all."""
        body = name.removesuffix(_DOWN)
        kind, colon, text = (POWER, ":", body) if body in NAMED_BANDS else body.partition(":")
        if kind not in KINDS or not colon:
            return None
        bands = tuple(map(Band.parse, text.split("/", 1)))
        if kind != POWER and (len(bands) > 1 or bands[0].is_relative):
            raise NeurobisimError(f"{kind} takes one band with fixed edges, such as {kind}:alpha or {kind}:8-13.")
        return cls(kind, bands, name.endswith(_DOWN))

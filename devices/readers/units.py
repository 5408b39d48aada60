"""Units, however they are spelt."""

from __future__ import annotations

import re

_MICROVOLTS = {"v": 1e6, "volt": 1e6, "mv": 1e3, "millivolt": 1e3, "uv": 1.0, "microvolt": 1.0, "nv": 1e-3}
_SIZED = re.compile(r"(\d{0,9}\.?\d{1,15}(?:e-?\d)?)? ?([a-z]+?)(?:(?<=volt)s)?")
_COUNTS = re.compile(r"(raw |adc )?(counts?|lsb|bits?)|adc|adu|raw", re.I)
_OTHER_QUANTITY = re.compile(
    r"%|bpm|1/min|mmhg|cmh2o|mbar|k?pa|°.*|deg.*|celsius|rad.*|m?g|kg|m/s.*|l/(min|s)|k?ohms?|hz|m?s|sec|[uµμ]s|db|lux|"
    r"bool(ean)?|[fp]?t(/c?m)?|[uµμ]?v\^?[2²].*",
    re.I,
)


def microvolts_per(unit: str) -> float | None:
    """For a unit of voltage in any letter case, or a multiple of one, such as ``0.195uV``."""
    if re.fullmatch(r"-\d", unit.strip()):  # a power of ten of volts. 0 also stands for no unit.
        return 10.0 ** (int(unit) + 6)
    found = _SIZED.fullmatch(unit.strip().casefold().replace("\N{GREEK SMALL LETTER MU}", "u"))
    return (float(found[1] or 1) * _MICROVOLTS.get(found[2], 0) or None) if found else None


def is_counts(unit: str) -> bool:
    return bool(_COUNTS.fullmatch(unit.strip()))


def is_other_quantity(unit: str) -> bool:
    return bool(_OTHER_QUANTITY.fullmatch(unit.strip()))

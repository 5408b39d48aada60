"""How an export carries what its format has no place for, and how the readers find it again."""

from __future__ import annotations

import re
from collections.abc import Sequence

LOST = "BAD_ACQ_SKIP"
"""MNE's annotation for samples that never came."""
BRAINVISION_TYPE = "neurobisim"
"""The type of our markers in a `.vmrk` file. MNE puts it, and a slash, before each name."""
YEARS = range(1985, 2038)
"""Those that both EDF and FIF can hold."""
MNE_RESERVES = ("{COLON}", "{colon}")

_WRAPPED = r"marker\((.*)\)"
_NULL = r"n/?a|nan|null|none"
IN_ANNOTATIONS = re.compile(rf"(bad|edge|new segment|\[total time]).*|boundary|{_NULL}|{_WRAPPED}", re.I)
"""Names that a reader of annotations takes for rejected signal, or for nothing."""
IN_TABLES = re.compile(rf"""-?0|.*\d[.,]0*|["'].*|.*"|{_NULL}|{_WRAPPED}""", re.I)
"""Names that a reader of tables takes for an empty cell, or tidies."""
AS_FORMULAS = re.compile(r"^\s*[-=+@].*")
"""Names that a spreadsheet runs."""

_RAILS = re.compile(r"neurobisim: clips at ((?:(?:\+?-)?\d{1,9}(?:\.\d+)? ){1,32})uV")


def wrapped(name: str, misread: re.Pattern[str]) -> str:
    return f"marker({name})" if misread.fullmatch(name) else name


def unwrapped(text: str) -> str:
    inner = re.fullmatch(_WRAPPED, text)
    return (
        inner[1] if inner and any(one.fullmatch(inner[1]) for one in (IN_ANNOTATIONS, IN_TABLES, AS_FORMULAS)) else text
    )


def rails_text(rails: Sequence[float]) -> str:
    """For a free-text field of the header. Empty if the rails are not known."""
    signs: dict[float, str] = {}
    for rail in rails:
        signs[abs(rail)] = "+-" if rail and -rail in rails else "-" if rail < 0 else ""
    listed = " ".join(f"{sign}{size:.7g}" for size, sign in signs.items())
    return f"neurobisim: clips at {listed} uV" if rails else ""


def rails_in(text: str) -> tuple[float, ...]:
    found = _RAILS.search(text)
    words = re.sub(r"\+-(\S+)", r"-\1 \1", found[1]).split() if found else ()
    return tuple(map(float, words))

"""Labels as the tools that write them mean them: mCRL2's multi-actions ``a(1)|b``, and CADP's gates ``A !1``."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from .helpers.words import split_outside_brackets

TAU = "tau"
CADP_HIDDEN = "i"
HIDDEN = (TAU, CADP_HIDDEN)

_ACTION = re.compile(r"[^\W\d][\w']*\s*(\(.*\))?", re.S)
_BEFORE_DATA = re.compile(r"\(|[!?]\s*\S")


def parts_of(label: str) -> list[str]:
    """The actions of a multi-action. Any other label is its own only part."""
    if "|" not in label:
        return [label]
    parts = split_outside_brackets(label, "|")
    return parts if len(parts) > 1 and all(map(_ACTION.fullmatch, parts)) else [label]


def in_order(label: str) -> str:
    """One spelling for each multi-action. A hidden part adds nothing to it."""
    return "|".join(sorted(part for part in parts_of(label) if part != TAU)) or TAU if "|" in label else label


def changed(label: str, rename: Mapping[str, str], hide: Collection[str]) -> str:
    """Renamed and then hidden, as a whole or part by part. A name hides its action with any data."""
    whole = {in_order(old): new for old, new in rename.items()} if "|" in label else rename
    named = whole.get(in_order(label))
    parts = [rename.get(part, part) for part in parts_of(label)] if named is None else parts_of(named)
    if len(parts) > 1 and in_order("|".join(parts)) in map(in_order, hide):
        return TAU
    kept = [part for part in parts if part not in hide and _BEFORE_DATA.split(part)[0].strip() not in hide]
    return label if kept == parts_of(label) else in_order("|".join(kept)) if kept else TAU

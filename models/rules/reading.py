"""Rules from a TOML file of their own, from a protocol, or from Python."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Annotated, Any

import msgspec

from ..helpers.documents import read_toml, require_version, typed
from ..helpers.errors import NeurobisimError, require_known
from ..helpers.words import some
from .during import During
from .given import RulesLike
from .rule import LEVELS, Rule
from .timed import After, Never, Share

VERSION = 1
MAX_RULES = 200

_Seconds = Annotated[float, msgspec.Meta(gt=0, le=86_400)]
_Share = Annotated[float, msgspec.Meta(gt=0, le=1)]
_Name = Annotated[str, msgspec.Meta(pattern=r"\S", max_length=200)]
_Levels = str | int | list[str | int]
_KEYS = {
    "after": (("reach", "within"), ("seconds",)),
    "never": ((), ("seconds", "during")),
    "share": (("level",), ("during",)),
    "usable": ((), ("during",)),
    "during": (("level",), ()),
}
"""By the key that tells a rule's kind: the keys that it needs, and those that it may have."""
_SPELLINGS = {"focused": "+", "neutral": "0", "unfocused": "-", "1": "+", "+1": "+", "-1": "-", "\N{MINUS SIGN}": "-"}


class _WrittenRule(msgspec.Struct, forbid_unknown_fields=True):
    name: _Name | None = None
    during: _Name | None = None
    level: _Levels | None = None
    after: _Name | int | None = None
    reach: _Levels | None = None
    within: _Seconds | None = None
    never: _Levels | None = None
    seconds: _Seconds | None = None
    share: _Share | None = None
    usable: _Share | None = None


def _levels(given: _Levels, key: str, where: str) -> str:
    texts = [str(one).strip().casefold() for one in (given if isinstance(given, list) else [given])]
    symbols = "".join(_SPELLINGS.get(text, text) for text in texts)
    if key == "never" and symbols == ".":
        return symbols
    if not symbols or not set(symbols) < set(LEVELS):
        lost = ' For lost signal, write ".".' * (key == "never")
        raise NeurobisimError(f'{where}: {key} = {given!r} is no level. Write "+", "0" or "-", or two of them.{lost}')
    return "".join(level for level in LEVELS[::-1] if level in symbols)


def _rule(table: Any, where: str) -> Rule:
    entry = typed(table, _WrittenRule, where)
    written = {key: value for key, value in msgspec.structs.asdict(entry).items() if value is not None}
    if (kind := next((key for key in _KEYS if key in written), None)) is None:
        raise NeurobisimError(f"{where}: needs one of the keys {', '.join(_KEYS)}.")
    needed, optional = _KEYS[kind]
    if strays := [key for key in written if key not in (kind, "name", *needed, *optional)]:
        raise NeurobisimError(f"{where}: `{strays[0]}` does not go with `{kind}`. Give each rule its own [[rule]].")
    if missing := [key for key in needed if key not in written]:
        raise NeurobisimError(f"{where}: `{kind}` needs `{missing[0]}` too.")
    key = next((key for key in ("level", "reach", "never") if key in written), None)
    levels, phase = _levels(written[key], key, where) if key else LEVELS, entry.during and entry.during.strip()
    if kind == "after":
        return After(written, levels, None, str(entry.after).strip(), written["within"], entry.seconds or 0)
    if kind == "never":
        return Never(written, levels, phase, entry.seconds or 0)
    return During(written, levels, phase or "") if kind == "during" else Share(written, levels, phase, written[kind])


def _phase_names(entries: Any) -> Iterator[str]:
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict):
            yield from _phase_names(entry["phase"]) if "phase" in entry else [str(entry.get("name", "")).strip()]


def rules_in(table: Mapping[str, Any], source: str) -> list[Rule]:
    """Of a rules file or a protocol, which may have none."""
    entries = table.get("rule", [])
    if not isinstance(entries, list | tuple):
        raise NeurobisimError(f"{source}: begin each rule with [[rule]], in two pairs of brackets.")
    if len(entries) > MAX_RULES:
        raise NeurobisimError(f"{source}: has {len(entries):,} rules, and the limit is {MAX_RULES}.")
    rules = [_rule(entry, f"{source}, rule {number}") for number, entry in enumerate(entries, 1)]
    phases = {name.casefold(): name for name in _phase_names(table.get("phase"))}
    for number, rule in enumerate(rules, 1):
        if phases and rule.phase and rule.phase.casefold() not in phases:
            known = some(map(repr, phases.values()))
            raise NeurobisimError(f"{source}, rule {number}: there is no phase {rule.phase!r}. The phases are {known}.")
    return rules


def read_rules(given: RulesLike) -> list[Rule]:
    """At least one."""
    if isinstance(given, str | os.PathLike):
        source, table = os.fspath(given), read_toml(given)
    elif isinstance(given, Mapping):
        source, table = "rules", dict(given) if "rule" in given else {"rule": [given]}
    else:
        source, table = "rules", {"rule": given}
    if "phase" not in table:
        require_version(table, VERSION, "rules", source)
        require_known(table, ("rule", "name"), source)
    if not (rules := rules_in(table, source)):
        raise NeurobisimError(f"{source}: has no [[rule]].")
    return rules


def check_spelling(rules: Iterable[Rule], markers: Collection[str]) -> None:
    """A phase that is absent, but is nearly one that is there, was misspelt. Another number is another phase."""
    names = {marker.casefold(): marker for marker in markers}
    for number, rule in enumerate(rules, 1):
        if rule.phase and (wanted := rule.phase.casefold()) not in names:
            others = [name for name in names if re.sub(r"\d+", "0", name) != re.sub(r"\d+", "0", wanted)]
            if close := difflib.get_close_matches(wanted, others, 1, 0.7):
                raise NeurobisimError(
                    f"rule {number}: there is no phase {rule.phase!r}. Did you mean {names[close[0]]!r}?"
                )

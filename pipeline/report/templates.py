"""Render a page. Every value is escaped unless it is markup made here."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ...models.rules.ruling import RULE_WORDS
from ...models.version import VERSION
from ...models.words import clock, plural


def render(template: str, **values: Any) -> str:
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["clock"] = clock
    environment.filters["percent"] = "{:.0%}".format
    environment.filters |= {"plural": plural, "setting": setting_text, "share": _share, "ruled": RULE_WORDS.get}
    return environment.get_template(template).render(version=VERSION, **values)


def _share(value: float | None) -> str:
    return "" if value is None else f"{value:.1%}"


def setting_text(value: Any) -> str:
    """As a person would write it."""
    if isinstance(value, dict):
        return (
            "a saved calibration" if "fits" in value else ", ".join(f"{k}: {setting_text(v)}" for k, v in value.items())
        )
    if isinstance(value, list | tuple):
        return ", ".join(map(setting_text, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def short_names(paths: Sequence[str]) -> list[str]:
    """Each file's own name, with only as much of its folder as tells it from another of that name."""
    parts = {path: PurePath(path).parts or (path,) for path in paths}
    names: dict[str, str] = {}
    for depth in range(1, 1 + max(map(len, parts.values()), default=0)):
        counts = Counter(own[-depth:] for own in parts.values())
        names = {path: "/".join(own[-depth:]) for path, own in parts.items() if counts[own[-depth:]] == 1} | names
    return [names.get(path, PurePath(path).name) for path in paths]

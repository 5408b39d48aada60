"""Render a page. Every value is escaped unless it is markup made here."""

from __future__ import annotations

import base64
import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ....models.helpers.version import VERSION
from ....models.helpers.words import clock, plural
from ....models.rules.ruling import RULE_WORDS


def render(template: str, **values: Any) -> str:
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["clock"] = clock
    environment.filters["percent"] = "{:.0%}".format
    environment.filters |= {"plural": plural, "setting": setting_text, "share": _share, "ruled": RULE_WORDS.get}
    script = Path(__file__).with_name("timeline.js").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()  # the page may run no other
    return environment.get_template(template).render(version=VERSION, script=Markup(script), digest=digest, **values)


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


def without_folders(text: str, names: Mapping[str, str]) -> str:
    """With the short name in place of each path. Longer paths go first, as one may hold another."""
    for path in sorted((path for path in names if path in text), key=len, reverse=True):
        text = text.replace(path, names[path])
    return text


def short_names(paths: Sequence[str]) -> list[str]:
    """Each file's own name, with only as much of its folder as tells it from another of that name."""
    parts = {path: PurePath(path).parts or (path,) for path in paths}
    names: dict[str, str] = {}
    for depth in range(1, 1 + max(map(len, parts.values()), default=0)):
        counts = Counter(own[-depth:] for own in parts.values())
        names = {path: "/".join(own[-depth:]) for path, own in parts.items() if counts[own[-depth:]] == 1} | names
    return [names.get(path, PurePath(path).name) for path in paths]

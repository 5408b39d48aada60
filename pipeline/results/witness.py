"""Witness files: writing one, and reading from one how its inputs were encoded."""

from __future__ import annotations

import hashlib
import json
from typing import Any

from ...devices.readers import ReadOptions
from ...devices.readers.options import READING
from ...models.cells import from_text, to_text
from ...models.checker import Rejected
from ...models.errors import NeurobisimError
from ...models.files import PathLike, write_text
from ...models.lts import LTS
from ...models.progress import progress
from ...models.relations import Decision
from ...models.version import VERSION as RELEASE
from ..config.keywords import PairOptions
from ..config.metrics import added_metrics, providers
from ..config.options import Options, reading_for
from ..config.settings import SETTINGS, Settings, later_setting
from ..config.spans import Span
from ..encoding.recipe import EncodingPlan
from ..encoding.systems import EncodedInput
from ..focus.calibration import Calibration

FORMAT, VERSION = "neurobisim-witness", 1
KEEPS_TIME = "cells_keep_time"
"""The key of a witness in which ready-made cells had their own length and markers. The first release ignored those."""
READS_AS_MEANT = "reads_as_meant"
"""The key of a witness whose files were not read by `first_rules`."""
UNCHECKED = ("reason", "divergence", "steps")

_BESIDE_SETTINGS = ("preset", "hide", "rename", *READING)
_IN_EVERY_WITNESS = (
    *("metric", "scale", "window", "hop", "band", "max_ptp", "channels", "smooth", "block", "model", "dwell"),
    *("context", "min_count", "response_time", "min_usable", "hide", "rename"),
    *("sfreq", "unit", "board", "stream", "allow_truncated"),
)
"""What the first release wrote. This never grows: a witness may lack any setting that came later."""


def _canonical(document: dict[str, Any]) -> str:
    return json.dumps(document, sort_keys=True, separators=(",", ":"))


def checksum(document: dict[str, Any]) -> str:
    """Covers the words around the proof too. It shows an edit, and is no signature."""
    return hashlib.sha256(_canonical({k: v for k, v in document.items() if k != "checksum"}).encode()).hexdigest()


def fingerprint(side: EncodedInput, lts: LTS) -> str:
    cells = side.encoding.cells.tobytes() if side.encoding else b""
    return hashlib.sha256(lts.fingerprint().encode() + cells).hexdigest()


def write_witness(path: PathLike, decision: Decision, words: dict[str, Any], sides: list[EncodedInput]) -> None:
    """An `unknown` verdict is written too, so that no earlier witness stays behind under this name."""
    progress("Saving the witness")
    inputs = [
        {
            "name": side.input.name,
            "fingerprint": None if decision.holds is None else fingerprint(side, side.lts()),
            "colours": None if side.colours is None else to_text(side.colours),
            **side.plan.to_json(),
        }
        for side in sides
    ]
    document = {
        "format": FORMAT,
        "version": VERSION,
        "neurobisim": RELEASE,
        "verdict": decision.verdict,
        "relation": decision.relation,
        **words,
        KEEPS_TIME: True,
        READS_AS_MEANT: True,
        "metric_packages": providers(sides[0].plan.settings.metric if sides else ()),
        "inputs": inputs,
        "evidence": decision.evidence(),
    }
    write_text(path, json.dumps(document | {"checksum": checksum(document)}, separators=(",", ":")) + "\n")


def _span(start: Any, end: Any) -> Span:
    span = float(start), None if end is None else float(end)
    if not all(0 <= (time or 0) < 1e12 for time in span):
        raise ValueError("crop")
    return span


def recorded(document: dict[str, Any], source: str) -> tuple[ReadOptions, list[EncodingPlan], list[dict[str, Any]]]:
    """How each input was read, encoded and relabelled."""
    stored = document.get("settings")
    for name in stored if isinstance(stored, dict) else ():
        if name not in (*SETTINGS, *_BESIDE_SETTINGS):
            raise later_setting(source, name)
    packages = document.get("metric_packages")
    for name, package in packages.items() if isinstance(packages, dict) else ():
        if name not in added_metrics():
            raise NeurobisimError(
                f"{source}: uses the metric {name} of the package {package}. Install that to verify it."
            )
    try:
        stored, plans, labels = dict(document["settings"]), [], []
        if missing := [name for name in _IN_EVERY_WITNESS if name not in stored]:
            raise KeyError(missing[0])
        options = Options("witness", {k: stored.pop(k, None) for k in _BESIDE_SETTINGS}, PairOptions)
        settings = Settings.stored(stored, source)
        first, second = document["inputs"]
        for side in (first, second):
            crop = None if side["crop"] is None else _span(*side["crop"])
            calibration = (
                None if side["calibration"] is None else Calibration.from_json(side["calibration"], "its calibration")
            )
            plans.append(EncodingPlan(settings, crop, calibration))
            colours = None if side["colours"] is None else from_text(side["colours"])
            labels.append({"colours": colours, "rename": options.rename, "hide": options.hide})
    except (KeyError, TypeError, ValueError, IndexError, OverflowError, NeurobisimError) as error:
        raise Rejected(f"its settings are malformed ({error})") from error
    return reading_for(options.reading, vars(settings)), plans, labels

"""Witness files: writing one, and reading from one how its inputs were encoded."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec

from ....devices.readers import ReadOptions
from ....devices.readers.options import READING
from ....models.cells import from_text, to_text
from ....models.checker import Rejected
from ....models.helpers.documents import read_document
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.files import PathLike, write_text
from ....models.helpers.progress import progress
from ....models.helpers.version import VERSION as RELEASE
from ....models.lts import LTS
from ....models.relations import Decision
from ....models.relations.decide import verdict_words
from ...cells.recipe import Recipe
from ...cells.systems import EncodedInput
from ...focus.calibration import Calibration
from ...focus.decoders.registry import added_metrics, providers
from ...inputs.options.chosen import Options, reading_for
from ...inputs.options.keywords import PairOptions
from ...inputs.options.settings import SETTINGS, later_setting, stored_settings

FORMAT, VERSION = "neurobisim-witness", 4
UNCHECKED = ("reason", "divergence", "steps")

_BESIDE_SETTINGS = ("preset", "hide", "rename", *READING)
_Seconds = Annotated[float, msgspec.Meta(ge=0, lt=1e12)]


def _canonical(document: dict[str, Any]) -> str:
    return json.dumps(document, sort_keys=True, separators=(",", ":"))


def checksum(document: dict[str, Any]) -> str:
    """Covers the words around the proof too. It shows an edit, and is no signature."""
    return hashlib.sha256(_canonical({k: v for k, v in document.items() if k != "checksum"}).encode()).hexdigest()


def fingerprint(side: EncodedInput, lts: LTS) -> str:
    cells = side.encoding.cells.tobytes() if side.encoding else b""
    return hashlib.sha256(lts.fingerprint().encode() + cells).hexdigest()


def write_witness(path: PathLike, decision: Decision, words: dict[str, Any], sides: list[EncodedInput]) -> None:
    """An `unknown` verdict is written too, so that no earlier witness stays behind under this name.

    ``words`` has the keys that explain, and the evidence.
    """
    progress("Saving the witness")
    inputs = [
        {
            "name": side.input.name,
            "fingerprint": None if decision.holds is None or "rules" in words else fingerprint(side, side.lts()),
            "colours": None if side.colours is None else to_text(side.colours),
            "cells": side.encoding.trits if side.encoding else None,
            "cell_seconds": side.encoding.step_s if side.encoding else None,
            **side.recipe.to_json(),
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
        "metric_packages": providers(sides[0].recipe.settings.metric if sides else ()),
        "inputs": inputs,
    }
    write_text(path, json.dumps(document | {"checksum": checksum(document)}, separators=(",", ":")) + "\n")


class Held(msgspec.Struct):
    """What a witness holds of one input."""

    name: str
    fingerprint: str | None
    cells: str | None
    crop: tuple[_Seconds, _Seconds | None] | None
    calibration: dict[str, Any] | None
    colours: str | None
    rest_names: tuple[str, ...] = ()
    proper: tuple[_Seconds, _Seconds] | None = None


@dataclass(frozen=True, eq=False)
class Witness:
    """``labels`` has, for each input, the keywords of `EncodedInput` that change its system."""

    verdict: str
    relation: str
    evidence: Any
    margin: float | None
    is_intact: bool
    settings: dict[str, Any]
    reading: ReadOptions
    inputs: Sequence[Held]
    recipes: list[Recipe]
    labels: list[dict[str, Any]]
    rules: Any = None
    """If it is of rules: each with its own verdict and evidence. It then has one input."""

    @property
    def holds(self) -> bool:
        return self.verdict == verdict_words(self.relation)[0]

    @classmethod
    def read(cls, path: PathLike) -> Witness:
        """Raises `Rejected` if it is malformed, and `NeurobisimError` if it is no witness that can be read here."""
        document = read_document(path, FORMAT, VERSION)
        verdict, relation = str(document.get("verdict")), str(document.get("relation"))
        if verdict not in verdict_words(relation):
            raise Rejected(f"the verdict {verdict!r} is nothing that a witness of {relation} can prove")
        _require_known(document, str(path))
        is_intact, margin = document.get("checksum") == checksum(document), document.get("margin")
        if "margin" in document and not (isinstance(margin, int | float) and 0 <= margin <= 1):
            raise Rejected("its margin is malformed")
        try:
            document = _upgraded(document)
            stored, rules = dict(document["settings"]), document.get("rules")
            inputs = msgspec.convert(document["inputs"], tuple[Held, Held] if rules is None else tuple[Held])
            options = Options("witness", {name: stored.pop(name, None) for name in _BESIDE_SETTINGS}, PairOptions)
            settings = stored_settings(stored, str(path))
            recipes = [
                Recipe(
                    settings,
                    one.crop,
                    None if one.calibration is None else Calibration.from_json(one.calibration, "its calibration"),
                    rest_names=one.rest_names,
                    proper=one.proper,
                    pools_rounds=document["version"] < 4,
                )
                for one in inputs
            ]
            colours = [None if one.colours is None else from_text(one.colours) for one in inputs]
        except (LookupError, TypeError, ValueError, OverflowError, NeurobisimError) as error:
            raise Rejected(f"its settings are malformed ({error})") from error
        labels = [{"colours": own, "rename": options.rename, "hide": options.hide} for own in colours]
        how = (document["settings"], reading_for(options.reading, vars(settings)), inputs, recipes, labels)
        return cls(verdict, relation, document.get("evidence"), margin, is_intact, *how, rules)


def _upgraded(document: dict[str, Any]) -> dict[str, Any]:
    """Version 1 holds no cells. Up to version 2 an inclusion lists every pair, which is still evidence."""
    if document["version"] == 1:
        return document | {"inputs": [one | {"cells": None} for one in document["inputs"]]}
    return document


def _require_known(document: dict[str, Any], source: str) -> None:
    stored, packages = document.get("settings"), document.get("metric_packages")
    for name in stored if isinstance(stored, dict) else ():
        if name not in (*SETTINGS, *_BESIDE_SETTINGS):
            raise later_setting(source, name)
    for name, package in packages.items() if isinstance(packages, dict) else ():
        if name not in added_metrics():
            raise NeurobisimError(
                f"{source}: uses the metric {name} of the package {package}. Install that to verify it."
            )

"""In words, all that narrows what a witness proves about two whole files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ....models.helpers.words import clock
from ....models.lts import LTS
from ...cells.recipe import Recipe
from ...inputs.loading import Input
from ...inputs.options.settings import SETTINGS, changed_settings
from .file import Witness


def conditions(witness: Witness, inputs: Sequence[Input]) -> list[str]:
    recipes, labels, reading, found = witness.recipes, witness.labels, witness.reading, []
    if witness.margin is not None:
        found.append(f"the spec allows a margin of {witness.margin:g}, and anything at its edges and gaps")
    for one, recipe, own in zip(inputs, recipes, labels, strict=True):
        found += _of_one(one, recipe, own)
    if hidden := labels[0]["hide"]:
        found.append(f"the labels {', '.join(map(repr, hidden))} are hidden")
    found += [f"the label {old!r} is renamed {new!r}" for old, new in labels[0]["rename"].items()]
    found += _of_calibrations(inputs, recipes)
    changed = {name: value for name, value in reading.to_json().items() if value}
    if not all(isinstance(one.content, LTS) for one in inputs):
        changed = changed_settings(recipes[0].settings) | changed
    if changed:
        found.append(f"the options are {' '.join(_flag(name, value) for name, value in changed.items())}")
    return found


def _of_one(found: Input, recipe: Recipe, labels: dict[str, Any]) -> Iterator[str]:
    if recipe.crop and not isinstance(found.content, LTS):
        start, end = recipe.crop
        yield f"{found.name} is cropped to {clock(start)}-{'its end' if end is None else clock(end)}"
    if recipe.proper and recipe.settings.session_model().uses_measure:
        span = "-".join(clock(time + (recipe.crop[0] if recipe.crop else 0)) for time in recipe.proper)
        yield f"unless it has marked conditions, only {span} of {found.name} has parts"
    if labels["colours"] is not None:
        yield f"the states of {found.name} carry the witness's own colours"


def _of_calibrations(inputs: Sequence[Input], recipes: Sequence[Recipe]) -> list[str]:
    used = [
        (found.name, recipe.to_json()["calibration"])
        for found, recipe in zip(inputs, recipes, strict=True)
        if found.eeg
    ]
    calibrated = [name for name, calibration in used if calibration]
    if calibrated and len(inputs) == 1:
        return ["it uses a calibration from the witness, whose origin is not checked"]
    if len(calibrated) == 2:
        how = "the same calibration" if used[0][1] == used[1][1] else "different calibrations"
        return [f"the two use {how} from the witness, whose origin is not checked"]
    return [f"{name} alone uses a calibration from the witness, whose origin is not checked" for name in calibrated]


def _flag(name: str, value: Any) -> str:
    flag = SETTINGS[name].flag if name in SETTINGS else "--" + name.replace("_", "-")
    parts = [
        f"{part:g}" if isinstance(part, float) else str(part)
        for part in (value if isinstance(value, list) else [value])
    ]
    return flag if value is True else f"{flag} {('-' if name == 'band' else ',').join(parts)}"

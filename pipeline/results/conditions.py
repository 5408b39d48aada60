"""In words, all that narrows what a witness proves about two whole files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ...devices.readers import ReadOptions
from ...models.lts import LTS
from ..config.settings import SETTINGS, Settings
from ..config.spans import clock
from ..encoding.recipe import EncodingPlan
from ..inputs.loading import Input


def conditions(
    inputs: Sequence[Input], plans: Sequence[EncodingPlan], labels: Sequence[dict[str, Any]], reading: ReadOptions
) -> list[str]:
    found = [text for one, plan, own in zip(inputs, plans, labels, strict=True) for text in _of_one(one, plan, own)]
    if hidden := labels[0]["hide"]:
        found.append(f"the labels {', '.join(map(repr, hidden))} are hidden")
    found += [f"the label {old!r} is renamed {new!r}" for old, new in labels[0]["rename"].items()]
    found += _of_calibrations(inputs, plans)
    changed = {name: value for name, value in reading.to_json().items() if value}
    if not all(isinstance(one.content, LTS) for one in inputs):
        defaults = Settings().to_json()
        changed = {
            name: value for name, value in plans[0].settings.to_json().items() if value != defaults[name]
        } | changed
    if reading.is_first:
        found.append(
            "the inputs are read as the first release read them, which has since been corrected: compare again"
        )
    if changed:
        found.append(f"the options are {' '.join(_flag(name, value) for name, value in changed.items())}")
    return found


def _of_one(found: Input, plan: EncodingPlan, labels: dict[str, Any]) -> Iterator[str]:
    if plan.crop and not isinstance(found.content, LTS):
        start, end = plan.crop
        yield f"{found.name} is cropped to {clock(start)}-{'its end' if end is None else clock(end)}"
    if labels["colours"] is not None:
        yield f"the states of {found.name} carry the witness's own colours"


def _of_calibrations(inputs: Sequence[Input], plans: Sequence[EncodingPlan]) -> list[str]:
    used = [(found.name, plan.to_json()["calibration"]) for found, plan in zip(inputs, plans, strict=True) if found.eeg]
    calibrated = [name for name, calibration in used if calibration]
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

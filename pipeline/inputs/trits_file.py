"""`.trits` files with what travels with their cells: length, markers, caveats and measure, as comments."""

from __future__ import annotations

import json
import math
import os
import re
from typing import Any, NamedTuple

import msgspec
import numpy as np

from ...devices.recording import MAX_DURATION_S, marker_name
from ...devices.store.guard import check_outputs
from ...models.cells import from_text, read_commented_trits, to_text, write_trits
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ...models.sessions.track import WITHIN_S, Caveats, Measure, Track

_SECONDS = r"(\d+(?:\.\d*)?(?:e[-+]?\d+)?) s"
_STEP, _MARKER = re.compile(f"one cell per {_SECONDS}"), re.compile(f"marker at {_SECONDS}: (.+)")
_CAVEATS, _ORIGINAL, _MEASURE = "caveats: ", "original: ", "measure: "


class TritsFile(NamedTuple):
    track: Track
    is_timed: bool
    """Whether it says how long its cells are. If not, no comment has a meaning."""
    original: dict[str, Any] | None = None
    """As `Original.to_json` gives it, in a golden file that has a margin."""


def write_track(
    path: PathLike, track: Track, remark: str, original: dict[str, Any] | None = None, overwrite: bool | None = None
) -> None:
    check_outputs({".trits file": path}, overwrite=overwrite)
    comments = [f"one cell per {track.step_s:.12g} s; {remark}"]
    comments += [f"marker at {time:.12g} s: {name}" for time, name in track.cues]
    caveats = vars(track.caveats) | {"nudged": list(map(to_text, track.caveats.nudged))}
    if caveats := {name: value for name, value in caveats.items() if value}:
        comments.append(_CAVEATS + json.dumps(caveats))
    if measure := track.measure:
        comments.append(_MEASURE + msgspec.json.encode(measure, enc_hook=np.ndarray.tolist).decode())
    if original:
        comments.append(_ORIGINAL + json.dumps(original, separators=(",", ":")))
    write_trits(path, track.cells, "\n".join(comments))


def read_track(path: PathLike) -> TritsFile:
    (cells, comments), name = read_commented_trits(path), os.fspath(path)
    comments = [" ".join(comment.split()) for comment in comments]
    step_s = next((float(found[1]) for found in map(_STEP.match, comments) if found), None)
    if step_s is None:
        return TritsFile(Track(cells, name=name), False)
    cues = sorted((float(found[1]), marker_name(found[2])) for found in map(_MARKER.match, comments) if found)
    if not 1e-6 <= step_s <= MAX_DURATION_S or any(time > 1e12 for time, _ in cues):
        raise NeurobisimError(f"{name}: a comment gives an impossible cell length or marker time. Mend it.")
    try:
        said, original = (_data(comments, key) for key in (_CAVEATS, _ORIGINAL))
        nudged = tuple(from_text(text, name) for text in said.get("nudged", ()))
        stuck, measure = tuple(map(float, said.get("stuck", ()))), _measure(_data(comments, _MEASURE))
        asides = tuple(map(str, said.get("asides", ())))
    except (ValueError, TypeError, RecursionError) as error:
        raise NeurobisimError(
            f"{name}: its comment of caveats, measure or original is damaged. Save the cells again."
        ) from error
    caveats = Caveats(str(said.get("doubt") or "") or None, nudged, bool(said.get("is_self_centred")), stuck, asides)
    return TritsFile(Track(cells, step_s, tuple(cues), name, caveats=caveats, measure=measure), True, original or None)


def _measure(data: dict[str, Any]) -> Measure | None:
    if not data:
        return None
    measure = msgspec.convert(data, Measure, dec_hook=lambda _, values: np.array(values, float).reshape(-1))
    if not all(
        0 < number < math.inf
        for number in (measure.step_s, measure.up, measure.down, 1 + measure.rest_s, 1 + measure.day_error)
    ):
        raise ValueError(_MEASURE)
    if usual := measure.usual:
        is_whole = len(usual.rows) == len(measure.values) and all(" " in name for name in usual.names)
        if not (is_whole and len(set(usual.gains)) < len(usual.gains) == len(usual.names)):
            raise ValueError(_MEASURE)
        np.linalg.cholesky(usual.noise(WITHIN_S))
    return measure


def _data(comments: list[str], key: str) -> dict[str, Any]:
    return next((json.loads(text.removeprefix(key)) for text in comments if text.startswith(key + "{")), {})

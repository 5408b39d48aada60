"""What keeps two inputs from being set against each other, though each has a system."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ...models.budget import Undecided
from ...models.cells import SYMBOLS
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.words import some
from ...models.labels import TAU
from ...models.lts import LTS
from ...models.sessions.model import Model
from .systems import EncodedInput

_ROUNDING = 0.05
"""Whole samples can make cells differ in length by about this share."""


def steps_agree(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=_ROUNDING)


def _differing_steps(sides: Sequence[EncodedInput]) -> tuple[float, float, str] | None:
    steps = [(side.encoding.step_s, side.input.name) for side in sides if side.encoding and side.input.is_timed]
    if len(steps) != 2 or math.isclose(steps[0][0], steps[1][0], rel_tol=1e-5):
        return None
    (a, first), (b, second) = steps
    return a, b, f"A cell of {first} lasts {a:g} s, and one of {second} {b:g} s."


def pair_notes(sides: Sequence[EncodedInput]) -> list[str]:
    found = _differing_steps(sides)
    if found and steps_agree(*found[:2]):
        return [f"{found[2]} They drift apart over time; a --hop that is whole samples at both rates avoids that."]
    return [found[2]] if found and not sides[0].session.model.counts_cells else []


def systems_of(sides: Sequence[EncodedInput], model: Model | None = None) -> list[LTS]:
    """Raises `Undecided` if either has none, or if a model that counts cells meets cells of different lengths."""
    systems, found = [side.lts(model) for side in sides], _differing_steps(sides)
    if found and not steps_agree(*found[:2]) and (model or sides[0].session.model).counts_cells:
        raise Undecided(
            f"{found[2]} They cannot be set side by side: make both from their recordings with --block "
            f"{max(found[:2]):g}, or use --model changes, which counts in seconds."
        )
    return systems


def why_vacuous(sides: Sequence[EncodedInput], impl: LTS, spec: LTS) -> str | None:
    """Why it says nothing that a session refines a system, if so: what that speaks of is not in the session's."""
    if not (session := sides[0].encoding) or sides[1].encoding:
        return None
    own = set(impl.labels)
    cues = [label for label in spec.labels if label not in (*SYMBOLS, TAU) and not label.startswith("at ")]
    if not cues or own.intersection(cues) or (not session.model.needs_markers and own - set(SYMBOLS)):
        return None
    if session.model.needs_markers:
        return f"{session.name} has none of the spec's cues ({some(cues)}), so nothing was tried. Check its markers."
    raise NeurobisimError(
        f"{sides[1].input.name}: speaks of {some(map(repr, cues))}, but under this model a session has only its cells "
        "and no markers, so nothing would be tried. Use --model response, whose labels are like `cue go`."
    )


def why_misleading(
    sides: Sequence[EncodedInput], holds: bool, model: Model | None = None, margin: float | None = None
) -> str | None:
    """Why this verdict on the systems of two sessions would not be true of the sessions, if so."""
    a, b = (side.encoding for side in sides)
    if not (a and b) or sides[0].system is not None:
        return None
    if holds and all(one.signal or one.caveats.is_self_centred for one in (a, b)):
        reason = a.why_unmatched(model, b) or b.why_unmatched(model, a)
    else:
        reason = None
    is_plain = not any(side.hide or side.rename or side.colours is not None for side in sides)
    return reason or ((model or a.model).against_verdict((a, b), holds, margin) if holds or is_plain else None)

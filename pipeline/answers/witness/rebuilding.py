"""Make the two systems of a witness again, from the inputs and its own recipes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from ....devices.recording import Recording
from ....models.budget import Budget, Undecided
from ....models.checker.system import Rejected
from ....models.helpers.errors import NeurobisimError
from ...cells.changed import Change
from ...cells.original import Original
from ...cells.systems import EncodedInput, Source
from ...focus.needs import aimed_metric, needs_baseline
from ...inputs.loading import Input, load, load_all
from ...inputs.processing import Processing, changed_input
from .file import Held, Witness, fingerprint

_AGAIN = "it was made for other inputs or other settings, or these read differently now and must be compared again"


def rebuilt(witness: Witness, a: Source, b: Source | Processing, budget: Budget) -> list[EncodedInput]:
    """In the witness's order, each with its system. Raises `Rejected` unless they are the recorded ones."""
    inputs, tried = _loaded(witness, a, b, budget), []
    for order in (inputs, inputs[::-1]):
        try:
            sides = _encoded(witness, order, budget)
        except (NeurobisimError, Undecided):
            budget.check()
            continue
        if all(map(_is_held, sides, witness.inputs)):
            return sides
        tried.append(_changed_cells(sides, witness.inputs))
    changes = min(tried, key=len, default=[])
    raise Rejected(f"{_AGAIN} ({'; '.join(changes)})" if changes else _AGAIN)


def rebuilt_session(witness: Witness, value: Source, budget: Budget) -> EncodedInput:
    """The one input of a witness of rules."""
    found = load(value, witness.reading, budget, "the session")
    try:
        (side,) = _encoded(witness, [found], budget)
    except NeurobisimError:
        raise Rejected(_AGAIN) from None
    if not side.encoding or side.encoding.trits != witness.inputs[0].cells:
        raise Rejected("; ".join([_AGAIN, *_changed_cells([side], witness.inputs)]))
    return side


def _loaded(witness: Witness, a: Source, b: Source | Processing, budget: Budget) -> list[Input]:
    try:
        if witness.margin is None:
            return load_all((a, b), "AB", witness.reading, budget)
        before = load(a, witness.reading, budget, "before")
        return [changed_input(b, a, before, witness.reading), before]
    except NeurobisimError as error:
        names = {Path(value).name for value in (a, b) if isinstance(value, str | os.PathLike) and os.path.exists(value)}
        if names == {Path(held.name).name for held in witness.inputs}:
            raise Rejected(f"{_AGAIN} ({str(error).rstrip('.')})") from error
        raise


def _encoded(witness: Witness, inputs: list[Input], budget: Budget) -> list[EncodedInput]:
    for found, recipe in zip(inputs, witness.recipes, strict=True):
        is_uncalibrated = not recipe.calibration and (needs_baseline(recipe.settings) or witness.margin is not None)
        if found.eeg and (is_uncalibrated or (aimed_metric(recipe.settings) and not recipe.separation)):
            raise NeurobisimError(f"{found.name}: has no calibration in the witness.")
    if witness.margin is not None:
        if not (isinstance(inputs[1].content, Recording) or inputs[1].original):
            raise NeurobisimError(f"{inputs[1].name}: has no focus.")
        return Change.of(Original.of(inputs[1], witness.recipes[1], budget), inputs[0], witness.margin, budget).sides()
    each = zip(inputs, witness.recipes, witness.labels, strict=True)
    return [EncodedInput.make(found, recipe, budget, **labels) for found, recipe, labels in each]


def _is_held(side: EncodedInput, held: Held) -> bool:
    try:
        is_same = fingerprint(side, side.lts()) == held.fingerprint
    except (NeurobisimError, Undecided):
        return False
    return is_same and held.cells in (None, side.encoding and side.encoding.trits)


def _changed_cells(sides: Sequence[EncodedInput], inputs: Sequence[Held]) -> list[str]:
    found = []
    for side, held in zip(sides, inputs, strict=True):
        if (session := side.encoding) and held.cells is not None and held.cells != session.trits:
            at = next(at for at, (old, new) in enumerate(zip_longest(held.cells, session.trits)) if old != new)
            found.append(f"{session.name} leaves the cells in the witness at {session.clock_at(at)}")
    return found

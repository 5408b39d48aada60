"""`verify`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Unpack

from ...models.budget import Undecided
from ...models.checker import Rejected, check_evidence
from ...models.files import PathLike
from ...models.progress import progress
from ...models.relations import verdict_words
from ..config.declarations import TimeoutOption
from ..config.options import Options
from ..config.signatures import takes
from ..encoding.systems import Source
from ..inputs.processing import Processing
from ..results.conditions import conditions
from ..results.rebuilding import rebuilt
from ..results.witness import UNCHECKED, Witness


@dataclass(frozen=True)
class Verification:
    """What `verify` returns.

    Attributes
    ----------
    valid : bool or None
        None if the time limit came first.
    verdict : str or None
        What was proved.
    conditions : list of str
        All that narrows the claim: spans, hidden labels, calibrations, and settings other than the defaults.
    settings, inputs : dict, list of dict
        The same as data: the common settings, and each input's ``name``, ``crop``, ``calibration`` and ``colours``.
    unchecked : list of str
        The keys of the witness that only explain, and that are not checked.
    """

    valid: bool | None
    reason: str
    verdict: str | None = None
    conditions: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict, repr=False)
    inputs: list[dict[str, Any]] = field(default_factory=list, repr=False)
    unchecked: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return self.valid is True


@takes(TimeoutOption)
def verify(witness: PathLike, a: Source, b: Source | Processing, **options: Unpack[TimeoutOption]) -> Verification:
    """Check a saved witness against two inputs, with code that shares nothing with the refinement.

    Parameters
    ----------
    witness : path
        A file that `compare`, `refines` or `preserves` saved.
    a, b : any input of `compare`
        In either order. They are encoded again under the witness's own settings. For a witness of
        `preserves`, ``b`` may be the function that it was given.

    Returns
    -------
    Verification
        True only if the witness holds.

    Examples
    --------
    >>> from neurobisim.pipeline import compare, simulate, verify
    >>> a, b = simulate("low:5"), simulate("high:5")
    >>> _ = compare(a, b, witness="w.json")
    >>> verify("w.json", a, b).verdict
    'not-bisimilar'
    """
    budget = Options("verify", options, TimeoutOption).budget()
    try:
        saved = Witness.read(witness)
        sides = rebuilt(saved, a, b, budget)
        progress("Checking the evidence")
        holds = saved.verdict == verdict_words(saved.relation)[0]
        check_evidence(sides[0].lts(), sides[1].lts(), saved.relation, holds, saved.evidence, budget)
        if not saved.is_intact:
            raise Rejected("it was edited after it was written")
    except Rejected as cause:
        return Verification(False, f"The witness does not hold: {cause}.")
    except Undecided as reason:
        return Verification(None, str(reason))
    first, second = names = [side.input.name for side in sides]
    is_refinement = saved.relation.startswith("refines")
    roles = f"implementation {first} and spec {second}" if is_refinement else f"{first} and {second}"
    narrowing = conditions(saved, [side.input for side in sides])
    claim = f"The witness proves {saved.verdict} ({saved.relation}) for {roles}"
    claim += f", only under these conditions: {'; '.join(narrowing)}." if narrowing else "."
    claim += f" Its {', '.join(UNCHECKED[:-1])} and {UNCHECKED[-1]} only explain, and are not checked."
    inputs = [
        {"name": name, **recipe.to_json(), "colours": held.colours}
        for name, recipe, held in zip(names, saved.recipes, saved.inputs, strict=True)
    ]
    return Verification(True, claim, saved.verdict, narrowing, saved.settings, inputs, list(UNCHECKED))

"""`verify`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Unpack

from ....models.budget import Budget, Undecided
from ....models.checker import Rejected, check_evidence
from ....models.helpers.files import PathLike
from ....models.helpers.progress import progress
from ....models.rules.given import RulesLike, is_rules
from ....models.rules.reading import read_rules
from ....models.rules.ruling import RELATION
from ...cells.systems import EncodedInput, Source
from ...inputs.options.chosen import Options
from ...inputs.options.declarations import TimeoutOption
from ...inputs.options.signatures import takes
from ...inputs.processing import Processing
from ..rulings import check_rules
from .conditions import conditions
from .file import UNCHECKED, Witness
from .rebuilding import rebuilt, rebuilt_session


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


def _checked_pair(saved: Witness, a: Any, b: Any, budget: Budget) -> list[EncodedInput]:
    if is_rules(a) or is_rules(b):
        raise Rejected("it is of two systems or sessions, and not of rules")
    sides = rebuilt(saved, a, b, budget)
    progress("Checking the evidence")
    check_evidence(sides[0].lts(), sides[1].lts(), saved.relation, saved.holds, saved.evidence, budget)
    return sides


def _checked_rules(saved: Witness, a: Any, b: Any, budget: Budget) -> list[EncodedInput]:
    if is_rules(a) == is_rules(b) or saved.relation != RELATION:
        raise Rejected("it is of rules, so give the rules and the session")
    rules, side = read_rules(a if is_rules(a) else b), rebuilt_session(saved, b if is_rules(a) else a, budget)
    progress("Checking the evidence")
    check_rules(saved.rules, saved.holds, rules, side.session, budget)
    return [side]


@takes(TimeoutOption)
def verify(
    witness: PathLike, a: Source | RulesLike, b: Source | Processing | RulesLike, **options: Unpack[TimeoutOption]
) -> Verification:
    """Check a saved witness against two inputs, with code that shares nothing with the refinement.

    Parameters
    ----------
    witness : path
        A file that `compare`, `refines` or `preserves` saved.
    a, b : any input of `compare`
        In either order. They are encoded again under the witness's own settings. For a witness of
        `preserves`, ``b`` may be the function that it was given. For one of rules, give them and the session.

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
        sides = (_checked_pair if saved.rules is None else _checked_rules)(saved, a, b, budget)
        if not saved.is_intact:
            raise Rejected("it was edited after it was written")
    except Rejected as cause:
        return Verification(False, f"The witness does not hold: {cause}.")
    except Undecided as reason:
        return Verification(None, str(reason))
    names = [side.input.name for side in sides]
    first, second = names[0], names[-1]
    is_refinement = saved.relation.startswith("refines")
    roles = f"implementation {first} and spec {second}" if is_refinement else f"{first} and {second}"
    roles = roles if saved.rules is None else f"{first} and these rules"
    narrowing = conditions(saved, [side.input for side in sides])
    claim = f"The witness proves {saved.verdict} ({saved.relation}) for {roles}"
    claim += f", only under these conditions: {'; '.join(narrowing)}." if narrowing else "."
    claim += f" Its {', '.join(UNCHECKED[:-1])} and {UNCHECKED[-1]} only explain, and are not checked."
    inputs = [
        {"name": name, **recipe.to_json(), "colours": held.colours}
        for name, recipe, held in zip(names, saved.recipes, saved.inputs, strict=True)
    ]
    return Verification(True, claim, saved.verdict, narrowing, saved.settings, inputs, list(UNCHECKED))

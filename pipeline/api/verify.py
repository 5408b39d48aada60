"""`verify`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Unpack

from ...devices.readers import ReadOptions
from ...devices.readers.first_rules import as_first_read
from ...devices.recording import Recording
from ...models.budget import Budget, Undecided
from ...models.checker import Rejected, check_evidence
from ...models.documents import read_document
from ...models.errors import NeurobisimError
from ...models.files import PathLike
from ...models.lts import LTS
from ...models.progress import progress
from ...models.relations import verdict_words
from ..config.declarations import TimeoutOption
from ..config.metrics import TOWARD
from ..config.options import Options
from ..config.signatures import takes
from ..encoding.changed import Change
from ..encoding.original import Original
from ..encoding.recipe import EncodingPlan
from ..encoding.systems import EncodedInput, Source
from ..focus.needs import needs_baseline
from ..inputs.loading import Input, load, load_all
from ..inputs.processing import Processing, changed_input
from ..results.conditions import conditions
from ..results.witness import FORMAT, KEEPS_TIME, READS_AS_MEANT, UNCHECKED, VERSION, checksum, fingerprint, recorded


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
    document, budget = read_document(witness, FORMAT, VERSION), Options("verify", options, TimeoutOption).budget()
    verdict, relation = str(document.get("verdict")), str(document.get("relation"))
    try:
        if verdict not in verdict_words(relation):
            raise Rejected(f"the verdict {verdict!r} is nothing that a witness of {relation} can prove")
        reading, plans, labels = recorded(document, str(witness))
        reading, inputs, systems = _rebuilt((a, b), reading, document, plans, labels, budget)
        progress("Checking the evidence")
        check_evidence(
            systems[0], systems[1], relation, verdict == verdict_words(relation)[0], document.get("evidence"), budget
        )
        if document.get("checksum") != checksum(document):
            raise Rejected("it was edited after it was written")
    except Rejected as cause:
        return Verification(False, f"The witness does not hold: {cause}.")
    except Undecided as reason:
        return Verification(None, str(reason))
    first, second = (found.name for found in inputs)
    roles = f"implementation {first} and spec {second}" if relation.startswith("refines") else f"{first} and {second}"
    narrowing = conditions(inputs, plans, labels, reading)
    if "margin" in document:
        narrowing.insert(0, f"the spec allows a margin of {document['margin']:g}, and anything at its edges and gaps")
    claim = f"The witness proves {verdict} ({relation}) for {roles}"
    claim += f", only under these conditions: {'; '.join(narrowing)}." if narrowing else "."
    sides = [
        {"name": found.name, **plan.to_json(), "colours": saved["colours"]}
        for found, plan, saved in zip(inputs, plans, document["inputs"], strict=True)
    ]
    claim += f" Its {', '.join(UNCHECKED[:-1])} and {UNCHECKED[-1]} only explain, and are not checked."
    return Verification(True, claim, verdict, narrowing, document["settings"], sides, list(UNCHECKED))


def _rebuilt(
    sources: tuple[Source, Source | Processing],
    reading: ReadOptions,
    document: dict[str, Any],
    plans: list[EncodingPlan],
    labels: list[dict[str, Any]],
    budget: Budget,
) -> tuple[ReadOptions, list[Input], list[LTS]]:
    """The reading and the order of the inputs that give the recorded systems, and those."""
    failure: NeurobisimError | Rejected = Rejected("it was made for other inputs or other settings")
    mismatch = failure
    for way in [reading] if document.get(READS_AS_MEANT) else [reading, as_first_read(reading)]:
        try:
            inputs = _loaded(sources, way, "margin" in document, budget)
        except NeurobisimError as error:
            failure = failure if way.is_first else error
            continue
        inputs, failure = inputs if document.get(KEEPS_TIME) else [found.untimed() for found in inputs], mismatch
        for order in (inputs, inputs[::-1]):
            if systems := _matching(order, document, plans, labels, budget):
                return way, order, systems
    raise failure


def _loaded(
    sources: tuple[Source, Source | Processing], reading: ReadOptions, is_change: bool, budget: Budget
) -> list[Input]:
    if not is_change:
        return load_all(sources, "AB", reading, budget)
    before = load(sources[0], reading, budget, "before")
    return [changed_input(sources[1], sources[0], before, reading), before]


def _within_margin(
    inputs: list[Input], document: dict[str, Any], plan: EncodingPlan, budget: Budget
) -> list[LTS] | None:
    margin = document["margin"]
    if not (isinstance(margin, int | float) and 0 <= margin <= 1):
        raise Rejected("its margin is malformed")
    if not (isinstance(inputs[1].content, Recording) or (inputs[1].facts and inputs[1].facts.original)):
        return None
    try:
        sides = Change.of(Original.of(inputs[1], plan, budget), inputs[0], margin, budget).sides()
    except NeurobisimError:
        return None
    saved = [one.get("fingerprint") for one in document["inputs"]]
    return [side.lts() for side in sides] if [fingerprint(side, side.lts()) for side in sides] == saved else None


def _matching(
    inputs: list[Input],
    document: dict[str, Any],
    plans: list[EncodingPlan],
    labels: list[dict[str, Any]],
    budget: Budget,
) -> list[LTS] | None:
    """The systems, if these inputs in this order give the recorded ones."""
    for found, plan in zip(inputs, plans, strict=True):
        if found.eeg and needs_baseline(plan.settings) and not plan.calibration:
            return None
        if found.eeg and TOWARD in plan.settings.metric and not (plan.calibration and plan.calibration.separation):
            return None
    if "margin" in document:
        return (
            _within_margin(inputs, document, plans[1], budget)
            if inputs[1].eeg is None or plans[1].calibration
            else None
        )
    systems = []
    for found, saved, plan, relabelling in zip(inputs, document["inputs"], plans, labels, strict=True):
        try:
            side = EncodedInput.make(found, plan, budget, **relabelling)
            systems.append(side.lts())
        except (NeurobisimError, Undecided):
            budget.check()
            return None
        if fingerprint(side, systems[-1]) != saved.get("fingerprint"):
            return None
    return systems

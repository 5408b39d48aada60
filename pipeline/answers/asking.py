"""From two inputs and a relation to a `Result`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from ...devices.store.guard import check_outputs
from ...models.budget import Undecided
from ...models.relations import Decision
from ..cells.systems import Source, encode_inputs
from ..inputs.loading import Input
from ..inputs.options.chosen import Options
from .comparison import judge
from .result import Result

AnyResult = TypeVar("AnyResult", bound=Result)


def answer(values: Sequence[Source | Input], relation: str, options: Options, names: Sequence[str] = "AB") -> Result:
    budget = options.budget()
    check_outputs(options.among(("witness", "report")), (*values, *options.reads))
    try:
        sides, notes = encode_inputs(values, options, budget, names)
        decision = judge(sides, relation, options, budget)
    except Undecided as reason:
        sides, notes, decision = [], [], Decision(relation, None, str(reason))
    return saved(Result(decision, sides, notes, options, budget), options)


def saved(result: AnyResult, options: Options) -> AnyResult:
    """With the witness and the report that were asked for."""
    if witness := options.given.get("witness"):
        result.save_witness(witness)
    if report := options.given.get("report"):
        result.save_report(report)
    return result

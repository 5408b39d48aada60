"""`reduce`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Unpack

from ...models import relations
from ...models.budget import limits_as_errors
from ...models.helpers.progress import note
from ...models.labels import CADP_HIDDEN, TAU
from ...models.lts import LTS
from ..cells.systems import Source, encode_inputs
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import ReduceOptions
from ..inputs.options.presets import EXACT
from ..inputs.options.signatures import takes


def reduction(source: Source, options: Mapping[str, Any]) -> tuple[LTS, dict[str, Any], list[str]]:
    """The quotient, the settings that made it, and notes. Raises `Undecided` at a limit."""
    chosen = Options("reduce", options, ReduceOptions, EXACT)
    budget, equivalence = chosen.budget(), chosen["equivalence"]
    (side,), notes = encode_inputs([source], chosen, budget, ["input"])
    own = side.input.content.labels if isinstance(side.input.content, LTS) else ()
    is_cadp = (
        CADP_HIDDEN in own and TAU not in own and CADP_HIDDEN not in chosen.rename
    )  # then what --hide hides is `i` too
    small = relations.reduce(
        side.lts().relabelled({TAU: CADP_HIDDEN} if is_cadp else {}), equivalence, budget, chosen["engine"]
    )
    settings = {"equivalence": equivalence, **chosen.recorded(side.recipe.settings), **side.recipe.to_json()}
    return small, settings, [*notes, *(side.encoding.notes if side.encoding else ())]


@takes(ReduceOptions)
def reduce(source: Source, **options: Unpack[ReduceOptions]) -> LTS:
    """Find the smallest system that behaves like an input.

    Parameters
    ----------
    source : any input of `compare`

    Returns
    -------
    LTS
        The reachable quotient.

    Examples
    --------
    >>> from neurobisim.models import LTS
    >>> from neurobisim.pipeline import reduce
    >>> reduce(LTS.from_triples([(0, "tick", 1), (1, "tick", 0)]))
    LTS(1 states, 1 transitions)
    """
    with limits_as_errors():
        small, _, notes = reduction(source, options)
    for text in notes:
        note(text)
    return small

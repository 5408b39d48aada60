"""`refines`."""

from __future__ import annotations

from typing import Unpack, cast

from ...models.rules.given import RulesLike, is_rules
from ..answers.adherence import adherence
from ..answers.asking import answer
from ..answers.result import Result
from ..cells.systems import Source
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import RefinesOptions
from ..inputs.options.presets import EXACT
from ..inputs.options.signatures import takes


@takes(RefinesOptions)
def refines(*, spec: Source | RulesLike, impl: Source, **options: Unpack[RefinesOptions]) -> Result:
    """Decide whether an implementation stays within a specification.

    Parameters
    ----------
    spec : rules, or any input of `compare`
        What is allowed. Rules are a TOML file, a protocol that has some, or a list of dicts; see docs/rules.md.
    impl : any input of `compare`
        What must stay within it.

    Returns
    -------
    Result
        With the verdict ``refines``, ``does-not-refine`` or ``unknown``. For rules it is an `Adherence`.

    Examples
    --------
    >>> from neurobisim.models import Prefix, Stop
    >>> from neurobisim.pipeline import refines
    >>> refines(spec=Prefix("coin", Prefix("tea", Stop())), impl=Prefix("coin", Stop())).verdict
    'refines'
    >>> from neurobisim.pipeline import simulate
    >>> refines(spec=[{"never": "-", "seconds": 4}], impl=simulate("high:3,low:5")).reason
    'Rule 1 (never unfocused for 4 s on end) is broken. It was unfocused from 0:03 to 0:07.'
    """
    chosen = Options("refines", options, RefinesOptions, None if is_rules(spec) else EXACT)
    if is_rules(spec):
        return adherence(cast(RulesLike, spec), impl, chosen)
    return answer((impl, cast(Source, spec)), f"refines-{chosen['preorder']}", chosen, ("impl", "spec"))

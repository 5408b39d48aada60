"""`refines`."""

from __future__ import annotations

from typing import Unpack

from ..answers.asking import answer
from ..answers.result import Result
from ..config.keywords import RefinesOptions
from ..config.options import Options
from ..config.signatures import takes
from ..encoding.systems import Source


@takes(RefinesOptions)
def refines(*, spec: Source, impl: Source, **options: Unpack[RefinesOptions]) -> Result:
    """Decide whether an implementation stays within a specification.

    Parameters
    ----------
    spec : any input of `compare`
        What is allowed.
    impl : any input of `compare`
        What must stay within it.

    Returns
    -------
    Result
        With the verdict ``refines``, ``does-not-refine`` or ``unknown``.

    Examples
    --------
    >>> from neurobisim.models import Prefix, Stop
    >>> from neurobisim.pipeline import refines
    >>> refines(spec=Prefix("coin", Prefix("tea", Stop())), impl=Prefix("coin", Stop())).verdict
    'refines'
    """
    chosen = Options("refines", options, RefinesOptions)
    return answer((impl, spec), f"refines-{chosen['preorder']}", chosen, ("impl", "spec"))

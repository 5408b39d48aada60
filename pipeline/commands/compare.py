"""`compare`."""

from __future__ import annotations

from typing import Unpack

from ..answers.asking import answer
from ..answers.result import Result
from ..cells.systems import Source
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import CompareOptions
from ..inputs.options.signatures import takes


@takes(CompareOptions)
def compare(a: Source, b: Source, **options: Unpack[CompareOptions]) -> Result:
    """Decide whether two sessions or systems behave the same.

    Parameters
    ----------
    a, b : path, Raw, Epochs, (array, rate), Recording, Encoding, LTS or Process
        A path may be a recording, a saved session, a `.trits` file or an `.aut` file.

    Returns
    -------
    Result
        The verdict with its reason and proof. It is true only if the relation holds.

    Raises
    ------
    NeurobisimError
        On input or options that cannot be used.

    Examples
    --------
    >>> from neurobisim.pipeline import compare, simulate
    >>> compare(simulate("low:5,high:5"), simulate("low:8,high:3"), model="changes").verdict
    'bisimilar'
    """
    chosen = Options("compare", options, CompareOptions)
    return answer((a, b), chosen["equivalence"], chosen)

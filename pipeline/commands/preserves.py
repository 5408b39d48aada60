"""`preserves`."""

from __future__ import annotations

from typing import Unpack

from ..answers.preservation import Preservation, preservation
from ..cells.systems import Source
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import PreservesOptions
from ..inputs.options.presets import GUARDING
from ..inputs.options.signatures import takes
from ..inputs.processing import Processing


@takes(PreservesOptions)
def preserves(before: Source, after: Source | Processing, **options: Unpack[PreservesOptions]) -> Preservation:
    """Decide whether a change to the processing keeps a recording's focus, within a margin.

    Both are scored on the original's own scale. A cell may change its level only where the original's focus lies
    within ``margin`` of a threshold.

    Parameters
    ----------
    before : path, Raw, Epochs, (array, rate) or Recording
        The original: EEG, focus scores, or a golden file that was written with a margin.
    after : the same, or a function
        A function gets a Raw of its own. It returns a Raw, Epochs or an array, or changes the Raw in place.

    Returns
    -------
    Preservation
        With the verdict ``refines``, ``does-not-refine`` or ``unknown``. Printing it tells what broke.

    Examples
    --------
    >>> from neurobisim.pipeline import preserves, simulate
    >>> session = simulate("low:15,high:15")
    >>> preserves(session, lambda raw: raw.filter(1, 40, verbose=False)).verdict
    'refines'
    >>> preserves(session, lambda raw: raw.filter(1, 14, verbose=False)).verdict
    'does-not-refine'
    """
    return preservation(before, after, Options("preserves", options, PreservesOptions, GUARDING))

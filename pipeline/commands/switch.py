"""`switch`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.progress import progress
from ..cells.systems import Source
from ..inputs.loading import is_array, is_epochs, is_path
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import SwitchOptions
from ..inputs.options.presets import GUARDING
from ..inputs.options.signatures import takes
from ..inputs.processing import Processing
from ..study.discovery import discover
from ..study.switching import Switch, trial


@takes(SwitchOptions)
def switch(
    old: Processing,
    new: Processing,
    recordings: Source | Iterable[Source] | Mapping[str, Source],
    **options: Unpack[SwitchOptions],
) -> Switch:
    """Ask `preserves` of two implementations on each recording, and measure their time and memory.

    Parameters
    ----------
    old, new : function of a Raw
        Each is called several times on each recording, with a Raw of its own.
    recordings : list or dict
        Files, folders, or whatever else `preserves` takes. A dict names them.

    Returns
    -------
    Switch
        A recording on which anything raises is listed as an error, and the others still run.

    Examples
    --------
    >>> from neurobisim.pipeline import simulate, switch
    >>> def old(raw):
    ...     return raw.filter(1, 40, verbose=False)
    >>> def new(raw):
    ...     return raw.filter(1, 45, method="iir", verbose=False)
    >>> switch(old, new, [simulate("low:15,high:15")]).verdict
    'refines'
    """
    chosen, named = Options("switch", options, SwitchOptions, GUARDING), _named(recordings)
    if not (callable(old) and callable(new) and named):
        raise NeurobisimError("switch takes two functions of a Raw, and then at least one recording.")
    trials = []
    for number, (name, source) in enumerate(named, 1):
        progress("Recording %d of %d", number, len(named))
        trials.append(trial(name, source, old, new, chosen))
    return Switch(trials)


def _named(recordings: Any) -> list[tuple[str, Any]]:
    if isinstance(recordings, Mapping):
        return [(str(name), source) for name, source in recordings.items()]
    is_one = (
        is_path(recordings) or is_array(recordings) or is_epochs(recordings) or not isinstance(recordings, Iterable)
    )
    named: list[tuple[str, Any]] = []
    for source in [recordings] if is_one else recordings:
        found = [(entry.path, entry.path) for entry in discover([source])] if is_path(source) else []
        named += found or [(f"{getattr(source, 'name', 'recording')} {len(named) + 1}", source)]
    return named

"""What an export lost, found by reading it back."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from ...devices.recording import Recording
from ...models.budget import Budget
from ...models.cells import Cells
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.words import some
from ..inputs.loading import Input
from ..inputs.options.settings import DEFAULTS, cell_settings, changed_settings, stored_settings
from .offline import encode
from .recipe import Recipe


def losses(source: Recording, readers: Iterable[Callable[[], Recording]]) -> list[str]:
    """A note for each way in which a copy would give another verdict. Each reader opens the export in its own way."""
    notes, cells = list(_of_a_session(source)), _cells(source)
    for read in readers:
        try:
            notes += _differences(source, cells, read())
        except NeurobisimError as error:
            notes.append(f"The export cannot be read back as it is: {error}")
    return list(dict.fromkeys(notes))


def _cells(recording: Recording) -> Cells:
    return encode(Input(recording.name, recording), Recipe(DEFAULTS), Budget()).cells


def _of_a_session(source: Recording) -> Iterator[str]:
    if not (stored := source.stored):
        return
    changed = changed_settings(stored_settings(stored.settings, source.name))
    if stored.has_baseline or stored.scored_part or changed.keys() & cell_settings():
        yield (
            "The session's calibration, span and settings stay behind, so the export gives other cells unless you "
            "give them again. `neurobisim inspect --json` lists them, and a .trits export keeps the cells."
        )


def _differences(source: Recording, cells: Cells, copy: Recording) -> Iterator[str]:
    if len(copy.channels) != len(source.channels):
        missing = (name for name in source.channels if name not in copy.channels)
        yield f"These channels are not read back as EEG under their names: {some(missing)}."
    elif copy.channels != source.channels:
        renamed = (f"{old} as {new}" for old, new in zip(source.channels, copy.channels, strict=True) if old != new)
        yield f"This format cannot hold every channel's name. It has {some(renamed)}."
    ours, theirs = Counter(source.markers), Counter(copy.markers)
    if ours != theirs:
        changed = (repr(marker.name) for marker in (ours - theirs or theirs - ours))
        yield f"These markers are moved, changed or missing in the export: {some(dict.fromkeys(changed))}."
    if not np.array_equal(source.gaps, copy.gaps):
        yield f"The gaps are not read back as they were: {len(source.gaps):,} became {len(copy.gaps):,}, or moved."
    again = _cells(copy)
    shared = min(len(cells), len(again))
    if count := np.count_nonzero(cells[:shared] != again[:shared]) + abs(len(cells) - len(again)):
        cause = " It cannot say where the amplifier clips." if source.rails and not copy.rails else ""
        advice = "" if copy.format == "fif" else " .fif keeps the most."
        yield f"Read back, {count:,} of {len(cells):,} cells differ.{cause}{advice}"

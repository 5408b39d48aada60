"""How blocks of rest and of a target took turns, which decides what a calibration can be checked against."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from ....devices.recording import Recording
from ....models.helpers.errors import NeurobisimError


class Block(NamedTuple):
    """Positions in a recording."""

    recording: Recording
    start: int
    stop: int


Place = tuple[int, int]
"""A block's alternation and its sitting, as `Spectra.turns` and `Spectra.sittings` number them."""


def places_of(rests: Sequence[Block], targets: Sequence[Block]) -> dict[Block, Place]:
    """A recording that holds both states is a sitting of its own. All the others make one together."""
    both = {block.recording for block in rests} & {block.recording for block in targets}
    kinds = [(block, False) for block in rests] + [(block, True) for block in targets]
    sittings = [_by_start([one for one in kinds if one[0].recording not in both])]
    for recording in dict.fromkeys(block.recording for block in rests if block.recording in both):
        own = sorted((one for one in kinds if one[0].recording is recording), key=lambda one: one[0].start)
        if any(later.start < earlier.stop for (earlier, _), (later, _) in pairwise(own)):
            raise NeurobisimError(f"{recording.name}: the baseline and the target overlap. Give each its own span.")
        sittings.append(own)
    places, first = dict[Block, Place](), 0
    for sitting, blocks in enumerate(sittings):
        runs = [[block for block, _ in run] for _, run in groupby(blocks, key=itemgetter(1))]
        last = max(0, len(runs) // 2 - 1)
        places |= {block: (first + min(at // 2, last), sitting) for at, run in enumerate(runs) for block in run}
        first += last + 1
    return places


def _by_start(kinds: list[tuple[Block, bool]]) -> list[tuple[Block, bool]]:
    """Recordings of one state each. Unless all say when they began, the two states are taken to alternate."""
    starts = {block.recording: block.recording.began for block, _ in kinds}
    if None not in starts.values() and len(set(starts.values())) == len(starts):
        return sorted(kinds, key=lambda one: starts[one[0].recording] or datetime.min)
    orders = [list(dict.fromkeys(b.recording for b, own in kinds if own == kind)) for kind in (False, True)]
    return sorted(kinds, key=lambda one: (orders[one[1]].index(one[0].recording), one[1]))

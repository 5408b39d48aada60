"""A double-blind session's arm: hidden until it is asked for, and then read with its allocation file."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ...devices.stored import FeedbackRecord
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from .sealing import opened

if TYPE_CHECKING:
    from .allocation import Allocation

BLINDED = "blinded"
HIDDEN = "is of a double-blind study, so its focus is hidden. --unblind shows it, given the allocation file."


def unsealed(shown: FeedbackRecord, allocation: Allocation) -> FeedbackRecord | None:
    """None if it is of another allocation. A session of format 2 has no seal."""
    if not shown.sealed:
        return shown
    arm, _, donor = (opened(shown.sealed, allocation.seed) or "").partition(":")
    return replace(shown, arm=arm, donor=donor or None, sealed=None) if arm else None


def disclosed(shown: FeedbackRecord, session: PathLike, unblind: bool) -> FeedbackRecord:
    """The allocation is looked for where it was, then near the session and the working folder."""
    if not shown.blinded or (unblind and not shown.sealed):
        return shown
    if not unblind:
        return replace(shown, arm=BLINDED, donor=None, sealed=None)
    from .allocation import Allocation

    folder, usual = Path(session).parent, []
    with suppress(NeurobisimError, OSError, ValueError):
        usual.append(Allocation.read(folder / str(shown.allocation)))
    if found := next(
        filter(None, (unsealed(shown, one) for one in chain(usual, Allocation.near(folder, Path())))), None
    ):
        return found
    raise NeurobisimError(
        f"{session}: unblinding needs its allocation file, {Path(str(shown.allocation)).name}, with the seed that it "
        "had. Put that in the working folder, or in one above the session."
    )

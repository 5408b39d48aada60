"""A session against the rest that it has itself, which rules and effects use where no other is given."""

from dataclasses import replace

import numpy as np

from ...models.budget import Budget, Undecided
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.phases import without
from ...models.sessions.parts.conditions import blocks_by_name, is_rest
from ...models.sessions.track import Caveats, Track
from ..focus.needs import MIN_BASELINE_S
from ..inputs.channels import Header
from ..inputs.cropping import cues_of
from ..inputs.loading import Input
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import TritsOptions
from ..inputs.options.settings import SETTINGS
from .encoded import Encoded
from .systems import EncodedInput, encode_inputs


def marked_rest(found: Input, options: Options) -> str | None:
    """The marked rest that serves as the baseline of a recording which has no other."""
    if not found.eeg or found.eeg.stored or options.among(("baseline", "target")) or options["scale"] == "fixed":
        return None
    whole = Track(np.zeros(1, np.int8), found.eeg.duration, tuple(without(cues_of(found.eeg), found.eeg.asides)))
    lengths = {name: sum(b - a for a, b in own) for name, own in blocks_by_name(whole).items() if is_rest(name)}
    name = max(lengths, key=lengths.__getitem__, default=None)
    return name if name and lengths[name] >= MIN_BASELINE_S else None


def encoded_alone(found: Input, options: Options, budget: Budget) -> tuple[list[EncodedInput], list[str]]:
    """With its marked rest as its baseline, if it has no other. Raises `Undecided` if that rest is unusable."""
    if not (rest := marked_rest(found, options)):
        return encode_inputs([found], options, budget, ["the session"])
    try:
        sides, notes = encode_inputs([found], options.with_baseline(rest), budget, ["the session"])
    except NeurobisimError as error:
        encode_inputs([found], options, budget, ["the session"])  # a fault that is not the rest's is an error
        raise Undecided(str(error)) from error
    return sides, [f"Its blocks of {rest!r} are its baseline. --baseline names another.", *notes]


def from_own_rest(session: Encoded, options: Options) -> Encoded:
    """The same, unless it was measured from no rest though it has one."""
    if session.recipe.calibration or session.is_hidden or not (session.signal and session.recording):
        return session
    found = Input(session.name, session.recording)
    asked = {name: value for name, value in options.among(SETTINGS).items() if name != "model"}
    own = Options("trits", asked | {"crop": session.recipe.crop, "unblind": True}, TritsOptions)
    if not (Header.of(session.recording).has_baseline or marked_rest(found, own)):
        return session
    try:
        return encoded_alone(found, own, Budget())[0][0].session
    except Undecided as reason:
        return replace(session, caveats=Caveats(f"has no usable rest: {reason}"))

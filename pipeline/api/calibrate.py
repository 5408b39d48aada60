"""`calibrate`."""

from __future__ import annotations

from typing import Unpack

from ...devices.recording import Recording
from ...models.budget import Budget
from ...models.files import PathLike
from ...models.progress import note
from ..calibrating.given import Given, header_of, own_rest, rest_in
from ..calibrating.resolver import Resolver
from ..calibrating.stretch import Stretch
from ..config.keywords import SessionOptions
from ..config.options import Options
from ..config.settings import DEFAULTS
from ..config.signatures import takes
from ..config.spans import SpanRequest
from ..config.values import MneLike
from ..focus.calibration import Calibration
from ..focus.decoders.registry import DECODERS, WITH_TARGET
from ..inputs.channels import Header, common_channels
from ..inputs.loading import load_eeg
from ..inputs.parts import cues_of, repeats, span_in
from ..inputs.unused import about_the_unit, unused_by, unused_in_reading

_USED = ("metric", "inhibit", "rereference", "window", "hop", "band", "max_ptp", "channels", "crop", "target")


@takes(SessionOptions)
def calibrate(source: PathLike | MneLike | Recording, **options: Unpack[SessionOptions]) -> Calibration:
    """Summarise a person at rest and, given a ``target``, learn what tells that from rest.

    It serves every metric but those of bands or of other packages, which it serves if they are named.

    Parameters
    ----------
    source : path, Raw or Recording
        30 s to 30 min of rest, or a longer recording with ``crop``. If ``target`` is a span of it, the rest is what
        comes before that, unless ``crop`` says otherwise.

    Returns
    -------
    Calibration
        Give it as ``baseline`` or, if it has one, as ``target``. ``separation`` tells how well the states differ,
        and `Calibration.save` keeps it.

    Examples
    --------
    >>> from neurobisim.pipeline import calibrate, simulate
    >>> rest, task = simulate("neutral:40"), simulate("high:40", seed=1)
    >>> calibrate(rest, target=task, preset="state").separation.separates
    True
    """
    chosen = Options("calibrate", options, SessionOptions)
    recording, settings = load_eeg(source, chosen.reading), DEFAULTS.but(**chosen.settings)
    for text in (
        *unused_by("calibrate", chosen, _USED),
        *unused_in_reading(recording, chosen),
        *about_the_unit(recording),
        *repeats(cues_of(recording), crop=chosen["crop"]),
    ):
        note(text)
    stored, target = recording.stored, Given.target(chosen["target"], chosen.reading, Budget())
    if not target and stored and stored.target:
        target = Given(Stretch(recording, stored.target))
    elif not target and Header.of(recording).has_target:
        target = Given.target(recording, chosen.reading, Budget())
    if settings.channels is None and isinstance(other := header_of(target), Header):
        channels, notes = common_channels([Header.of(recording), other])
        settings = settings.but(channels=channels)
        for text in notes:
            note(text)
    resolver = Resolver(Given(_rest(recording, chosen["crop"], target)), target, also=(*DECODERS, *settings.metric))
    aimed = target.state.aimed_metrics if target and isinstance(target.state, Calibration) else WITH_TARGET
    found = (
        resolver.calibration(recording, settings.but(metric=tuple(aimed)))
        if target
        else resolver.zero(recording, settings)
    )
    assert found
    return found


def _rest(recording: Recording, crop: SpanRequest | None, target: Given | None) -> Stretch:
    if crop:
        return Stretch(recording, span_in(recording, crop))
    if not own_rest(recording) and target and (task := span_in(recording, target.span, " (--target)")):
        return Stretch(recording, (0.0, task[0]) if task[0] or not task[1] else (task[1], None))
    return rest_in(recording)

"""`calibrate`."""

from __future__ import annotations

from typing import Unpack

from ...devices.recording import Recording
from ...models.budget import Budget
from ...models.files import PathLike
from ...models.progress import note
from ..calibrating.given import header_of, rest_in
from ..calibrating.resolver import Target
from ..calibrating.stretch import Stretch
from ..config.keywords import (
    SessionOptions,
)
from ..config.metrics import METRICS, TOWARD
from ..config.options import Options
from ..config.settings import Settings
from ..config.signatures import takes
from ..config.values import RawLike
from ..focus.calibration import Calibration
from ..inputs.channels import Header, common_channels
from ..inputs.loading import load_eeg
from ..inputs.parts import cues_of, repeats, rest_of, span_in, target_of
from ..inputs.unused import about_the_unit, unused_by, unused_in_reading

_USED = ("metric", "inhibit", "rereference", "window", "hop", "band", "max_ptp", "channels", "crop", "target")


@takes(SessionOptions)
def calibrate(source: PathLike | RawLike | Recording, **options: Unpack[SessionOptions]) -> Calibration:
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
    recording, settings = load_eeg(source, chosen.reading), Settings(**chosen.settings)
    for text in (
        *unused_by("calibrate", chosen, _USED),
        *unused_in_reading(recording, chosen),
        *about_the_unit(recording),
        *repeats(cues_of(recording), crop=chosen["crop"]),
    ):
        note(text)
    span, metrics = span_in(recording, chosen["crop"]), (*METRICS, *settings.metric)
    if "target" in chosen.given:
        target = Target.open(chosen["target"], chosen.reading, Budget())
    elif own := target_of(recording):
        return (Stretch(recording, span) if span else rest_in(recording)).calibration(
            settings, metrics, Stretch(recording, own)
        )
    elif TOWARD in Header.of(recording, recording.name).metrics:
        target = Target.open(recording, chosen.reading, Budget())
    else:
        return Stretch(recording, span or rest_of(recording)).calibration(settings, metrics)
    span = span or rest_of(recording)
    if settings.channels is None and isinstance(other := header_of(target), Header):
        channels, notes = common_channels([Header.of(recording, recording.name), other])
        settings = settings.but(channels=channels)
        for text in notes:
            note(text)
    if isinstance(target.source, Calibration):
        learned = target.calibration(recording, None, settings.but(metric=(TOWARD,)))
        return Stretch(recording, span).calibration(settings, metrics).aimed_like(learned)
    task = target.stretch(recording)
    if target.span and task.span and not span:
        span = (0.0, task.span[0]) if task.span[0] or not task.span[1] else (task.span[1], None)
    return Stretch(recording, span).calibration(settings, metrics, task)

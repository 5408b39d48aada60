"""`calibrate`."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Unpack

from ...models.budget import Budget
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.progress import note
from ..cells.calibrating.learning import from_many_days, opened, rest_part
from ..cells.calibrating.resolver import Resolver
from ..cells.calibrating.state_signal import StateSignal
from ..cells.calibrating.state_source import (
    StateSource,
    header_of,
    recordings_of,
    several,
    target_in,
)
from ..focus.calibration import Calibration
from ..focus.decoders.coupling import MOST_COUPLED
from ..focus.decoders.registry import DECODERS
from ..inputs.channels import Header, common_channels
from ..inputs.cropping import blocks_in
from ..inputs.defaults import OF_USUAL, WITH_TARGET
from ..inputs.folders import with_folders_opened
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import SessionOptions
from ..inputs.options.settings import DEFAULTS
from ..inputs.options.signatures import takes
from ..inputs.options.values import RecordingLike
from ..inputs.unused import about_the_unit, unused_by, unused_in_reading

_USED = ("metric", "inhibit", "rereference", "window", "hop", "band", "max_ptp", "screen", "channels", "crop", "target")


@takes(SessionOptions)
def calibrate(source: RecordingLike | Sequence[RecordingLike], **options: Unpack[SessionOptions]) -> Calibration:
    """Learn a person: their rest, what tells a ``target`` from it, or their usual range over many days.

    Whole sessions from many days give a calibration that needs no rest on the day: with a target, from two days of
    each state, and without one, from five sessions. See docs/calibration.md.

    Parameters
    ----------
    source : path, Raw or Recording, a list of such, or a folder
        30 s or more of rest, or any number of whole sessions. If ``target`` is a span, the rest is what comes before
        it, unless ``crop`` says otherwise. The name of a phase means every block of that name.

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
    for text in unused_by("calibrate", chosen, _USED):
        note(text)
    sources, target = with_folders_opened(several(source) or [source]), opened(chosen["target"])
    of_days, is_long = from_many_days(sources, target, chosen["crop"], chosen)
    if not of_days:
        return _of_one_sitting(sources, target, chosen)
    if not is_long:
        with suppress(NeurobisimError):
            return of_days.beside(_of_one_sitting(sources, target, chosen))
    return of_days


def _of_one_sitting(sources: Sequence[Any], aim: Any, chosen: Options) -> Calibration:
    recordings, settings = recordings_of(sources, chosen.reading), DEFAULTS.but(**chosen.settings)
    notes = [text for one in recordings for text in (*unused_in_reading(one, chosen), *about_the_unit(one))]
    first, target = recordings[0], StateSource.target(aim, chosen.reading, Budget())
    rest = StateSignal.pooled(rest_part(one, chosen["crop"], target.span if target else None) for one in recordings)
    if target and (span := target.span):
        target = StateSource(
            StateSignal.pooled(StateSignal.of(one, *blocks_in(one, span, " (--target)")) for one in recordings)
        )
    elif not target and (shown := [one for one in recordings if one.stored and one.stored.target]):
        target = StateSource(StateSignal.pooled(map(target_in, shown)))
    elif not target and Header.of(first).has_target:
        target = StateSource.target(first, chosen.reading, Budget())
    if settings.channels is None:
        aims = target.state.recordings if target and isinstance(target.state, StateSignal) else []
        others = [one for one in (header_of(target),) if isinstance(one, Header)]
        channels, more = common_channels([*map(Header.of, (*recordings, *aims)), *others])
        settings, notes = settings.but(channels=channels), notes + more
    for text in notes:
        note(text)
    is_dense = len(rest.channels(settings)) > MOST_COUPLED
    usual = [name for name, kind in DECODERS.items() if name != OF_USUAL and not (is_dense and kind.is_quadratic)]
    usual = [name for name in usual if first.has_signal or DECODERS[name].takes_band_powers]
    resolver = Resolver(StateSource(rest), target, also=(*usual, *chosen.given.get("metric", ())))
    aimed = target.state.aimed_metrics if target and isinstance(target.state, Calibration) else [WITH_TARGET]
    found = resolver.calibration(first, settings.but(metric=tuple(aimed))) if target else resolver.zero(first, settings)
    assert found
    return found

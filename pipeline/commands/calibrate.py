"""`calibrate`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Unpack

from ...devices.recording import Recording
from ...models.budget import Budget
from ...models.helpers.progress import note
from ..cells.calibrating.resolver import Resolver
from ..cells.calibrating.state_signal import StateSignal
from ..cells.calibrating.state_source import (
    StateSource,
    header_of,
    own_rest,
    recordings_of,
    rest_in,
    several,
    target_in,
)
from ..focus.calibration import Calibration
from ..focus.decoders.coupling import MOST_COUPLED
from ..focus.decoders.registry import DECODERS
from ..inputs.channels import Header, common_channels
from ..inputs.cropping import blocks_in
from ..inputs.defaults import WITH_TARGET
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import SessionOptions
from ..inputs.options.settings import DEFAULTS
from ..inputs.options.signatures import takes
from ..inputs.options.spans import SpanRequest
from ..inputs.options.values import RecordingLike
from ..inputs.unused import about_the_unit, unused_by, unused_in_reading

_USED = ("metric", "inhibit", "rereference", "window", "hop", "band", "max_ptp", "channels", "crop", "target")


@takes(SessionOptions)
def calibrate(source: RecordingLike | Sequence[RecordingLike], **options: Unpack[SessionOptions]) -> Calibration:
    """Summarise a person at rest and, given a ``target``, learn what tells that from rest.

    It serves every metric but those of bands or of other packages and, above 32 channels, `fisher-rao`.
    It serves those too if they are named.

    Parameters
    ----------
    source : path, Raw or Recording, or a list of such to pool
        30 s to 30 min of rest, or a longer recording with ``crop``. If ``target`` is a span of it, the rest is what
        comes before that, unless ``crop`` says otherwise. The name of a phase means every block of that name.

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
    recordings, settings = recordings_of(several(source) or [source], chosen.reading), DEFAULTS.but(**chosen.settings)
    notes = unused_by("calibrate", chosen, _USED)
    notes += [text for one in recordings for text in (*unused_in_reading(one, chosen), *about_the_unit(one))]
    first, target = recordings[0], StateSource.target(chosen["target"], chosen.reading, Budget())
    rest = StateSignal.pooled(_rest(one, chosen["crop"], target.span if target else None) for one in recordings)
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
    usual = [name for name, kind in DECODERS.items() if not (is_dense and kind.is_quadratic)]
    usual = [name for name in usual if first.has_signal or DECODERS[name].takes_band_powers]
    resolver = Resolver(StateSource(rest), target, also=(*usual, *chosen.given.get("metric", ())))
    aimed = target.state.aimed_metrics if target and isinstance(target.state, Calibration) else [WITH_TARGET]
    found = resolver.calibration(first, settings.but(metric=tuple(aimed))) if target else resolver.zero(first, settings)
    assert found
    return found


def _rest(recording: Recording, crop: SpanRequest | None, target: SpanRequest | None) -> StateSignal:
    if crop:
        return StateSignal.of(recording, *blocks_in(recording, crop))
    if target and not own_rest(recording):
        task = blocks_in(recording, target, " (--target)")[0]
        return StateSignal.of(recording, (0.0, task[0]) if task[0] or not task[1] else (task[1], None))
    return rest_in(recording)

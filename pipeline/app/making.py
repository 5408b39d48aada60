"""From the form for a training of one's own to a protocol, and back."""

from __future__ import annotations

from contextlib import suppress
from typing import Annotated, Any, Literal

import msgspec

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.words import clock, some
from ..focus.bands import POWER, BandForm
from ..inputs.protocol import VERSION

FOCUS = "focus"
MOST_MINUTES = 120
_REST_S = 60
_Text = Annotated[str, msgspec.Meta(max_length=60)]
_INHIBITS = {"theta": "theta", "22-30": "high beta"}


class TrainingForm(msgspec.Struct, forbid_unknown_fields=True):
    """``minutes`` are those of each round. Without a ``reward_rate`` the threshold stays where the rest put it."""

    name: _Text
    kind: Literal["focus", "power", "asymmetry", "coherence"]
    band: _Text = "alpha"
    is_down: bool = False
    channels: Annotated[list[_Text], msgspec.Meta(max_length=64)] = msgspec.field(default_factory=list)
    inhibit: list[Literal["theta", "22-30"]] = msgspec.field(default_factory=list)
    reward_rate: Annotated[float, msgspec.Meta(ge=0.05, le=0.95)] | None = None
    rounds: Annotated[int, msgspec.Meta(ge=1, le=30)] = 1
    minutes: Annotated[float, msgspec.Meta(ge=0.5, le=MOST_MINUTES)] = 10
    break_s: Annotated[int, msgspec.Meta(ge=10, le=600)] = 30
    feedback: Literal["picture", "sound", "media"] = "picture"


def _metric(form: TrainingForm) -> str:
    band = form.band.lower().replace(" ", "").removesuffix("hz")
    metric = (band if form.kind == POWER and BandForm.parse(band) else f"{form.kind}:{band}") + ":down" * form.is_down
    trained = BandForm.parse(metric)
    assert trained
    if form.kind != POWER and len(form.channels) != 2:
        raise NeurobisimError(f"{form.kind} is between two electrodes, and {len(form.channels)} are chosen.")
    low, high = trained.bands[0].at(10)
    for name in form.inhibit if form.kind == POWER and not form.is_down else ():
        if (held := BandForm.parse(f"{POWER}:{name}")) and held.bands[0].low <= low and high <= held.bands[0].high:
            raise NeurobisimError(f"that would train up {_INHIBITS[name]}, and withhold the reward for it too.")
    return metric


def _about(form: TrainingForm) -> str:
    band = f"{form.band} Hz" if form.band[:1].isdigit() else form.band.replace("smr", "SMR").replace("-", " ")
    what = "Focus" if form.kind == FOCUS else f"{'Less' if form.is_down else 'More'} {band} {form.kind}"
    where = f" at {some(form.channels)}" * bool(form.channels)
    held = f", with {' and '.join(map(_INHIBITS.__getitem__, form.inhibit))} held down" * bool(form.inhibit)
    length = f"{form.rounds} rounds of " * (form.rounds > 1) + clock(round(60 * form.minutes))
    return f"{what}{where}{held}. {length}, with eyes {'closed' if form.feedback == 'sound' else 'open'}."


def protocol_of(form: TrainingForm) -> dict[str, Any]:
    """The rest has the eyes as the training has, or merely closing them would be rewarded."""
    if form.rounds * form.minutes > MOST_MINUTES:
        raise NeurobisimError(f"a training may last {MOST_MINUTES} minutes in all.")
    is_by_ear = form.feedback == "sound"
    cues = {
        "picture": "Keep the disc bright. Stay still.",
        "sound": "Keep your eyes closed, and let the sound grow.",
        "media": "Keep it bright and clear. Stay still.",
    }
    still = "Close your eyes, and sit still." if is_by_ear else "Sit still and relax, with your eyes open."
    rest = {"name": "baseline", "seconds": _REST_S, "cue": still, "baseline": True}
    train = {"name": "train", "seconds": round(60 * form.minutes), "cue": cues[form.feedback]}
    pause = {"name": "break", "seconds": form.break_s, "cue": "Take a break.", "feedback": False}
    settings = {
        "metric": form.kind != FOCUS and _metric(form),
        "channels": form.channels,
        "inhibit": form.inhibit,
        "reward-rate": form.reward_rate,
    }
    return {
        "version": VERSION,
        "name": " ".join(form.name.split()),
        "about": _about(form),
        **({form.feedback: True} if form.feedback != "picture" else {}),
        "settings": {key: value for key, value in settings.items() if value},
        "phase": [rest, train, *([{"repeat": form.rounds - 1, "phase": [pause, train]}] * (form.rounds > 1))],
    }


def form_of(protocol: dict[str, Any]) -> TrainingForm | None:
    """None unless the form can give just this protocol, so that changing it loses nothing."""
    with suppress(LookupError, TypeError, ValueError, AttributeError, NeurobisimError, msgspec.ValidationError):
        settings, (_, train, *more) = protocol["settings"], protocol["phase"]
        body = (metric := settings.get("metric", "")).removesuffix(":down")
        kind, _, band = body.rpartition(":")
        fields = {
            "name": protocol["name"],
            "kind": (kind or POWER) if metric else FOCUS,
            "band": band or "alpha",
            "is_down": body != metric,
            "reward_rate": settings.get("reward-rate"),
            "minutes": train["seconds"] / 60,
            "feedback": next((key for key in ("sound", "media") if protocol.get(key)), "picture"),
            **{key: settings.get(key, []) for key in ("channels", "inhibit")},
            **({"rounds": more[0]["repeat"] + 1, "break_s": more[0]["phase"][0]["seconds"]} if more else {}),
        }
        if protocol_of(form := msgspec.convert(fields, TrainingForm)) | {"about": protocol["about"]} == protocol:
            return form
    return None

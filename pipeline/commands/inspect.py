"""`inspect`."""

from __future__ import annotations

import json
from collections import Counter
from typing import Any, Unpack

from ...devices.recording import Recording
from ...models.budget import Budget
from ...models.cells import usable_share
from ...models.lts import LTS
from ..cells.calibrating.resolver import Resolver
from ..cells.offline import encode
from ..cells.recipe import recipe_for
from ..cells.systems import Source
from ..inputs.agreement import Agreement
from ..inputs.blinding import disclosed
from ..inputs.cropping import cues_of
from ..inputs.loading import load
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import InspectOptions
from ..inputs.options.settings import DEFAULTS
from ..inputs.options.signatures import takes
from ..inputs.unused import unused_by, unused_in_reading

_USED = ("window", "hop", "max_ptp", "channels", "rereference", "screen", "crop")


@takes(InspectOptions)
def inspect(source: Source, **options: Unpack[InspectOptions]) -> dict[str, Any]:
    """Tell what an input holds, what had to be assumed, and how good each channel is.

    Parameters
    ----------
    source : any input of `compare`

    Returns
    -------
    dict
        What `neurobisim inspect --json` prints. ``n_samples`` counts those present, and ``gaps`` lists the lost.
        With ``crop``, ``windows``, ``usable`` and ``quality`` are of that span.

    Examples
    --------
    >>> from neurobisim.pipeline import inspect, simulate
    >>> inspect(simulate("low:5", n_channels=2))["channels"]
    ['Fp1', 'Fp2']
    """
    chosen, budget = Options("inspect", options, InspectOptions), Budget()
    found = load(source, chosen.reading, budget)
    content = found.content
    facts: dict[str, Any] = {
        "name": found.name,
        "sfreq": None,
        "channels": [],
        "n_samples": None,
        "gaps": [],
        "notes": [],
    }
    if isinstance(content, LTS):
        sizes = {"states": content.n_states, "transitions": content.n_transitions}
        return facts | {"format": "aut", **sizes, "initial": content.initial, "labels": list(content.labels)}
    settings = DEFAULTS.but(**{name: value for name, value in chosen.settings.items() if name in _USED})
    recipe = recipe_for(found, Agreement(settings, False, []), Resolver(), chosen["crop"])
    session = encode(found, recipe, budget)
    facts |= {"format": "trits", "windows": len(session.cells), "usable": usable_share(session.cells)}
    facts |= {"crop": recipe.to_json()["crop"], "notes": [*session.notes, *unused_by("inspect", chosen, _USED)]}
    if not isinstance(content, Recording):
        return facts
    spans = zip(content.gap_spans(), content.gaps[:, 1].tolist(), strict=True)
    return facts | {
        "format": content.format,
        "sfreq": content.sfreq,
        "channels": list(content.channels),
        "n_samples": content.n_samples,
        "seconds": content.duration,
        "gaps": [{"start": start, "seconds": seconds, "samples": lost} for (start, seconds), lost in spans],
        "markers": [{"seconds": time, "name": name} for time, name in cues_of(content)],
        "marker_counts": dict(Counter(marker.name for marker in content.markers)),
        "ignored": list(content.left_out),
        "left_out": [{"name": name, "reason": why} for name, why in content.left_out.items()],
        "failed": session.signal.failed if session.signal else [],
        "quality": session.signal.quality() if session.signal else {},
        "device": content.device,
        "started": content.started,
        "stored": _plain(content.stored),
        "shown": _plain(content.shown and disclosed(content.shown, content.name, chosen["unblind"])),
        "settings": settings.to_json(),
        "notes": facts["notes"] + unused_in_reading(content, chosen),
    }


def _plain(record: Any) -> Any:
    return json.loads(json.dumps(record, default=vars))

"""How a session rewards: its rate, its arm and its donor. They are settled before any sample arrives."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...devices.store.guard import check_outputs
from ...models.cells import HIGH
from ...models.errors import NeurobisimError
from ...models.text import read_text
from ..config.options import Options
from ..focus.scoring import is_latched
from ..live.setup import Setup
from .allocation import REAL, SHAM, Allocation
from .donor import Donor
from .people import earlier_sessions, person_key

_OF_THE_FEATURE = ("metric", "scale", "channels", "rereference")


@dataclass(frozen=True, eq=False)
class Design:
    """``donor`` is None in the real arm. ``is_masked`` holds wherever the wearer may be in the other."""

    feedback_hz: float
    reward_rate: float | None
    threshold: float
    glides: bool
    donor: Donor | None
    is_masked: bool
    stored: dict[str, Any]
    """What the session keeps as ``shown``."""


def design_of(options: Options, setup: Setup, output: Path, length_s: float, has_reference: bool) -> Design:
    """Adds to the setup's notes. Both arms do the same work, and get the same notes and errors."""
    person, sham, hz = options["person"], options["sham"], options["feedback_hz"]
    needs_history = person is not None and (sham or options["reward_rate"])
    earlier = earlier_sessions(person, output) if needs_history else []
    allocation = Allocation.read(sham) if sham and Path(sham).suffix.lower() == ".toml" else None
    arm, donor = SHAM if sham else None, None
    manner = {
        "feedback_hz": hz,
        "glides": is_latched(setup.settings),
        "reward_rate": options["reward_rate"],
        "inhibit": list(setup.settings.inhibit),
    }
    if sham:
        if has_reference or options["outlets"] == "eeg":
            raise NeurobisimError(
                "--reference and --outlets eeg would give the arm away, so they cannot go with --sham."
            )
        donors = allocation.donors if allocation else [Path(sham)]
        check_outputs([output], donors, options["overwrite"])
        turn = allocation.place(person) + len(earlier) if allocation else 0
        donor, arm = Donor.read(donors[turn % len(donors)], hz), allocation.arm(person) if allocation else SHAM
        _check_length(donor, setup, length_s)
        if allocation:
            _check_alike(donor, manner)
            donor = donor.from_share(allocation.start(person, len(earlier)))
    threshold = _first_threshold(earlier, setup) if options["reward_rate"] else HIGH
    stored = {
        "person": person and person_key(person),
        "protocol": options["protocol"] and read_text(options["protocol"]),
        **manner,
        "sent_by": ["OSC"] * bool(options["osc"]) + ["LSL"] * bool(options["outlets"]),
        "blinded": allocation is not None,
        "arm": arm,
        "donor": donor.name if donor and arm == SHAM else None,
    }
    shown_donor = None if arm == REAL else donor
    return Design(hz, options["reward_rate"], threshold, stored["glides"], shown_donor, bool(sham), stored)


def _check_length(donor: Donor, setup: Setup, length_s: float) -> None:
    """A session with no planned end cannot be checked."""
    needed_s, left_s = 0.0, length_s
    for phase in setup.phases:
        needed_s, left_s = needed_s + phase.feedback * min(phase.seconds, left_s), max(0, left_s - phase.seconds)
    needed_s += 0 if setup.ends_with_phases else left_s
    if math.isfinite(needed_s) and donor.seconds < needed_s - 2 * setup.settings.window:
        raise NeurobisimError(
            f"{donor.name}: is too short to be the donor. It has {donor.seconds:.0f} s of feedback, and this session "
            f"needs {needed_s:.0f} s. Record one with the same protocol."
        )


def _check_alike(donor: Donor, manner: dict[str, Any]) -> None:
    if odd := [name for name, value in manner.items() if donor.shown.get(name) != value]:
        raise NeurobisimError(
            f"{donor.name}: gave feedback in another way ({', '.join(odd)}), which would give the arm away. Record the "
            "donor with the same protocol."
        )


def _first_threshold(earlier: list[dict[str, Any]], setup: Setup) -> float:
    """Where the person's last session on the same feature left it."""
    settings = setup.settings.to_json()
    for meta in reversed(earlier):
        is_alike = all(meta["encoding"]["settings"].get(name) == settings[name] for name in _OF_THE_FEATURE)
        if is_alike and meta["shown"]["reward_rate"] and 0 < (meta["threshold"] or 0) < 1:
            setup.notes.append(f"The threshold of reward goes on from {meta['file']}.")
            return float(meta["threshold"])
    setup.notes.append(
        "The threshold of reward starts anew. It carries over by --person, among the sessions of one folder."
    )
    return HIGH

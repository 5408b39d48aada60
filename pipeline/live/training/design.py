"""How a session rewards: its rate, its arm and its donor. They are settled before any sample arrives."""

from __future__ import annotations

import math
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ....devices.store.guard import check_outputs
from ....devices.store.reader import Outline
from ....devices.stored import FeedbackRecord
from ....models.cells import HIGH
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.text import read_text
from ...focus.decoders.artifacts import MUSCLE
from ...focus.decoders.registry import decoder_class
from ...focus.scoring import glides
from ...focus.settings import Settings
from ...inputs.allocation import REAL, SHAM, Allocation
from ...inputs.blinding import unsealed
from ...inputs.options.chosen import Options
from ...inputs.sealing import sealed
from ...person.person import Person
from .donor import Donor
from .ledger import Ledger

_OF_THE_FEATURE = ("metric", "scale", "channels", "rereference")
_OF_THE_MANNER = ("feedback_hz", "glides", "reward_rate", "inhibit")


@dataclass(frozen=True, eq=False)
class Design:
    """``donor`` is None in the real arm. ``is_masked`` holds wherever the wearer may be in the other."""

    shown: FeedbackRecord
    threshold: float
    donor: Donor | None
    is_masked: bool
    notes: list[str]
    ledger: Ledger | None = None

    def begin(self) -> None:
        """Just before anything is recorded."""
        if self.ledger and self.shown.person:
            self.ledger.count(self.shown.person)


def design_of(options: Options, settings: Settings, feedback_s: float, output: Path, has_reference: bool) -> Design:
    """``feedback_s`` is how long feedback will be on. Both arms do the same work, and get the same notes and errors."""
    name, sham, hz, rate = options["person"], options["sham"], options["feedback_hz"], options["reward_rate"]
    person = None if name is None else Person(name)
    earlier = person.sessions_beside(output) if person else []
    allocation = Allocation.read(sham) if sham and Path(sham).suffix.lower() == ".toml" else None
    shown = FeedbackRecord(
        person=person.key if person else None,
        protocol=options["protocol"] and read_text(options["protocol"]),
        feedback_hz=hz,
        glides=glides(settings),
        reward_rate=rate,
        inhibit=_inhibits_of_feedback(options, settings),
        sent_by=[way for way, option in (("OSC", "osc"), ("LSL", "outlets")) if options[option]],
        blinded=allocation is not None,
        arm=None,
        donor=None,
    )
    threshold, notes = _first_threshold(earlier, settings) if rate else (HIGH, [])
    if person and not allocation:
        _check_unallocated(person, earlier, [output.parent, Path(), Path(options["protocol"] or "x").parent])
    if not sham:
        return Design(shown, threshold, None, False, notes)
    if has_reference or options["outlets"] == "eeg":
        raise NeurobisimError("--reference and --outlets eeg would give the arm away, so they cannot go with --sham.")
    donors = allocation.donors if allocation else [Path(sham)]
    check_outputs({"session": output}, donors, options["overwrite"])
    count = _sessions_so_far(allocation, name, earlier) if allocation else 0
    donor = Donor.read(donors[(allocation.place(name) + count if allocation else 0) % len(donors)], hz)
    _check_length(donor, settings, feedback_s)
    if not allocation:
        return Design(replace(shown, arm=SHAM, donor=donor.name), threshold, donor, True, notes)
    _check_alike(donor, shown)
    donor, is_real, where = (
        donor.from_share(allocation.start(name, count)),
        allocation.arm(name) == REAL,
        allocation.path.name,
    )
    with suppress(ValueError):  # on another drive
        where = Path(os.path.relpath(allocation.path, output.parent)).as_posix()
    shown = replace(
        shown, sealed=sealed(REAL if is_real else f"{SHAM}:{donor.name}", allocation.seed), allocation=where
    )
    return Design(shown, threshold, None if is_real else donor, True, notes, Ledger(allocation))


def _inhibits_of_feedback(options: Options, settings: Settings) -> list[str]:
    """Those of the cells, and muscle, since reward cannot wait for the seconds that a metric's own screening takes."""
    is_declined = options.given.get("inhibit") == ()
    is_allowed_for = all(decoder_class(name).allows_for_muscle for name in settings.metric)
    return list(dict.fromkeys([*settings.inhibit, *([] if is_declined or is_allowed_for else [MUSCLE])]))


def _sessions_so_far(allocation: Allocation, name: str | None, earlier: list[Outline]) -> int:
    """Raises unless this person can go on in the arm that they began in."""
    key = allocation.people[allocation.place(name)]
    if key in allocation.dropouts:
        raise NeurobisimError(f"{allocation.path}: lists {key} as a dropout. Take them out of `dropouts` to go on.")
    count, blinded = Ledger(allocation).sessions_of(key), [one for one in earlier if one.shown and one.shown.blinded]
    if blinded and blinded[-1].shown:
        before = unsealed(blinded[-1].shown, allocation)
        if not before or before.arm != allocation.arm(name):
            raise NeurobisimError(
                f"{allocation.path}: its seed or its order of people is not what {blinded[-1].path.name} was recorded "
                "with, so arms would move. Put it back, and name any who left in `dropouts`."
            )
    return max(count, len(earlier))


def _check_unallocated(person: Person, earlier: list[Outline], folders: list[Path]) -> None:
    """Someone in a study, or with its sessions beside this one, would get feedback of an arm that nobody allocated."""
    theirs = [one for one in Allocation.near(*folders) if person.key in one.people]
    if current := [one for one in theirs if person.key not in one.dropouts]:
        raise NeurobisimError(
            f"{person.name} is allocated in {current[0].path}. Give that as --sham or, if they have left the study, "
            "name them in its `dropouts`."
        )
    if not theirs and (blinded := [one for one in earlier if one.shown and one.shown.blinded]):
        raise NeurobisimError(
            f"{blinded[-1].path}: shows that {person.name} is in a double-blind study. Give its allocation file as "
            "--sham, or save this session in another folder."
        )


def _check_length(donor: Donor, settings: Settings, needed_s: float) -> None:
    """A session with no planned end cannot be checked."""
    if math.isfinite(needed_s) and donor.seconds < needed_s - 2 * settings.window:
        raise NeurobisimError(
            f"{donor.name}: is too short to be the donor. It has {donor.seconds:.0f} s of feedback, and this session "
            f"needs {needed_s:.0f} s. Record one with the same protocol."
        )


def _check_alike(donor: Donor, shown: FeedbackRecord) -> None:
    if odd := [name for name in _OF_THE_MANNER if getattr(donor.shown, name, None) != getattr(shown, name)]:
        raise NeurobisimError(
            f"{donor.name}: gave feedback in another way ({', '.join(odd)}), which would give the arm away. Record the "
            "donor with the same protocol."
        )


def _first_threshold(earlier: list[Outline], settings: Settings) -> tuple[float, list[str]]:
    """Where the person's last session on the same feature left it, and a note that says so."""
    own = settings.to_json()
    for session in reversed(earlier):
        is_alike = all(session.stored.settings.get(name) == own[name] for name in _OF_THE_FEATURE)
        if is_alike and session.shown and session.shown.reward_rate and session.threshold and 0 < session.threshold < 1:
            return session.threshold, [f"The threshold of reward goes on from {session.path.name}."]
    return HIGH, ["The threshold of reward starts anew. It carries over by --person, among the sessions of one folder."]

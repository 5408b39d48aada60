"""Sort a study's sessions into classes, by one refinement of their union."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...models.aut import read_aut
from ...models.budget import Budget, Undecided
from ...models.cells import from_text
from ...models.errors import NeurobisimError
from ...models.lts import LTS
from ...models.native import cache_folder
from ...models.relations import classes
from ..config.metrics import TOWARD
from ..config.options import READING, Options
from ..config.settings import SETTINGS
from ..encoding.caveats import Caveats
from ..encoding.encoded import Encoding
from ..encoding.pairs import BY_CELL, steps_agree
from ..encoding.recipe import EncodingPlan
from ..encoding.systems import EncodedInput
from ..inputs.agreement import Agreement, agree
from ..inputs.channels import Header
from ..inputs.loading import Input
from ..inputs.unused import unused_settings
from ..results.plain import PRESET_HINT
from .baselines import state_of
from .discovery import Entry
from .grouping import Grouping
from .members import Member
from .montages import by_montage
from .runner import Progress, Runner
from .tasks import Task, encoding_terms, plain

_ROLES = ("baseline", "target")


def sort_sessions(entries: list[Entry], members: list[Member], options: Options, progress: Progress) -> Grouping:
    """Fills in a member for each entry."""
    cache = options["cache"]
    tasks = _tasks(entries, members, options)
    folder = (cache_folder() / "encodings" if cache else None) if isinstance(cache, bool) else Path(cache)
    runner = Runner(list(tasks.values()), folder, options["jobs"], options["scheduler"], progress)
    outcomes = dict(zip(tasks, runner.run(list(tasks.values())), strict=True))
    cached = runner.cache.hits
    headers = {
        member: _header(outcome["header"], member.path)
        for member, outcome in outcomes.items()
        if outcome.get("header") and "error" not in outcome
    }
    montages = [headers] if "channels" in options.settings else by_montage(headers)
    agreements = [_agree(montage, outcomes, options) for montage in montages]
    for number, montage in enumerate(montages, 1):
        for member in montage:
            member.montage = number
    again = {
        member: replace(tasks[member], agreed=terms)
        for member, outcome in outcomes.items()
        if "header" in outcome
        if outcome.get("terms") != (terms := encoding_terms(agreements[member.montage - 1], headers.get(member)))
    }
    outcomes |= zip(again, runner.run(list(again.values())), strict=True)
    systems = _systems(outcomes, agreements, options)
    notes = [note for agreement in agreements for note in agreement.notes] + _notes(
        systems, outcomes, agreements, options
    )
    notes += _number(systems, options["equivalence"], options.budget())
    return Grouping(
        members, [agreement.settings for agreement in agreements], list(dict.fromkeys(notes)), options, cached
    )


def _tasks(entries: list[Entry], members: list[Member], options: Options) -> dict[Member, Task]:
    passed = plain(options.among(("preset", "crop", "unblind", *READING))) | options.among(SETTINGS)
    passed |= {"table": "wanted"} if options["table"] else {}
    by_subject: dict[str, list[Entry]] = {}
    for entry in entries:
        by_subject.setdefault(entry.subject, []).append(entry)
    tasks = {}
    for entry, member in zip(entries, members, strict=True):
        try:
            own = by_subject[entry.subject]
            baseline, target = (state_of(entry, options[role], own, role) for role in _ROLES)
            tasks[member] = Task(entry, baseline, target, passed)
        except NeurobisimError as error:
            member.fail("error", f"{entry.path}: {error}")
    return tasks


def files_read(entries: list[Entry], options: Options) -> Iterator[Path]:
    """All that the study reads, with each subject's baseline and target and with BIDS sidecars."""
    tasks = _tasks(entries, [Member(entry.path, entry.subject) for entry in entries], options)
    for entry in {*entries, *(entry for task in tasks.values() for entry in task.entries)}:
        yield from entry.files()


def _header(values: Any, name: str) -> Any:
    """A `Header` from its JSON. What stands in for none stays as it is."""
    return (
        replace(Header(**values), name=name, channels=tuple(values["channels"])) if isinstance(values, dict) else values
    )


def _agree(headers: dict[Member, Header], outcomes: dict[Member, dict[str, Any]], options: Options) -> Agreement:
    baselines, targets = ([_header(outcomes[member][role], f"a {role}") for member in headers] for role in _ROLES)
    return agree(list(headers.values()), baselines, targets, options)


def _systems(
    outcomes: dict[Member, dict[str, Any]], agreements: list[Agreement], options: Options
) -> dict[Member, LTS]:
    systems = {}
    for member, outcome in outcomes.items():
        plan = EncodingPlan(agreements[member.montage - 1].settings, outcome.get("crop"))
        try:
            if "error" in outcome:
                raise NeurobisimError(outcome["error"].replace(os.path.join(os.getcwd(), member.path), member.path))
            member.started, session, member.outcome = outcome.get("started"), None, outcome
            member.arm, member.means = outcome.get("arm"), outcome.get("means", {})
            if outcome.get("person") and not options["subject_pattern"]:
                member.subject = outcome["person"]
            if not outcome.get("is_system"):
                cues = tuple((time, name) for time, name in outcome["cues"])
                cells, caveats = from_text(outcome["trits"]), Caveats.from_json(outcome["caveats"], member.path)
                session = Encoding(member.path, cells, outcome["step_s"], plan, cues=cues, caveats=caveats)
            found = Input(
                member.path,
                session.cells if session else read_aut(member.path),
                session.facts if session and outcome["has_own_step"] else None,
            )
            member.side = EncodedInput(found, plan, session, rename=options.rename, hide=options.hide)
            lts = member.side.lts()
            if session and (unmatched := session.why_unmatched()):
                raise Undecided(unmatched)
            systems[member] = lts
        except NeurobisimError as error:
            member.fail("error", str(error))
        except Undecided as reason:
            member.fail("unknown", str(reason))
    return systems


def _notes(
    systems: dict[Member, LTS], outcomes: dict[Member, dict[str, Any]], agreements: list[Agreement], options: Options
) -> list[str]:
    settings = agreements[0].settings
    own = Counter(note for member in systems for note in outcomes[member].get("notes", ()))
    notes = [f"In {count:,} of the sessions: {note}" for note, count in own.items()] + unused_settings(
        options, settings
    )
    if warned := sum(bool(outcomes[member].get("warnings")) for member in systems):
        notes.append(
            f"In {warned:,} of the sessions, the target separates only weakly; `neurobisim calibrate` says more."
            if TOWARD in settings.metric
            else f"In {warned:,} of the sessions, the scale may mislead; `neurobisim trits` on one says why."
        )
    heard = (
        [lts.fingerprint() for member, lts in systems.items() if outcomes[member].get("header")]
        if settings.model == "sequence"
        else []
    )
    if len(set(heard)) > 1:
        notes.append(PRESET_HINT)
    if len(agreements) > 1:
        notes.append(
            f"The sessions have {len(agreements)} montages that share no channel, and each is grouped apart. "
            "--channels all groups them together, each on its own channels."
        )
    return notes


def _cell_lengths(members: Iterable[Member]) -> dict[Member, float]:
    """For each member whose model counts in cells, the commonest length that its own agrees with."""
    steps = {
        member: side.encoding.step_s
        for member in members
        if (side := member.side) and side.encoding and side.input.has_own_step and side.plan.settings.model in BY_CELL
    }
    usual = [step for step, _ in Counter(steps.values()).most_common()]
    return {member: next(other for other in usual if steps_agree(step, other)) for member, step in steps.items()}


def _number(systems: dict[Member, LTS], equivalence: str, budget: Budget) -> list[str]:
    """Give each member its class. No class spans two montages, or two lengths of cell. Returns notes."""
    try:
        blocks = classes(list(systems.values()), equivalence, budget)
    except Undecided as reason:
        for member in systems:
            member.fail("unknown", str(reason))
        return []
    lengths = _cell_lengths(systems)
    usual = [length for length, _ in Counter(lengths.values()).most_common()] or [0.0]
    keys = [(block, m.montage, lengths.get(m, usual[0])) for m, block in zip(systems, blocks, strict=True)]
    numbers = {key: number for number, (key, _) in enumerate(Counter(keys).most_common(), 1)}
    for member, key in zip(systems, keys, strict=True):
        member.number = numbers[key]
    steps = sorted({round(m.side.encoding.step_s, 5) for m in lengths if m.side and m.side.encoding})
    apart = " Those that differ by more than rounding are grouped apart; --block evens them out." * (len(usual) > 1)
    return [f"Cells last {' or '.join(f'{step:g}' for step in steps)} s.{apart}"] * (len(steps) > 1)

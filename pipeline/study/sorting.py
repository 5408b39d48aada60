"""Sort a study's sessions into classes, by one refinement of their union."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...devices.readers.options import READING
from ...models.budget import Undecided
from ...models.helpers.errors import NeurobisimError
from ...models.lts import LTS
from ...models.native import cache_folder
from ...models.relations import classes
from ...models.rules.reading import check_spelling, read_rules
from ...models.rules.rule import Rule
from ..answers.words.plain import WITHOUT_REST
from ..cells.pairs import steps_agree
from ..cells.recipe import Recipe
from ..focus.needs import aimed_metric
from ..inputs.agreement import Agreement, Candidate, agree
from ..inputs.blinding import BLINDED
from ..inputs.channels import Header
from ..inputs.defaults import basis_of_cells
from ..inputs.options.chosen import Options
from ..inputs.options.settings import SETTINGS
from ..inputs.unused import unused_settings
from .baselines import files_of_state, own_of, people_of, state_of
from .close_calls import close_calls
from .discovery import SessionFile
from .grouping import Grouping
from .members import Member, name_tasks
from .montages import by_montage
from .outcome import Outcome
from .runner import Progress, TaskRunner
from .tasks import Task, encoding_terms, plain

_ROLES = ("baseline", "target")


def sort_sessions(entries: list[SessionFile], members: list[Member], options: Options, progress: Progress) -> Grouping:
    """Fills in a member for each entry."""
    cache = options["cache"]
    rules = [] if options["rules"] is None else read_rules(options["rules"])
    tasks = _tasks(entries, members, options, rules)
    folder = (cache_folder() / "encodings" if cache else None) if isinstance(cache, bool) else Path(cache)
    runner = TaskRunner(list(tasks.values()), folder, options["jobs"], options["scheduler"], progress)
    outcomes = dict(zip(tasks, runner.run(list(tasks.values())), strict=True))
    cached = runner.cache.hits
    headers = {
        member: replace(outcome.candidate.session, name=member.path)
        for member, outcome in outcomes.items()
        if outcome.candidate and not outcome.error
    }
    montages = by_montage(headers, "channels" in options.settings)
    agreements = [_agree(montage, outcomes, options) for montage in montages]
    for number, montage in enumerate(montages, 1):
        for member in montage:
            member.montage = number
    again = {
        member: replace(tasks[member], agreed=terms)
        for member, outcome in outcomes.items()
        if outcome.is_session
        if outcome.terms != (terms := encoding_terms(agreements[member.montage - 1], headers.get(member)))
    }
    outcomes |= zip(again, runner.run(list(again.values())), strict=True)
    systems = _systems(outcomes, agreements, options)
    notes = [note for agreement in agreements for note in agreement.notes] + _notes(
        systems, outcomes, agreements, options
    )
    notes += _number(systems, options)
    check_spelling(rules, {name for member in members if member.digest for name in member.digest.markers})
    settings = [agreement.settings for agreement in agreements]
    return Grouping(members, settings, list(dict.fromkeys(notes)), options, cached, rules)


def _tasks(
    entries: list[SessionFile], members: list[Member], options: Options, rules: Sequence[Rule] = ()
) -> dict[Member, Task]:
    passed = plain(options.among(("preset", "crop", "unblind", *READING))) | options.among(SETTINGS)
    passed |= {"table": "wanted"} if options["table"] else {}
    passed |= {"rules": [rule.written for rule in rules]} if rules else {}
    by_subject: dict[str, list[SessionFile]] = {}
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
    roles = {
        file: role for role in _ROLES[::-1] for task in tasks.values() for file in files_of_state(getattr(task, role))
    }
    people = people_of({task.entry: own_of(task.baseline) for task in tasks.values()})
    for member, task in tasks.items():
        member.serves_as, member.subject = roles.get(task.entry, ""), people.get(task.entry, member.subject)
    name_tasks(list(tasks))
    return tasks


def files_read(entries: list[SessionFile], options: Options) -> Iterator[Path]:
    """All that the study reads, with each subject's baseline and target and with BIDS sidecars."""
    tasks = _tasks(entries, [Member(entry.path, entry.subject) for entry in entries], options)
    for entry in {*entries, *(entry for task in tasks.values() for entry in task.entries)}:
        yield from entry.files()


def _agree(headers: dict[Member, Header], outcomes: dict[Member, Outcome], options: Options) -> Agreement:
    """Cells and systems among recordings take the recordings' model."""

    def named(candidate: Candidate | None, role: str) -> Header | bool:
        """A cached header has the name of whichever file had that content."""
        given: Header | bool = getattr(candidate, role)
        return replace(given, name=f"a {role}") if isinstance(given, Header) else given

    candidates = [
        Candidate(header, *(named(outcomes[member].candidate, role) for role in _ROLES))
        for member, header in headers.items()
    ]
    others = [basis_of_cells(one.digest and one.digest.track) for one in outcomes.values() if not one.error]
    return agree(candidates, options, [] if candidates else others)


def _systems(outcomes: dict[Member, Outcome], agreements: list[Agreement], options: Options) -> dict[Member, LTS]:
    systems = {}
    for member, outcome in outcomes.items():
        try:
            if outcome.error:
                raise NeurobisimError(outcome.error.replace(os.path.join(os.getcwd(), member.path), member.path))
            member.take(outcome, Recipe(agreements[member.montage - 1].settings), options)
            if member.arm == BLINDED:
                member.fail(BLINDED, "")
            else:
                systems[member] = member.lts()
        except NeurobisimError as error:
            member.fail("error", str(error))
        except Undecided as reason:
            member.fail("unknown", str(reason))
    return systems


def _notes(
    systems: dict[Member, LTS], outcomes: dict[Member, Outcome], agreements: list[Agreement], options: Options
) -> list[str]:
    settings = agreements[0].settings
    own = Counter(note for member in systems if member.digest for note in member.digest.notes)
    notes = [f"In {count:,} of the sessions: {note}" for note, count in own.items()] + unused_settings(
        options, settings
    )
    if warned := sum(bool(member.digest and member.digest.warnings) for member in systems):
        notes.append(
            f"In {warned:,} of the sessions, the target separates only weakly; `neurobisim calibrate` says more."
            if aimed_metric(settings)
            else f"In {warned:,} of the sessions, the scale may mislead; `neurobisim trits` on one says why."
        )
    if count := sum(member.serves_as == "target" for member in systems):
        notes.append(
            f"{count:,} of the sessions are targets themselves. They define focus, so their class is no finding."
        )
    heard = (lts.fingerprint() for member, lts in systems.items() if outcomes[member].candidate)
    if settings.session_model().is_exact and len(set(heard)) > 1 and "model" not in options.settings:
        notes.append(WITHOUT_REST)
    if count := sum(member.status == BLINDED for member in outcomes):
        notes.append(
            f"{count:,} of the sessions are of a double-blind study, so they have no class, and only their pooled "
            "learning is shown. --unblind shows the rest, given the allocation file."
        )
    if len(agreements) > 1:
        notes.append(
            f"The sessions have {len(agreements)} montages, which share no channel or are band powers beside a "
            "signal, and each is grouped apart. --channels all joins those that differ only in their channels."
        )
    return notes


def _cell_lengths(members: Iterable[Member]) -> dict[Member, float]:
    """For each member whose model counts in cells, the commonest length that its own agrees with."""
    steps = {
        member: side.encoding.step_s
        for member in members
        if (side := member.side) and side.encoding and side.input.is_timed and side.encoding.model.counts_cells
    }
    usual = [step for step, _ in Counter(steps.values()).most_common()]
    return {member: next(other for other in usual if steps_agree(step, other)) for member, step in steps.items()}


def _number(systems: dict[Member, LTS], options: Options) -> list[str]:
    """Give each member its class. No class spans two montages, or two lengths of cell. Returns notes."""
    try:
        blocks = classes(list(systems.values()), options["equivalence"], options.budget())
    except Undecided as reason:
        for member in systems:
            member.fail("unknown", str(reason))
        return []
    lengths = _cell_lengths(systems)
    usual = [length for length, _ in Counter(lengths.values()).most_common()] or [0.0]
    keys = {m: (block, m.montage, lengths.get(m, usual[0])) for m, block in zip(systems, blocks, strict=True)}
    for member, why in close_calls(keys, options.margin):
        member.fail("unknown", why)
        del keys[member]
    numbers = {key: number for number, (key, _) in enumerate(Counter(keys.values()).most_common(), 1)}
    for member, key in keys.items():
        member.number = numbers[key]
    steps = sorted({round(m.side.encoding.step_s, 5) for m in lengths if m.side and m.side.encoding})
    if len(steps) < 2:
        return []
    apart = (
        " Those that differ by more than rounding are grouped apart; --block evens them out." if len(usual) > 1 else ""
    )
    return [f"Cells last {' or '.join(f'{step:g}' for step in steps)} s.{apart}"]

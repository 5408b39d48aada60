"""The work on one file. It runs in any process."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...devices.pauses import without_pauses
from ...devices.recording import may_share_a_sitting
from ...models.budget import Budget
from ...models.helpers.errors import NeurobisimError
from ...models.lts import LTS
from ...models.rules.reading import read_rules
from ...models.rules.rule import Rule
from ..answers.effects import course_rows, effect_rows, whole_session_rows
from ..answers.rulings import events_under, rulings_on
from ..answers.why import part_spectra
from ..answers.words.methods import methods_of
from ..cells.calibrating.resolver import Resolver
from ..cells.calibrating.state_source import is_calibration
from ..cells.encoded import Encoded
from ..cells.offline import encode
from ..cells.own_rest import from_own_rest
from ..cells.recipe import recipe_for
from ..cells.table import window_columns
from ..focus.days.usual_range import FEWEST_SESSIONS
from ..focus.decoders.registry import trains_band
from ..focus.needs import MIN_BASELINE_S, aimed_metric
from ..inputs.agreement import Agreement, agree
from ..inputs.channels import Header
from ..inputs.defaults import basis_of_cells
from ..inputs.folders import natural
from ..inputs.loading import Input, is_path, load
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import GroupOptions
from ..inputs.options.settings import stored_settings
from ..inputs.unused import unused_in_reading
from .baselines import Repeats, State, files_of_state
from .discovery import SessionFile
from .outcome import Digest, Outcome, Terms
from .summary import phase_rows, training_means


@dataclass(frozen=True)
class Task:
    """``options`` are JSON values. ``agreed`` holds the study's common settings once they are known.

    Until then a file is encoded as if it were alone, which for a uniform study is already the answer.
    """

    entry: SessionFile
    baseline: State
    target: State
    options: dict[str, Any]
    agreed: Terms | None = None

    @property
    def entries(self) -> list[SessionFile]:
        """The files that it reads."""
        return [self.entry, *files_of_state(self.baseline), *files_of_state(self.target)]

    def within(self, folder: str) -> Task:
        """With absolute paths, for a worker that started elsewhere."""

        def placed(entry: Any) -> Any:
            if isinstance(entry, Repeats):
                return Repeats(placed(entry.files))
            if not isinstance(entry, SessionFile):
                return tuple(map(placed, entry)) if isinstance(entry, tuple) else entry
            root = entry.bids_root and os.path.join(folder, entry.bids_root)
            return replace(entry, path=os.path.join(folder, entry.path), bids_root=root)

        return replace(self, entry=placed(self.entry), baseline=placed(self.baseline), target=placed(self.target))


def plain(value: Any) -> Any:
    """An option's value as JSON."""
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, Mapping):
        return {str(key): plain(inner) for key, inner in value.items()}
    return os.fspath(value) if is_path(value) else value.to_json() if hasattr(value, "to_json") else value


def encoding_terms(agreement: Agreement, header: Header | None) -> Terms:
    return Terms(agreement.settings.to_json(), agreement.use_stored and bool(header and header.stored))


def open_entry(entry: SessionFile, options: Options) -> Input:
    if entry.bids_root is None:
        return load(entry.path, options.reading, Budget())
    from ...devices.readers.bids import read_bids

    return Input(entry.path, without_pauses(read_bids(entry.path, entry.bids_root, options.reading)))


def _state(given: Any, options: Options) -> Any:
    """As `Resolver.of` takes it."""
    if isinstance(given, Repeats):
        return _enough_of(given, options)
    if not isinstance(given, SessionFile):
        return [_state(one, options) for one in given] if isinstance(given, tuple) else given
    return open_entry(given, options) if given.bids_root else Path(given.path)


def _enough_of(repeats: Repeats, options: Options) -> Any:
    """The first alone if it is long enough, and else with others of its sitting: too few to pass for many days."""
    if is_calibration(repeats.files[0].path):
        return Path(repeats.files[0].path)
    first = open_entry(repeats.files[0], options)
    if not first.eeg or first.eeg.duration >= MIN_BASELINE_S:
        return first
    others = [one for file in repeats.files[1:] if (one := open_entry(file, options)).eeg]
    found = [first, *(one for one in others if one.eeg and may_share_a_sitting(first.eeg.started, one.eeg.started))]
    return sorted(found[: FEWEST_SESSIONS - 1], key=lambda one: natural(one.name))


def _ruled(session: Encoded, rules: Sequence[Rule]) -> list[dict[str, Any]]:
    rows = [one.to_json() for one in rulings_on(rules, session, Budget())]
    return [{key: row[key] for key in ("rule", "verdict", "reason", "seconds")} for row in rows]


def _digest(found: Input, session: Encoded, options: Options) -> Digest:
    columns = window_columns(session, options["unblind"], with_feedback=bool(options["table"]))
    recording, notes, means = session.recording, list(session.recipe.notes), training_means(session, columns)
    shown, untrained = recording.shown if recording else None, ""
    if found.eeg:
        notes += unused_in_reading(replace(found.eeg, name="the file"), options)
    trained = recording.stored.settings.get("metric") if recording and recording.stored and shown else None
    is_chosen = "metric" in options.given or aimed_metric(session.recipe.settings)
    if trained and tuple(trained) != session.recipe.settings.metric and not is_chosen:
        untrained = "trained another metric"
        notes.append("Learning is left out, as it trained another metric. Group by metric, or give --metric.")
    if session.caveats.doubt or not session.has_enough:
        untrained = "cannot be judged"
    elif not session.model.has_focus:
        untrained = "has no focus"
    elif not columns["training"].any():
        untrained = "has no training"
    warnings, methods = session.warnings(), methods_of(session, options["unblind"])
    rested = from_own_rest(session, options) if options["rules"] or session.cues else session
    if rested is not session:
        notes.append("Rules, effects and courses are measured from the session's own rest, unlike the classes.")
    if is_hidden := bool(shown and shown.blinded and not options["unblind"]):
        session, rested, warnings = session.hidden(), rested.hidden(), []
        columns = window_columns(session)
    hop_s = session.signal.hop_s if session.signal else session.step_s
    rules = [] if options["rules"] is None else read_rules(options["rules"])
    return Digest(
        track=replace(
            session.bare(), start_s=session.start_s, measure=session.measure if session.model.uses_measure else None
        ),
        is_timed=found.is_timed,
        rest=session.recipe.baseline,
        shown=shown and replace(shown, protocol=None, phases=[]),
        is_hidden=is_hidden,
        notes=notes,
        warnings=warnings,
        means={} if untrained else means,
        untrained=untrained,
        methods=methods,
        windows={name: column.tolist() for name, column in columns.items()} if options["table"] else {},
        phases=phase_rows(columns, hop_s) if options["table"] else [],
        effects=effect_rows(rested, events_under(rules, rested)) or whole_session_rows(rested),
        courses=course_rows(rested),
        rules=_ruled(rested, rules) if rules else [],
        markers=sorted(session.markers) if options["rules"] else [],
        spectra=part_spectra(rested),
        is_training=bool(shown) or trains_band(session.recipe.settings.metric),
    )


def run_task(task: Task) -> Outcome:
    """Whatever goes wrong stays with this file."""
    outcome = Outcome()
    try:
        options = Options("group", task.options, GroupOptions)
        found = open_entry(task.entry, options)
        if isinstance(found.content, LTS):
            return outcome
        resolver, header = Resolver(), None
        if found.eeg:
            states = (_state(task.baseline, options), _state(task.target, options))
            resolver, header = Resolver.of(*states, options, Budget()), Header.of(found.eeg, found.name)
            outcome.candidate = resolver.candidate(header)
        outcome.started, outcome.is_session = getattr(found.content, "started", None), True
        alone = [outcome.candidate] if outcome.candidate else []
        terms = task.agreed or encoding_terms(
            agree(alone, options, [] if alone else [basis_of_cells(found.content)]), header
        )
        outcome.terms = terms
        agreement = Agreement(stored_settings(terms.settings, "the study"), terms.use_stored, [])
        session = encode(found, recipe_for(found, agreement, resolver, options["crop"]), Budget())
        outcome.digest = _digest(found, session, options)
    except NeurobisimError as error:
        outcome.error = str(error)
    except Exception as error:
        outcome.error = f"{task.entry.path}: could not be processed ({error!r})."
    return outcome

"""The work on one file. It takes and returns plain values, so it runs in any process."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from ...models.budget import Budget
from ...models.errors import NeurobisimError
from ...models.lts import LTS
from ..calibrating.given import Baseline, header_of
from ..calibrating.resolver import Target
from ..config.keywords import GroupOptions
from ..config.options import Options
from ..config.settings import Settings
from ..config.spans import SpanRequest
from ..encoding.encoded import Encoding
from ..encoding.offline import encode
from ..encoding.recipe import plan_one
from ..encoding.table import arm_of, window_columns
from ..focus.calibration import Calibration
from ..inputs.agreement import Agreement, agree
from ..inputs.channels import Header
from ..inputs.loading import Input, is_path, load
from ..inputs.unused import unused_in_reading
from ..results.methods import methods_of
from .discovery import Entry
from .summary import phase_rows, training_means

_State = TypeVar("_State", Baseline, Target)


@dataclass(frozen=True)
class Task:
    """``options`` are JSON values. ``agreed`` holds the study's common settings once they are known.

    Until then a file is encoded as if it were alone, which for a uniform study is already the answer.
    """

    entry: Entry
    baseline: Entry | Calibration | SpanRequest | None
    target: Entry | Calibration | SpanRequest | None
    options: dict[str, Any]
    agreed: dict[str, Any] | None = None

    @property
    def entries(self) -> list[Entry]:
        """The files that it reads."""
        return [entry for entry in (self.entry, self.baseline, self.target) if isinstance(entry, Entry)]

    def within(self, folder: str) -> Task:
        """With absolute paths, for a worker that started elsewhere."""

        def placed(entry: Any) -> Any:
            if not isinstance(entry, Entry):
                return entry
            root = entry.bids_root and os.path.join(folder, entry.bids_root)
            return replace(entry, path=os.path.join(folder, entry.path), bids_root=root)

        return replace(self, entry=placed(self.entry), baseline=placed(self.baseline), target=placed(self.target))


def plain(value: Any) -> Any:
    """An option's value as JSON."""
    if isinstance(value, Mapping):
        return {str(key): plain(inner) for key, inner in value.items()}
    return os.fspath(value) if is_path(value) else value.to_json() if hasattr(value, "to_json") else value


def encoding_terms(agreement: Agreement, header: Header | None) -> dict[str, Any]:
    """The part of an agreement that this file's cells depend on."""
    return {
        "settings": agreement.settings.to_json(),
        "use_stored": agreement.use_stored and bool(header and header.stored),
    }


def open_entry(entry: Entry, options: Options) -> Input:
    if entry.bids_root is None:
        return load(entry.path, options.reading, Budget())
    from ...devices.readers.bids import read_bids

    return Input(entry.path, read_bids(entry.path, entry.bids_root, options.reading))


def _opened(kind: type[_State], given: Any, options: Options) -> _State | None:
    if isinstance(given, Entry):
        given = open_entry(given, options) if given.bids_root else Path(given.path)
    return None if given is None else kind.open(given, options.reading, Budget())


def _for_the_study(session: Encoding, options: Options) -> dict[str, Any]:
    """What learning, the methods text and the tables need."""
    columns = window_columns(session, options["unblind"], with_feedback=bool(options["table"]))
    shown = session.source.shown if session.source else None
    found = {
        "person": shown and shown.get("person"),
        "arm": arm_of(shown, options["unblind"]),
        "rest": session.recipe.baseline,
        "crop": session.recipe.crop,
        "means": training_means(session, columns),
        "methods": methods_of(session),
    }
    trained = ((session.source.stored or {}).get("settings", {}) if session.source and shown else {}).get("metric")
    if (
        trained
        and tuple(trained) != session.recipe.settings.metric
        and not options.among(("metric", "preset", "target"))
    ):
        found |= {
            "means": {},
            "notes": ["Learning is left out, as it trained another metric. Group by metric, or give --metric."],
        }
    if options["table"]:
        found["windows"] = {name: column.tolist() for name, column in columns.items()}
        found["phases"] = phase_rows(columns, session.signal.hop_s if session.signal else session.step_s)
    return found


def run_task(task: Task) -> dict[str, Any]:
    """Headers and cells, or an ``error``. Whatever goes wrong stays with this file."""
    outcome: dict[str, Any] = {}
    try:
        options = Options("group", task.options, GroupOptions)
        found = open_entry(task.entry, options)
        if isinstance(found.content, LTS):
            return {"is_system": True}
        baseline = _opened(Baseline, task.baseline, options) if found.eeg else None
        target = _opened(Target, task.target, options) if found.eeg else None
        header = Header.of(found.eeg, found.name) if found.eeg else None
        headers = {"header": header or False, "baseline": header_of(baseline), "target": header_of(target)}
        outcome |= {key: asdict(one) if isinstance(one, Header) else one for key, one in headers.items()}
        outcome["started"] = getattr(found.content, "started", None)
        own = ([header], [headers["baseline"]], [headers["target"]]) if header else ([], [], [])
        terms = task.agreed or encoding_terms(agree(*own, options), header)
        outcome["terms"] = terms
        agreement = Agreement(Settings.stored(terms["settings"], "the study"), terms["use_stored"], [])
        session = encode(found, plan_one(found, agreement, baseline, target, options["crop"]), Budget())
        return outcome | {
            "trits": session.trits,
            "step_s": session.step_s,
            "cues": session.cues,
            "caveats": session.caveats.to_json(),
            "has_own_step": found.has_own_step,
            "notes": [
                *session.recipe.notes,
                *(unused_in_reading(replace(found.eeg, name="the file"), options) if found.eeg else ()),
            ],
            "warnings": session.warnings(),
            **_for_the_study(session, options),
        }
    except NeurobisimError as error:
        return outcome | {"error": str(error)}
    except Exception as error:
        return outcome | {"error": f"{task.entry.path}: could not be processed ({error!r})."}

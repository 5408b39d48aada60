"""Which baseline and which target each session of a study gets."""

from __future__ import annotations

import fnmatch
import glob
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.words import some
from ..cells.calibrating.state_source import names_a_span, several, span_of
from ..focus.calibration import Calibration
from ..inputs.loading import is_path
from ..inputs.options.spans import SpanRequest, parse_span
from .discovery import SessionFile
from .sittings import are_repeats, has_words_of, of_the_sitting, words_of

SUBJECT = "{subject}"


@dataclass(frozen=True)
class Repeats:
    """A sitting's own file first, and then those that differ from it only in a count. Short ones are pooled."""

    files: tuple[SessionFile, ...]


State = SessionFile | Repeats | Calibration | SpanRequest | tuple[Any, ...] | None
"""A tuple has several of the others, to be pooled."""


def files_of_state(state: State) -> list[SessionFile]:
    if isinstance(state, Repeats):
        return list(state.files)
    return [one for one in (state if isinstance(state, tuple) else [state]) if isinstance(one, SessionFile)]


def own_of(state: State) -> State:
    return state.files[0] if isinstance(state, Repeats) else state


def state_of(entry: SessionFile, given: Any, entries: list[SessionFile], role: str) -> State:
    """The baseline or the target, which ``role`` names.

    ``given`` is one for all, a path with ``{subject}``, a pattern of names, a list of such, or a map by subject.
    """
    if isinstance(given, Mapping):
        if entry.subject not in given:
            raise NeurobisimError(f"no {role} is given for the subject {entry.subject}.")
        given = given[entry.subject]
    if given is None or given in ([], ()):
        return None
    if values := several(given):
        states = list(filter(None, (state_of(entry, value, entries, role) for value in values)))
        return states[0] if len(states) == 1 else tuple(map(own_of, states))
    if isinstance(given, Calibration):
        return given
    if isinstance(given, list | tuple):
        return parse_span(given)
    if not is_path(given):
        raise NeurobisimError(f"in a study a {role} is a path, a span or a Calibration.")
    text = os.fspath(given)
    if SUBJECT in text:
        paths = sorted(glob.glob(text.replace(SUBJECT, glob.escape(entry.subject)), recursive=True))
    elif "*" in text and not os.path.exists(text):
        own = (other.path for other in entries if other.subject == entry.subject)
        has_folder = "/" in text or os.sep in text
        names = {path: path if has_folder else Path(path).name for path in own}
        paths = [path for path, name in names.items() if fnmatch.fnmatch(name.casefold(), text.casefold())]
        paths = [path for path in paths if has_words_of(names[path], text)] or paths
    elif names_a_span(given):
        return span_of(given, role)
    else:
        paths = [text]
    if not paths:
        raise NeurobisimError(
            f"no {role} matches {text!r} for the subject {entry.subject}. A pattern is for file names, unless it has "
            "a slash, as '*/rest/*' does."
        )
    chosen = of_the_sitting(entry.path, paths, [one.path for one in entries], text) if "*" in text else paths[0]
    if chosen is None:
        raise NeurobisimError(
            f"cannot tell which {role} is of its own sitting; {text!r} matches {some(paths, 3)}. Name the files of a "
            f"sitting alike, give each sitting a folder, or give --{role} as a path with {SUBJECT}."
        )
    known = {os.path.abspath(other.path): other for other in entries if other.subject == entry.subject}
    alike = [chosen, *(path for path in paths if path != chosen and are_repeats(chosen, path, text))]
    files = tuple(known.get(os.path.abspath(path), SessionFile(path, "")) for path in alike)
    return Repeats(files) if len(files) > 1 else files[0]


def people_of(baselines: Mapping[SessionFile, Any]) -> dict[SessionFile, str]:
    """Where only a folder named the subject, and its rests differ in a word, each such word is a person."""
    rests: dict[str, dict[SessionFile, set[str]]] = {}
    for rest in baselines.values():
        if isinstance(rest, SessionFile) and rest.is_guessed:
            rests.setdefault(rest.subject, {})[rest] = set(filter(str.isalpha, words_of(Path(rest.path).stem)))
    shared = {subject: set.intersection(*own.values()) for subject, own in rests.items()}
    names = {rest: " ".join(sorted(words - shared[who])) for who, own in rests.items() for rest, words in own.items()}
    return {
        entry: names[rest] for entry, rest in baselines.items() if isinstance(rest, SessionFile) and names.get(rest)
    }

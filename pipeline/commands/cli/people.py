"""`app` and `history`."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ....models.helpers.errors import NeurobisimError
from ....models.helpers.words import clock, plural, printable, some
from ...person.history.entry import FOCUS, Entry, when_words
from ...person.history.history import History
from ...person.person import Person
from ..history import history as history_of
from ..history import people
from .output import answer_with, emit_json, say, showing_progress
from .shared import argument, command, flag

_QUESTIONS = {"last": "Like last time?", "best": "Like your best?", "trend": "Improving?"}


@command(flag("--port", "The port, if not a usual one; 0 takes any that is free.", type=int))
def app(port: int | None, as_json: bool) -> None:
    from ...app.serving import App

    with App(port) as running, suppress(KeyboardInterrupt):
        if as_json:
            emit_json({"address": running.address})
        else:
            say(f"neurobisim is at {running.address}")
        say("Keep this window open while you use it. Ctrl-C ends it.", err=True)
        if not as_json:
            running.open_browser()
        running.wait()


def _row(entry: Entry) -> str:
    found, head = entry.summary, f"{entry.number:>4}{'*' if entry.starred else ' '} {when_words(entry.started)}"
    if not found:
        return f"{head}  still being recorded"
    usable = "" if found.usable is None else f"signal {found.usable:4.0%}  "
    share = "" if found.in_target is None else f"; {found.in_target:.0%} in target"
    kind = f"{found.protocol or found.aim}: " if found.protocol or found.aim != FOCUS else ""
    note = f"  ({' '.join(entry.note.split())})" if entry.note else ""
    return printable(
        f"{head} {clock(round(found.seconds)):>7}  {usable}{kind}{found.unjudged or found.course}{share}{note}"
    )


def _told(own: History) -> tuple[dict[str, Any], list[str]]:
    sessions, found = own.sessions, own.answers()
    kept = [shelf.described() for shelf in own.person.kept(own.practice)]
    facts = {"sessions": [entry.to_json() for entry in sessions], "answers": found, "calibrations": kept}
    title = "practice session" if own.practice else "session"
    lines = [f"{own.name} has {plural(len(sessions), title)}" + (f", in {own.store.folder}" if sessions else ".")]
    lines += [printable(f"{asked} {found[key]['text']}") for key, asked in _QUESTIONS.items() if found[key]]
    lines += [
        f"Calibration for {one['headset']}: {one['quality']}, made {when_words(one.get('made'))}." for one in kept
    ]
    return facts, [*lines, *map(_row, sessions)] if sessions or kept or not own.practice else []


@command(argument("person", "Whose. Without a name, list the people.", required=False))
def history(person: str | None, as_json: bool) -> None:
    if person is None:
        names = people()
        answer_with({"people": names}, as_json, *names or ["Nobody yet. Begin with `neurobisim app`."])
        return
    if not Person(person).is_known:
        raise NeurobisimError(f"nobody is called {person!r} here. The people are: {some(people()) or 'none yet'}.")
    with showing_progress():
        (facts, lines), (practice, more) = (_told(history_of(person, kind)) for kind in (False, True))
    answer_with({"person": history_of(person).name, **facts, "practice": practice}, as_json, *lines, *more)

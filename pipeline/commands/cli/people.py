"""`app` and `history`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ....models.helpers.errors import NeurobisimError
from ....models.helpers.words import clock, plural, printable, some
from ...answers.comparison import EXIT_CODES
from ...answers.words.lines import usual_lines
from ...answers.words.plain import each_part
from ...person.history.asking import pair_in
from ...person.history.entry import FOCUS, Entry, when_words
from ...person.history.history import History
from ...person.history.pairs import GIVE_DATE, in_words
from ...person.history.settling import settle_all
from ...person.history.teachers import Aim
from ...person.person import Person
from ..history import history as history_of
from ..history import people
from .output import answer_with, emit_json, headline, say, showing_progress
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
    kind = entry.activity or found.protocol or (found.aim if found.aim != FOCUS else "")
    is_plain = entry.needs_nothing
    said = ": ".join(filter(None, [kind, "" if is_plain else found.unjudged or found.course]))
    said += f"  It has no date, and so no answers. {GIVE_DATE}" * ("date" in found.lacks)
    peak = f"  alpha peak {found.alpha_peak:g} Hz" if found.alpha_peak and is_plain else ""
    note = f"  ({' '.join(entry.note.split())})" if entry.note else ""
    return printable(f"{head} {clock(round(found.seconds)):>7}  {usable}{said}{share}{peak}{note}".rstrip())


def _said(answer: dict[str, Any]) -> str:
    return f"{answer['text']} {answer.get('remedy', '')}".strip()


def _told(own: History, activity: str | None) -> tuple[dict[str, Any], list[str]]:
    sessions, found = own.sessions, own.answers(activity)
    kept = [shelf.described() for shelf in own.person.kept(own.practice)]
    facts: dict[str, Any] = {
        "sessions": [entry.to_json() for entry in sessions],
        "answers": found,
        "calibrations": kept,
    }
    title = "practice session" if own.practice else "session"
    lines = [f"{own.name} has {plural(len(sessions), title)}" + (f", in {own.store.folder}" if sessions else ".")]
    if notice := own.store.get("notice"):
        facts["notice"], lines = notice, [*lines, notice]
        own.store.set("notice", None)
    if found["latest"]:
        of = f", the latest of {found['activity']}" * bool(found["activity"])
        said = [f"{asked} {_said(found[key])}" for key, asked in _QUESTIONS.items()]
        lines += map(printable, filter(None, [f"About session {found['latest']}{of}:", *said, found["target"]]))
    lines += [
        f"Calibration for {one['headset']}: {one['quality']}, made {when_words(one.get('made'))}." for one in kept
    ]
    return facts, [*lines, *map(_row, sessions)] if sessions or kept or not own.practice else []


def _numbers(text: str) -> list[int]:
    ranges = [re.fullmatch(r" *(\d{1,6})(?:-(\d{1,6}))? *", part) for part in text.split(",")]
    numbers = [
        number for found in filter(None, ranges) for number in range(int(found[1]), int(found[2] or found[1]) + 1)
    ]
    if not (all(ranges) and numbers):
        raise NeurobisimError(f"cannot read --sessions {text!r}. Write their numbers as 3,5,8-12.")
    return numbers


def _change(own: History, add: Sequence[str], activity: str | None, sessions: str | None, aim: Aim | None) -> list[str]:
    """Returns what was done."""
    done = []
    if sessions is not None and activity is None:
        raise NeurobisimError("--sessions needs --activity, --move-to or --erase.")
    if add:
        added = own.add_all(add, activity)
        if not added:
            raise NeurobisimError("none of those files was added.")
        counts = Counter(one.activity for one in added)
        done += [f"Added {plural(count, 'session')}{f' of {name}' * bool(name)}." for name, count in counts.items()]
    if sessions is not None and activity is not None:
        own.name_activity(numbers := _numbers(sessions), activity)
        done.append(f"Named the activity of {plural(len(numbers), 'session')}.")
    if aim is not None:
        own.choose_target(aim.target, aim.zero)
    return list(map(printable, done))


def _part_with(own: History, sessions: str | None, move_to: str | None, erase: bool) -> list[str]:
    if sessions is None or (move_to and erase):
        raise NeurobisimError("give the --sessions, and either --move-to or --erase.")
    entries = list(map(own.store.entry, dict.fromkeys(_numbers(sessions))))
    if move_to:
        return [f"Session {one.number} is now {own.move(one.number, move_to).name} of {move_to}." for one in entries]
    for entry in entries:
        own.erase(entry.number)
    return [f"Erased {plural(len(entries), 'session')}."]


def _forget(own: History, confirmed: str, as_json: bool) -> None:
    if Person(confirmed).key != own.person.key:
        raise NeurobisimError(f"to erase all of {own.name}, repeat that name: --forget {own.name!r}.")
    name = own.name
    own.forget()
    answer_with({"forgotten": name}, as_json, printable(f"All that was kept of {name} is erased."))


def _compare(own: History, a: int, b: int, as_json: bool) -> int:
    with showing_progress():
        settle_all(own.store)
        found = in_words(*pair_in(own.store, a, b))
    holds = {"bisimilar": True, "not-bisimilar": False}.get(found["verdict"])
    lines = [headline(found["verdict"], holds, _said(found))]
    if found["parts"] and "features" in (found["parts"][0]["a"] or {}):
        named = [(f"session {a if side == 'A' else b}", row) for side, row in each_part(found["parts"])]
        lines += ["", *usual_lines(named)]
    answer_with(found, as_json, *lines)
    return EXIT_CODES[holds]


@command(
    argument("person", "Whose. Without a name, list the people.", required=False),
    flag(
        "--add", "Recordings to copy in, or folders, whose names become activities.", multiple=True, metavar="PATH..."
    ),
    flag("--activity", "The activity of what is added, or of --sessions. By itself: answer about that one."),
    flag("--sessions", "The sessions for --activity, --move-to or --erase, as 3,5,8-12."),
    flag("--target", "The activity to train toward."),
    flag("--zero", "The activity that the target is measured from."),
    flag("--compare", "Two sessions, by their numbers.", type=int, nargs=2),
    flag("--move-to", "Give the --sessions to this person."),
    flag("--erase", "Erase the --sessions for good.", is_flag=True),
    flag("--forget", "Erase all of this person for good. Repeat their name to confirm.", metavar="NAME"),
    gathering="--add",
)
def history(
    person: str | None,
    add: tuple[str, ...],
    activity: str | None,
    sessions: str | None,
    target: str | None,
    zero: str | None,
    compare: tuple[int, int] | None,
    move_to: str | None,
    erase: bool,
    forget: str | None,
    as_json: bool,
) -> int | None:
    aim = None if target is None and zero is None else Aim(target or "", zero or "")
    if person is None and (add or compare or erase or {aim, activity, sessions, move_to, forget} != {None}):
        raise NeurobisimError("say whose history it is, before any flag: `neurobisim history NAME --add FILES`.")
    if person is None:
        names = people()
        answer_with({"people": names}, as_json, *names or ["Nobody yet. Begin with `neurobisim app`."])
        return None
    if not (add or Person(person).is_known):
        raise NeurobisimError(f"nobody is called {person!r} here. The people are: {some(people()) or 'none yet'}.")
    real, practice = (history_of(person, kind) for kind in (False, True))
    if forget is not None:
        _forget(real, forget, as_json)
        return None
    own = practice if practice.store.count() and not (add or real.store.count()) else real
    was_known = own.person.is_known
    try:
        with showing_progress():
            done = (
                _part_with(own, sessions, move_to, erase)
                if erase or move_to
                else _change(own, add, activity, sessions, aim)
            )
    except NeurobisimError:
        if not (was_known or own.store.count()):
            own.forget()
        raise
    for line in done:
        say(line, err=True)
    if compare:
        return _compare(own, *compare, as_json)
    with showing_progress():
        (facts, lines), (practised, more) = (_told(one, activity if one is own else None) for one in (real, practice))
    answer_with({"person": real.name, **facts, "practice": practised}, as_json, *lines, *more)
    return None

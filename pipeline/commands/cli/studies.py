"""`group` and `check`."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .... import pipeline
from ....models.helpers.progress import progress
from ....models.helpers.words import plural, printable
from ....models.rules.ruling import RULE_WORDS
from ...answers.comparison import EXIT_CODES
from ...answers.preservation import Preservation
from ...answers.words.lines import evidence_lines
from ...inputs.options.declarations import EachSideOptions
from ...inputs.options.keywords import CheckOptions, GroupOptions
from ...inputs.options.option import declared
from ...study.finding import condition_lines
from ..check import exit_code
from .output import emit_json, headline, paint, say, showing_progress, tell
from .shared import argument, command, flag

_ERROR = 2
_SHOWN_CLASSES = 12


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        with showing_progress():
            yield lambda done, total: progress("Encoded %d of %d sessions", done, total)
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Encoding", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _rule_lines(rules: list[dict[str, Any]], rulings: dict[str, list[dict[str, Any]]]) -> list[str]:
    """A table of sessions by rules."""
    if not rules:
        return []
    head = "".join(f"{f'rule {number}':<9}" for number in range(1, len(rules) + 1))
    rows = ["".join(f"{RULE_WORDS[one['verdict']]:<9}" for one in own) + path for path, own in rulings.items()]
    totals = [
        f"rule {number}: {one['rule']}: {one['kept']:,} kept, {one['broken']:,} broken, {one['unknown']:,} unknown"
        for number, one in enumerate(rules, 1)
    ]
    return ["", head + "session", *rows, *totals, ""]


def _learning_lines(learning: dict[str, Any]) -> list[str]:
    """The page and the JSON have the rest."""
    counts = Counter(one["reason"] for one in learning["left_out"])
    left_out = "; ".join(f"{count:,} where the file {reason}" for reason, count in counts.items())
    return [f"learning: {learning['finding']}" + (f" Left out: {left_out}." if counts else "")]


def _dry_run(inputs: tuple[str, ...], protocol: str, as_json: bool, options: dict[str, Any]) -> int:
    with _progress_bar() as advance:
        found = pipeline.group(inputs, protocol=protocol, progress=advance, **options)
    lines = ["rewarded  in target  threshold     recording, and what withheld reward"] * bool(found.sessions)
    for row in found.sessions:
        in_target = "-" if row["in_target"] is None else f"{row['in_target']:.0%}"
        course = f"{row['threshold'][0][1]:.2f} to {row['threshold'][-1][1]:.2f}"
        causes = ", ".join(f"{cause} {share:.0%}" for cause, share in row["withheld"].items() if share >= 0.005)
        lines.append(f"{row['rewarded']:>8.0%}  {in_target:>9}  {course}  {row['path']}{causes and f': {causes}'}")
    lines += [f"error: {reason}" for reason in found.errors.values()]
    if as_json:
        emit_json(found.to_json())
    else:
        say(
            *map(printable, lines), f"{plural(len(found.sessions), 'recording')}, {plural(len(found.errors), 'error')}."
        )
    return 0 if found.sessions else _ERROR


@command(
    argument("inputs", "Files, folders, or a BIDS data set.", nargs=-1, required=True),
    flag("--no-cache", "Neither read nor write the cache.", is_flag=True),
    flag("--protocol", "A dry run: what this protocol would have rewarded in each recording.", metavar="PATH"),
    takes=GroupOptions,
)
def group(inputs: tuple[str, ...], no_cache: bool, protocol: str | None, as_json: bool, **options: Any) -> int:
    if protocol:
        return _dry_run(inputs, protocol, as_json, options)
    if no_cache:
        options["cache"] = False
    with _progress_bar() as advance:
        grouping = pipeline.group(inputs, progress=advance, **options)
    tell(grouping.notes)
    facts = grouping.to_json()
    blinded = sum(row["status"] == "blinded" for row in facts["sessions"])
    if as_json:
        emit_json(facts)
    else:
        rows = sorted((row for row in facts["sessions"] if row["class"]), key=lambda row: row["class"])
        width = max((len(row["subject"]) for row in rows), default=0)
        lines = [f"class  {'subject':<{width}}  session"] if rows else []
        lines += [f"{row['class']:>5}  {row['subject']:<{max(width, 7)}}  {row['path']}" for row in rows]
        lines += [f"class {number}: {words}" for number, words in enumerate(grouping.descriptions[:_SHOWN_CLASSES], 1)]
        lines += [f"unknown: {reason}" for reason in dict.fromkeys(grouping.unknown.values())]
        lines += [f"error: {reason}" for reason in grouping.errors.values()]
        lines += _rule_lines(grouping.rules, grouping.rulings)
        lines += condition_lines(facts)
        lines += _learning_lines(facts["learning"]) if facts["learning"]["has_training"] else []
        total = f"{plural(len(rows), 'session')} in {plural(len(grouping.classes), 'class', 'classes')}" + (
            f", {blinded:,} blinded" if blinded else ""
        )
        say(
            *map(printable, lines),
            f"{total}; {len(grouping.unknown):,} unknown, {plural(len(grouping.errors), 'error')}.",
        )
    return 0 if grouping.classes or blinded else EXIT_CODES[None] if grouping.unknown else _ERROR


@command(
    argument("paths", "Only these files or folders.", nargs=-1), takes=CheckOptions, without=declared(EachSideOptions)
)
def check(paths: tuple[str, ...], as_json: bool, **options: Any) -> int:
    with showing_progress():
        checked = pipeline.check(paths, **options)
    rev = options.get("rev", declared(CheckOptions)["rev"].default)
    if as_json:
        files = [
            {
                **(c.result.to_json() if c.result is not None else {}),
                "path": c.path,
                "status": c.status,
                "reason": c.reason,
            }
            for c in checked
        ]
        emit_json({"passed": not exit_code(checked), "rev": rev, "files": files})
        return exit_code(checked)
    for item in checked:
        say(headline(item.status, not item.blocks, f"{item.path}: {item.reason}"))
        if isinstance(item.result, Preservation):
            say(*item.result.lines(paint))
        elif item.status == "changed" and item.result is not None:
            say(f"  A is the version at {printable(rev)}, and B the new one.", *evidence_lines(item.result, paint))
    blocked = sum(item.blocks for item in checked)
    say(
        f"Blocked by {blocked} of {len(checked)} files that differ."
        if blocked
        else f"No behaviour has changed since {printable(rev)}."
    )
    return exit_code(checked)

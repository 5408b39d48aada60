"""`demo`, `compare`, `refines` and `verify`."""

import sys
from collections.abc import Collection
from contextlib import redirect_stdout
from typing import Any

from .... import pipeline
from ....models.helpers.words import printable
from ...answers.comparison import EXIT_CODES
from ...answers.result import Result
from ...answers.words.lines import beside_lines, evidence_lines, overview_lines, paired_strips, part_lines, proof_lines
from ...answers.words.plain import next_step
from ...inputs.options.declarations import TimeoutOption
from ...inputs.options.keywords import CompareOptions, RefinesOptions
from .output import answer_with, emit_json, headline, paint, say, showing_progress, tell
from .shared import INPUT, PAIR, argument, command, flag


def result_lines(result: Result, verbose: bool = False, given: Collection[str] = ()) -> list[str]:
    """Two sessions get the answer in words, and the proof only if asked. Systems always get theirs."""
    if result.rules and isinstance(result, pipeline.Adherence):
        return [headline(result.verdict, result.holds, result.reason), "", *result.lines(paint)]
    names = [f"  {side} = {printable(name)}" for side, name in zip("AB", result.names, strict=False) if result.sessions]
    blocks = [[headline(result.verdict, result.holds, result.answer())], names]
    if result.pair is None:
        evidence = evidence_lines(result, paint)
        return _joined([blocks[0], names + evidence]) if names else blocks[0] + evidence
    strips = [] if result.model.uses_measure else paired_strips(result, paint)
    if result.holds is False and result.reason not in result.answer():
        strips.insert(0, f"Where they first part: {printable(result.reason)}")
    blocks += [overview_lines(result), strips]
    if verbose:
        blocks += [proof_lines(result), beside_lines(result)]
    if step := next_step(result.holds, given):
        blocks.append([f"Next: {step}"])
    return _joined(blocks)


def _joined(blocks: list[list[str]]) -> list[str]:
    return [line for block in blocks if block for line in ("", *block)][1:]


def _answer(ask: Any, as_json: bool, verbose: bool = False, given: Collection[str] = ()) -> int:
    with showing_progress():
        result: Result = ask()
        output = result.to_json() if as_json else result_lines(result, verbose, given)
    tell(result.notes, result.warnings)
    if isinstance(output, dict):
        emit_json(output)
    else:
        say(*output)
    return result.exit_code


@command(
    *PAIR,
    flag("--verbose -v", "Also show the formula, and the verdict under each model.", is_flag=True),
    takes=CompareOptions,
)
def compare(a: str, b: str, verbose: bool, as_json: bool, **options: Any) -> int:
    return _answer(lambda: pipeline.compare(a, b, **options), as_json, verbose, options)


@command(
    flag(
        "--spec", f"What is allowed: a TOML file of rules, a protocol with rules, or a system. {INPUT}", required=True
    ),
    flag("--impl", "What must stay within it.", required=True),
    takes=RefinesOptions,
)
def refines(spec: str, impl: str, as_json: bool, **options: Any) -> int:
    return _answer(lambda: pipeline.refines(spec=spec, impl=impl, **options), as_json)


@command(argument("witness", "A file from --witness."), *PAIR, takes=TimeoutOption)
def verify(witness: str, a: str, b: str, as_json: bool, **options: Any) -> int:
    from ...inputs.processing import function_named, names_a_function

    with showing_progress(), redirect_stdout(sys.stderr):
        outcome = pipeline.verify(witness, a, function_named(b) if names_a_function(b) else b, **options)
    word = {True: "valid", False: "invalid", None: "unknown"}[outcome.valid]
    answer_with(vars(outcome), as_json, headline(word, outcome.valid, outcome.reason))
    return EXIT_CODES[outcome.valid]


@command()
def demo(as_json: bool) -> None:
    from ..demo import scenes

    shown = []
    if not as_json:
        say("Each second of EEG is + focused, 0 neutral, - unfocused, or . without a signal.")
    for number, (title, result, verification) in enumerate(scenes(), 1):
        shown.append(
            {
                "title": title,
                "verdict": result.verdict,
                "reason": result.reason,
                "verified": None if verification is None else verification.valid,
            }
        )
        if not as_json:
            say(
                "",
                f"{number}. {title}",
                headline(result.verdict, result.holds, result.answer() if result.parts else result.reason),
                *(part_lines(result) or paired_strips(result, paint)),
            )
            if verification is not None:
                say(f"  The independent checker {'accepts' if verification else 'REJECTS'} the witness.")
    if as_json:
        emit_json({"scenes": shown})
    else:
        say("", "Next: `neurobisim compare A B` on your own files, or `neurobisim app` to train.")

"""`preserves` and `switch`."""

import sys
from contextlib import redirect_stdout
from typing import Any

from .... import pipeline
from ...inputs.options.keywords import PreservesOptions, SwitchOptions
from ...inputs.processing import function_named, names_a_function
from .output import answer_with, emit_json, headline, paint, say, showing_progress, tell
from .shared import argument, command

_FUNCTION = "a function of a Raw, as FILE.py:NAME or MODULE:NAME"
_OF_MODELS = ("model", "dwell", "context", "min_count", "response_time")


@command(
    argument("before", "The original recording."),
    argument("after", f"The changed recording; or {_FUNCTION}."),
    takes=PreservesOptions,
    without=_OF_MODELS,
)
def preserves(before: str, after: str, as_json: bool, **options: Any) -> int:
    with showing_progress(), redirect_stdout(sys.stderr):  # what the user's code prints is no part of the answer
        result = pipeline.preserves(before, function_named(after) if names_a_function(after) else after, **options)
    tell(result.notes, result.warnings)
    if as_json:
        emit_json(result.to_json())
    else:
        say(headline(result.verdict, result.holds, result.reason), *result.lines(paint))
    return result.exit_code


@command(
    argument("old", f"The implementation in use: {_FUNCTION}."),
    argument("new", "The one to replace it."),
    argument("recordings", "Files or folders.", nargs=-1, required=True),
    takes=SwitchOptions,
    without=_OF_MODELS,
)
def switch(old: str, new: str, recordings: tuple[str, ...], as_json: bool, **options: Any) -> int:
    with showing_progress(), redirect_stdout(sys.stderr):
        result = pipeline.switch(function_named(old), function_named(new), recordings, **options)
    holds = None if result.verdict == "unknown" else bool(result)
    answer_with(result.to_json(), as_json, headline(result.verdict, holds, result.reason), "", *result.lines())
    return result.exit_code

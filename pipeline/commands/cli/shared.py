"""Make a command from a function, its own parameters, and the flags of the declared options that it takes."""

from __future__ import annotations

import glob
import inspect
import os
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import click

from ...inputs.options.option import Option, Stage, declared
from .table import COMMANDS

INPUT = "A recording, a saved session, a .trits file or an .aut file."
_BROKEN_PIPE = 141
_USUAL = (
    "spec",
    "impl",
    "margin",
    "output",
    "web",
    "person",
    "preset",
    "baseline",
    "target",
    "reference",
    "protocol",
    "report",
)


def argument(name: str, text: str, **more: Any) -> click.Argument:
    return click.Argument([name], help=text, **more)


def flag(names: str, text: str, **more: Any) -> click.Option:
    """One that only the command line has."""
    return click.Option(names.split(), help=text, show_default=bool(more.get("default")), **more)


def output_flag(text: str, required: bool = False) -> click.Option:
    return flag("--output -o", text, type=Path, metavar="PATH", required=required)


class _DeclaredFlag(click.Option):
    def __init__(self, option: Option) -> None:
        super().__init__(
            [option.flag, option.name],
            type=option.kind,
            is_flag=option.kind is bool or None,
            multiple=option.repeats or option.pools,
            help=option.description,
        )
        self.stage = option.stage


def _rank(own: click.Option) -> int | None:
    """The `--board` of a live session leads. That of a file is seldom needed."""
    if own.name == "board" and not isinstance(own, _DeclaredFlag):
        return -1
    if own.name == "margin" and getattr(own, "stage", None) == Stage.MODEL:  # only that of a processing change leads
        return None
    return _USUAL.index(own.name) if own.name in _USUAL else None


def _expanded(word: Any) -> list[Any]:
    """Windows' shells leave wildcards to the program. It is for lists of files, so `--baseline *rest*` stays."""
    return [word] if os.path.exists(word) else [type(word)(path) for path in sorted(glob.glob(str(word)))] or [word]


class _Command(click.Command):
    gathering = ""
    """A flag that takes all the values up to the next flag, once the command has had an argument."""

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        spelled: list[str] = []
        for word in args:
            has_argument = not args[0].startswith("-")
            is_another = spelled[-2:-1] == [self.gathering] and not word.startswith("-")
            spelled += [self.gathering, word] if self.gathering and has_argument and is_another else [word]
        return super().parse_args(context, spelled)

    def invoke(self, context: click.Context) -> Any:
        for own in self.params:
            if own.name and (own.nargs == -1 or self.gathering in own.opts):
                context.params[own.name] = tuple(one for word in context.params[own.name] for one in _expanded(word))
        return super().invoke(context)

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        """What most people need comes first, and then a section for each stage."""
        flags = [own for own in self.get_params(context) if isinstance(own, click.Option)]
        usual = sorted((own for own in flags if _rank(own) is not None), key=lambda own: _rank(own) or 0)
        usual = usual if len(flags) > len(_USUAL) else []
        sections = {"Most used": usual}
        for stage in Stage:
            sections[stage.value] = [
                own for own in flags if getattr(own, "stage", Stage.COMMAND) == stage and own not in usual
            ]
        for title, own_flags in sections.items():
            if records := list(filter(None, (own.get_help_record(context) for own in own_flags))):
                with formatter.section(title):
                    formatter.write_dl(records)


def command(
    *own: click.Parameter, takes: type | None = None, without: Collection[str | Stage] = (), gathering: str = ""
) -> Callable[[Callable[..., int | None]], click.Command]:
    """The function gets its own parameters, ``as_json``, and in ``**options`` the declared flags that were given."""
    options = {
        n: o for n, o in (declared(takes) if takes else {}).items() if n not in without and o.stage not in without
    }

    def decorate(function: Callable[..., int | None]) -> click.Command:
        def run(**values: Any) -> int | None:
            absent = [name for name in options if values[name] is False or values[name] in (None, ())]
            for name in (name for name, option in options.items() if option.pools and name not in absent):
                values[name] = list(values[name]) if len(values[name]) > 1 else values[name][0]
            try:
                return function(**{name: value for name, value in values.items() if name not in absent})
            except BrokenPipeError:  # the parser would turn this into exit 1, which is a verdict
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                return _BROKEN_PIPE

        as_json = flag("--json as_json", "Print one JSON object.", is_flag=True)
        parameters = [*own, *map(_DeclaredFlag, options.values()), as_json]
        text = f"{COMMANDS[function.__name__].summary}\n\n{inspect.getdoc(function) or ''}".strip()
        made = _Command(function.__name__, callback=run, params=parameters, help=text)
        made.gathering = gathering
        return made

    return decorate


PAIR = (argument("a", INPUT), argument("b", "The same."))

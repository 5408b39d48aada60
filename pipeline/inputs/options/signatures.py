"""Show a function's declared options to `help` and `inspect.signature`, as editors see them already."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from typing import Any, TypeVar

from .option import Option, Stage, declared

Function = TypeVar("Function", bound=Callable[..., Any])


def _type_text(option: Option) -> str:
    """Short enough to read: without modules, and with NumPy's long union by its own name."""
    text = inspect.formatannotation(option.annotation)
    return "path or array" if "_SupportsArray" in text else re.sub(r"\w+\.|, NoneType| \| None$", "", text)


def takes(keywords: type) -> Callable[[Function], Function]:
    """Spell out ``**options`` in the signature, and in the docstring after its Parameters."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        options = [option for name, option in declared(keywords).items() if name not in signature.parameters]
        own = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
        added = [
            inspect.Parameter(
                option.name,
                inspect.Parameter.KEYWORD_ONLY,
                default=option.default if option.stage == Stage.COMMAND else None,  # others may come from a file
                annotation=option.annotation,
            )
            for option in options
        ]
        function.__dict__["__signature__"] = signature.replace(parameters=[*own, *added])
        entries = "".join(f"\n{option.name} : {_type_text(option)}\n    {option.description}" for option in options)
        text = inspect.cleandoc(function.__doc__ or "")
        function.__doc__ = re.sub(r"(?=\n\n(Returns|Examples)\n|\Z)", lambda _: entries, text, count=1)
        return function

    return decorate

"""The one error type for bad input, and the checks that raise it for a name."""

from __future__ import annotations

import os
from collections.abc import Collection
from typing import Any


class NeurobisimError(Exception):
    """Input or options that cannot be used. The message names the file, the cause and the remedy."""


def one_of(what: str, value: Any, allowed: Any) -> Any:
    """Return ``value`` if it is in ``allowed``, else raise an error that lists the allowed values."""
    if value not in tuple(allowed):
        raise NeurobisimError(f"unknown {what} {value!r}. Choose from: {', '.join(map(str, allowed))}.")
    return value


def require_known(names: Collection[str], known: Collection[str], where: str) -> None:
    for name in names:
        if name not in known:
            import difflib

            close = difflib.get_close_matches(name, list(known), 1)
            hint = f"Did you mean {close[0]!r}?" if close else f"Known: {', '.join(known)}."
            raise NeurobisimError(f"{where}: unknown option {name!r}. {hint}")


def describe(error: BaseException) -> str:
    """Any error, in a line for the user."""
    if os.environ.get("NEUROBISIM_DEBUG"):
        import traceback

        traceback.print_exception(error)
    if isinstance(error, NeurobisimError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory. Use smaller input or a larger machine."
    if isinstance(error, OSError):
        return f"{error.filename or 'a file'}: {error.strerror or error}."
    return f"internal fault ({error!r}). Please report it; NEUROBISIM_DEBUG=1 shows where it arose."

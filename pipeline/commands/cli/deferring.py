"""Put off what SciPy and MNE import on the way to a spectrum but do not need for it. That is a third of their start.

Each such module gets a stand-in, which imports the real one as soon as anything of it is used. Only the command
line does this, as only there the process is ours.
"""

from __future__ import annotations

import importlib
import sys
from collections.abc import Collection
from types import ModuleType
from typing import Any

_AS_ATTRIBUTES = {
    "numpy": ("char", "core", "f2py", "ma", "polynomial", "random", "rec", "strings", "testing"),
    "scipy": ("linalg",),
}
"""Packages that are only looked up in their parent."""
_AS_IMPORTS = {
    "scipy.fft._fftlog": ("fht", "ifht", "fhtoffset"),
    "scipy.fft._fftlog_backend": (),
    "mne.bem": ("_check_origin",),
}
"""Modules that are imported, and the functions that are taken from them. Those wait until they are called."""


class _StandIn(ModuleType):
    def __init__(self, name: str, functions: Collection[str] = ()) -> None:
        super().__init__(name)
        for function in functions:
            setattr(self, function, lambda *given, _name=function, **named: self._real(_name)(*given, **named))

    def _real(self, name: str) -> Any:
        if sys.modules.get(self.__name__) is self:
            sys.modules.pop(self.__name__, None)
        return getattr(importlib.import_module(self.__name__), name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and self.__name__ in _AS_IMPORTS:  # `import` itself asks for these
            raise AttributeError(name)
        return self._real(name)


def defer_extras(runs_users_code: bool) -> None:
    """A user's code may ``import *``, which no stand-in can answer."""
    for package, names in _AS_ATTRIBUTES.items():
        for name in names:
            vars(importlib.import_module(package)).setdefault(name, _StandIn(f"{package}.{name}"))
    for name, functions in () if runs_users_code else _AS_IMPORTS.items():
        sys.modules.setdefault(name, _StandIn(name, functions))

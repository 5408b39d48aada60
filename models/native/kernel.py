"""Declare kernels, and choose between their Python and their machine code.

A kernel takes flat integer arrays and integers, only indexes them, and returns an integer. `lowering` has the part
of Python that it may use. LLVM compiles all files named `*kernels.py` once, and later runs load that code. Where any of
that fails, the same kernels run as Python.
"""

from __future__ import annotations

import ctypes
import importlib
import threading
from collections.abc import Callable, Iterable
from itertools import starmap
from typing import Any, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

from ..budget import Budget, Undecided
from ..helpers.progress import note
from . import cache

I32 = NDArray[np.int32]
I64 = NDArray[np.int64]
U8 = NDArray[np.uint8]
_DTYPES: dict[Any, str | None] = {I32: "int32", I64: "int64", U8: "uint8", int: None}

STRAYED = -(1 << 63)
WORTH_LOADING = 5_000
"""Items above which loading cached machine code beats interpreting."""
WORTH_COMPILING = 100_000
"""Items above which a first run waits for the compiler."""

_Function = TypeVar("_Function", bound=Callable[..., Any])
_engines: list[Any] = []
"""Once it has been tried for: the one engine, or None."""
_loading = threading.Lock()


def helper(function: _Function) -> _Function:
    """Mark a function that kernels call. It is in their own module, or in `keys`."""
    function.__dict__["is_helper"] = True
    return function


class Kernel:
    """An entry point of a module of kernels."""

    def __init__(self, function: Callable[..., int]) -> None:
        self.function = function
        self.__doc__ = function.__doc__
        self._native: Callable[..., int] | None = None

    @property
    def symbol(self) -> str:
        return f"{self.function.__module__}.{self.function.__name__}"

    @property
    def dtypes(self) -> list[str | None]:
        """The element type of each array parameter, and None for each integer."""
        return [_DTYPES[hint] for name, hint in get_type_hints(self.function).items() if name != "return"]

    def pays(self, size: int, budget: Budget, engine: str = "auto") -> bool:
        """Whether machine code is at hand, and is asked for or is the quicker way through ``size`` items."""
        if engine == "numpy" or (engine == "auto" and size <= WORTH_LOADING):
            return False
        return _engine(budget, engine == "compiled" or size > WORTH_COMPILING) is not None

    def sized(self, size: int, budget: Budget, engine: str = "auto") -> Callable[..., int]:
        """The better form of this kernel for ``size`` items."""
        return self.compiled(budget) if self.pays(size, budget, engine) else self.interpreted

    def interpreted(self, *arguments: Any) -> int:
        return self.function(*(a.data if isinstance(a, np.ndarray) else int(a) for a in arguments))

    def compiled(self, budget: Budget) -> Callable[..., int]:
        """The machine code as a function that releases the GIL, if there is any."""
        if self._native is None and (engine := _engine(budget, True)):
            self._native = self.within(engine)
        return self._native or self.interpreted

    def within(self, engine: Any, checked: bool = False) -> Callable[..., int]:
        """``checked`` is as it was for `lower`."""
        dtypes = [dtype and np.dtype(dtype) for dtype in self.dtypes]
        types = [ctypes.c_int64 if dtype is None else ctypes.c_void_p for dtype in dtypes]
        signature = ctypes.CFUNCTYPE(ctypes.c_int64, *types, *[ctypes.c_int64] * len(types) * checked)
        code = signature(engine.get_function_address(self.symbol))

        def call(*arguments: Any) -> int:
            lengths = map(np.size, arguments) if checked else ()
            result = code(*starmap(_as_argument, zip(arguments, dtypes, strict=True)), *lengths)
            if checked and result == STRAYED:
                raise IndexError(f"{self.symbol} left one of its arrays")
            return int(result)

        return call


def _as_argument(value: Any, dtype: Any) -> Any:
    """It checks what `numpy.ctypeslib.ndpointer` does, in a third of the time."""
    if dtype is None:
        return value
    if value.dtype != dtype or value.ndim != 1 or not value.flags.c_contiguous:
        raise TypeError(f"a kernel needs a flat and contiguous array of {dtype}")
    return value.ctypes.data


def kernel(function: Callable[..., int]) -> Kernel:
    """Declare an entry point. Annotate each parameter as `I32`, `I64`, `U8` or `int`."""
    return Kernel(function)


def kernels_in(modules: Iterable[str]) -> list[Kernel]:
    found = (value for name in modules for value in vars(importlib.import_module(name)).values())
    return [value for value in found if isinstance(value, Kernel)]


def _engine(budget: Budget, may_compile: bool) -> Any:
    """None if there is no machine code. After a failure it is not tried for again in this process."""
    with _loading:
        try:
            if not _engines and (may_compile or cache.object_paths()[-1].exists()):
                _engines.append(cache.loaded(cache.object_files(budget)))
        except Undecided:
            raise
        except ModuleNotFoundError:  # it has no wheel for this computer
            _engines.append(None)
        except Exception as error:  # a broken llvmlite raises what it likes
            if may_compile:
                _engines.append(None)
                cause = str(error) if isinstance(error, cache.Unavailable) else repr(error)
                note(f"{cause}. Python runs in its place, with the same results but slowly. Reinstall llvmlite.")
        return _engines[0] if _engines else None

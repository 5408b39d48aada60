"""Compile some modules of kernels, and test their machine code before it is trusted. A crash ends only this process.

Small systems go through every part of the core. Each call of one of their kernels runs as Python and as
machine code, and both must leave the same arrays and return the same number.
"""

from __future__ import annotations

import gc
import sys
import tempfile
import threading
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import numpy as np

from .aut import read_aut, write_aut
from .budget import Budget
from .lts import LTS
from .native import Kernel
from .native.build import object_code
from .native.cache import loaded
from .native.kernel import kernels_in
from .proof.walker import Walker
from .refine.branching import refine_contracted
from .refine.graphs import without_hidden_cycles
from .refine.sketch import sketched_classes
from .refine.strong import refine_strong
from .relations import decide
from .relations.finding import Question
from .relations.shadow import shadowed
from .relations.subsets import Search

_LABELS = ("tau", "a", "b")
_MANY_LABELS = (*_LABELS, *"cdefghijklmnopqrstuvwxyz")
"""With these, a round soon has too many blocks to fit in bits."""


def _systems() -> list[LTS]:
    """Shallow and deep, with and without cycles and hidden steps, and with a state of many moves."""
    rng, steps = np.random.default_rng(0), np.arange(40)
    source, later = rng.integers(0, 30, 70), rng.integers(1, 5, 70)
    ring = (
        np.append(steps, steps[::4]),
        np.append(1 + (steps == 9), [0] * 10),
        np.append((steps + 1) % 40, steps[2::4]),
    )
    return [
        LTS.from_arrays(source, rng.integers(0, 3, 70), rng.integers(0, 30, 70), _MANY_LABELS, 30),
        LTS.from_arrays(source, rng.integers(0, 3, 70), source + later, _LABELS, 35),
        LTS.from_arrays(np.append(steps, [0] * 20), [1] * 60, np.append(steps + 1, steps[::-2]), _LABELS, 41),
        LTS.from_arrays(steps, 1 + (steps == 9), (steps + 1) % 40, _LABELS, 40),
        LTS.from_arrays(ring[0], ring[1], ring[2], _LABELS, 40),
    ]


def _exercise() -> None:
    for lts in _systems():
        other = LTS(*lts.arrays, lts.labels, 1)
        for relation in ("strong", "branching", "weak-trace", "refines-failures"):
            decide(lts, other, relation, engine="compiled").evidence()
        for failures in (False, True):
            question = Question(lts, (0, 1), Budget(), "compiled")
            shadowed(question, lts.tau, False, failures, 500)
            Search(question, lts.tau, False, failures, 500, smallest_first=True)
        refine_strong(lts, Budget(), engine="compiled")
        sketched_classes(lts, Budget(), "compiled")
        refine_contracted(without_hidden_cycles(lts, Budget(), "compiled")[0], Budget(), None, "compiled")
        Walker(lts, weak=True, budget=Budget()).reached([0, 1])
    with tempfile.TemporaryDirectory() as folder:
        write_aut(lts, path := Path(folder, "a.aut"))
        head, *lines = path.read_text().splitlines()
        path.write_text("\n".join([head, *lines[::-1]]))
        read_aut(path)


def run(kernels: Collection[Kernel], code: bytes) -> None:
    """Raises unless every kernel was called, and agreed."""
    engine, lock = loaded([code]), threading.Lock()
    untried = set(kernels)

    def both_ways(entry: Kernel, budget: Budget) -> Callable[..., int]:
        def call(*arguments: Any) -> int:
            with lock:
                copies = [one.copy() if isinstance(one, np.ndarray) else one for one in arguments]
                found, expected = native(*copies), entry.interpreted(*arguments)
                if found != expected or not all(map(np.array_equal, copies, arguments)):
                    raise RuntimeError(f"the machine code of {entry.function.__name__} gives wrong results")
                untried.discard(entry)
                return expected

        native = entry.within(engine) if entry in kernels else entry.interpreted
        return call if entry in kernels else native

    for name, stand_in in (("compiled", both_ways), ("pays", lambda *_: True)):
        setattr(Kernel, name, stand_in)
    _exercise()
    if untried:
        raise RuntimeError(f"nothing calls {', '.join(entry.function.__name__ for entry in untried)}")


if __name__ == "__main__":
    gc.disable()
    own = kernels_in(sys.argv[1:])
    run(own, compiled := object_code(own))
    sys.stdout.buffer.write(compiled)

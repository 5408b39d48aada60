"""The large random pair under strong bisimilarity: a machine's first run, later ones, and what bounds those.

python benchmarks/first_run.py
"""

from __future__ import annotations

import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapes
from core import RELATIONS, written
from measure import NEUROBISIM, compile_sources, describe_machine, in_turns, require, table

from neurobisim.models import read_aut
from neurobisim.models.budget import Budget
from neurobisim.models.lts import union
from neurobisim.models.refine.coarsest import strong_classes
from neurobisim.models.refine.lanes import LANES
from neurobisim.models.refine.strong import refine_strong

ROUNDS = 3


def against_mcrl2(paths: list[Path], cache: Path) -> Iterator[list[Any]]:
    """The first run empties the cache, and the warm one finds what that left."""
    ours = ["env", f"NEUROBISIM_CACHE={cache}", NEUROBISIM, "compare", *paths]
    commands = {"neurobisim, empty cache": ["sh", "-c", 'rm -rf "$0" && exec "$@"', cache, *ours]}
    commands |= {"neurobisim, warm cache": ours}
    for flag in RELATIONS["strong"][1] if shutil.which("ltscompare") else ():
        commands[f"`ltscompare {flag}`"] = ["ltscompare", "-q", flag, *paths]
    runs = in_turns(commands, ROUNDS)
    require(all(own.code == 0 for own in runs.values()), "a command did not find the pair bisimilar")
    best = min((own for name, own in runs.items() if "ltscompare" in name), default=None)
    return ([name, own, f"{best.against(own):.1f}x" if best else ""] for name, own in runs.items())


def quickest(*calls: Callable[[], Any]) -> float:
    """Of these calls side by side."""
    times = []
    for _ in range(ROUNDS):
        began = time.perf_counter()
        Budget().run(*calls)
        times.append(time.perf_counter() - began)
    return min(times)


def count_lines(path: Path) -> None:
    with path.open("rb") as stream:
        while block := stream.read(1 << 19):
            np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))


def bounds(paths: list[Path]) -> Iterator[list[Any]]:
    """Each step beside the bare movement of its data, on the same two threads."""
    lts, _ = union(list(map(read_aut, paths)))
    partition = refine_strong(lts, Budget())
    rounds, halves = partition.time + 1, [own.astype(np.intp) for own in np.array_split(lts.target, LANES)]

    def fetching(table: np.ndarray) -> float:
        calls = (partial(table.take, own, out=np.empty(len(own), table.dtype), mode="clip") for own in halves)
        return rounds * quickest(*calls)

    start = in_turns(
        {"ours": [NEUROBISIM, "compare", "--help"], "bare": [sys.executable, "-c", "import numpy"]}, ROUNDS
    )
    steps = [
        ("Starting", start["ours"].seconds, "Importing NumPy", start["bare"].seconds),
        (
            "Reading",
            quickest(*(partial(read_aut, path) for path in paths)),
            "Counting the lines",
            quickest(*(partial(count_lines, path) for path in paths)),
        ),
        (
            "Refining",
            quickest(partial(strong_classes, lts, Budget(), "auto")),
            f"Fetching a byte of each target in {rounds} rounds",
            fetching(partition.block.astype(np.uint8)),
        ),
    ]
    steps.append(("All three", sum(step[1] for step in steps), "", sum(step[3] for step in steps)))
    exact = quickest(partial(refine_strong, lts, Budget()))
    steps.append(("Exact rounds alone", exact, "Fetching each target's block as often", fetching(partition.block)))
    return ([name, f"{own:.2f} s", what, f"{bare:.2f} s", f"{own / bare:.1f}x"] for name, own, what, bare in steps)


def main() -> None:
    describe_machine()
    compile_sources()
    size, make = shapes.STRONG["random, 5e6 transitions"]
    with tempfile.TemporaryDirectory() as scratch:
        paths = written(Path(scratch), make(size))
        table(["Random pair, strong", "Time and memory", "Speed-up"], against_mcrl2(paths, Path(scratch, "cache")))
        table(["Step", "Takes", "Its floor", "Takes", "Ratio"], bounds(paths))


if __name__ == "__main__":
    main()

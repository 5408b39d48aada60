"""What rules cost beside `compare`, and whether `feed` slows down as a session goes on.

python benchmarks/rules.py
"""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measure import NEUROBISIM, describe_machine, require, run, table

from neurobisim.models.cells import TRITS_HEADER, to_text
from neurobisim.pipeline import Stream, compare, refines, simulate

CELLS, HOURS, CHUNK = 36_000, 2, 25
RULES = """rule = [
{during = "task", level = "0"}, {during = "rest", level = "0+"},
{after = "task", reach = "+", within = 55}, {after = "task", reach = "+", within = 5},
{never = "-", seconds = 60}, {never = "-", seconds = 20, during = "task"}, {never = ".", seconds = 30},
{share = 0.3, level = "+"}, {share = 0.6, level = "+", during = "task"}, {usable = 0.9},
]"""


def write_cells(path: Path, seed: int) -> Path:
    rng = np.random.default_rng(seed)
    stays = np.repeat(rng.choice([-1, 0, 1, 2], CELLS, p=[0.25, 0.3, 0.42, 0.03]), rng.integers(1, 7, CELLS))
    markers = [f"# marker at {60 * at} s: {('rest', 'task')[at % 2]}" for at in range(CELLS // 60)]
    path.write_text("\n".join([TRITS_HEADER, "# one cell per 1 s", *markers, to_text(stays[:CELLS].astype(np.int8))]))
    return path


def best_s(call: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def checking(folder: Path, rules: Path) -> None:
    a, b = write_cells(folder / "a.trits", 0), write_cells(folder / "b.trits", 1)
    verdicts = [row["verdict"] for row in refines(spec=rules, impl=a).rules]
    require({"refines", "does-not-refine"} <= set(verdicts), "the rules should be both kept and broken")
    whole = [
        run(NEUROBISIM, *arguments, repeats=9).seconds
        for arguments in (("refines", "--spec", rules, "--impl", a), ("compare", a, b))
    ]
    within = [best_s(lambda: refines(spec=rules, impl=a)), best_s(lambda: compare(a, b))]
    rows = (
        [name, f"{own:.3f} s", f"{peer:.3f} s", f"{own / peer:.1f}x"]
        for name, (own, peer) in (("The command", whole), ("The call, in a warm process", within))
    )
    table(["Ten hours of cells", "Ten rules", "`compare`", "Ratio"], rows)


def feeding(rules: Path) -> None:
    """The peer is a young stream, fed in turn, so that the machine's own changes of pace cancel."""
    eeg = simulate("rest=neutral:30,task=high:30", blinks=12)
    chunks, rows = np.split(eeg.samples.T, eeg.n_samples // CHUNK, axis=1), []

    def minute(stream: Stream, size: int = 1) -> float:
        start = time.perf_counter()
        for half, name in zip(np.array_split(np.array(chunks), 2), ("rest", "task"), strict=True):
            stream.mark(name)
            for chunk in half if size == 1 else [np.hstack(half)]:
                stream.feed(chunk)
        return 1000 * (time.perf_counter() - start) / len(chunks)

    options = {"sfreq": eeg.sfreq, "channels": eeg.channels, "rules": rules}
    with Stream(**options) as old:
        for minutes in range(60 * HOURS + 1):
            if minutes not in (1, 60, 60 * HOURS):
                minute(old, size=len(chunks))
                continue
            with Stream(**options) as young:
                minute(young)
                own, peer = np.min([(minute(old), minute(young)) for _ in range(3)], axis=0)
            rows.append([f"{minutes} min", f"{own:.2f} ms", f"{own / peer:.2f}x"])
    table(["After", f"A `feed` of {CHUNK} samples", "Against a new stream"], rows)


if __name__ == "__main__":
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "rules.toml")).write_text(RULES)
        checking(Path(scratch), file)
        feeding(file)

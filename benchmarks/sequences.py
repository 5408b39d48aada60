"""Long sessions: decide two .trits files, save the witness, and verify it.

python benchmarks/sequences.py
"""

from __future__ import annotations

import itertools
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from measure import NEUROBISIM, describe_machine, require, run, table

WINDOWS = 1_000_000


def rows(folder: Path) -> Iterator[list[Any]]:
    a, b, witness = folder / "a.trits", folder / "b.trits", folder / "witness.json"
    for kind, differs in itertools.product(("steady", "random"), (False, True)):
        runs = []
        for length in (WINDOWS // 10, WINDOWS):
            letters = np.random.default_rng(0).choice(list("+" if kind == "steady" else "+0-"), length - 1)
            a.write_text("".join(letters) + "+")
            b.write_text("".join(letters) + "+-"[differs])
            runs.append(run(NEUROBISIM, "compare", a, b, "--witness", witness, repeats=3))
            require(runs[-1].code == differs, "wrong verdict")
        verified = run(NEUROBISIM, "verify", witness, a, b)
        require(verified.code == 0, "the witness does not verify")
        yield [
            f"{kind}, {'last differs' if differs else 'equal'}",
            runs[1],
            f"{runs[1].seconds / runs[0].seconds:.1f}x",
            verified,
        ]


if __name__ == "__main__":
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        table([f"{WINDOWS:,} windows", "`compare --witness`", "10x length", "`verify`"], rows(Path(scratch)))

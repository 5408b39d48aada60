"""Calibrating on 100 sessions beside 10, and the answers of a history of 1,000 imports beside one of 10.

python benchmarks/many_days.py
"""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path

from long_history import make_long_history
from measure import NEUROBISIM, compile_sources, describe_machine, in_turns, require, table

from neurobisim.pipeline import export, history, simulate

SESSIONS, HISTORIES, ROUNDS = (10, 100), (10, 1000), 5
ANSWERS = (
    "import sys; from neurobisim.pipeline import history; print(history(sys.argv[1]).answers()['last']['sessions'])"
)


def make_sessions(folder: Path) -> dict[str, list[Path]]:
    """Twenty minutes each, on four channels at 256 Hz, as a Muse gives."""
    found = {"neutral": [], "high": []}
    for day in range(1, max(SESSIONS) + 1):
        level = "high" if day % 2 else "neutral"
        found[level].append(file := folder / f"{day}.edf")
        export(simulate(f"{level}:1200", seed=day, n_channels=4, sfreq=256, drift=1, wander=1, day=day), file)
    return found


def main() -> None:
    describe_machine()
    compile_sources()
    with tempfile.TemporaryDirectory() as home:
        os.environ["XDG_DATA_HOME"], output = home, Path(home, "out.json")
        require(str(history("p10").store.folder).startswith(home), "the people's folder cannot be moved here")
        files = make_sessions(Path(home))
        added = history(f"p{HISTORIES[0]}").add_all(files["neutral"][: HISTORIES[0]])
        make_long_history(f"p{HISTORIES[1]}", added, HISTORIES[1])
        rests, targets = files.values()
        commands = {
            "`calibrate` with a target, 10 and 100 sessions": [
                [NEUROBISIM, "calibrate", *rests[: size // 2], "--target", *targets[: size // 2], "-o", output]
                for size in SESSIONS
            ],
            "`calibrate` for the usual, 10 and 100": [
                [NEUROBISIM, "calibrate", *[*rests, *targets][:size], "-o", Path(home, "usual.json")]
                for size in SESSIONS
            ],
            "`answers()`, 10 and 1,000": [[sys.executable, "-c", ANSWERS, f"p{size}"] for size in HISTORIES],
        }
        rows = []
        for name, (first, second) in commands.items():
            few, many = in_turns({"few": first, "many": second}, ROUNDS).values()
            require(few.code == many.code == 0 and "None" not in few.output + many.output, f"{name} gave no answer")
            rows.append([name, few, many, f"{many.against(few):.1f}x", f"{many.megabytes / few.megabytes:.2f}x"])
        table(["Whole process", "Few", "Many", "Time", "Memory"], rows)


if __name__ == "__main__":
    main()

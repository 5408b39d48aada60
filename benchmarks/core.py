"""The refinement core against mCRL2's ltscompare and BisPy, as whole processes from .aut files to a verdict.

python benchmarks/core.py [strong] [branching] [weak] [trace] [refines-trace] [refines-failures]
                          [witnesses] [labels] [bispy]
"""

from __future__ import annotations

import importlib.util
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import shapes
from measure import NEUROBISIM, Run, compile_sources, describe_machine, in_turns, require, run, table

from neurobisim.models import write_aut

PEER_LIMIT_S = 10
CLOSE_S = 3
"""Under this, the machine's own swings could decide, so both run five more times, in turns."""
RELATIONS = {
    "strong": (shapes.STRONG, ("-ebisim-gj-lazy-BLC", "-ebisim")),
    "branching": (shapes.BRANCHING, ("-ebranching-bisim-gj-lazy-BLC", "-ebranching-bisim")),
    "weak": (shapes.COARSER, ("-eweak-bisim",)),
    "trace": (shapes.COARSER, ("-etrace",)),
    "refines-trace": (shapes.COARSER, ("-pweak-trace-ac", "-pweak-trace-ac -sd", "-pweak-trace")),
    "refines-failures": (shapes.COARSER, ("-pweak-failures", "-pweak-failures -sd")),
}
"""The shapes of each relation, and the flags of ltscompare's algorithms for it."""
BISPY_STATES = 10_000
# BisPy has no labels, so each transition becomes a node whose initial block is its label.
BISPY = """
import re, sys, bispy, networkx
sys.setrecursionlimit(10**6)
graph, blocks, roots = networkx.DiGraph(), {}, []
for side, path in enumerate(sys.argv[1:]):
    text = open(path).read()
    initial, _, n = map(int, re.findall(r"\\d+", text.partition("\\n")[0]))
    first = len(graph)
    graph.add_nodes_from(range(first, first + n))
    blocks.setdefault(None, []).extend(range(first, first + n))
    roots.append(first + initial)
    for source, label, target in re.findall(r'\\((\\d+),"(.*)",(\\d+)\\)', text):
        node = len(graph)
        graph.add_edges_from([(first + int(source), node), (node, first + int(target))])
        blocks.setdefault(label, []).append(node)
classes = bispy.paige_tarjan(graph, list(map(tuple, blocks.values())))
sys.exit(not any(roots[0] in block and roots[1] in block for block in classes))
"""


def written(folder: Path, pair: shapes.Pair) -> list[Path]:
    paths = [folder / "a.aut", folder / "b.aut"]
    for lts, path in zip(pair, paths, strict=True):
        write_aut(lts, path)
    return paths


def our_command(paths: list[Path], relation: str, *more: Any) -> list[Any]:
    """mCRL2 has no limit on states, so ours is lifted."""
    question = ["compare", *paths, "--equivalence", relation]
    if relation.startswith("refines-"):
        question = ["refines", "--impl", paths[0], "--spec", paths[1], "--preorder", relation.removeprefix("refines-")]
    return [NEUROBISIM, *question, "--max-states", 20_000_000, *more]


def ours(paths: list[Path], relation: str, repeats: int, *more: Any) -> Run:
    result = run(*our_command(paths, relation, *more), repeats=repeats)
    require(result.code in (0, 1, 3), f"no verdict: {result.output}")
    return result


def best_peer(paths: list[Path], algorithms: tuple[str, ...]) -> tuple[Run, str] | None:
    """Each algorithm may run only as long as the best before it."""
    best: tuple[Run, str] | None = None
    for flags in algorithms if shutil.which("ltscompare") else ():
        limit_s = min(best[0].seconds + 1, PEER_LIMIT_S) if best else PEER_LIMIT_S
        peer = run("ltscompare", "-q", *flags.split(), *paths, limit_s=limit_s)
        if peer.code in (0, None) and (best is None or (peer.code == 0 and peer.seconds < best[0].seconds)):
            best = peer, flags
    return best


def against_mcrl2(folder: Path, relation: str) -> Iterator[list[Any]]:
    cases, algorithms = RELATIONS[relation]
    for name, (size, make) in cases.items():
        paths = written(folder, make(size))
        own = ours(paths, relation, 3)
        if (best := best_peer(paths, algorithms)) and best[0].code == 0 and best[0].seconds < CLOSE_S:
            peer_command = ["ltscompare", "-q", *best[1].split(), *paths]
            own, again = in_turns({"own": our_command(paths, relation), "peer": peer_command}, 5).values()
            best = again, best[1]
        row = [name, f"unknown after {own}" if own.code == 3 else own]
        if not best:
            yield [*row, "", "", "", ""]
            continue
        (peer, flags), has_both = best, best[0].code == 0 and own.code != 3
        require(not has_both or ("true" in peer.output) == (own.code == 0), f"the verdicts differ on {name}")
        speed = f"{'over ' * (peer.code is None)}{peer.against(own):.1f}x" * (own.code != 3)
        yield [*row, peer, f"`{flags}`" * (peer.code == 0), speed, f"{own.megabytes / peer.megabytes:.0%}" * has_both]


def witnesses(folder: Path) -> Iterator[list[Any]]:
    for name, (relation, make) in shapes.HARD_TO_PROVE.items():
        checks, witness = [], folder / "witness.json"
        for size in (100_000, 1_000_000):
            paths = written(folder, make(size))
            saving = ours(paths, relation, 3, "--witness", witness)
            checks.append(run(NEUROBISIM, "verify", witness, *paths))
            require(checks[-1].code == 0, f"the witness of {name} does not hold")
        yield [name, saving, checks[1], f"{checks[1].against(checks[0]):.1f}x"]


def many_labels(folder: Path) -> Iterator[list[Any]]:
    for relation in ("trace", "refines-failures"):
        few, many = (ours(written(folder, (shapes.fan(n + 1), shapes.fan(n))), relation, 3) for n in (96_000, 960_000))
        require(few.code == many.code == 1, "one more label made no difference")
        yield [relation, few, many, f"{many.against(few):.1f}x"]


def against_bispy(folder: Path) -> Iterator[list[Any]]:
    for name, (_, make) in shapes.STRONG.items():
        paths = written(folder, make(BISPY_STATES))
        own, peer = (ours(paths, "strong", 3), run(sys.executable, "-c", BISPY, *paths, limit_s=PEER_LIMIT_S))
        require(peer.code in (own.code, None), f"the verdicts differ on {name}")
        yield [
            name.split(",")[0] if "5e6" in name else name,
            own,
            peer,
            f"{'over ' * (peer.code is None)}{peer.seconds / own.seconds:.1f}x",
        ]


def main(parts: list[str]) -> None:
    describe_machine()
    compile_sources()
    with tempfile.TemporaryDirectory() as scratch:
        for relation in (one for one in RELATIONS if one in parts):
            header = [f"Pair ({relation})", "neurobisim", "mCRL2", "Its best", "Speed-up", "Memory"]
            table(header, against_mcrl2(Path(scratch), relation))
        if "witnesses" in parts:
            table(["A million", "`--witness`", "`verify`", "Against a tenth of the size"], witnesses(Path(scratch)))
        if "labels" in parts:
            table(["One more label", "96,000 labels", "960,000", "Ratio"], many_labels(Path(scratch)))
        if "bispy" in parts and importlib.util.find_spec("bispy"):
            table([f"Pair ({BISPY_STATES:,} states)", "neurobisim", "BisPy", "Speed-up"], against_bispy(Path(scratch)))


if __name__ == "__main__":
    main(sys.argv[1:] or [*RELATIONS, "witnesses", "labels", "bispy"])

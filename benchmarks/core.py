"""The refinement core against mCRL2's ltscompare and BisPy, as whole processes from .aut files to a verdict.

python benchmarks/core.py [strong] [branching] [bispy]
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
from measure import NEUROBISIM, Run, describe_machine, require, run, table

from neurobisim.models import write_aut

PEER_LIMIT_S = 120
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


def ours(paths: list[Path], equivalence: str, repeats: int) -> Run:
    result = run(NEUROBISIM, "compare", *paths, "--equivalence", equivalence, repeats=repeats)
    require(result.code in (0, 1), f"no verdict: {result.output}")
    return result


def against_mcrl2(folder: Path, equivalence: str, algorithms: tuple[str, ...]) -> Iterator[list[Any]]:
    cases, repeats = (shapes.STRONG, 3) if equivalence == "strong" else (shapes.BRANCHING, 1)
    for name, (size, make) in cases.items():
        paths = written(folder, make(size // 10))
        ours(paths, equivalence, 1)  # fills the cache of machine code
        tenth = ours(paths, equivalence, repeats)
        paths = written(folder, make(size))
        own = ours(paths, equivalence, repeats)
        peers = [run("ltscompare", "-q", f"-e{one}", *paths, limit_s=PEER_LIMIT_S) for one in algorithms]
        for peer in peers:
            require(peer.code != 0 or ("true" in peer.output) == (own.code == 0), f"the verdicts differ on {name}")
        best = min((peer for peer in peers if peer.code in (0, None)), key=lambda peer: peer.seconds, default=None)
        ratios = (
            [
                f"{'over ' * (best.code is None)}{best.seconds / own.seconds:.1f}x",
                f"{own.megabytes / best.megabytes:.0%}",
            ]
            if best
            else ["", ""]
        )
        yield [
            name,
            own,
            *(peer if peer.code in (0, None) else "crashed" for peer in peers),
            *ratios,
            f"{own.seconds / tenth.seconds:.1f}x",
        ]


def against_bispy(folder: Path) -> Iterator[list[Any]]:
    for name, (_, make) in shapes.STRONG.items():
        paths = written(folder, make(BISPY_STATES))
        own, peer = (ours(paths, "strong", 3), run(sys.executable, "-c", BISPY, *paths, limit_s=PEER_LIMIT_S / 4))
        require(peer.code in (own.code, None), f"the verdicts differ on {name}")
        yield [
            name.split(",")[0] if "5e6" in name else name,
            own,
            peer,
            f"{'over ' * (peer.code is None)}{peer.seconds / own.seconds:.1f}x",
        ]


def main(parts: list[str]) -> None:
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        for equivalence, prefix in (("strong", "bisim"), ("branching", "branching-bisim")):
            if equivalence in parts:
                algorithms = (prefix, f"{prefix}-gj-lazy-BLC") if shutil.which("ltscompare") else ()
                header = [
                    f"Pair ({equivalence})",
                    "neurobisim",
                    *(f"`{one}`" for one in algorithms),
                    "Speed-up",
                    "Memory",
                    "10x size",
                ]
                table(header, against_mcrl2(Path(scratch), equivalence, algorithms))
        if "bispy" in parts and importlib.util.find_spec("bispy"):
            table([f"Pair ({BISPY_STATES:,} states)", "neurobisim", "BisPy", "Speed-up"], against_bispy(Path(scratch)))


if __name__ == "__main__":
    main(sys.argv[1:] or ["strong", "branching", "bispy"])

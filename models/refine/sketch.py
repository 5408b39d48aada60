"""Classes of a large, shallow system: guessed from hashes, and then checked in full.

A *sketch* is a hash of what a state can do within some steps. Bisimilar states always get the same one, so it parts
none that belong together. A round of it sorts and groups nothing, and is far quicker than an exact one. Its blocks
are the classes if every state has the moves of its block's first.
"""

from __future__ import annotations

import hashlib
from functools import partial

import numpy as np

from ..budget import Budget
from ..helpers.progress import progress
from ..lts import LTS
from ..native import I32, I64
from . import sketch_kernels as kernels
from .graphs import colour_numbers
from .lanes import LANES, in_shares, lane_ranges, with_table
from .partition import Classes

MAX_ROUNDS = 40
_FEW, _MAX_THIN_ROUNDS = 8, 6
"""A round is thin if it parts only a few of the watched blocks. After several, there may be very many more."""
_MOST_BITS, _WIDTH = 6, 62


def sketched_classes(lts: LTS, budget: Budget, engine: str, pair: tuple[int, int] | None = None) -> Classes | None:
    """Strong classes. None if the system is small or deep, if ``pair`` is parted, or if the check fails."""
    if not kernels.fold.pays(lts.n_transitions // 4, budget, engine):
        return None
    if (sketch := _settled_sketch(lts, budget, pair)) is None:
        return None
    n, number = lts.n_states, kernels.number.compiled(budget)
    block, model = np.empty(n, np.int32), np.empty(2 * n, np.int32)
    count = with_table(partial(number, n, sketch, lts.offsets, block, model), LANES * n, n)
    return (block, count) if _keeps_colours(lts, block) and _is_stable(lts, block, model, budget) else None


def _patterns(lts: LTS) -> I64:
    """Random sets of bits, so small that those of a usual state's moves leave half of the bits free."""
    bits = max(1, min(_MOST_BITS, 40 * lts.n_states // max(lts.n_transitions, 1)))
    places = np.frombuffer(hashlib.shake_128().digest(bits * kernels.PATTERNS), np.uint8) % _WIDTH
    return np.asarray(np.bitwise_or.reduce(1 << places.astype(np.int64).reshape(bits, -1)))


def _settled_sketch(lts: LTS, budget: Budget, pair: tuple[int, int] | None) -> I64 | None:
    """Only some blocks are watched, so it takes several rounds that part none: more, the slower they came."""
    fold, patterns, lanes = kernels.fold.compiled(budget), _patterns(lts), lane_ranges(lts.n_states)
    sketch = np.add(colour_numbers(lts), 1, dtype=np.int64)
    shown, to_show = np.zeros((2, lts.n_states), np.uint8)
    quiet = thin = 0
    for time in range(1, MAX_ROUNDS + 1):
        progress("Sketching: round %d", time)
        arguments = (time * 0x3D4D51CB % 2**31, *lts.arrays, patterns, shown, to_show, sketch)
        calls = (partial(fold, *part, *arguments, np.zeros(2 * kernels.WATCHED, np.int64)) for part in lanes)
        parted = sum(budget.run(*calls))
        quiet, thin = 0 if parted else quiet + 1, thin + (0 < parted <= _FEW)
        if (pair and sketch[pair[0]] != sketch[pair[1]]) or thin > _MAX_THIN_ROUNDS:
            return None
        if quiet == time:  # one exact round is then quicker than the check
            return None
        if quiet >= 2 + time // 8:
            return sketch
        shown, to_show = to_show, shown
    return None


def _keeps_colours(lts: LTS, block: I32) -> bool:
    if lts.colours is None:
        return True
    of_block = np.empty_like(lts.colours)
    of_block[block] = lts.colours
    return np.array_equal(of_block[block], lts.colours)


def _is_stable(lts: LTS, block: I32, model: I32, budget: Budget) -> bool:
    check = kernels.is_stable.compiled(budget)
    scratch = [(np.zeros(kernels.BATCH, np.int32), np.empty(lts.n_transitions, np.int64)) for _ in range(LANES)]
    return all(
        in_shares(budget, lts.n_states, lambda lane, *part: check(*part, *lts.arrays, block, model, *scratch[lane]))
    )

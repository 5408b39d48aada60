"""The deterministic stretch of a distinguishing line, which in sessions is all of it."""

from ..native import I32, helper, kernel

_MAX_DEGREE = 32


@helper
def _only_target(s: int, event: int, offsets: I32, label: I32, target: I32) -> int:
    found = -1
    for e in range(offsets[s], offsets[s + 1]):
        if label[e] == event:
            if found >= 0:
                return -1
            found = target[e]
    return found


@helper
def _block_at(s: int, time: int, block: I32, parent: I32, born: I32) -> int:
    b = block[s]
    while born[b] > time:
        b = parent[b]
    return b


@kernel
def forced_run(
    depth: int, offsets: I32, label: I32, target: I32, block: I32, parent: I32, born: I32, events: I32,
    lefts: I32, rights: I32,
) -> int:  # fmt: skip
    """Follow winning events with one transition a side, from ``lefts[0]`` and ``rights[0]``. Counts them."""
    for step in range(depth - 1):
        s, t, time = lefts[step], rights[step], depth - step - 1
        if offsets[s + 1] - offsets[s] > _MAX_DEGREE or offsets[t + 1] - offsets[t] > _MAX_DEGREE:
            return step
        events[step] = -1
        for e in range(offsets[s], offsets[s + 1]):
            mine = _only_target(s, label[e], offsets, label, target)
            theirs = _only_target(t, label[e], offsets, label, target)
            if mine < 0 or theirs < 0:
                continue
            if _block_at(mine, time, block, parent, born) != _block_at(theirs, time, block, parent, born):
                events[step], lefts[step + 1], rights[step + 1] = label[e], mine, theirs
                break
        if events[step] < 0:
            return step
    return max(depth - 1, 0)

"""A search over pairs of a state of one side and every state that the other can then be in.

Set ``k`` is ``members[starts[k]:starts[k + 1]]``, sorted, and each set is kept once. A pair is left out if its state
already has a subset of its set, since whatever the larger set fails to match, the smaller does too. What remains is an
antichain (De Wulf, Doyen, Henzinger and Raskin), as far as a few comparisons for each pair can tell.
"""

from ..native import I32, I64, helper, kernel
from ..native.keys import are_equal, hash_of, holds, mix, sort

# Nodes, from 1. A root has 0 BEFORE it, and its side as its LABEL. LARGER lists the nodes of a state by size, and the
# heads of those lists are in the same array, from the index ``nodes[0]``.
STATE, SET, BEFORE, LABEL, QUEUED, LARGER, WIDTH = 0, 1, 2, 3, 4, 5, 6
COVERED = -1
"""As what is BEFORE a node: a smaller set turned up while it waited."""
N_NODES, N_SETS, STAMP, AT_NODE, AT_LABEL, URGENT, CREDIT = 0, 1, 2, 3, 4, 5, 6
INCLUDED, EVENT, REFUSAL, FULL = 0, 1, 2, 3
_FEW_MOVES = 32
_MOST_COMPARED, _LEAST_COMPARED, _REWARD = 16, 2, 64
"""Each comparison costs one CREDIT and each subset found earns the reward, so few are made where they do not pay."""


@helper
def _as_set(
    size: int, tau: int, offsets: I32, label: I32, target: I32, starts: I32, members: I64, sets: I32, mask: int,
    stamps: I32, totals: I64,
) -> int:  # fmt: skip
    """The number of the set that hidden steps reach from the stamped states past the last set."""
    first = at = starts[totals[N_SETS]]
    end = first + size
    while tau >= 0 and at < end:
        for e in range(offsets[members[at]], offsets[members[at] + 1]):
            if label[e] == tau and stamps[target[e]] != totals[STAMP]:
                stamps[target[e]], members[end] = totals[STAMP], target[e]
                end += 1
        at += 1
    sort(members, first, end)
    slot = hash_of(1, members, first, end) & mask
    while sets[slot]:
        known = sets[slot] - 1
        if starts[known + 1] - starts[known] == end - first and are_equal(members, starts[known], first, end - first):
            return known
        slot = (slot + 1) & mask
    totals[N_SETS] += 1
    sets[slot], starts[totals[N_SETS]] = totals[N_SETS], end
    return totals[N_SETS] - 1


@helper
def _around(event: int, tau: int, low: int, high: int, label: I32) -> tuple[int, int]:
    """A short run of a state's transitions with all of a visible label. But for a last hidden loop, they are sorted."""
    if high - low <= _FEW_MOVES:
        return low, high
    end = high = high - (label[high - 1] == tau)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if label[middle] < event else (low, middle)
    while high < end and label[high] == event:
        high += 1
    return low, high


@helper
def _targets(
    others: int, event: int, tau: int, offsets: I32, label: I32, target: I32, starts: I32, members: I64, stamps: I32,
    totals: I64,
) -> int:  # fmt: skip
    """Stamp where an event leads from a set, and put those states past the last set. Counts them."""
    totals[STAMP] += 1
    first = end = starts[totals[N_SETS]]
    for at in range(starts[others], starts[others + 1]):
        low, high = _around(event, tau, offsets[members[at]], offsets[members[at] + 1], label)
        for e in range(low, high):
            if label[e] == event and stamps[target[e]] != totals[STAMP]:
                stamps[target[e]], members[end] = totals[STAMP], target[e]
                end += 1
    return end - first


@helper
def _place(state: int, others: int, nodes: I32, starts: I32, members: I64, totals: I64) -> int:
    """The link of a state's list at which a set belongs, 0 if that is too far down, or -1 if it has a subset there."""
    link, low, high = nodes[0] + state, starts[others], starts[others + 1]
    for _ in range(_MOST_COMPARED if totals[CREDIT] > 0 else _LEAST_COMPARED):
        node = WIDTH * nodes[link]
        if not node:
            return link
        at, end = starts[nodes[node + SET]], starts[nodes[node + SET] + 1]
        if end - at >= high - low:
            return link
        while at < end and holds(members, low, high, members[at]):
            at += 1
        if at == end:
            totals[CREDIT] += _REWARD
            return -1
        link, totals[CREDIT] = node + LARGER, max(totals[CREDIT] - 1, 0)
    return 0


@helper
def _enqueue(node: int, queue: int, nodes: I32, queues: I32, totals: I64) -> None:
    """A queue is (first node, last node)."""
    if queues[2 * queue]:
        nodes[WIDTH * queues[2 * queue + 1] + QUEUED] = node
    else:
        queues[2 * queue] = node
    queues[2 * queue + 1], nodes[WIDTH * node + QUEUED], totals[URGENT] = node, 0, min(totals[URGENT], queue)


@helper
def _visit(
    state: int, others: int, before: int, event: int, ranks: int, nodes: I32, queues: I32, seen: I64, mask: int,
    starts: I32, members: I64, totals: I64,
) -> None:  # fmt: skip
    """A state that is among the others matches itself, and needs no node."""
    if holds(members, starts[others], starts[others + 1], state):
        return
    key = (others + 1) << 32 | state
    slot = mix(mix(1, others), state) & mask
    while seen[slot] and seen[slot] != key:
        slot = (slot + 1) & mask
    link = -1 if seen[slot] else _place(state, others, nodes, starts, members, totals)
    if link < 0:
        return
    totals[N_NODES] += 1
    new, seen[slot] = WIDTH * totals[N_NODES], key
    nodes[new + STATE], nodes[new + SET], nodes[new + BEFORE], nodes[new + LABEL] = state, others, before, event
    if link:
        nodes[new + LARGER], nodes[link] = nodes[link], totals[N_NODES]
    _enqueue(totals[N_NODES], 2 * min(starts[others + 1] - starts[others], ranks), nodes, queues, totals)


@helper
def _refuses_more(
    node: int, tau: int, offsets: I32, label: I32, nodes: I32, starts: I32, members: I64, offered: I32
) -> bool:
    """Whether the node's state is stable, and each of the others offers something that it does not."""
    state, others = nodes[WIDTH * node + STATE], nodes[WIDTH * node + SET]
    for e in range(offsets[state], offsets[state + 1]):
        offered[label[e]] = node + 1
    if offered[tau] == node + 1:
        return False
    for at in range(starts[others], starts[others + 1]):
        e = offsets[members[at]]
        while e < offsets[members[at] + 1] and offered[label[e]] == node + 1:
            e += 1
        if e == offsets[members[at] + 1]:
            return False
    return True


@kernel
def search(
    left: int, right: int, sides: int, tau: int, failures: int, ranks: int, room: int, mask: int, offsets: I32,
    label: I32, target: I32, nodes: I32, queues: I32, seen: I64, starts: I32, members: I64, sets: I32, steps: I64,
    stamps: I32, offered: I32, totals: I64, stop: I32,
) -> int:  # fmt: skip
    """Stop at the first event or refusal that the others lack. ``room`` bounds nodes, sets, and members over 8.

    A node's rank is the size of its set, up to ``ranks``. It waits in queue 2 * rank for its hidden steps, and then in
    the next for its events. The lowest queue is emptied first, so with no ranks the search is breadth first.
    ``steps`` remembers recent moves of a set, each as (set and label, set that it leads to).
    """
    for side in range(sides):
        state, other = (right, left) if side else (left, right)
        totals[STAMP] += 1
        stamps[other], members[starts[totals[N_SETS]]] = totals[STAMP], other
        others = _as_set(1, tau, offsets, label, target, starts, members, sets, mask, stamps, totals)
        _visit(state, others, 0, side, ranks, nodes, queues, seen, mask, starts, members, totals)
    queue = 0
    while queue < 2 * ranks + 2:
        node = queues[2 * queue]
        if not node:
            queue = totals[URGENT] = totals[URGENT] if totals[URGENT] < queue else queue + 1
            continue
        state, others, is_hidden = nodes[WIDTH * node + STATE], nodes[WIDTH * node + SET], queue % 2 == 0
        queues[2 * queue] = nodes[WIDTH * node + QUEUED]
        if is_hidden:
            if _place(state, others, nodes, starts, members, totals) < 0:
                nodes[WIDTH * node + BEFORE] = COVERED
                continue
            if failures and _refuses_more(node, tau, offsets, label, nodes, starts, members, offered):
                totals[AT_NODE] = node
                return REFUSAL
            _enqueue(node, queue + 1, nodes, queues, totals)
        for e in range(offsets[state], offsets[state + 1]):
            if (label[e] == tau) != is_hidden:
                continue
            if max(totals[N_NODES] + starts[totals[N_SETS]] // 8, totals[N_SETS]) > room or stop[0]:
                return FULL
            after = others
            if not is_hidden:
                key, slot = (others + 1) << 32 | label[e], (mix(1, others) + label[e]) * 2 & mask
                if steps[slot] != key:
                    size = _targets(others, label[e], tau, offsets, label, target, starts, members, stamps, totals)
                    if not size:
                        totals[AT_NODE], totals[AT_LABEL] = node, label[e]
                        return EVENT
                    steps[slot] = key
                    steps[slot + 1] = _as_set(
                        size, tau, offsets, label, target, starts, members, sets, mask, stamps, totals
                    )
                after = steps[slot + 1]
            _visit(target[e], after, node, label[e], ranks, nodes, queues, seen, mask, starts, members, totals)
    return INCLUDED

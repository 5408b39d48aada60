"""Rounds of strong refinement that touch only the transitions into blocks that are new.

A new block is always the smaller part of a split, so a state is in one O(log n) times. A counter per
(state, label, former block) tells, without a look at the state's other transitions, whether it still
reaches the rest of that former block (Paige and Tarjan). A hub therefore costs no more than other states.

Records are interleaved, so that one cache line serves each visit:
``states`` has (block, place in ``members``), ``blocks`` has (start, end, end of the marked, unused),
``incoming`` has (source, label, counter, next of the same label), and ``counters`` has (count, successor).
"""

from ..native import I32, helper, kernel

_NONE = -1


@kernel
def index_incoming(
    n: int, time: int, offsets: I32, label: I32, target: I32, block: I32, parent: I32, born: I32, first: I32,
    incoming: I32, counters: I32, heads: I32, chain: I32, latest: I32, stop: I32,
) -> int:  # fmt: skip
    """Fill ``first`` and ``incoming``, counting by the blocks before round ``time``. Returns the counters."""
    for e in range(offsets[n]):
        first[target[e] + 2] += 1
    for s in range(n):
        first[s + 2] += first[s + 1]
    used = 0
    for s in range(n):
        if stop[0]:
            break
        start = offsets[s]
        for e in range(start, offsets[s + 1]):
            chain[e - start], heads[label[e]] = heads[label[e]], e
        for lead in range(start, offsets[s + 1]):
            e, floor = heads[label[lead]], used
            heads[label[lead]] = _NONE
            alone = e != _NONE and chain[e - start] == _NONE
            while e != _NONE:
                counter = _NONE  # a state's only transition of a label needs none
                if not alone:
                    former = block[target[e]]
                    if born[former] == time:
                        former = parent[former]
                    if latest[former] <= floor:
                        counters[2 * used], counters[2 * used + 1] = 0, _NONE
                        used += 1
                        latest[former] = used
                    counter = latest[former] - 1
                    counters[2 * counter] += 1
                place = first[target[e] + 1]
                first[target[e] + 1] = place + 1
                incoming[4 * place], incoming[4 * place + 1], incoming[4 * place + 2] = s, label[e], counter
                e = chain[e - start]
    return used


@kernel
def arrange(n: int, count: int, block: I32, members: I32, states: I32, blocks: I32) -> int:
    """Sort the states by block."""
    for s in range(n):
        blocks[4 * block[s] + 1] += 1
    start = 0
    for b in range(count):
        size = blocks[4 * b + 1]
        blocks[4 * b] = blocks[4 * b + 1] = blocks[4 * b + 2] = start
        start += size
    for s in range(n):
        place = blocks[4 * block[s] + 1]
        blocks[4 * block[s] + 1] = place + 1
        members[place], states[2 * s], states[2 * s + 1] = s, block[s], place
    return 0


@helper
def _mark(s: int, members: I32, states: I32, blocks: I32, touched: I32, n_touched: int) -> int:
    b, place = states[2 * s], states[2 * s + 1]
    edge = blocks[4 * b + 2]
    if place >= edge:
        if edge == blocks[4 * b]:
            touched[n_touched] = b
            n_touched += 1
        other = members[edge]
        members[place], states[2 * other + 1] = other, place
        members[edge], states[2 * s + 1] = s, edge
        blocks[4 * b + 2] = edge + 1
    return n_touched


@helper
def _split(
    touched: I32, n_touched: int, count: int, time: int, members: I32, states: I32, blocks: I32, parent: I32,
    born: I32,
) -> int:  # fmt: skip
    for i in range(n_touched):
        b = touched[i]
        start, end, edge = blocks[4 * b], blocks[4 * b + 1], blocks[4 * b + 2]
        if edge < end:
            if edge - start <= end - edge:
                blocks[4 * b], end = edge, edge
            else:
                blocks[4 * b + 1], start = edge, edge
            blocks[4 * count], blocks[4 * count + 1], blocks[4 * count + 2] = start, end, start
            parent[count], born[count] = b, time
            for place in range(start, end):
                states[2 * members[place]] = count
            count += 1
        blocks[4 * b + 2] = blocks[4 * b]
    return count


@kernel
def refine(
    newest: int, count: int, time: int, used: int, left: int, right: int, first: I32, incoming: I32,
    counters: I32, members: I32, states: I32, blocks: I32, parent: I32, born: I32, heads: I32, events: I32,
    spans: I32, touched: I32, opened: I32, stop: I32,
) -> int:  # fmt: skip
    """Run rounds from the blocks ``newest:count`` until none splits, or ``left`` and ``right`` part."""
    free = _NONE
    while newest < count and states[2 * left] == states[2 * right]:
        time += 1
        splitters = count - newest
        for i in range(splitters):  # later splits only permute within these spans
            spans[2 * i], spans[2 * i + 1] = blocks[4 * (newest + i)], blocks[4 * (newest + i) + 1]
        newest = count
        for i in range(splitters):
            if stop[0]:
                return count
            n_events = 0
            for place in range(spans[2 * i], spans[2 * i + 1]):
                for e in range(first[members[place]], first[members[place] + 1]):
                    event = incoming[4 * e + 1]
                    if heads[event] == _NONE:
                        events[n_events] = event
                        n_events += 1
                    incoming[4 * e + 3], heads[event] = heads[event], e
            for j in range(n_events):
                e, n_touched, n_opened = heads[events[j]], 0, 0
                heads[events[j]] = _NONE
                while e != _NONE:
                    n_touched = _mark(incoming[4 * e], members, states, blocks, touched, n_touched)
                    old = incoming[4 * e + 2]
                    if old != _NONE:
                        new = counters[2 * old + 1]
                        if new == _NONE:
                            if free == _NONE:
                                new, used = used, used + 1
                            else:
                                new, free = free, counters[2 * free + 1]
                            counters[2 * new], counters[2 * new + 1], counters[2 * old + 1] = 0, _NONE, new
                            opened[2 * n_opened], opened[2 * n_opened + 1] = old, incoming[4 * e]
                            n_opened += 1
                        counters[2 * old] -= 1
                        counters[2 * new] += 1
                        incoming[4 * e + 2] = new
                    e = incoming[4 * e + 3]
                count = _split(touched, n_touched, count, time, members, states, blocks, parent, born)
                n_touched = 0
                for k in range(n_opened):
                    old = opened[2 * k]
                    if counters[2 * old]:
                        counters[2 * old + 1] = _NONE
                        n_touched = _mark(opened[2 * k + 1], members, states, blocks, touched, n_touched)
                    else:
                        counters[2 * old + 1], free = free, old
                count = _split(touched, n_touched, count, time, members, states, blocks, parent, born)
    return count

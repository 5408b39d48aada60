"""Single passes over a system: its hidden cycles, a quotient, the classes of an acyclic one, and short walks."""

from ..native import I32, I64, U8, helper, kernel
from ..native.intrinsics import prefetch
from ..native.keys import are_equal, hash_of, holds, mix, sort_distinct

_OPEN = -1
_LOW_HALF, _CUT = 0xFFFFFFFF, 1 << 31
_CHOOSES, _LOOPS = 1, 2
WALKS, _AHEAD = 16, 8


@helper
def _shorten(n: int, mark: I32, walks: I32) -> None:
    """From marks that are the complement of a successor to ones that are a state on the same stretch, plus 1.

    Each step waits for the memory, so several walks take turns. A walk is (first state, next state). Its states
    point at its first, and that at where it stopped.
    """
    fresh, is_busy = 0, True
    for at in range(2 * WALKS):
        walks[at] = -1
    while is_busy:
        is_busy = False
        for at in range(0, 2 * WALKS, 2):
            first, s = walks[at], walks[at + 1]
            if first >= 0 and mark[s] >= 0:
                mark[first], first = s + 1, -1
            if first < 0:
                while fresh < n and mark[fresh] >= 0:
                    fresh += 1
                first = s = walks[at] = fresh if fresh < n else -1
            if first >= 0:
                walks[at + 1], mark[s], is_busy = ~mark[s], first + 1, True


@helper
def _pass_through(n: int, tau: int, offsets: I32, label: I32, target: I32, mark: I32, walks: I32) -> None:
    """Mark each state that has nothing but a hidden step with where such steps end, plus ``n + 1``.

    That takes one array, where the search would read four.
    """
    for s in range(n):
        if offsets[s + 1] - offsets[s] == 1 and label[offsets[s]] == tau:
            mark[s] = ~target[offsets[s]]
    _shorten(n, mark, walks)
    for start in range(n):
        end = start
        while 0 < mark[end] <= n:
            mark[end] = -mark[end]
            end = ~mark[end]
        if mark[end] > n:
            end = mark[end] - n - 1
        s = start
        while mark[s] < 0:
            after, mark[s] = ~mark[s], end + n + 1
            s = after
        mark[end] = 0  # steps that go round end where they met themselves


@kernel
def hidden_components(
    n: int, tau: int, offsets: I32, label: I32, target: I32, mark: I32, diverges: U8, stack: I32, frames: I32
) -> int:
    """Tarjan's search over the hidden steps. Such a step never leads to a higher number.

    ``mark`` starts as zeros and ends as the components. Meanwhile an open state has the lowest place in the stack that
    it reaches, and a closed one the complement of its component. A frame is (state, next transition, place in the
    stack, the component that its hidden steps leave for, flags). A component that can only slip into another joins it.
    """
    _pass_through(n, tau, offsets, label, target, mark, frames)
    count = 0
    for root in range(n):
        if mark[root]:
            continue
        s, e, place, way_out, flags = root, offsets[root], 1, -1, 0
        stack[0], mark[root], top, height = root, 1, 0, 1
        while top >= 0:
            low, end, t = mark[s], offsets[s + 1], 0
            while e < end:
                if label[e] != tau:
                    flags |= _CHOOSES
                else:
                    t = target[e] if mark[target[e]] <= n else mark[target[e]] - n - 1
                    if not mark[t]:
                        break
                    if mark[t] > 0:
                        low, flags = min(low, mark[t]), flags | _LOOPS
                    else:
                        way_out, flags = ~mark[t], flags | (_CHOOSES if 0 <= way_out != ~mark[t] else 0)
                e += 1
            mark[s] = low
            if e < end:
                frames[top], frames[top + 1], frames[top + 2] = s, e, place
                frames[top + 3], frames[top + 4] = way_out, flags
                stack[height], mark[t], top, height = t, height + 1, top + 5, height + 1
                s, e, place, way_out, flags = t, offsets[t], height, -1, 0
                continue
            if low == place:
                own = count if flags & _CHOOSES or way_out < 0 else way_out
                diverges[count] = 1 if flags & _LOOPS and way_out < 0 else 0
                for at in range(place - 1, height):
                    mark[stack[at]] = ~own
                count, height, way_out, flags = count + (own == count), place - 1, -1, 0
            top -= 5
            if top >= 0:
                s, e, place, other = frames[top], frames[top + 1], frames[top + 2], frames[top + 3]
                flags |= frames[top + 4] | (_CHOOSES if min(way_out, other) >= 0 and way_out != other else 0)
                way_out = max(way_out, other)
    for s in range(n):
        if mark[s] > n:
            mark[s] = mark[mark[s] - n - 1]
    for s in range(n):
        mark[s] = ~mark[s]
    return count


@kernel
def list_members(
    n: int, inert: int, offsets: I32, label: I32, target: I32, block: I32, first: I32, following: I32
) -> int:
    """A block's members are far apart, so chain only those that have a transition to give. Each is a state plus 1."""
    for s in range(n):
        e = offsets[s]
        while e < offsets[s + 1] and label[e] == inert and block[target[e]] == block[s]:
            e += 1
        if e < offsets[s + 1]:
            following[s], first[block[s]] = first[block[s]], s + 1
    return 0


@kernel
def merge_states(
    low: int, high: int, inert: int, offsets: I32, label: I32, target: I32, block: I32, first: I32, following: I32,
    latest: I64, keys: I64, new_offsets: I32, new_label: I32, new_target: I32,
) -> int:  # fmt: skip
    """The quotient's transitions from some blocks, sorted and distinct, but for the label ``inert`` within a block."""
    total = 0
    for b in range(low, high):
        later, soon = first[min(b + 2 * _AHEAD, high - 1)], offsets[first[min(b + _AHEAD, high - 1)]]
        prefetch(offsets, later)
        prefetch(following, later)
        prefetch(label, soon - 2)
        prefetch(target, soon - 2)
        member, size = first[b], 0
        is_crowd = member != 0 and following[member - 1] != 0
        while member:
            for e in range(offsets[member - 1], offsets[member]):
                to = block[target[e]]
                if label[e] == inert and to == b:
                    continue
                if is_crowd:  # most repeats are caught here, and never sorted
                    if latest[to] == (b + 1) << 32 | label[e]:
                        continue
                    latest[to] = (b + 1) << 32 | label[e]
                keys[size] = label[e] << 32 | to
                size += 1
            member = following[member - 1]
        for at in range(sort_distinct(keys, 0, size)):
            new_label[total], new_target[total] = keys[at] >> 32, keys[at] & _LOW_HALF
            total += 1
        new_offsets[b + 1] = total
    return total


@helper
def _is_class(c: int, start: int, end: int, own: int, classes: I32, keys: I64) -> bool:
    is_alike = classes[3 * c + 1] == own and classes[3 * c + 3] - classes[3 * c] == end - start
    return is_alike and are_equal(keys, classes[3 * c], start, end - start)


@helper
def _class_of(end: int, count: int, own: int, tau: int, classes: I32, keys: I64, table: I32, mask: int) -> int:
    """The class of a state of the colour ``own`` whose signature ends the keys. It is ``count`` if it is new."""
    start, newest = classes[3 * count], -1
    for at in range(start, end):
        newest = max(newest, -1 if keys[at] & _CUT else keys[at] & _LOW_HALF)
    if newest >= 0:
        at = start
        if tau >= 0 and classes[3 * newest + 1] == own and holds(keys, start, end, tau << 32 | newest):
            low, high = classes[3 * newest], classes[3 * newest + 3]
            while at < end and (keys[at] == tau << 32 | newest or holds(keys, low, high, keys[at])):
                at += 1
        if at == end:  # the hidden step gives nothing up
            return newest
        if not classes[3 * newest + 2]:
            classes[3 * newest + 2] = count
            return count
        if _is_class(classes[3 * newest + 2], start, end, own, classes, keys):
            return classes[3 * newest + 2]
    slot = hash_of(mix(1, own), keys, start, end) & mask
    while table[slot] and not _is_class(table[slot] - 1, start, end, own, classes, keys):
        slot = (slot + 1) & mask
    if not table[slot]:
        table[slot] = count + 1
    return table[slot] - 1


@kernel
def acyclic_classes(
    n: int, tau: int, offsets: I32, label: I32, target: I32, colour: I32, is_cut: U8, block: I32,
    frames: I32, classes: I32, keys: I64, table: I32, mask: int,
) -> int:  # fmt: skip
    """Name each state's class from those of its successors, and return their count.

    That is strong bisimilarity, or branching if ``tau`` is a label. A transition whose label is cut is not followed,
    and shows only its target's colour. At a cycle it returns minus the number of frames, each (state, transition).

    ``block`` starts as -2. A class is (start of its signature, colour, first class whose newest successor it is); that
    last spares most states the table.
    """
    count = 0
    for root in range(n - 1, -1, -1):
        depth = 0 if block[root] < 0 else -1
        frames[0], frames[1] = root, offsets[root]
        while depth >= 0:
            s, e = frames[2 * depth], frames[2 * depth + 1]
            block[s] = _OPEN
            while e < offsets[s + 1] and (block[target[e]] >= 0 or is_cut[label[e]]):
                e += 1
            if e < offsets[s + 1]:
                frames[2 * depth + 1] = e
                depth += 1
                if block[target[e]] == _OPEN:
                    return -depth
                frames[2 * depth], frames[2 * depth + 1] = target[e], offsets[target[e]]
                continue
            start = end = classes[3 * count]
            for e in range(offsets[s], offsets[s + 1]):
                keys[end] = label[e] << 32 | (_CUT | colour[target[e]] if is_cut[label[e]] else block[target[e]])
                end += 1
            end = sort_distinct(keys, start, end)
            block[s] = _class_of(end, count, colour[s], tau, classes, keys, table, mask)
            if block[s] == count:
                classes[3 * count + 1], classes[3 * count + 3] = colour[s], end
                count += 1
            depth -= 1
    return count


@kernel
def lockstep(most: int, tau: int, offsets: I32, label: I32, target: I32, colour: I32, lefts: I32, rights: I32) -> int:
    """Follow two states for as long as each has one move, and both the same visible one. Counts the steps."""
    for step in range(most):
        s, t = lefts[step], rights[step]
        if offsets[s + 1] - offsets[s] != 1 or offsets[t + 1] - offsets[t] != 1 or colour[s] != colour[t]:
            return step
        if label[offsets[s]] != label[offsets[t]] or label[offsets[s]] == tau:
            return step
        lefts[step + 1], rights[step + 1] = target[offsets[s]], target[offsets[t]]
    return most


@kernel
def close(size: int, tau: int, offsets: I32, label: I32, target: I32, queue: I32, is_seen: U8) -> int:
    """Extend ``queue[:size]``, which is seen, by all that hidden steps reach. Returns the new size."""
    at = 0
    while at < size:
        for e in range(offsets[queue[at]], offsets[queue[at] + 1]):
            if label[e] == tau and not is_seen[target[e]]:
                is_seen[target[e]], queue[size] = 1, target[e]
                size += 1
        at += 1
    return size

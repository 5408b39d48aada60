"""A round of strong refinement as three passes over the states. Only those with a moved successor work."""

from ..native import I32, I64, U8, helper, kernel

_CLEAN = -1


@helper
def _sift(keys: I64, base: int, root: int, size: int) -> None:
    key = keys[base + root]
    while 2 * root + 1 < size:
        child = 2 * root + 1
        if child + 1 < size and keys[base + child + 1] > keys[base + child]:
            child += 1
        if keys[base + child] <= key:
            break
        keys[base + root] = keys[base + child]
        root = child
    keys[base + root] = key


@helper
def _sort(keys: I64, start: int, end: int) -> None:
    size = end - start
    if size <= 12:  # without branches, which short random lists would mispredict
        for i in range(start + 1, end):
            key = keys[i]
            for j in range(start, i):
                keys[j], key = min(keys[j], key), max(keys[j], key)
            keys[i] = key
        return
    for step in range(size + size // 2 - 1, 0, -1):  # build a heap, then empty it
        if step < size:
            keys[start], keys[start + step] = keys[start + step], keys[start]
        _sift(keys, start, max(step - size, 0), min(step, size))


@kernel
def sign(
    low: int, high: int, everyone: int, offsets: I32, label: I32, target: I32, block: I32, moved: U8,
    keys: I64, length: I32, code: I32, stop: I32,
) -> int:  # fmt: skip
    """Put each dirty state's sorted signature in its part of ``keys``, with its length and a hash."""
    for s in range(low, high):
        start, end = offsets[s], offsets[s + 1]
        dirty = everyone
        for e in range(start, end):
            dirty |= moved[target[e]]
        if not dirty:
            code[s] = _CLEAN
            continue
        if stop[0]:
            break
        for e in range(start, end):
            keys[e] = label[e] << 32 | block[target[e]]
        _sort(keys, start, end)
        kept, last, mixed = 0, -1, block[s] * 0x2C1B3C6D >> 7 & 0x7FFFFFFF
        for e in range(start, end):
            key = keys[e]
            if key != last:
                keys[start + kept] = last = key
                kept += 1
                mixed = ((mixed + key + (key >> 32) * 0x3D4D51CB) & 0x7FFFFFFF) * 0x5BD1E995
                mixed = (mixed ^ mixed >> 29) & 0x7FFFFFFF
        length[s], code[s] = kept, mixed
    return 0


@kernel
def group(
    n: int, lane: int, lanes: int, offsets: I32, block: I32, keys: I64, length: I32, code: I32, table: I64,
    mask: int, leader: I32, stop: I32,
) -> int:  # fmt: skip
    """Find the first state with the same block and signature, for the dirty states of one hash lane.

    Signatures are compared in full. A slot holds a hash and a state plus one. Returns -1 if the table fills.
    """
    used = 0
    for s in range(n):
        mixed = code[s]
        if mixed == _CLEAN or mixed & (lanes - 1) != lane:
            continue
        if stop[0]:
            break
        slot = mixed >> 1 & mask
        while True:
            entry = table[slot]
            if entry == 0:
                table[slot], leader[s] = mixed << 32 | s + 1, s
                used += 1
                if 4 * used > 3 * mask:
                    return -1
                break
            other = (entry & 0xFFFFFFFF) - 1
            if entry >> 32 == mixed and block[other] == block[s] and length[other] == length[s]:
                same, mine, theirs = 0, offsets[s], offsets[other]
                while same < length[s] and keys[mine + same] == keys[theirs + same]:
                    same += 1
                if same == length[s]:
                    leader[s] = other
                    break
            slot = (slot + 1) & mask
    return used


@kernel
def renumber(
    n: int, count: int, time: int, block: I32, parent: I32, born: I32, code: I32, leader: I32, size: I32,
    tally: I32, moved: U8,
) -> int:  # fmt: skip
    """Let the largest part of each block keep its number, and return the new count of blocks.

    ``tally`` has, per block, its clean states (later their new block), and its largest group's size.
    """
    for s in range(n):
        if code[s] == _CLEAN:
            tally[2 * block[s]] += 1
        else:
            members = 1 if leader[s] == s else size[leader[s]] + 1
            size[leader[s]] = members
            tally[2 * block[s] + 1] = max(tally[2 * block[s] + 1], members)
    for b in range(count):
        clean, largest = tally[2 * b], tally[2 * b + 1]
        tally[2 * b] = b
        if clean >= largest:
            tally[2 * b + 1] = 0
        elif clean:
            tally[2 * b], parent[count], born[count] = count, b, time
            count += 1
    for s in range(n):
        old = block[s]
        if code[s] == _CLEAN:
            new = tally[2 * old]
        elif leader[s] != s:
            new = block[leader[s]]
        elif size[s] == tally[2 * old + 1]:
            new, tally[2 * old + 1] = old, 0
        else:
            new, parent[count], born[count] = count, old, time
            count += 1
        block[s], moved[s] = new, 1 if new != old else 0
    return count

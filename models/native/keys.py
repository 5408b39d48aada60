"""Helpers on runs of 64-bit keys, which kernels of any module may call."""

from .kernel import I32, I64, helper

Four = tuple[int, int, int, int]
Graph = tuple[I32, I32, I32]
"""Labels, targets and blocks."""
ODD, BITS = 0x2545F4914F6CDD1D, (1 << 63) - 1
"""Python and the machine agree on these bits of a product, whatever it overflows."""
TABLE_FULL = -1


@helper
def key_of(e: int, graph: Graph) -> int:
    """A transition's label, and its target's block."""
    label, target, block = graph
    return label[e] << 32 | block[target[e]]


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
def sort(keys: I64, start: int, end: int) -> None:
    size = end - start
    if size <= 24:  # without branches, which short random lists would mispredict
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


@helper
def _ordered(a: int, b: int) -> tuple[int, int]:
    return min(a, b), max(a, b)


@helper
def _four_sorted(four: Four) -> Four:
    a, b, c, d = four
    (a, b), (c, d) = _ordered(a, b), _ordered(c, d)
    (a, c), (b, d) = _ordered(a, c), _ordered(b, d)
    b, c = _ordered(b, c)
    return a, b, c, d


@helper
def eight_sorted(first: Four, second: Four) -> tuple[Four, Four]:
    """Batcher's network, which has no branch to mispredict."""
    (a, b, c, d), (e, f, g, h) = _four_sorted(first), _four_sorted(second)
    (a, e), (b, f), (c, g), (d, h) = _ordered(a, e), _ordered(b, f), _ordered(c, g), _ordered(d, h)
    (c, e), (d, f) = _ordered(c, e), _ordered(d, f)
    (b, c), (d, e), (f, g) = _ordered(b, c), _ordered(d, e), _ordered(f, g)
    return (a, b, c, d), (e, f, g, h)


@helper
def _four_from(keys: I64, first: int, last: int) -> Four:
    """The one at ``last`` stands in for those past it."""
    return keys[min(first, last)], keys[min(first + 1, last)], keys[min(first + 2, last)], keys[min(first + 3, last)]


@helper
def _put_after(keys: I64, at: int, before: int, key: int) -> int:
    at += 1 if key != before else 0
    keys[at] = key
    return at


@helper
def _put_distinct(keys: I64, start: int, eight: tuple[Four, Four]) -> int:
    """Write sorted keys without their repeats. Returns their end."""
    (a, b, c, d), (e, f, g, h) = eight
    keys[start] = a
    at = _put_after(keys, _put_after(keys, _put_after(keys, start, a, b), b, c), c, d)
    return _put_after(keys, _put_after(keys, _put_after(keys, _put_after(keys, at, d, e), e, f), f, g), g, h) + 1


@helper
def sort_distinct(keys: I64, start: int, end: int) -> int:
    """Sort a run and drop its repeats. Returns its new end."""
    if end - start < 2:
        return end
    if end - start <= 8:
        return _put_distinct(
            keys, start, eight_sorted(_four_from(keys, start, end - 1), _four_from(keys, start + 4, end - 1))
        )
    sort(keys, start, end)
    kept, last = start, -1
    for at in range(start, end):
        key = keys[at]
        keys[kept] = key
        kept += 1 if key != last else 0
        last = key
    return kept


@helper
def mix(code: int, key: int) -> int:
    """A hash of 31 bits, extended by a key. It only proposes: what it matches is then compared in full."""
    code = ((code + key + (key >> 32) * 0x3D4D51CB) & 0x7FFFFFFF) * 0x5BD1E995
    return (code ^ code >> 29) & 0x7FFFFFFF


@helper
def hash_of(code: int, keys: I64, start: int, end: int) -> int:
    for at in range(start, end):
        code = mix(code, keys[at])
    return code


@helper
def are_equal(keys: I64, first: int, second: int, length: int) -> bool:
    same = 0
    while same < length and keys[first + same] == keys[second + same]:
        same += 1
    return same == length


@helper
def holds(keys: I64, start: int, end: int, key: int) -> bool:
    """Whether a sorted run has a key."""
    low, high = start, end
    while low < high:
        middle = (low + high) // 2
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low < end and keys[low] == key

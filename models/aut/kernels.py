"""Byte loops of the `.aut` reader and writer."""

from ..native import I32, U8, helper, kernel
from ..native.intrinsics import eight_bytes, trailing_zeros
from ..native.keys import BITS, ODD

_NEWLINE, _SPACE, _QUOTE, _OPEN, _CLOSE, _COMMA, _ZERO = b'\n "(),0'
TABLE_FULL = -2
_PLAIN, _PLAIN_ROOM = int.from_bytes(b'(,"",)\n', "little"), 32
_PATIENCE = 64
"""Once so many more lines were not plain than were, no more of a block are tried as that."""
_EACH = 0x01010101010101
"""Times a byte, it is seven of them."""


@helper
def _skip_spaces(text: U8, at: int) -> int:
    while text[at] <= _SPACE and text[at] != _NEWLINE:
        at += 1
    return at


@helper
def _seven_digits(text: U8, at: int) -> tuple[int, int]:
    """The value and the count of up to seven digits, all at once and without a branch."""
    word = (eight_bytes(text, at) ^ _ZERO * _EACH) & 0xFF * _EACH
    count = trailing_zeros(((word + 0x76 * _EACH | word) & 0x80 * _EACH) | 1 << 56) >> 3
    word = (word & (1 << (8 * count & 63)) - 1) << (8 * (8 - max(count, 1)) & 63)
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF
    return (word * 10_000 + (word >> 32)) & 0xFFFFFFFF, count


@helper
def _number(text: U8, size: int, at: int, bound: int) -> tuple[int, int]:
    """The number at ``at``, or -1 if there is none below ``bound``, and the place of the next token."""
    first = at = _skip_spaces(text, at)
    value, count = _seven_digits(text, at) if at + 8 <= size else (0, 0)
    at += count
    digit = (text[at] - _ZERO) & 0xFF
    while digit < 10 and value < bound:
        value, at = value * 10 + digit, at + 1
        digit = (text[at] - _ZERO) & 0xFF
    return (value if at > first and value < bound else -1), _skip_spaces(text, at)


@helper
def _first_slot(code: int, mask: int) -> int:
    """The code of a label of up to seven bytes is those bytes."""
    return (code * ODD & BITS) >> 32 & mask


@helper
def _intern(text: U8, start: int, length: int, code: int, table: I32, mask: int, spans: I32) -> int:
    """Number a label. ``spans[0]`` counts labels, and each then has its start and length."""
    slot = _first_slot(code, mask)
    while table[slot]:
        known = table[slot]
        same = 0
        if spans[2 * known] == length:
            while same < length and text[spans[2 * known - 1] + same] == text[start + same]:
                same += 1
            if same == length:
                return known - 1
        slot = (slot + 1) & mask
    spans[0] += 1
    known = spans[0]
    table[slot], spans[2 * known - 1], spans[2 * known] = known, start, length
    return known - 1


@helper
def _plain_line(text: U8, at: int, table: I32, mask: int, spans: I32) -> tuple[int, int, int, int]:
    """The source, label, target and end of a line as programs write it, with a short label that has been seen.

    The end is 0 for any other line.
    """
    source, digits = _seven_digits(text, at + 1)
    start = at + digits + 3
    word = eight_bytes(text, start) & 0xFF * _EACH
    length = trailing_zeros(((word ^ _QUOTE * _EACH) - _EACH & ~(word ^ _QUOTE * _EACH) & 0x80 * _EACH) | 1 << 56) >> 3
    target, more = _seven_digits(text, start + length + 2)
    end = start + length + more + 4
    marks = text[at] | text[start - 2] << 8 | text[start - 1] << 16 | text[start + length] << 24
    marks |= text[start + length + 1] << 32 | text[end - 2] << 40 | text[end - 1] << 48
    bits = (1 << (8 * length & 63)) - 1
    known = table[_first_slot(word & bits, mask)]
    if marks != _PLAIN or not (digits and more and known) or spans[2 * known] != length:
        return 0, 0, 0, 0
    return source, known - 1, target, 0 if (eight_bytes(text, spans[2 * known - 1]) ^ word) & bits else end


@kernel
def scan(
    text: U8, size: int, n_states: int, room: int, source: I32, label: I32, target: I32, table: I32,
    mask: int, spans: I32,
) -> int:  # fmt: skip
    """Parse lines that end in a newline. Returns their count, or -1 at anything unusual."""
    at, count, patience = 0, 0, _PATIENCE
    while at < size:
        if at + _PLAIN_ROOM < size and count < room and patience:
            state, event, other, end = _plain_line(text, at, table, mask, spans)
            if end and max(state, other) < n_states:
                source[count], label[count], target[count] = state, event, other
                at, count, patience = end, count + 1, min(patience + 1, _PATIENCE)
                continue
            patience -= 1
        at = _skip_spaces(text, at)
        if text[at] == _NEWLINE:
            at += 1
            continue
        if text[at] != _OPEN or count == room:
            return -1
        if 2 * spans[0] > mask:
            return TABLE_FULL
        state, at = _number(text, size, at + 1, n_states)
        if state < 0 or text[at] != _COMMA:
            return -1
        source[count] = state
        at = _skip_spaces(text, at + 1)
        quoted = text[at] == _QUOTE
        closer = _QUOTE if quoted else _COMMA
        at += quoted
        start, code = at, 0
        while text[at] != closer and text[at] != _NEWLINE:
            if at - start < 7:
                code ^= text[at] << (8 * (at - start) & 63)
            else:
                code ^= (code * 1_000_003 + text[at]) & 0xFF * _EACH
            at += 1
        if text[at] == _NEWLINE or (not quoted and (at == start or text[at - 1] <= _SPACE)):
            return -1
        label[count] = _intern(text, start, at - start, code, table, mask, spans)
        at = _skip_spaces(text, at + quoted)
        if text[at] != _COMMA:
            return -1
        state, at = _number(text, size, at + 1, n_states)
        if state < 0 or text[at] != _CLOSE:
            return -1
        target[count] = state
        at = _skip_spaces(text, at + 1)
        if text[at] != _NEWLINE:
            return -1
        at += 1
        count += 1
    return count


@kernel
def renumber(m: int, label: I32, numbers: I32) -> int:
    for e in range(m):
        label[e] = numbers[label[e]]
    return 0


@kernel
def count_by_source(m: int, n: int, source: I32, offsets: I32) -> int:
    """Fill zeroed ``offsets``. Returns 1 if the transitions are already in order of source."""
    ordered, last = 1, 0
    for e in range(m):
        offsets[source[e] + 1] += 1
        if source[e] < last:
            ordered = 0
        last = source[e]
    for s in range(n):
        offsets[s + 1] += offsets[s]
    return ordered


@kernel
def to_places(m: int, source: I32, cursor: I32) -> int:
    """Replace each source by its transition's place in a stable sort."""
    for e in range(m):
        place = cursor[source[e]]
        cursor[source[e]] = place + 1
        source[e] = place
    return 0


@kernel
def scatter(m: int, place: I32, values: I32, out: I32) -> int:
    for e in range(m):
        out[place[e]] = values[e]
    return 0


@helper
def _put_number(out: U8, at: int, value: int) -> int:
    end, rest = at + 1, value // 10
    while rest:
        end, rest = end + 1, rest // 10
    for place in range(end - 1, at - 1, -1):
        out[place] = _ZERO + value % 10
        value //= 10
    return end


@kernel
def format_lines(m: int, source: I32, label: I32, target: I32, names: U8, starts: I32, out: U8) -> int:
    """Write transitions as text. Each of ``names`` has its quotes and commas. Returns the length."""
    at = 0
    for e in range(m):
        out[at] = _OPEN
        at = _put_number(out, at + 1, source[e])
        for place in range(starts[label[e]], starts[label[e] + 1]):
            out[at] = names[place]
            at += 1
        at = _put_number(out, at, target[e])
        out[at], out[at + 1] = _CLOSE, _NEWLINE
        at += 2
    return at

"""Each construct that a kernel may use gives in machine code what it gives in Python."""

import itertools

import numpy as np
import pytest

pytest.importorskip("llvmlite")

from llvmlite import ir

from neurobisim.models.native import I32, I64, U8, Kernel, build, cache, helper, kernel
from neurobisim.models.native.intrinsics import eight_bytes, prefetch, trailing_zeros
from neurobisim.models.native.lowering import lower

_LARGE = 1 << 40


@kernel
def arithmetic(a: int, b: int, out: I64, narrow: I32, text: U8) -> int:
    out[0], out[1], out[2] = a + b * _LARGE, a - b, -a ^ ~b
    out[3], out[4] = a << 20 | b & 0xFF, a >> 2
    out[5], out[6] = a // (b or 5), a % (b or 5)
    out[7], out[8], out[9] = min(a, b, 3), max(a, b), abs(a)
    narrow[0], text[0] = a, b & 0xFF
    prefetch(out, a * _LARGE)
    out[10], out[11] = eight_bytes(text, 0) ^ eight_bytes(text, 3), trailing_zeros(a * _LARGE)
    return narrow[0] * 1000 + text[0]


@helper
def _counted(out: I64, value: int) -> int:
    out[0] += 1
    return value


@kernel
def conditions(a: int, b: int, out: I64, narrow: I32, text: U8) -> int:
    out[1] = _counted(out, a) and _counted(out, b) and 7
    out[2] = _counted(out, a) or _counted(out, b) or 9
    out[3] = -2 < _counted(out, a) <= _counted(out, b) != 2
    out[4] = _counted(out, 1) if not a else _counted(out, 2) + _counted(out, 3)
    out[5 + (_counted(out, a) >= b)] += 4
    if a == b:
        return 1
    elif a > b:
        return 2
    return 3


@helper
def _first_over(out: I64, bound: int) -> tuple[int, int]:
    for at in range(12):
        if out[at] > bound:
            return at, out[at]
    return -1, 0


@kernel
def loops(a: int, b: int, out: I64, narrow: I32, text: U8) -> int:
    at = last = 0
    for at in range(a, b, (a & 3) - 2 or 3):
        if at & 1:
            continue
        out[last % 12] += at
        last += 1
        b += 1  # the bounds were taken before
        for _ in range(9):
            if last > 2:
                break
            out[11] += 1
    while at < 5:
        at += 2
    (a, b), last = _first_over(out, 0), at
    a, out[a + 1] = 3, b
    out[0], out[1] = out[1], out[0]
    return last


@pytest.fixture(scope="module")
def engine():
    return cache.loaded([build.object_code([arithmetic, conditions, loops])])


@pytest.mark.parametrize("entry", [arithmetic, conditions, loops], ids=lambda entry: entry.function.__name__)
def test_machine_code_agrees_with_python(engine, entry):
    for a, b in itertools.product([-130, -7, -2, -1, 0, 1, 2, 3, 8, 201], repeat=2):
        found = []
        for form in (entry.within(engine), entry.interpreted):
            arrays = np.zeros(13, np.int64), np.zeros(1, np.int32), np.arange(100, 254, 14, dtype=np.uint8)
            found.append([form(a, b, *arrays), *(array.tolist() for array in arrays)])
        assert found[0] == found[1], (a, b)


def divides(a: int) -> int:
    return a / 2


def allocates(a: int) -> int:
    return [a][0]


def calls_python(a: int) -> int:
    return pow(a, 2)


def has_a_float(a: int) -> int:
    return a + 0.5


def ends_a_loop_with_else(a: int) -> int:
    while a:
        break
    else:
        return 1
    return 0


@pytest.mark.parametrize("function", [divides, allocates, calls_python, has_a_float, ends_a_loop_with_else])
def test_what_a_kernel_may_not_have_is_refused(function):
    with pytest.raises(SyntaxError, match=f"{function.__name__}: a kernel cannot have"):
        lower(Kernel(function), ir.Module())


def counts_from_the_end(a: I64) -> int:
    return a[-1]


def may_be_unset(a: int) -> int:
    if a:
        b = 1
    return b


def is_set_only_in_a_loop(a: int) -> int:
    for at in range(a):
        last = at
    return last


def shifts_too_far(a: int) -> int:
    return a << 64


def shifts_by_anything(a: int) -> int:
    return 1 << a


def has_too_many_bits(a: int) -> int:
    return a & _LARGE * _LARGE


def divides_by_zero(a: int) -> int:
    return a % 0


def may_give_nothing(a: int) -> int:
    if a:
        return 1


@pytest.mark.parametrize(
    ("function", "why"),
    [
        (counts_from_the_end, "never negative"),
        (may_be_unset, "may not be set"),
        (is_set_only_in_a_loop, "may not be set"),
        (shifts_too_far, "by 0 to 63"),
        (shifts_by_anything, "by 0 to 63"),
        (has_too_many_bits, "over 64 bits"),
        (divides_by_zero, "divides by zero"),
        (may_give_nothing, "gives nothing"),
    ],
)
def test_what_would_differ_from_python_is_refused(function, why):
    with pytest.raises(SyntaxError, match=why):
        lower(Kernel(function), ir.Module())


@kernel
def reads(at: int, values: I64, text: U8) -> int:
    return values[at] + (eight_bytes(text, at) & 0)


def test_the_checked_build_stops_at_a_stray_index():
    engine = cache.loaded([build.object_code([reads], checked=True)])
    read, values = reads.within(engine, checked=True), np.arange(3, dtype=np.int64)
    assert read(2, values, np.zeros(10, np.uint8)) == 2
    for at, length in ((3, 20), (-1, 20), (2, 9)):
        with pytest.raises(IndexError, match="reads left one of its arrays"):
            read(at, values, np.zeros(length, np.uint8))

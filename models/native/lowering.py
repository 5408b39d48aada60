"""From a kernel's Python to LLVM's intermediate form.

Every value is a 64-bit integer, an array of a kernel's, or a tuple of those. The language is assignments, `if`,
`while`, `for` over a `range`, integer operators, `min`, `max`, `abs`, and calls of helpers, which are written out in
place. Other names are the module's integer constants. Nothing allocates, and `refusals` keeps out what would not mean
what it does in Python. Only the tests' build checks its indices.
"""

from __future__ import annotations

import ast
import inspect
import operator
import sys
from collections.abc import Callable
from functools import cache, reduce
from pathlib import Path
from typing import Any

from llvmlite import ir

from . import intrinsics
from .kernel import STRAYED, Kernel
from .refusals import Review, refusal

_INT, _BYTE, _WORD = ir.IntType(64), ir.IntType(8), ir.IntType(32)
_ELEMENTS = {"int64": _INT, "int32": _WORD, "uint8": _BYTE}
_OPERATORS = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.BitAnd: "and_", ast.BitOr: "or_", ast.BitXor: "xor",
    ast.LShift: "shl", ast.RShift: "ashr",
}  # fmt: skip
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_ZERO = _INT(0)


@cache
def _definitions(file: str) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in ast.parse(Path(file).read_bytes()).body if isinstance(node, ast.FunctionDef)}


@cache
def _reviewed(function: Callable[..., Any]) -> ast.FunctionDef:
    Review(definition := _definitions(inspect.getfile(function))[function.__name__], function.__globals__).run()
    return definition


def lower(entry: Kernel, module: ir.Module, checked: bool = False) -> None:
    """Add it to the module, under its symbol.

    If ``checked``, each array is a pair of its address and its length, and a stray index makes it return `STRAYED`.
    """
    types = [_ELEMENTS[dtype].as_pointer() if dtype else _INT for dtype in entry.dtypes]
    function = ir.Function(module, ir.FunctionType(_INT, types + [_INT] * len(types) * checked), entry.symbol)
    slots, code = (ir.IRBuilder(function.append_basic_block()) for _ in range(2))
    first, arguments = code.block, list(function.args[: len(types)])
    for at, length in enumerate(function.args[len(types) :]):
        arguments[at] = (arguments[at], length) if entry.dtypes[at] else arguments[at]
    code.ret(_Call(entry.function, slots, code).result(arguments))
    slots.branch(first)


class _Call:
    """One call of a function. Its variables get room among the ``slots``, which LLVM turns into registers."""

    def __init__(self, function: Callable[..., Any], slots: ir.IRBuilder, code: ir.IRBuilder) -> None:
        self._function, self._slots, self._code = function, slots, code
        self._variables: dict[str, Any] = {}
        self._loops: list[tuple[ir.Block, ir.Block]] = []
        """Where `continue` and `break` lead."""
        self._end, self._returned = code.append_basic_block(), list[Any]()

    def result(self, arguments: list[Any]) -> Any:
        definition = _reviewed(self._function)
        for parameter, argument in zip(definition.args.args, arguments, strict=True):
            self._assign(ast.Name(parameter.arg), argument)
        self._run(definition.body, self._end)
        self._code.position_at_end(self._end)
        return self._loaded(self._returned[0]) if self._returned else None

    def _refusal(self, node: ast.AST) -> SyntaxError:
        return refusal(self._function.__name__, node)

    def _slot_for(self, value: Any) -> Any:
        return tuple(map(self._slot_for, value)) if isinstance(value, tuple) else self._slots.alloca(value.type)

    def _store(self, value: Any, slot: Any) -> None:
        if isinstance(slot, tuple):
            for part, own in zip(value, slot, strict=True):
                self._store(part, own)
        else:
            self._code.store(value, slot)

    def _loaded(self, slot: Any) -> Any:
        return tuple(map(self._loaded, slot)) if isinstance(slot, tuple) else self._code.load(slot)

    def _place(self, node: ast.Subscript) -> Any:
        return self._address(self._value(node.value), self._value(node.slice))

    def _address(self, array: Any, index: Any, count: int = 1) -> Any:
        code = self._code
        if isinstance(array, tuple):
            array, length = array
            is_past = code.icmp_signed(">", index, code.sub(length, _INT(count)))
            with code.if_then(code.or_(code.icmp_signed("<", index, _ZERO), is_past), likely=False):
                code.ret(_INT(STRAYED))
        return code.gep(array, [index], inbounds=True)

    def _read(self, place: Any) -> Any:
        element = self._code.load(place)
        return (self._code.zext if element.type == _BYTE else self._code.sext)(element, _INT)

    def _write(self, value: Any, place: Any) -> None:
        self._code.store(self._code.trunc(value, place.type.pointee), place)

    def _assign(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name):
                if name not in self._variables:
                    self._variables[name] = self._slot_for(value)
                self._store(value, self._variables[name])
            case ast.Subscript():
                self._write(value, self._place(target))
            case ast.Tuple(parts):
                for part, own in zip(parts, value, strict=True):
                    self._assign(part, own)
            case _:
                raise self._refusal(target)

    def _blocks(self, count: int) -> list[ir.Block]:
        return [self._code.append_basic_block() for _ in range(count)]

    def _fork(self, test: Any, yes: ir.Block, no: ir.Block) -> None:
        """Goes on in ``yes``."""
        self._code.cbranch(self._code.icmp_signed("!=", test, _ZERO), yes, no)
        self._code.position_at_end(yes)

    def _go(self, to: ir.Block, then: ir.Block | None = None) -> None:
        """Goes on in ``then``, or in a block that nothing reaches."""
        self._code.branch(to)
        self._code.position_at_end(then or self._code.append_basic_block())

    def _run(self, statements: list[ast.stmt], onward: ir.Block) -> None:
        for statement in statements:
            self._statement(statement)
        self._code.branch(onward)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(ast.Constant()) | ast.Pass():
                pass
            case ast.Expr(call):
                self._value(call)
            case ast.Assign(targets, source):
                value = self._value(source)
                for target in targets:
                    self._assign(target, value)
            case ast.AugAssign(ast.Subscript() as target, sign, source):
                place = self._place(target)
                self._write(self._operated(sign, self._read(place), self._value(source)), place)
            case ast.AugAssign(target, sign, source):
                self._assign(target, self._operated(sign, self._value(target), self._value(source)))
            case ast.If(test, body, otherwise):
                yes, no, after = self._blocks(3)
                self._fork(self._value(test), yes, no)
                self._run(body, after)
                self._code.position_at_end(no)
                self._run(otherwise, after)
                self._code.position_at_end(after)
            case ast.While(test, body, []):
                self._loop(lambda: self._value(test), lambda: None, body)
            case ast.For(target, ast.Call(ast.Name("range"), bounds, []), body, []):
                self._count(target, [self._value(bound) for bound in bounds], body)
            case ast.Continue() | ast.Break():
                self._go(self._loops[-1][isinstance(node, ast.Break)])
            case ast.Return(source):
                if source is not None:
                    value = self._value(source)
                    self._returned = self._returned or [self._slot_for(value)]
                    self._store(value, self._returned[0])
                self._go(self._end)
            case _:
                raise self._refusal(node)

    def _loop(self, test: Callable[[], Any], begin: Callable[[], None], body: list[ast.stmt]) -> None:
        head, inside, after = self._blocks(3)
        self._go(head, head)
        self._fork(test(), inside, after)
        begin()
        self._loops.append((head, after))
        self._run(body, head)
        self._loops.pop()
        self._code.position_at_end(after)

    def _count(self, target: ast.expr, bounds: list[Any], body: list[ast.stmt]) -> None:
        start, stop, step = (*([_ZERO] if len(bounds) == 1 else []), *bounds, _INT(1))[:3]
        code, counter = self._code, self._slot_for(start)
        code.store(start, counter)

        def test() -> Any:
            rising, falling = (self._compared(sign, code.load(counter), stop) for sign in "<>")
            return code.select(code.icmp_signed(">", step, _ZERO), rising, falling)

        def begin() -> None:
            self._assign(target, now := code.load(counter))
            code.store(code.add(now, step, flags=["nsw"]), counter)

        self._loop(test, begin, body)

    def _compared(self, sign: str, left: Any, right: Any) -> Any:
        return self._code.zext(self._code.icmp_signed(sign, left, right), _INT)

    def _operated(self, sign: ast.operator, left: Any, right: Any) -> Any:
        code = self._code
        if type(sign) in _OPERATORS:
            return getattr(code, _OPERATORS[type(sign)])(left, right)
        if not isinstance(sign, ast.FloorDiv | ast.Mod):
            raise self._refusal(ast.BinOp(ast.Name("a"), sign, ast.Name("b")))
        rest = code.srem(left, right)  # the machine rounds toward zero, and Python down
        is_off = code.and_(self._compared("!=", rest, _ZERO), self._compared("<", code.xor(rest, right), _ZERO))
        is_quotient = isinstance(sign, ast.FloorDiv)
        return code.sub(code.sdiv(left, right), is_off) if is_quotient else code.add(rest, code.mul(is_off, right))

    def _either(self, test: Any, if_so: Callable[[], Any], if_not: Callable[[], Any]) -> Any:
        """Only the one that is chosen is worked out."""
        yes, no, after = self._blocks(3)
        self._fork(test, yes, no)
        self._store(value := if_so(), slot := self._slot_for(value))
        self._go(after, no)
        self._store(if_not(), slot)
        self._go(after, after)
        return self._loaded(slot)

    def _chained(self, left: Any, signs: list[ast.cmpop], others: list[ast.expr]) -> Any:
        right = self._value(others[0])
        holds = self._compared(_COMPARISONS[type(signs[0])], left, right)
        if len(signs) == 1:
            return holds
        return self._either(holds, lambda: self._chained(right, signs[1:], others[1:]), lambda: _ZERO)

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(int(number)):
                return _INT(int(number))
            case ast.Name(name) if name in self._variables:
                return self._loaded(self._variables[name])
            case ast.Name(name) if name not in self._function.__code__.co_varnames:
                return _INT(operator.index(self._function.__globals__[name]))
            case ast.Tuple(parts):
                return tuple(map(self._value, parts))
            case ast.Subscript():
                return self._read(self._place(node))
            case ast.BinOp(left, sign, right):
                return self._operated(sign, self._value(left), self._value(right))
            case ast.UnaryOp(ast.Not(), operand):
                return self._compared("==", self._value(operand), _ZERO)
            case ast.UnaryOp(ast.USub() | ast.Invert() as sign, operand):
                return (self._code.neg if isinstance(sign, ast.USub) else self._code.not_)(self._value(operand))
            case ast.Compare(left, signs, others) if all(type(sign) in _COMPARISONS for sign in signs):
                return self._chained(self._value(left), signs, others)
            case ast.BoolOp(sign, [first, *others]):
                value, rest = self._value(first), ast.BoolOp(sign, others) if len(others) > 1 else others[0]
                ways = (lambda: self._value(rest), lambda: value)
                return self._either(value, *(ways if isinstance(sign, ast.And) else ways[::-1]))
            case ast.IfExp(test, if_so, if_not):
                return self._either(self._value(test), lambda: self._value(if_so), lambda: self._value(if_not))
            case ast.Call(ast.Name(name), arguments, []):
                return self._called(node, self._function.__globals__.get(name, name), list(map(self._value, arguments)))
        raise self._refusal(node)

    def _called(self, node: ast.expr, callee: Any, values: list[Any]) -> Any:
        code = self._code
        if callee in ("min", "max", "abs"):
            sign, values = (
                "<" if callee == "min" else ">",
                [*values, code.neg(values[0])] if callee == "abs" else values,
            )
            return reduce(lambda a, b: code.select(code.icmp_signed(sign, a, b), a, b), values)
        if callee is intrinsics.prefetch:
            array = values[0][0] if isinstance(values[0], tuple) else values[0]
            place = code.bitcast(code.gep(array, values[1:]), _BYTE.as_pointer())
            kind = ir.FunctionType(ir.VoidType(), [place.type, _WORD, _WORD, _WORD])
            return code.call(
                code.module.declare_intrinsic("llvm.prefetch.p0", (), kind), [place, *map(_WORD, (0, 3, 1))]
            )
        if callee is intrinsics.eight_bytes:
            word = code.load(code.bitcast(self._address(values[0], values[1], 8), _INT.as_pointer()), align=1)
            return word if sys.byteorder == "little" else code.bswap(word)
        if callee is intrinsics.trailing_zeros:
            return code.cttz(values[0], ir.IntType(1)(0))
        if getattr(callee, "is_helper", False):
            return _Call(callee, self._slots, code).result(values)
        raise self._refusal(node)

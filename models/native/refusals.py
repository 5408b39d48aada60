"""What reads as Python, but would mean something else as machine code. It is refused before anything is compiled."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Mapping
from typing import Any

_FOLDED: dict[type, Callable[..., int]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.LShift: operator.lshift,
    ast.RShift: operator.rshift, ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor,
    ast.USub: operator.neg, ast.Invert: operator.invert,
}  # fmt: skip
_BITS = 64
_Known = frozenset[str] | None
"""The variables that are surely set, or None where nothing arrives."""


def refusal(function: str, node: ast.AST, why: str = "") -> SyntaxError:
    return SyntaxError(f"{function}: a kernel cannot have `{ast.unparse(node).splitlines()[0]}`{why and f', {why}'}")


def _both(one: _Known, other: _Known) -> _Known:
    return other if one is None else one if other is None else one & other


def _names(node: ast.AST, context: type) -> list[ast.Name]:
    return [one for one in ast.walk(node) if isinstance(one, ast.Name) and isinstance(one.ctx, context)]


class Review:
    """Of one function, whose other names are the ``constants`` of its module."""

    def __init__(self, definition: ast.FunctionDef, constants: Mapping[str, Any]) -> None:
        self._definition, self._constants = definition, constants
        self._parameters = frozenset(one.arg for one in definition.args.args)
        self._variables = self._parameters | {one.id for one in _names(definition, ast.Store)}
        self._breaks: list[_Known] = []

    def run(self) -> None:
        nodes = [node for statement in self._definition.body for node in ast.walk(statement)]
        for node in nodes:
            if why := self._fault(node):
                raise refusal(self._definition.name, node, why)
        gives = [node for node in nodes if isinstance(node, ast.Return)]
        falls_off = self._after(self._definition.body, self._parameters) is not None
        if any(one.value for one in gives) and (falls_off or not all(one.value for one in gives)):
            raise refusal(self._definition.name, gives[0], "as another way out gives nothing")

    def _constant(self, node: ast.AST) -> int | None:
        match node:
            case ast.Constant(int(number)):
                return number
            case ast.Name(name) if name not in self._variables and isinstance(self._constants.get(name), int):
                return int(self._constants[name])
            case ast.UnaryOp(sign, operand) if type(sign) in _FOLDED:
                parts = [self._constant(operand)]
            case ast.BinOp(left, sign, right) if type(sign) in _FOLDED and not self._is_wild_shift(sign, right):
                parts = [self._constant(left), self._constant(right)]
            case _:
                return None
        return None if None in parts else _FOLDED[type(sign)](*parts)

    def _is_wild_shift(self, sign: ast.AST, count: ast.AST) -> bool:
        if not isinstance(sign, ast.LShift | ast.RShift):
            return False
        most = self._constant(
            count.right if isinstance(count, ast.BinOp) and isinstance(count.op, ast.BitAnd) else count
        )
        return most is None or not 0 <= most < _BITS

    def _fault(self, node: ast.AST) -> str:
        match node:
            case ast.Subscript(_, index) if (self._constant(index) or 0) < 0 or isinstance(index, ast.UnaryOp):
                return "as an index is never negative"
            case ast.BinOp(_, sign, right) | ast.AugAssign(_, sign, right) if self._is_wild_shift(sign, right):
                return "as a shift must be by 0 to 63, or by `n & 63`"
            case ast.BinOp(_, ast.FloorDiv() | ast.Mod(), right) | ast.AugAssign(_, ast.FloorDiv() | ast.Mod(), right):
                return "which divides by zero" * (self._constant(right) == 0)
            case ast.Call(ast.Name("range"), [_, _, step]):
                return "whose step is zero" * (self._constant(step) == 0)
        return "which needs over 64 bits" * (not -(1 << 63) <= (self._constant(node) or 0) < 1 << 63)

    def _reads(self, node: ast.AST, known: frozenset[str]) -> None:
        for name in _names(node, ast.Load):
            if name.id in self._variables - known:
                raise refusal(self._definition.name, name, "which may not be set there")

    def _after(self, statements: list[ast.stmt], known: _Known) -> _Known:
        for node in statements:
            known = None if known is None else self._past(node, known)
        return known

    def _past(self, node: ast.stmt, known: frozenset[str]) -> _Known:
        match node:
            case ast.If(test, body, otherwise):
                self._reads(test, known)
                return _both(self._after(body, known), self._after(otherwise, known))
            case ast.While(head, body) | ast.For(_, head, body):
                self._reads(head, known)
                self._breaks.append(None)
                own = {one.id for one in _names(node.target, ast.Store)} if isinstance(node, ast.For) else set()
                self._after(body, known | own)
                return _both(self._breaks.pop(), None if self._constant(head) else known)
            case ast.Break():
                self._breaks[-1] = _both(self._breaks[-1], known)
            case ast.AugAssign(ast.Name(name)):
                self._reads(ast.Name(name, ast.Load()), known)
        self._reads(node, known)
        is_jump = isinstance(node, ast.Break | ast.Continue | ast.Return)
        return None if is_jump else known | {one.id for one in _names(node, ast.Store)}

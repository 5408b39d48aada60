"""Check that a formula is in a relation's logic, and evaluate it."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..budget import Budget
from . import fans
from .shortcuts import Shortcuts
from .system import System, integers, require

_WEAK = {"and", "or", "not", "trit", "weak-diamond", "weak-box"}
_LOGICS = {
    "strong": {"and", "or", "not", "trit", "diamond", "box"},
    "weak": _WEAK,
    "branching": _WEAK | {"until"},
    "trace": {"not", "diamond"},
    "weak-trace": {"not", "weak-diamond"},
    "refines-trace": {"weak-diamond"},
    "refines-failures": {"weak-diamond", "box"},
    "refines-simulation": {"and", "or", "diamond"},
}
_LINEAR = ("trace", "weak-trace", "refines-trace", "refines-failures")
_ARITY = {"not": 1, "until": 2, "trit": 0}
_UNLABELLED = ("and", "or", "not", "trit")
_SIGNS = {"diamond": 1, "box": -1, "weak-diamond": 1, "weak-box": -1}
_WIDE, _STEPS_TO_SET_UP = 8, 200
_Query = tuple[int, int]


class Evaluator:
    """A formula from a witness, bound to a system."""

    def __init__(self, raw: Any, system: System, budget: Budget) -> None:
        require(isinstance(raw, dict), "there is no formula")
        self._system, self._budget = system, budget
        self._op, names = raw.get("op"), raw.get("labels")
        for texts in (self._op, names):
            require(isinstance(texts, list) and set(map(type, texts)) <= {str}, "the formula is malformed")
        size = len(self._op)
        arity = integers(raw.get("arity"), "arity", 0, size + 2)
        children = integers(raw.get("children"), "children", 0, size)
        arguments = integers(raw.get("argument"), "argument", -1, len(names) + 4)
        require(0 < size == len(arity) == len(arguments) and arity.sum() == len(children), "the formula is cut")
        require(np.all(children < np.repeat(np.arange(size), arity)), "a node does not follow its children")
        self._kinds = {op: number for number, op in enumerate(set(self._op))}
        self._kind = np.fromiter(map(self._kinds.__getitem__, self._op), np.int32, size)
        needed = self._for_each_node(lambda op: _ARITY.get(op, -1))
        is_labelled = self._for_each_node(lambda op: op not in _UNLABELLED)
        is_wrong = ((needed >= 0) & (needed != arity)) | (is_labelled & ((arguments < 0) | (arguments >= len(names))))
        node = int(is_wrong.argmax())
        require(not is_wrong[node], f"node {node} ({self._op[node]}) is malformed")
        # A label that neither system has gets a number that no transition has.
        numbers = np.array([system.alphabet.get(name, -2) for name in names], np.int64)
        arguments[is_labelled] = numbers[arguments[is_labelled]]
        self._argument, self._arity = arguments.data, arity
        self._offsets, self._children = np.concatenate([[0], np.cumsum(arity)]).data, children.data
        self._steps_left = _STEPS_TO_SET_UP + (size + system.n) // 32
        """After so many steps, shortcuts are worth their cost."""
        self._shortcuts: Shortcuts | None = None

    def _for_each_node(self, of_operator: Callable[[str], int]) -> NDArray[Any]:
        return np.array([of_operator(op) for op in self._kinds])[self._kind]

    def _spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0 and self._shortcuts is None:
            signs, labels = (
                self._for_each_node(lambda op: _SIGNS.get(op, 0)).astype(np.int8),
                np.asarray(self._argument),
            )
            children, offsets = np.append(self._children, -1), np.asarray(self._offsets)
            is_true = self._for_each_node(lambda op: op == "and") & (self._arity == 0)
            # Where no step is hidden, `true until <a> f` is a diamond over f.
            is_diamond = self._for_each_node(lambda op: op == "until") & is_true[children[offsets[:-1]]]
            signs[is_diamond] = 1
            is_single = ((self._arity == 1) & (signs != 0)) | is_diamond
            letters = np.where(is_single, np.maximum(labels, -1), -1)
            children = children[offsets[1:] - 1]
            self._shortcuts = Shortcuts(letters, np.where(is_single, children, -1), self._system, self._budget)
            self._fans = fans.Fans(signs, labels, self._arity, self._shortcuts, self._system)

    def _below(self, node: int) -> Any:
        return self._children[self._offsets[node] : self._offsets[node + 1]]

    def require_logic(self, relation: str) -> None:
        """Reject a formula that could tell related states apart."""
        foreign = self._kinds.keys() - _LOGICS[relation]
        require(not foreign, f"{', '.join(sorted(foreign))} is not in the logic of {relation}")
        if relation not in _LINEAR:
            return
        node = len(self._op) - 1
        if self._op[node] == "not":
            (node,) = self._below(node)
        while True:
            require(self._op[node].endswith("diamond"), f"a witness for {relation} must be one trace")
            below = self._below(node)
            if len(below) != 1 or self._op[below[0]] == "box":
                break
            (node,) = below
        is_refusal = all(self._op[box] == "box" and not self._arity[box] for box in below)
        is_stable = any(self._argument[box] == self._system.hidden for box in below)
        require(not below or (is_refusal and is_stable), "a trace may end only in what a stable state refuses")

    def holds(self, state: int) -> bool:
        """Evaluate with a stack of suspended questions in place of recursion."""
        known: dict[_Query, bool] = {}
        stack: list[tuple[_Query, Generator[_Query, bool, bool]]] = []
        query = (len(self._op) - 1, state)
        while True:
            answer: Any = known.get(query)
            if answer is None:
                self._budget.check()
                stack.append((query, self._evaluate(*query)))
            while True:
                try:
                    query = stack[-1][1].send(answer)
                    break
                except StopIteration as done:
                    answer = known[stack.pop()[0]] = done.value
                    if not stack:
                        return bool(answer)

    def _successors(self, node: int, states: set[int]) -> set[int]:
        op, label = self._op[node], self._argument[node]
        if op in _UNLABELLED:
            return states
        return self._system.weakly(states, label) if op[0] == "w" else self._system.post(states, label)

    def _evaluate(self, node: int, state: int) -> Generator[_Query, bool, bool]:
        # An only child needs no frame of its own if there is one state to try, or if it quantifies over the
        # states as its parent does: then the whole set takes the next step together.
        targets = {state}
        while True:
            if self._shortcuts and len(targets) == 1:
                node, state = self._shortcuts.after(node, state)
                targets = {state}
            op, below = self._op[node], self._below(node)
            if op == "trit":
                return bool(self._system.colours[state] == self._argument[node])
            if op == "not":
                return not (yield (below[0], state))
            if op == "until":
                return (yield from self._until(node, state))
            # A box is a diamond with every truth value turned over.
            targets, wanted = self._successors(node, targets), op in ("and", "diamond", "weak-diamond")
            self._spend(len(targets) + len(below))
            if len(below) != 1 or not targets or (len(targets) != 1 and self._op[below[0]] != op):
                break
            if len(targets) > 1:
                self._budget.check()
                if self._shortcuts and (yield from self._any_alone(below[0], targets, wanted, self._shortcuts)):
                    return wanted
            node, state = below[0], next(iter(targets), state)
        sign, is_wide = 1 if wanted else -1, self._shortcuts is not None and len(below) > _WIDE
        candidates: Iterable[int] = targets
        if self._shortcuts and len(below) and len(targets) > fans.MANY:
            candidates = self._fans.open_targets(node, below, targets, sign)
        for target in candidates:
            for child in self._fans.open_children(node, below, target, sign) if is_wide else below:
                if (yield (child, target)) != wanted:
                    break
            else:
                return wanted
        return not wanted

    def _any_alone(
        self, node: int, states: set[int], wanted: bool, shortcuts: Shortcuts
    ) -> Generator[_Query, bool, bool]:
        """Take out the states that spell a word, which are quicker alone than with the set. Has one that truth?"""
        members = np.fromiter(states, np.int64, len(states))
        members = members[shortcuts.only_labels[members] >= 0]
        states.difference_update(members.tolist())
        if len(members) > fans.MANY:
            truths = self._fans.truths(node, members)
            if np.any(truths == (1 if wanted else -1)):
                return True
            members = members[truths == 0]
        for state in members.tolist():
            if (yield (node, state)) == wanted:
                return True
        return False

    def _until(self, node: int, start: int) -> Generator[_Query, bool, bool]:
        (stay, goal), label, system = self._below(node), self._argument[node], self._system
        queue, seen = [start], {start}
        for state in queue:
            if not (yield (stay, state)):
                continue
            for target in system.post((state,), label) | ({state} if label == system.hidden else set()):
                if (yield (goal, target)):
                    return True
            fresh = system.post((state,), system.hidden) - seen
            seen |= fresh
            queue += fresh
        return False

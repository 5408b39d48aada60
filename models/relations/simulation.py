"""The simulation preorder: a game on the reachable pairs of the strong quotient, solved backwards."""

from __future__ import annotations

from collections.abc import Generator
from functools import partial

from ..budget import Budget
from ..helpers.progress import progress
from ..proof.formula import Formula, FormulaBuilder, Op
from ..proof.line import Line
from ..proof.walker import Walker
from ..refine.coarsest import Reduction
from .finding import Fails, Holds, Question

_Pair = tuple[int, int]
_Move = tuple[int, int, int]
"""A pair's number, and the label and target of the move that its first state makes."""


def simulates(question: Question) -> Holds | Fails:
    """Whether the second state simulates the first."""
    reduction = Reduction(question.lts, question.budget, question.engine, hides=False)
    if question.is_within(reduction.block):
        return Holds(reduction.block, {"pairs": []})
    game = _Game(question.on(reduction.quotient(), reduction.block))
    if 0 not in game.wins:
        kept = [list(pair) for pair, number in game.numbers.items() if number not in game.wins]
        return Holds(reduction.block, {"pairs": kept})
    walker = Walker(game.lts, weak=False, budget=question.budget)
    return Fails(partial(_formula, game), game.line(), walker, reduction.block)


def _formula(game: _Game, budget: Budget) -> Formula:
    builder = FormulaBuilder(game.lts.labels, budget)

    def prove(number: int) -> Generator[int, int, int]:
        children = []
        for answer in game.answers(game.wins[number]):
            children.append((yield answer))
        return builder.add(Op.DIAMOND, game.wins[number][1], children)

    return builder.finish(builder.solve(0, prove))


class _Game:
    """Pairs of one state with itself are left out, since they always hold."""

    def __init__(self, question: Question) -> None:
        self.lts, self.pairs, self.numbers = question.lts, [question.pair], {question.pair: 0}
        self.wins: dict[int, _Move] = {}
        """The winning move of each lost pair, in the order of the rounds that they take."""
        open_answers: dict[_Move, int] = {}
        answered_by: list[list[_Move]] = [[]]
        links = 0
        for number, (s, t) in enumerate(self.pairs):
            if number % 4096 == 0:
                progress("Simulation: %d pairs", number)
            offers: dict[int, list[int]] = {}
            for label, target in self.lts.moves(t):
                offers.setdefault(label, []).append(target)
            if missing := [move for move in self.lts.moves(s) if move[0] not in offers]:
                self.wins[number] = (number, *missing[0])
                continue
            for label, target in self.lts.moves(s):
                if target in offers[label]:
                    continue
                move = (number, label, target)
                open_answers[move] = len(offers[label])
                links += len(offers[label])
                question.budget.check_size(len(self.pairs) + links // 8, "The simulation game")
                for answer in offers[label]:
                    if self.numbers.setdefault((target, answer), len(self.pairs)) == len(self.pairs):
                        self.pairs.append((target, answer))
                        answered_by.append([])
                    answered_by[self.numbers[target, answer]].append(move)
        lost = list(self.wins)
        for number in lost:
            question.budget.check()
            for move in answered_by[number]:
                open_answers[move] -= 1
                if not open_answers[move] and move[0] not in self.wins:
                    self.wins[move[0]] = move
                    lost.append(move[0])

    def answers(self, move: _Move) -> list[int]:
        number, label, target = move
        return [self.numbers[target, t] for a, t in self.lts.moves(self.pairs[number][1]) if a == label]

    def line(self) -> Line:
        order = {number: rank for rank, number in enumerate(self.wins)}
        events, numbers = [], [0]
        while answers := self.answers(self.wins[numbers[-1]]):
            events.append(self.wins[numbers[-1]][1])
            numbers.append(max(answers, key=order.__getitem__))
        lefts, rights = zip(*(self.pairs[number] for number in numbers), strict=True)
        return Line(events, lefts, rights, "event", last=self.wins[numbers[-1]][1])

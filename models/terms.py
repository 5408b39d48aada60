"""Process terms, for writing small systems by hand.

>>> machine = Rec("X", Prefix("coin", ExternalChoice(Prefix("tea", Var("X")), Prefix("coffee", Var("X")))))
>>> machine.lts()
LTS(2 states, 3 transitions)
"""

from __future__ import annotations

from dataclasses import dataclass

from .helpers.errors import NeurobisimError
from .labels import TAU
from .lts import LTS

MAX_TERM_STATES = 1_000_000


class Process:
    """A term. `lts` gives its transition system, with CSP's meaning of the two choices."""

    def lts(self) -> LTS:
        return _Unfolding().lts(self)


@dataclass(frozen=True, eq=False)
class Stop(Process):
    """Does nothing."""


@dataclass(frozen=True, eq=False)
class Prefix(Process):
    """Does ``event``, then behaves as ``then``."""

    event: str
    then: Process = Stop()


class _Choice(Process):
    def __init__(self, *options: Process) -> None:
        self.options = options


class ExternalChoice(_Choice):
    """The first visible event picks the option. A hidden step inside an option picks nothing."""


class InternalChoice(_Choice):
    """The process picks an option itself, by a hidden step."""


@dataclass(frozen=True, eq=False)
class Rec(Process):
    """Behaves as ``body``, in which ``Var(name)`` stands for this term."""

    name: str
    body: Process


@dataclass(frozen=True, eq=False)
class Var(Process):
    """The enclosing `Rec` of this name."""

    name: str


_Scope = tuple[Rec, ...]
_State = frozenset[int]
"""An external choice among prefixes and internal choices, each by its number. Empty is `Stop`."""


class _Unfolding:
    def __init__(self) -> None:
        self._numbers: dict[tuple[Process, _Scope], int] = {}
        self._parts: list[tuple[Process, _Scope]] = []

    def lts(self, root: Process) -> LTS:
        queue = [self._state(root, ())]
        numbers = {queue[0]: 0}
        triples = []
        for state in queue:
            for event, after in self._moves(state):
                if after not in numbers:
                    numbers[after] = len(queue)
                    queue.append(after)
                triples.append((numbers[state], event, numbers[after]))
            if len(queue) > MAX_TERM_STATES:
                raise NeurobisimError(f"the term has more than the limit of {MAX_TERM_STATES:,} states.")
        return LTS.from_triples(triples, initial=0)

    def _moves(self, state: _State) -> list[tuple[str, _State]]:
        moves = []
        for number in sorted(state):
            term, scope = self._parts[number]
            if isinstance(term, Prefix):
                steps = [(term.event, term.then)]
            elif isinstance(term, InternalChoice):
                steps = [(TAU, option) for option in term.options]
            for event, then in steps:
                undecided = state - {number} if event == TAU else frozenset()
                moves.append((event, undecided | self._state(then, scope)))
        return moves

    def _state(self, root: Process, outer: _Scope) -> _State:
        found = set()
        stack: list[tuple[Process, _Scope, _Scope]] = [(root, outer, ())]
        while stack:
            term, scope, unguarded = stack.pop()
            if isinstance(term, Prefix | InternalChoice):
                found.add(self._numbers.setdefault((term, scope), len(self._parts)))
                if len(self._numbers) > len(self._parts):
                    self._parts.append((term, scope))
            elif isinstance(term, ExternalChoice):
                stack += [(option, scope, unguarded) for option in reversed(term.options)]
            elif isinstance(term, Rec):
                if term in unguarded:
                    raise NeurobisimError(f"recursion on {term.name!r} is unguarded. Put a Prefix before it.")
                stack.append((term.body, (*scope, term), (*unguarded, term)))
            elif isinstance(term, Var):
                depths = [depth for depth, binder in enumerate(scope) if binder.name == term.name]
                if not depths:
                    raise NeurobisimError(f"Var({term.name!r}) is not inside a Rec of that name.")
                stack.append((scope[depths[-1]], scope[: depths[-1]], unguarded))
            elif not isinstance(term, Stop):
                raise NeurobisimError(f"{term!r} is not a process term. Write Stop(), with brackets.")
        return frozenset(found)

"""Finite labelled transition systems, held as integer arrays."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .budget import Budget
from .cells import NOTHING, SYMBOLS, Cells
from .helpers.errors import NeurobisimError
from .labels import TAU, changed

MAX_STATES = 200_000_000
MAX_TRANSITIONS = 500_000_000
_PIECE = 1 << 16


_Ints = NDArray[np.int32]


def _require_indices(name: str, column: NDArray[Any], bound: int) -> None:
    is_whole = column.ndim == 1 and (column.dtype.kind in "iu" or not len(column))
    if not is_whole or (len(column) and (column.min() < 0 or column.max() >= bound)):
        raise NeurobisimError(f"every {name} must be an integer from 0 to {bound - 1}, in a flat array.")


def _fixed(array: NDArray[Any]) -> NDArray[Any]:
    for own in (array, array.base):
        if isinstance(own, np.ndarray):
            own.flags.writeable = False
    return array


def _is_fixed(array: NDArray[Any]) -> bool:
    owner = array if array.base is None else array.base
    is_owned = isinstance(owner, np.ndarray) and owner.flags.owndata and not owner.flags.writeable
    return is_owned and array.dtype == np.int32 and array.flags.c_contiguous and not array.flags.writeable


@dataclass(frozen=True, eq=False, repr=False)
class LTS:
    """State ``s`` owns the transitions ``offsets[s]:offsets[s + 1]`` of ``label`` and ``target``.

    ``label`` indexes ``labels``. ``colours`` gives states a trit, or `NOTHING` for a state without one.
    Build one with `from_triples`, `from_arrays`, `read_aut` or the process terms.
    """

    offsets: NDArray[np.int32]
    label: NDArray[np.int32]
    target: NDArray[np.int32]
    labels: tuple[str, ...]
    initial: int = 0
    colours: Cells | None = None
    state_names: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        """Machine code follows these numbers without a check, so it has its own copy of any that could still change."""
        names, n = ("offsets", "label", "target"), np.size(self.offsets) - 1
        if not (isinstance(self.initial, Integral) and 0 <= self.initial < n <= 2 * MAX_STATES):
            raise NeurobisimError(f"initial must be one of the {n:,} states that offsets has, not {self.initial}.")
        columns = [np.asarray(getattr(self, name)) for name in names]
        bounds = (min(columns[2].size, 2 * MAX_TRANSITIONS) + 1, len(self.labels), n)
        for name, column, bound in zip(names, columns, bounds, strict=True):
            _require_indices(name, column, bound)
            vars(self)[name] = column if _is_fixed(column) else _fixed(column.astype(np.int32))
        offsets, m = self.offsets, len(self.target)
        if len(self.label) != m or offsets[0] or offsets[-1] != m or np.any(offsets[1:] < offsets[:-1]):
            raise NeurobisimError(f"offsets must rise from 0 to {m:,}, and label must be as long as target.")
        if self.colours is not None:
            if np.shape(self.colours) != (n,) or not np.isin(self.colours, (-1, 0, 1, NOTHING)).all():
                raise NeurobisimError(f"colours must be {n} cells, one per state, each + 0 - or `.`.")
            vars(self)["colours"] = _fixed(np.array(self.colours, np.int8))
        vars(self).update(labels=tuple(self.labels), initial=int(self.initial))

    @classmethod
    def _trusted(
        cls,
        offsets: _Ints,
        label: _Ints,
        target: _Ints,
        labels: tuple[str, ...],
        initial: int,
        colours: Cells | None = None,
    ) -> LTS:
        """Of arrays that the core has just made, and that nothing else holds."""
        lts = cls.__new__(cls)
        vars(lts).update(offsets=_fixed(offsets), label=_fixed(label), target=_fixed(target))
        vars(lts).update(labels=labels, initial=initial, colours=colours, state_names=None)
        return lts

    def __repr__(self) -> str:
        return f"LTS({self.n_states} states, {self.n_transitions} transitions)"

    @classmethod
    def from_arrays(
        cls,
        source: ArrayLike,
        label: ArrayLike,
        target: ArrayLike,
        labels: Sequence[str],
        n_states: int,
        initial: int = 0,
    ) -> LTS:
        """From three parallel integer arrays, in any order."""
        columns = [np.asarray(column) for column in (source, label, target)]
        if not 0 <= initial < n_states <= MAX_STATES:
            raise NeurobisimError(f"need 0 <= initial < n_states <= {MAX_STATES:,}: {initial}, {n_states}.")
        if len(set(labels)) != len(labels):
            raise NeurobisimError("labels must be distinct.")
        bounds = {"source": n_states, "label": len(labels), "target": n_states}
        for (name, bound), column in zip(bounds.items(), columns, strict=True):
            if column.shape != (columns[0].size,):
                raise NeurobisimError("source, label and target must be flat arrays of one length.")
            _require_indices(name, column, bound)
        sources, events, targets = (column.astype(np.int32) for column in columns)
        if np.any(sources[1:] < sources[:-1]):
            order = np.argsort(sources, kind="stable")
            events, targets = events[order], targets[order]
        offsets = np.zeros(n_states + 1, np.int32)
        np.cumsum(np.bincount(sources, minlength=n_states), out=offsets[1:])
        return cls._trusted(offsets, events, targets, tuple(labels), int(initial))

    @classmethod
    def from_triples(
        cls,
        triples: Iterable[tuple[Hashable, str, Hashable]],
        initial: Hashable = None,
        colours: Mapping[Any, int] | None = None,
    ) -> LTS:
        """From ``(state, label, state)`` names. The initial state is the first one unless it is given."""
        states: dict[Hashable, int] = {} if initial is None else {initial: 0}
        labels: dict[str, int] = {}
        rows = [
            (
                states.setdefault(source, len(states)),
                labels.setdefault(str(event), len(labels)),
                states.setdefault(target, len(states)),
            )
            for source, event, target in triples
        ]
        if not states:
            raise NeurobisimError("an LTS needs a state: give a triple or `initial`.")
        columns = np.array(rows, np.int32).reshape(-1, 3).T
        lts = cls.from_arrays(columns[0], columns[1], columns[2], list(labels), len(states))
        lts = replace(lts, state_names=tuple(map(str, states)))
        if colours is None:
            return lts
        if strangers := [name for name in colours if name not in states]:
            raise NeurobisimError(f"colours name states that do not exist: {strangers}.")
        return lts.coloured([colours.get(name, NOTHING) for name in states])

    @property
    def n_states(self) -> int:
        return len(self.offsets) - 1

    @property
    def n_transitions(self) -> int:
        return len(self.target)

    @property
    def tau(self) -> int:
        """The index of the label ``tau``, or -1."""
        return self.labels.index(TAU) if TAU in self.labels else -1

    @property
    def arrays(self) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
        return self.offsets, self.label, self.target

    def sources(self) -> NDArray[np.int32]:
        return np.repeat(np.arange(self.n_states, dtype=np.int32), np.diff(self.offsets))

    def moves(self, state: int) -> list[tuple[int, int]]:
        """The ``(label index, target)`` pairs of one state."""
        offsets, label, target = self._views
        return [(label[e], target[e]) for e in range(offsets[state], offsets[state + 1])]

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview, memoryview]:
        return self.offsets.data, self.label.data, self.target.data

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_views"}

    def name(self, state: int) -> str:
        return self.state_names[state] if self.state_names else str(state)

    def colour(self, state: int) -> int:
        return NOTHING if self.colours is None else int(self.colours[state])

    def coloured(self, colours: ArrayLike) -> LTS:
        """This system with one trit (or `NOTHING`) per state."""
        return replace(self, colours=np.asarray(colours))

    def relabelled(self, rename: Mapping[str, str] | None = None, hide: Collection[str] = ()) -> LTS:
        """Rename labels, then hide the actions that ``hide`` names, with any data: ``log(1)`` or ``LOG !1``.

        Of a multi-action such as ``log(1)|send(2)`` the other parts stay.
        """
        return self.with_labels([changed(name, rename or {}, hide) for name in self.labels]) if rename or hide else self

    def with_labels(self, names: Sequence[str]) -> LTS:
        """With a new name for each label. Those of one name become one."""
        if tuple(names) == self.labels:
            return self
        index = {name: i for i, name in enumerate(dict.fromkeys(names))}
        label = (
            self.label if len(index) == len(names) else np.array([index[name] for name in names], np.int32)[self.label]
        )
        return replace(self, label=label, labels=tuple(index))

    def fingerprint(self) -> str:
        """SHA-256 of the initial state, labels, transitions and colours."""
        digest = hashlib.sha256(json.dumps([self.initial, self.n_states, self.labels]).encode())
        for array in (self.offsets, self.label, self.target):
            digest.update(array.astype("<i4", copy=False).data)
        if self.colours is not None:
            digest.update(self.colours.data)
        return digest.hexdigest()

    def to_dot(self) -> str:
        """Graphviz source."""

        def quoted(text: str) -> str:
            return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'

        lines = ["digraph lts {", "  rankdir=LR;", "  start [shape=point];", f"  start -> {self.initial};"]
        for state in range(self.n_states):
            trit = "" if self.colour(state) == NOTHING else f" [{SYMBOLS[self.colour(state) + 1]}]"
            lines.append(f"  {state} [label={quoted(self.name(state) + trit)}];")
            lines += [f"  {state} -> {t} [label={quoted(self.labels[a])}];" for a, t in self.moves(state)]
        return "\n".join([*lines, "}\n"])


def union(systems: Sequence[LTS]) -> tuple[LTS, list[int]]:
    """The disjoint union over one alphabet, and the number of each system's first state in it."""
    n_states, n_transitions = sum(s.n_states for s in systems), sum(s.n_transitions for s in systems)
    if n_states > 2 * MAX_STATES or n_transitions > 2 * MAX_TRANSITIONS:
        raise NeurobisimError(f"together the systems pass the limit of {2 * MAX_STATES:,} states.")
    index: dict[str, int] = {}
    offsets = np.zeros(n_states + 1, np.int32)
    label, target = np.empty(n_transitions, np.int32), np.empty(n_transitions, np.int32)

    def copy(system: LTS, codes: NDArray[np.int32], state: int, edge: int) -> None:
        edges = slice(edge, edge + system.n_transitions)
        np.add(system.offsets[1:], edge, out=offsets[state + 1 : state + 1 + system.n_states])
        np.add(system.target, state, out=target[edges])
        if np.array_equal(codes, np.arange(len(codes))):
            label[edges] = system.label
        else:  # `take` would first widen all of the indices
            for at in range(0, system.n_transitions, _PIECE):
                codes.take(system.label[at : at + _PIECE], out=label[edges][at : at + _PIECE], mode="clip")

    firsts, copies, state, edge = [], [], 0, 0
    for system in systems:
        codes = np.array([index.setdefault(name, len(index)) for name in system.labels], np.int32)
        copies.append(partial(copy, system, codes, state, edge))
        firsts.append(state)
        state, edge = state + system.n_states, edge + system.n_transitions
    if len(copies) == 2 and n_transitions > _PIECE:
        Budget().run(*copies)
    else:
        for call in copies:
            call()
    colours = None
    if any(system.colours is not None for system in systems):
        parts = [np.full(s.n_states, NOTHING, np.int8) if s.colours is None else s.colours for s in systems]
        colours = np.concatenate(parts)
    return LTS._trusted(offsets, label, target, tuple(index), systems[0].initial, colours), firsts

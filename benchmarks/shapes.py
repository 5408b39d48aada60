"""Seeded pairs of transition systems, each hard for some way of refining. ``n`` is about the state count."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from processes import protocol, workers

from neurobisim.models import LTS

LABELS = ("a", "b", "c", "d", "tau")
TAU = 4
Pair = tuple[LTS, LTS]


def chain(word: ArrayLike) -> LTS:
    steps = np.arange(np.size(word))
    return LTS.from_arrays(steps, word, steps + 1, LABELS, len(steps) + 1)


def twice(lts: LTS) -> Pair:
    return lts, lts


def with_permuted_copy(lts: LTS) -> Pair:
    number = np.random.default_rng(1).permutation(lts.n_states)
    source, target = number[lts.sources()], number[lts.target]
    return lts, LTS.from_arrays(source, lts.label, target, lts.labels, lts.n_states, number[lts.initial])


def with_one_change(lts: LTS, transition: int = -1) -> Pair:
    label = lts.label.copy()
    label[transition] = (label[transition] + 1) % 4
    return lts, LTS.from_arrays(lts.sources(), label, lts.target, LABELS, lts.n_states)


def random_word(n: int) -> np.ndarray:
    return np.random.default_rng(0).integers(0, 4, n)


def random_system(n: int, m: int, labels: int = 4) -> LTS:
    rng = np.random.default_rng(0)
    source = np.append(np.zeros(4, int), rng.integers(0, n, m - 4))  # the initial state is no dead end
    return LTS.from_arrays(source, rng.integers(0, labels, m), rng.integers(0, n, m), LABELS, n)


def fibonacci_cycle(n: int) -> LTS:
    """The longest Fibonacci word of at most ``n`` letters, as a cycle: the worst case of Hopcroft's method."""
    shorter, word = [0], [0, 1]
    while len(word) + len(shorter) <= n:
        shorter, word = word, word + shorter
    steps = np.arange(len(word))
    return LTS.from_arrays(steps, word, (steps + 1) % len(word), LABELS, len(word))


def hub(n: int) -> LTS:
    """A chain of ``n`` states, and an initial state that points at all of them."""
    source = np.concatenate([np.zeros(n, int), np.arange(1, n)])
    target = np.concatenate([np.arange(1, n + 1), np.arange(2, n + 1)])
    return LTS.from_arrays(source, np.zeros_like(source), target, LABELS, n + 1)


def fan(n: int) -> LTS:
    """One step with each of ``n`` labels."""
    steps = np.arange(n)
    return LTS.from_arrays(np.zeros_like(steps), steps, np.ones_like(steps), [f"e{step}" for step in steps], 2)


def hidden_stretches(n: int) -> LTS:
    """A chain in which stretches of 1,000 hidden steps, every other one closed to a cycle, part the events."""
    steps = np.arange(n)
    word = np.where(steps % 1001 == 1000, random_word(n), TAU)
    word[-1] = 0
    ends = steps[1000::2002]
    label = np.append(word, np.full(len(ends), TAU))
    return LTS.from_arrays(np.append(steps, ends), label, np.append(steps + 1, ends - 1000), LABELS, n + 1)


def hidden_ladder(n: int) -> LTS:
    """One hidden chain, each of whose states has its own way out into a visible chain. Nothing merges."""
    rung = np.arange(n // 3)
    source = np.concatenate([rung[:-1], rung, len(rung) + rung])
    target = np.concatenate([rung[1:], len(rung) + rung, len(rung) + rung + 1])
    label = np.concatenate([np.full(len(rung) - 1, TAU), np.zeros(2 * len(rung), int)])
    return LTS.from_arrays(source, label, target, LABELS, 2 * len(rung) + 1)


def closed(lts: LTS) -> LTS:
    """With a step from the last state back to the first, so that no part is free of cycles."""
    ends = ((lts.sources(), [lts.n_states - 1]), (lts.label, [2]), (lts.target, [0]))
    return LTS.from_arrays(*(np.append(*end) for end in ends), LABELS, lts.n_states)


def with_ways_back(lts: LTS) -> LTS:
    """With a step from every state to the first, so that no label on the cycles is rare."""
    states = np.arange(lts.n_states)
    ends = ((lts.sources(), states), (lts.label, np.full_like(states, 2)), (lts.target, np.zeros_like(states)))
    return LTS.from_arrays(*(np.append(*end) for end in ends), LABELS, lts.n_states)


def hidden_random(n: int) -> LTS:
    return random_system(n // 3, n, labels=5)


MILLION = 1_000_000

STRONG: dict[str, tuple[int, Callable[[int], Pair]]] = {
    "random, 5e6 transitions": (MILLION, lambda n: with_permuted_copy(random_system(n, 5 * n))),
    "random, one differs": (MILLION, lambda n: with_one_change(random_system(n, 5 * n), 5 * n // 2)),
    "protocol": (3 * MILLION, lambda n: with_permuted_copy(protocol(n)[0])),
    "4-label chain": (MILLION, lambda n: twice(chain(random_word(n)))),
    "1-label chain": (MILLION, lambda n: twice(chain(np.zeros(n, int)))),
    "4-label chain, last differs": (MILLION, lambda n: with_one_change(chain(random_word(n)))),
    "1-label chain, last differs": (MILLION, lambda n: with_one_change(chain(np.zeros(n, int)))),
    "periodic chain": (MILLION, lambda n: twice(chain(np.arange(n) % 7 % 4))),
    "Fibonacci cycle": (832_040, lambda n: twice(fibonacci_cycle(n))),
    "hub": (MILLION, lambda n: twice(hub(n))),
    "hub against a longer one": (MILLION, lambda n: (hub(n), hub(n + 1))),
}

BRANCHING: dict[str, tuple[int, Callable[[int], Pair]]] = {
    "tau chains and cycles": (MILLION, lambda n: with_permuted_copy(hidden_stretches(n))),
    "tau chains and cycles, last differs": (MILLION, lambda n: with_one_change(hidden_stretches(n))),
    "tau ladder": (MILLION, lambda n: twice(hidden_ladder(n))),
    "tau ladder, last differs": (MILLION, lambda n: with_one_change(hidden_ladder(n))),
    "random with tau": (MILLION, lambda n: with_permuted_copy(hidden_random(n))),
    "random with tau, one differs": (MILLION, lambda n: with_one_change(hidden_random(n), n // 2)),
    "tau ladder in a cycle": (MILLION, lambda n: twice(closed(hidden_ladder(n)))),
    "tau ladder with ways back": (MILLION, lambda n: twice(with_ways_back(hidden_ladder(3 * n // 5)))),
    "tau ladder against a longer one": (MILLION, lambda n: (hidden_ladder(n), hidden_ladder(n + 3))),
    "workers": (3 * MILLION, lambda n: with_permuted_copy(workers(n))),
    "workers, one chooses early": (3 * MILLION, lambda n: (workers(n, "early"), workers(n))),
    "protocol and buffer": (3 * MILLION, protocol),
    "protocol and wrong buffer": (3 * MILLION, lambda n: protocol(n, swaps=True)),
}

COARSER = {name: case for name, case in BRANCHING.items() if "ladder" not in name and name != "workers"} | {
    "workers, one never fails": (3 * MILLION, lambda n: (workers(n, "sure"), workers(n))),
    "workers, one is faulty": (3 * MILLION, lambda n: (workers(n, "faulty"), workers(n))),
}
"""For weak bisimilarity, traces and failures, with the implementation first. A ladder's weak steps are quadratic."""

HARD_TO_PROVE: dict[str, tuple[str, Callable[[int], Pair]]] = {
    "hub against a shorter one": ("strong", lambda n: (hub(n + 1), hub(n))),
    "hub against a longer one": ("strong", STRONG["hub against a longer one"][1]),
    "4-label chain, last differs": ("strong", STRONG["4-label chain, last differs"][1]),
    "tau ladder against a longer one": ("branching", BRANCHING["tau ladder against a longer one"][1]),
}

"""Each relation by its definition, slowly, and seeded random systems to try them on."""

import itertools

import numpy as np

from neurobisim.models import LTS


def random_lts(rng, states=6, labels=("a", "b", "tau"), density=1.6, coloured=False):
    n = int(rng.integers(1, states + 1))
    m = int(rng.integers(0, int(density * n) + 2))
    lts = LTS.from_arrays(rng.integers(0, n, m), rng.integers(0, len(labels), m), rng.integers(0, n, m), labels, n)
    return lts.coloured(rng.integers(0, 2, n)) if coloured else lts


def relative(rng, lts):
    """A system close to ``lts``: a state is cloned or reached by a hidden step, and a transition may change."""
    rows = np.stack([lts.sources(), lts.label, lts.target], axis=1).tolist()
    n, chosen = lts.n_states, int(rng.integers(lts.n_states))
    if lts.tau >= 0 and rng.random() < 0.5:
        rows += [[n, lts.tau, chosen]] + [[n, a, t] for s, a, t in rows if s == chosen and rng.random() < 0.5]
    else:
        rows += [[n, a, t] for s, a, t in rows if s == chosen]
    rows = [[s, a, n if t == chosen and s != n and rng.random() < 0.5 else t] for s, a, t in rows]
    if rng.random() < 0.5:
        rows.append([rng.integers(n), rng.integers(len(lts.labels)), rng.integers(n)])
    other = LTS.from_arrays(*np.array(rows, int).reshape(-1, 3).T, lts.labels, n + 1)
    return other if lts.colours is None else other.coloured([*lts.colours, lts.colours[chosen]])


def random_pair(rng, **options):
    left = random_lts(rng, **options)
    return left, relative(rng, left) if rng.random() < 0.8 else random_lts(rng, **options)


class Graph:
    def __init__(self, *systems):
        self.steps, self.colour, self.roots = [], [], []
        for lts in systems:
            first = len(self.steps)
            self.roots.append(first + lts.initial)
            for state in range(lts.n_states):
                self.steps.append({(lts.labels[a], first + t) for a, t in lts.moves(state)})
                self.colour.append(lts.colour(state))

    def post(self, states, event):
        return frozenset(t for s in states for a, t in self.steps[s] if a == event)

    def silent(self, states, allowed=lambda state: True):
        states = frozenset(states)
        while more := set(filter(allowed, self.post(states, "tau"))) - states:
            states |= more
        return states

    def weak_post(self, states, event):
        return self.silent(states) if event == "tau" else self.silent(self.post(self.silent(states), event))

    def rounds(self, relation):
        """The shrinking relations of the greatest fixpoint."""

        def matched(s, t, pairs):
            for a, target in self.steps[s]:
                if relation == "branching":
                    near = self.silent([t], lambda state: (s, state) in pairs)
                    answers = self.post(near, a) | (near if a == "tau" else set())
                else:
                    answers = self.weak_post([t], a) if relation == "weak" else self.post([t], a)
                if not any((target, answer) in pairs for answer in answers):
                    return False
            return True

        states = range(len(self.steps))
        pairs = {(s, t) for s, t in itertools.product(states, states) if self.colour[s] == self.colour[t]}
        while True:
            yield pairs
            kept = {pair for pair in pairs if matched(*pair, pairs)}
            if relation != "refines-simulation":
                kept = {(s, t) for s, t in kept if (t, s) in kept}
            if kept == pairs:
                return
            pairs = kept

    def shortest_counterexample(self, relation):
        """The length of the shortest trace that breaks a linear relation, or None."""
        weak = relation != "trace"
        after = self.weak_post if weak else self.post
        events = {a for steps in self.steps for a, _ in steps} - ({"tau"} if weak else set())
        level = {tuple(self.silent([root]) if weak else frozenset([root]) for root in self.roots)}
        seen = set(level)
        for length in itertools.count():
            if not level:
                return None
            for left, right in level:
                if (left and not right) or (right and not left and not relation.startswith("refines")):
                    return length
                mine, theirs = ([{a for a, _ in self.steps[s]} for s in side] for side in (left, right))
                if relation == "refines-failures" and any(
                    "tau" not in offer and not any(other <= offer for other in theirs) for offer in mine
                ):
                    return length
            level = {(after(left, a), after(right, a)) for left, right in level for a in events} - seen
            seen |= level

    def least_depth(self, relation):
        """The round in which the roots part, or None."""
        depths = (k for k, pairs in enumerate(self.rounds(relation)) if tuple(self.roots) not in pairs)
        return next(depths, None)

    def holds(self, relation):
        if relation in ("strong", "branching", "weak", "refines-simulation"):
            return self.least_depth(relation) is None
        return self.shortest_counterexample(relation) is None


def signature_classes(lts, branching=False):
    """Blocks by plain signature refinement, for systems too large for the pair fixpoint."""
    graph = Graph(lts)
    block = graph.colour
    while True:
        signatures = []
        for s, own in enumerate(block):
            near = graph.silent([s], lambda t, own=own, block=block: block[t] == own) if branching else [s]
            moves = {(a, block[t]) for u in near for a, t in graph.steps[u]}
            signatures.append((own, frozenset(moves - ({("tau", own)} if branching else set()))))
        if len(set(signatures)) == len(set(block)):
            return canonical(block)
        block = canonical(signatures)


def canonical(blocks):
    numbers = {}
    return [numbers.setdefault(block, len(numbers)) for block in blocks]

"""Scripted courses, where the right verdict is known."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from measure import table

from neurobisim.pipeline import Recording, calibrate, compare, simulate

MODELS = ("parts", "sequence", "changes", "dynamics", "response")
DESIGNS = ("`beta-alpha`, uncalibrated", "Preset, rest only", "Preset, with a target")
LEVELS = ("low", "neutral", "high")
PAIRS = 100


def session(levels: Any, seed: int, seconds: int = 150) -> Recording:
    course = ",".join(f"phase {index}={LEVELS[level]}:{seconds}" for index, level in enumerate(levels))
    return simulate(course, seed=seed, blinks=12, mains=50)


def one_trial(trial: int) -> tuple[list[list[bool]], list[list[bool]]]:
    """Four cued phases at random levels. The changed course has another level in one of them."""
    rng, seeds = np.random.default_rng(trial), iter(range(10 * trial, 10 * trial + 10))
    levels = np.cumsum(rng.integers(1, 3, 4)) % 3
    changed = (levels + np.eye(4, dtype=int)[rng.integers(4)] * rng.integers(1, 3)) % 3
    first, second, other = (session(course, next(seeds)) for course in (levels, levels, changed))
    rest, task, later_rest = (session([level], next(seeds), 60) for level in (1, 2, 1))
    rising, falling = (session(course, next(seeds), 60) for course in ([0, 2], [2, 0]))
    presets = [{"preset": "state"}, {"preset": "state", "target": calibrate(rest, target=task, preset="state")}]
    by_model = []
    for options in ({}, *({"baseline": rest, **preset} for preset in presets)):
        same, different = (compare(first, one, **options).models for one in (second, other))
        by_model += [[same[model] == "bisimilar", different[model] == "not-bisimilar"] for model in MODELS]

    gains = 2 ** rng.uniform(-1, 1, len(rest.channels))

    def later(one: Recording, options: dict[str, Any], gains: Any) -> str:
        b, own_rest = (replace(day, samples=(day.samples * gains).astype(np.float32)) for day in (one, later_rest))
        return compare(first, b, baseline_a=rest, baseline_b=own_rest, **options).verdict

    by_preset = [
        [
            compare(rising, falling, baseline=rest, **preset).verdict == "not-bisimilar",
            *(later(one, preset, gains) == later(one, preset, 1) for one in (second, other)),
        ]
        for preset in presets
    ]
    return by_model, by_preset


def report() -> None:
    by_model, by_preset = (
        np.sum(part, axis=0) for part in zip(*Parallel(-1)(map(delayed(one_trial), range(PAIRS))), strict=True)
    )
    names = [f"{design}, `{model}`" for design in DESIGNS for model in MODELS]
    table(
        [f"Of {PAIRS} pairs", "Same course: bisimilar", "One phase changed: not bisimilar"],
        ([name, *row] for name, row in zip(names, by_model, strict=True)),
    )
    header = ["Low then high differs from high then low", "Gain changes no verdict: same course", "changed course"]
    table([f"Of {PAIRS} pairs", *header], ([name, *row] for name, row in zip(DESIGNS[1:], by_preset, strict=True)))

"""The one table of defaults. The model follows from the rests, and the metric and the screening from all three."""

from collections.abc import Collection, Iterable
from enum import Enum
from typing import NamedTuple

from ...models.sessions.model import Model
from ...models.sessions.track import Track
from ..focus.decoders.registry import decoder_class


class Basis(Enum):
    """What every session of a command is measured against."""

    NOTHING = "nothing"
    REST = "a rest"
    TARGET = "a rest and a target"
    DAYS = "many days of rest and of a target"
    USUAL = "many days of the person's usual"


class Metrics(NamedTuple):
    """For a model that pools windows, one that wants prompt cells, and one that holds a program to every cell."""

    pooled: str
    prompt: str
    exact: str


METRICS = {
    Basis.NOTHING: Metrics("beta-alpha", "beta-alpha", "beta-alpha"),
    Basis.REST: Metrics("activation", "guarded", "beta-alpha"),
    Basis.TARGET: Metrics("tracking", "tracking", "tracking"),
    Basis.DAYS: Metrics("days", "days", "days"),
    Basis.USUAL: Metrics("usual", "usual", "usual"),
}
WITH_REST, WITH_TARGET = METRICS[Basis.REST], METRICS[Basis.TARGET].pooled
ACROSS_DAYS, OF_USUAL = METRICS[Basis.DAYS].pooled, METRICS[Basis.USUAL].pooled
DEFAULT_METRICS = {(name,) for row in METRICS.values() for name in row}
_REPLACED = {
    "tracking": "toward",
    "activation": "departure",
    "departure": "shift",
    "shift": "guarded",
    "guarded": "beta-alpha",
}
"""For each default, the one before it, which a calibration from that time has in its place."""


def default_model(bases: Collection[Basis]) -> str:
    """From the best that each input is measured against."""
    if bases and all(basis is Basis.USUAL for basis in bases):
        return "usual"
    return "sequence" if Basis.NOTHING in bases else "parts"


def basis_of_cells(content: object) -> Basis:
    """Of an input that is no EEG."""
    measure = content.measure if isinstance(content, Track) else None
    return Basis.NOTHING if measure is None else Basis.USUAL if measure.usual else Basis.REST


def default_metric(model: Model, basis: Basis) -> str:
    row = METRICS[basis]
    return row.pooled if model.uses_measure else row.exact if model.is_exact else row.prompt


def rejects_muscle(model: Model, basis: Basis, metrics: Iterable[str]) -> bool:
    """Whether windows with muscle lose their cell. It is told against a rest, unless each metric does so itself."""
    is_screened = all(decoder_class(name).screens_itself for name in metrics)
    return basis is not Basis.NOTHING and not (model.is_exact or is_screened)


def served_in_place_of(metric: str, calibrations: Collection[Collection[str]], has_band: bool = False) -> str:
    """The latest default that every calibration serves, each given by its metrics. If there is none, the same one.

    A retired covariance metric was a default only under a preset, and so needs the band that the preset gives.
    """
    name: str | None = metric
    while name:
        if all(name in own for own in calibrations) and (has_band or not decoder_class(name).uses_band):
            return name
        name = _REPLACED.get(name)
    return metric

"""From a metric's name to its class."""

from __future__ import annotations

from functools import cache
from importlib import import_module

from ...config.metrics import METRICS
from ..bands import PowerForm
from .added import added_class
from .decoder import Metric
from .power import Power


@cache
def metric_class(name: str) -> type[Metric]:
    if form := PowerForm.parse(name):
        return Power.of(form)
    if name not in METRICS:
        return added_class(name)
    module, _, own = METRICS[name].partition(".")
    return getattr(import_module(f".{module}", __package__), own)

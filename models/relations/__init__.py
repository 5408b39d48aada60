"""Decide a relation between two systems, with evidence either way."""

from .decide import EQUIVALENCES, PREORDERS, Decision, classes, decide, reduce, verdict_words

__all__ = ["EQUIVALENCES", "PREORDERS", "Decision", "classes", "decide", "reduce", "verdict_words"]

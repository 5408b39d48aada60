"""Each marked condition against rest, whatever else the session holds."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

from ...helpers.phases import END_SUFFIX
from ..track import Track
from .conditions import Blocks, condition_parts, has_enough, sorted_blocks
from .part import Part
from .reading import pooled_measure


@dataclass(frozen=True)
class Effects:
    """``parts`` lacks a condition with too little signal."""

    rests: Blocks
    conditions: dict[str, Blocks]
    parts: dict[str, Part]
    has_own_rest: bool
    """If not, the zero is that of the cells."""


def with_phases(track: Track, phases: Collection[str]) -> Track:
    """Where the phases are known, any other marker is an event within one, and does not end it."""
    cues = tuple(cue for cue in track.cues if cue[1].casefold().removesuffix(END_SUFFIX) in phases)
    return replace(track, cues=cues) if phases else track


def effects_of(track: Track) -> Effects:
    measure = pooled_measure(track)
    rests, conditions, _ = sorted_blocks(track, measure.rest_names)
    usable = {name: blocks for name, blocks in conditions.items() if has_enough(measure, blocks)}
    parts = {part.condition: part for part in condition_parts(measure, rests, usable)}
    return Effects(rests, conditions, parts, has_enough(measure, rests))


def against_baseline(track: Track, name: str, blocks: Blocks) -> Part | None:
    """For what is no condition, such as the rests themselves."""
    measure = pooled_measure(track)
    return next(iter(condition_parts(measure, [], {name: blocks})), None) if has_enough(measure, blocks) else None

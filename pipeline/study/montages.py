"""Part a study into sets of sessions that share channels. Sessions of different sets are never compared."""

from __future__ import annotations

from collections import Counter

from ..inputs.channels import Header, matched_by_position
from .members import Member


def by_montage(headers: dict[Member, Header], is_given: bool) -> list[dict[Member, Header]]:
    """The largest first. Each set of channels, commonest first, joins the first montage that keeps one of them.

    Where the channels are given, only an app's band powers stand apart.
    """
    kinds = [{m: h for m, h in headers.items() if h.has_signal == kind} for kind in (True, False)]
    if all(kinds):
        return sorted((montage for own in kinds for montage in by_montage(own, is_given)), key=len, reverse=True)
    if is_given or matched_by_position(list(headers.values())):
        return [headers]
    shared: list[frozenset[str]] = []
    place = {}
    for keys, _ in Counter(header.keys for header in headers.values()).most_common():
        place[keys] = next((index for index, common in enumerate(shared) if common & keys), len(shared))
        if place[keys] == len(shared):
            shared.append(keys)
        shared[place[keys]] &= keys
    montages = [{m: h for m, h in headers.items() if place[h.keys] == index} for index in range(len(shared))]
    return sorted(montages, key=len, reverse=True) or [{}]

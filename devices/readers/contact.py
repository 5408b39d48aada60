"""What a device says of its own contact. Where it has none, the signal is blanked."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...models.helpers.words import some
from ..channels import channel_key
from ..recording import Samples

Ratings = Mapping[str, NDArray[Any]]
"""By the name of its column or channel, a value for each sample."""
CMS = "CMS in range"
_EMOTIV = r"cq[ .]?(?!overall)(?:cms|drl|(\w+))"
_NO_CONTACT: dict[str, Callable[[NDArray[Any]], NDArray[np.bool_]]] = {
    r"hsi ?(\w+)": lambda fit: fit >= 3,  # a Muse: 1 is good, 2 fair and 4 bad
    rf"head ?band ?on|touching ?forehead|validation ?indicator|{CMS}": lambda is_on: is_on == 0,
    _EMOTIV: lambda quality: quality < 0.5,  # from 0 for none to 4
    r"poor ?signal.*": lambda noise: noise >= 200,  # a NeuroSky off the head
}
"""A name that holds an electrode's is of that alone."""


def _pattern(name: str) -> re.Match[str] | None:
    plain = name.replace("_", " ").strip()
    return next(filter(None, (re.fullmatch(pattern, plain, re.I) for pattern in _NO_CONTACT)), None)


def is_rating(name: str) -> bool:
    return _pattern(name) is not None


def without_contact(ratings: Ratings, channels: Sequence[str], count: int) -> NDArray[np.bool_]:
    """By sample and channel. Some programs write an Emotiv's columns and never fill them."""
    found = [(match, values) for name, values in ratings.items() if (match := _pattern(name))]
    is_filled = any((values >= 0.5).any() for match, values in found if match.re.pattern == _EMOTIV)
    is_off, keys = np.zeros((count, len(channels)), bool), [channel_key(name) for name in channels]
    for match, values in found:
        if is_filled or match.re.pattern != _EMOTIV:
            own = [not match.lastindex or key == channel_key(match[1]) for key in keys]
            is_off[:, own] |= _NO_CONTACT[match.re.pattern](values)[:, None]
    return is_off


def blanked(samples: Samples, ratings: Ratings, channels: Sequence[str], notes: list[str]) -> Samples:
    if not ratings or not (is_off := without_contact(ratings, channels, len(samples))).any():
        return samples
    shares = (f"{name} {share:.1%}" for name, share in zip(channels, is_off.mean(axis=0), strict=True) if share)
    notes.append(f"The device reports no contact for some of the time ({some(shares)}), and that has no focus.")
    return np.where(is_off, np.nan, samples)

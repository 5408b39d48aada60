"""The few places on the head that are followed from day to day. Each pools the electrodes of one region and side."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....devices.channels import channel_key, is_electrode
from ..decoders.coupling import known_mean
from ..spectra import Floats

_REGIONS = (
    (r"(fp|af|n)", "at the forehead"),
    (r"(fp|af|n|a?ff?)(?=[\dz])", "at the front of the head"),
    (r"(tp9|tp10|[am][12])$", "behind the ears"),
    (r"(t[56]$|tp|p|o|i|[am][12]$)", "at the back of the head"),
)
"""Front and back have a narrow name, which is used if it fits all of their electrodes, and a wide one."""
_MIDDLE, _ANYWHERE = "over the middle of the head", "over the head"


@dataclass(frozen=True)
class Sites:
    """``of_channel`` has the site of each channel, and ``regions`` the words for where each site is."""

    of_channel: tuple[int, ...]
    regions: tuple[str, ...]

    @classmethod
    def of(cls, channels: Sequence[str], named: bool) -> Sites:
        keys = [channel_key(name).split("-")[0] for name in channels]
        if not (named and all(map(is_electrode, keys))):
            return cls(tuple(at % 2 for at in range(len(keys))), (_ANYWHERE,) * min(2, len(keys)))
        regions = dict.fromkeys(keys, (1, _MIDDLE))
        for order, (narrow, wide) in ((0, _REGIONS[:2]), (2, _REGIONS[2:])):
            own = [key for key in keys if re.match(wide[0], key)]
            words = narrow[1] if all(re.match(narrow[0], key) for key in own) else wide[1]
            regions |= dict.fromkeys(own, (order, words))
        sides = [int(number[0]) % 2 if (number := re.search(r"\d+", key)) else 2 for key in keys]
        places = [(*regions[key], side) for key, side in zip(keys, sides, strict=True)]
        sites = sorted(set(places))
        return cls(tuple(map(sites.index, places)), tuple(words for _, words, _ in sites))

    @property
    def region_names(self) -> list[str]:
        return list(dict.fromkeys(self.regions))

    @property
    def shares_region(self) -> Floats:
        """(sites, sites): 1 where two lie in one region."""
        return np.equal.outer(self.regions, self.regions).astype(float)

    @property
    def region_weights(self) -> Floats:
        """(regions, sites): the mean of each region's sites."""
        within = np.equal.outer(self.region_names, self.regions)
        return np.asarray(within / within.sum(axis=1, keepdims=True))

    def pooled(self, levels: Floats) -> Floats:
        """From (..., channels, bands) to (..., sites, bands)."""
        return _means(levels, self.of_channel, range(len(self.regions)))

    def by_region(self, levels: Floats) -> Floats:
        """From (..., sites, bands) to (..., regions, bands)."""
        return _means(levels, self.regions, self.region_names)


def _means(levels: Floats, keys: Sequence[object], wanted: Sequence[object]) -> Floats:
    return np.stack([known_mean(levels[..., [key == one for key in keys], :], axis=-2) for one in wanted], axis=-2)

"""From spectra to focus to cells, a batch at a time. Live and offline work both go through here."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...models.cells import Cells, merge, quantize
from .calibration import Calibration
from .decoders.decoder import Decoded, Decoder, known_median
from .decoders.registry import decoder_class, trains_band
from .inhibits import ALPHA_FIT, Inhibits, withheld
from .screen.closed_eyes import falls_from_rest, rest_was_closed
from .settings import BRAIN, Settings
from .spectra import Fault, Floats, Spectra

_VALUES_PER_SORT = 4_000_000


def glides(settings: Settings) -> bool:
    """Whether cells wait for evidence to build, so that feedback has to run ahead of them."""
    return any(decoder_class(name).glides for name in settings.metric)


@dataclass(frozen=True, eq=False)
class Scored:
    """Of some windows: focus (a column per metric), the first metric's feature, and what kept each from `+`."""

    focus: Floats
    feature: Floats
    inhibited: NDArray[np.str_]
    evidence: dict[int, Floats]
    """By the column of each decoder that gives some."""
    falls: Floats
    """Of alpha and beta, from rest."""
    noisy: NDArray[np.bool_] | None = None
    """The channels that the first decoder left out of each window. It is not kept when they are joined."""

    @classmethod
    def joined(cls, parts: Sequence[Scored]) -> Scored:
        evidence = {at: np.concatenate([part.evidence[at] for part in parts]) for at in parts[0].evidence}
        focus, feature, inhibited, falls = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("focus", "feature", "inhibited", "falls")
        )
        return cls(focus, feature, inhibited, evidence, falls)


def decoders_for(settings: Settings, calibration: Calibration | None) -> list[Decoder]:
    fits = calibration.fits if calibration else {}
    return [decoder_class(name)(settings, fits.get(name)) for name in settings.metric]


def _needs_like_eyes(settings: Settings, calibration: Calibration) -> bool:
    """A band that is trained is no claim of focus, and a target may be the opening of the eyes itself."""
    found = calibration.separation_under(settings.metric)
    is_claim = settings.screen == BRAIN and settings.scale != "fixed" and not trains_band(settings.metric)
    return is_claim and not (found and "eyelids" in found.looks_like)


def _first_cause(causes: NDArray[np.str_], decoded: Sequence[Decoded]) -> NDArray[np.str_]:
    for one in decoded:
        causes = causes if one.withheld is None else np.where(causes == "", one.withheld, causes)
    return causes


class Scorer:
    """Focus per window, a column per metric."""

    def __init__(
        self,
        settings: Settings,
        calibration: Calibration | None,
        feedback_inhibits: Collection[str],
        feedback_hz: float,
    ) -> None:
        self._decoders, fits = decoders_for(settings, calibration), calibration.fits if calibration else {}
        sliding = settings.but(hop=1 / feedback_hz)
        self._glancers = [type(one)(sliding, one.fit) if one.glances_alone else one for one in self._decoders]
        self.inhibits = Inhibits(settings.inhibit, fits, settings)
        self._of_feedback = Inhibits(feedback_inhibits, fits, settings)
        self._alpha = fits.get(ALPHA_FIT) if calibration and _needs_like_eyes(settings, calibration) else None
        self._hop_s = settings.hop_s

    def feed(self, spectra: Spectra) -> Scored:
        """Of spectra that `Inhibits.screened` has seen."""
        decoded = [decoder.decode(spectra) for decoder in self._decoders]
        inhibited = _first_cause(self.inhibits.exceeded(spectra), decoded)
        evidence = {at: one.evidence for at, one in enumerate(decoded) if one.evidence is not None}
        focus = withheld(np.column_stack([one.focus for one in decoded]), inhibited)
        return Scored(
            focus, decoded[0].feature, inhibited, evidence, falls_from_rest(spectra, self._alpha), decoded[0].noisy
        )

    def glance(self, spectra: Spectra) -> tuple[Floats, NDArray[np.uint8], NDArray[np.str_]]:
        """For feedback: focus, each channel's fault, and what withholds reward."""
        spectra = self.inhibits.unswamped(spectra, remember=False)
        seen, faults = [decoder.glance(spectra) for decoder in self._glancers], spectra.faults
        decoded = [one if isinstance(one, Decoded) else Decoded(one, one) for one in seen]
        for noisy in (one.noisy for one in decoded if one.noisy is not None):
            faults = np.where(noisy & spectra.usable, Fault.AMPLITUDE, faults).astype(np.uint8)
        causes = _first_cause(self._of_feedback.causes(spectra), decoded)
        return np.column_stack([one.focus for one in decoded]), faults, causes

    def doubt(self, whole: Scored) -> str | None:
        own = (self._decoders[at].doubt(evidence) for at, evidence in whole.evidence.items())
        return rest_was_closed(whole.falls, self._hop_s) or next(filter(None, own), None)

    def nudged(self, whole: Scored) -> list[Floats]:
        """As `Decoder.nudged`, for all of them."""
        nudged = dict[int, Floats]()
        for at, evidence in whole.evidence.items():
            for side, other in enumerate(self._decoders[at].nudged(evidence)):
                nudged.setdefault(side, whole.focus.copy())[:, at] = other
        return [withheld(focus, whole.inhibited) for focus in nudged.values()]


class Pooler:
    """A running median over ``smooth``, then the median of each ``block``. Neither looks ahead."""

    def __init__(self, settings: Settings, width: int) -> None:
        self._span, self._block = settings.windows_in(settings.smooth), settings.windows_in(settings.block)
        self._recent = np.full((self._span - 1, width), np.nan)
        self._open = np.zeros((0, width))

    def smoothed(self, focus: Floats, remember: bool = True) -> Floats:
        """A window without focus stays without."""
        if self._span == 1:
            return focus
        joined = np.concatenate([self._recent, focus])
        spans = np.lib.stride_tricks.sliding_window_view(joined, self._span, axis=0)
        step = max(1, _VALUES_PER_SORT // self._span)
        medians = np.concatenate([known_median(spans[at : at + step]) for at in range(0, len(spans), step)])
        if remember:
            self._recent = joined[len(focus) :]
        return np.where(np.isnan(focus), np.nan, medians)

    def feed(self, focus: Floats) -> Floats:
        """The focus of each cell that these windows complete."""
        joined = np.concatenate([self._open, self.smoothed(focus)])
        whole = len(joined) // self._block * self._block
        self._open = joined[whole:]
        return joined if self._block == 1 else self._pooled(joined[:whole].reshape(-1, self._block, joined.shape[1]))

    def whole(self, focus: Floats) -> Floats:
        """`feed`, then `finish`."""
        return np.concatenate([self.feed(focus), self.finish()]) if len(focus) else focus

    def finish(self) -> Floats:
        """A last block counts if it is at least half long."""
        return self._pooled(self._open[None]) if 2 * len(self._open) >= self._block else self._open[:0]

    def _pooled(self, blocks: Floats) -> Floats:
        """A block with focus in under half of its windows has none."""
        enough = 2 * (~np.isnan(blocks)).sum(axis=1) >= blocks.shape[1]
        return np.where(enough, known_median(blocks.swapaxes(1, 2)), np.nan)


def cells_of(focus: Floats) -> Cells:
    """Quantize each metric's column, and merge them through the lattice."""
    cells = quantize(focus[:, 0])
    for column in focus.T[1:]:
        cells = merge(cells, quantize(column))
    return cells

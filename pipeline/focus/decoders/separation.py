"""How well a person's rest and target can be told apart, and by what."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ....devices.channels import channel_key
from ....models.helpers.errors import NeurobisimError
from ..spectra import Floats
from .axis import Axis
from .coupling import BANDS, KINDS, known_mean
from .decoder import Fit
from .held_out import FOLDS, STRETCH_S, HeldOut

LEAST, CLEAR = 0.4, 1.0
"""Below the first score the states do not separate, and below the second they do so weakly."""
LEAST_ON_BLOCKS = 0.45
"""Blocks that were left out whole must reach this, and be in the right order all times but one."""
LEAST_ON_DAYS, CLEAR_ON_DAYS = 1.0, 3.0
"""The same for whole sessions of days that were left out. At the second, fourteen in fifteen are told apart."""
LEAST_MEAN_INFORMATION = 1 / 3
"""With less, evidence builds too slowly for a change to show."""
_SHOWN_CARRIERS = 4
_FOREHEAD = frozenset(map(channel_key, ("Fp1", "Fp2", "Fpz", "AF3", "AF4", "AF7", "AF8")))
_NEAR_EYES = _FOREHEAD | frozenset(map(channel_key, ("F7", "F8")))
_LEAST_RISE = 0.4
"""Of log power: a half more."""
_HINTS = {
    "blinks": "Part of it looks like blinks or eye movement: slow power differs at the forehead.",
    "eyelids": "It looks like eyes closed against eyes open: alpha differs several times over.",
    "muscle": "Part of it looks like muscle: power differs most above 30 Hz. Keep the jaw and brow loose in both.",
}


@dataclass(frozen=True)
class Separation:
    """What a calibration on two states found. Print it for the same in words.

    Attributes
    ----------
    score : float
        The distance between the states in standard deviations of a window (d'), on parts that were not learned from.
    accuracy : float
        The share of those parts' 5 s stretches that were nearer their own state. Guessing gives 0.5.
    carriers : list of dict
        What tells the states apart, largest first: a ``channel``, ``band`` and ``kind`` (power or coupling), its
        ``share`` of the whole, and whether it ``rises`` in the target.
    looks_like : list of str
        Any of ``blinks``, ``eyelids`` and ``muscle``. They are hints from the spectrum, and no diagnosis.
    alternations : int
        How many times rest and the target took turns. From 2, whole blocks were left out.
    in_order : bool
        Whether the target lay beyond rest in all trials on such blocks, or all but one.
    failed_check : bool
        Whether the calibration, though sound, did not tell this sitting's rest from its task.
    sessions, days : int
        If it is from many days, how many. Each day was left out in turn, and ``score`` and ``accuracy`` are of its
        whole sessions.
    """

    score: float
    accuracy: float
    carriers: list[dict[str, Any]]
    looks_like: list[str]
    alternations: int = 1
    in_order: bool = True
    failed_check: bool = False
    sessions: int = 0
    days: int = 0

    @classmethod
    def of(cls, trial: HeldOut, axis: Axis, channels: Sequence[str], slow: Floats) -> Separation:
        """``slow`` has each channel's change in the log of delta and of theta."""
        if not np.nan_to_num(axis.step).any():
            raise NeurobisimError(
                "the baseline and the target are the same signal, or no channel is usable in both. Give a recording "
                "of each state, and see `neurobisim inspect` for the channels."
            )
        carriers, signs = _carriers(axis, channels), _resemblances(axis, channels)
        if any(_is_of_eyes(one, *slow[channels.index(one["channel"])]) for one in carriers):
            signs = list(dict.fromkeys(["blinks", *signs]))
        return cls(trial.score, trial.accuracy, carriers, signs, trial.alternations, trial.in_order)

    @classmethod
    def from_fit(cls, fit: Fit) -> Separation:
        import msgspec

        found = msgspec.convert(fit["separation"], cls)
        carriers = [{key: one[key] for key in ("channel", "band", "kind", "share", "rises")} for one in found.carriers]
        return replace(found, carriers=carriers, looks_like=[name for name in _HINTS if name in found.looks_like])

    @property
    def _needed(self) -> float:
        return LEAST_ON_DAYS if self.days else LEAST if self.alternations < 2 else LEAST_ON_BLOCKS

    @property
    def _good(self) -> float:
        return CLEAR_ON_DAYS if self.days else CLEAR

    @property
    def separates(self) -> bool:
        return self.in_order and self.score >= self._needed and not self.failed_check

    @property
    def confirmed(self) -> bool:
        """Whether they separate in a way that drift cannot explain."""
        return self.separates and max(self.alternations, self.days) >= FOLDS

    @property
    def is_clear(self) -> bool:
        return self.separates and self.score >= self._good

    @property
    def finding(self) -> str:
        how = "separate well" if self.is_clear else "separate weakly" if self.separates else "do not separate"
        unseen = "that were not learned from" if self.alternations < 2 else "of blocks that were left out"
        figures = f"d' = {self.score:.2f}, where {self._needed:g} is needed and {self._good:g} is good"
        told = f"{self.accuracy:.0%} of the {STRETCH_S:g} s stretches {unseen} were told apart ({figures})."
        if self.failed_check:
            return (
                "The calibration does not fit this sitting: it did not tell the opening task from rest. It may be "
                "another person's, or the headset may sit differently."
            )
        if self.days:
            told = f"{self.accuracy:.0%} of {self.sessions} sessions were told apart ({figures})."
            return f"Rest and the target {how} across {self.days} days, each left out in turn: {told}"
        if not self.in_order:
            return f"Rest and the target {how}: what tells them apart in some blocks does not in the others."
        return f"Rest and the target {how} in the recordings that were calibrated on: {told}"

    @property
    def plain_finding(self) -> str:
        """For the wearer, without figures."""
        if self.failed_check or not self.separates:
            return self.finding if self.failed_check else "The headset could not tell the task from rest."
        return f"The headset tells the task from rest {'clearly' if self.is_clear else 'only faintly'}."

    @property
    def standing(self) -> str:
        """Whether drift is ruled out and, if not, how to do that."""
        if self.days:
            return f"It is unconfirmed: that takes {FOLDS} days." * (self.separates and not self.confirmed)
        if self.confirmed:
            return f"It is confirmed over {self.alternations} alternations."
        return (
            f"It is unconfirmed: with {'one block' if self.alternations < 2 else 'two blocks'} of each, drift can pass "
            f"for a change of state. To confirm it, alternate rest and the target {FOLDS} times, for 20 s each, as "
            "`live --person` does."
        ) * self.separates

    @property
    def remedy(self) -> str:
        """What to try, or nothing if they separate well."""
        if self.failed_check:
            return "Check the name, refit the headset, and count as fast as you can."
        if self.is_clear:
            return ""
        if self.days:
            return "More days of each make it surer, and so do two states that differ more."
        return (
            "Calibrate again with a harder task (count down in 17s), a minute or more of each state, and every "
            "electrode in good contact. Eyes closed against eyes open shows whether the headset picks up EEG."
        )

    @property
    def plain_remedy(self) -> str:
        """What the wearer can do within a guided session."""
        again = "See that each electrode sits well, let go in the rests, and count as fast as you can."
        return self.remedy if self.failed_check or self.is_clear else again

    @property
    def hints(self) -> list[str]:
        return [_HINTS[name] for name in self.looks_like]

    def __str__(self) -> str:
        what = "{band} {channel}" if self.days else "{channel} {band} {kind}"
        carried = "; ".join(
            f"{what.format(**one)} {'up' if one['rises'] else 'down'} ({one['share']:.0%})" for one in self.carriers
        )
        hints = self.hints or ["It does not look like eyes or muscle."]
        details = [f"What carries it: {carried}.", *hints] if self.separates else []
        return "\n".join(filter(None, [self.finding, self.standing, *details, self.remedy]))

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"separates": self.separates, "confirmed": self.confirmed}


def unfit_to_judge(axis: Fit, information: Floats) -> str | None:
    """Why a session whose windows hold these shares of an axis cannot be judged by it. It follows its name."""
    separation = Separation.from_fit(axis)
    if not separation.separates:
        return f"cannot be judged by this calibration. {separation.finding} {separation.remedy}"
    if known_mean(information, axis=0) < LEAST_MEAN_INFORMATION:
        return (
            "lacks most of the channels that tell rest from the target. `neurobisim inspect` shows which fail: "
            "mend them, or calibrate again with --channels set to the others."
        )
    return None


def far_from_both(seconds: float) -> str:
    return (
        f"is far from both its rest and the target for {seconds:.0f} s, so its levels mean nothing. Give it "
        "a rest from the same sitting as its baseline, and check the electrodes and whose calibration this is."
    )


def _carriers(axis: Axis, channels: Sequence[str]) -> list[dict[str, Any]]:
    shares, found = np.maximum(axis.shares, 0), []
    for index in np.argsort(-shares, kind="stable")[: min(_SHOWN_CARRIERS, np.count_nonzero(shares))]:
        kind, channel, band = np.unravel_index(index, (len(KINDS), len(channels), len(BANDS)))
        is_rising = bool(axis.step[index] > 0) == (KINDS[kind] == "power")  # log(1 - r^2) falls as coupling rises
        what = {"channel": channels[channel], "band": list(BANDS)[band], "kind": KINDS[kind]}
        found.append(what | {"share": round(float(shares[index] / shares.sum()), 3), "rises": is_rising})
    return found


def _is_of_eyes(carrier: dict[str, Any], delta: float, theta: float) -> bool:
    """The brain's own theta comes and goes without delta. That of the eyes is the skirt of a larger change there."""
    is_near = carrier["band"] == "theta" and channel_key(carrier["channel"]) in _NEAR_EYES
    return bool(is_near and delta * np.sign(theta) > abs(theta) / 2)


def _standing_out(change: Floats, beside: Floats) -> Floats:
    """The part of a band's change that the bands beside it do not share."""
    return np.asarray(np.minimum(np.sign(change) * (change - beside), np.abs(change)))


def _resemblances(axis: Axis, channels: Sequence[str]) -> list[str]:
    """From the size of each band's change in log power, whichever state has more."""
    power = np.nan_to_num(axis.step.reshape(len(KINDS), len(channels), len(BANDS))[0])
    theta, low_alpha, high_alpha, low_beta, _, gamma = power.T
    in_front = np.array([channel_key(name) in _FOREHEAD for name in channels])
    slow = _standing_out(theta, (low_alpha + low_beta) / 2)
    elsewhere = slow[~in_front].mean() if not in_front.all() else 0.0
    alpha = _standing_out(np.array([low_alpha, high_alpha]), (theta + low_beta) / 2)
    fast = _standing_out(gamma, (theta + low_alpha + high_alpha) / 3)
    blinks = slow[in_front].mean() - max(elsewhere, 0) if in_front.any() else 0.0
    return signs_of_artifacts(blinks, alpha.max(), fast.max())


def signs_of_artifacts(slow: float, alpha: float, fast: float) -> list[str]:
    """From how far each stands out, in logs of power: slow waves at the forehead, alpha, and gamma."""
    signs = {"blinks": slow > _LEAST_RISE, "eyelids": alpha > math.log(3), "muscle": fast > 2 * _LEAST_RISE}
    return [name for name, shows in signs.items() if shows]

"""A calibration from the sessions of many days: a person's usual, or the line from their rest to their target."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import repeat

from ....models.helpers.errors import NeurobisimError
from ....models.helpers.progress import note
from ....models.helpers.words import plural
from ...focus.calibration import Calibration
from ...focus.days.profile import Profile, dates_of, day_numbers
from ...focus.days.target_line import FEWEST_DAYS_EACH, learn_line
from ...focus.days.usual_range import FEWEST_DAYS, FEWEST_SESSIONS, learn_usual, sessions_missing
from ...focus.needs import MAX_BASELINE_S
from ...focus.settings import Settings
from ...inputs.channels import Header, columns_of, common_channels, require_one_kind
from ...inputs.defaults import ACROSS_DAYS, OF_USUAL
from .state_signal import StateSignal

_UNDATED_DAYS = 5
"""So many recordings without a date are taken to be from as many days. Fewer may be the blocks of one sitting."""


def calibration_from(
    rests: Sequence[Profile], targets: Sequence[Profile], settings: Settings, names: Sequence[str] = ()
) -> Calibration:
    """Without targets it is the usual. The channels that all have are used, unless the settings choose."""
    headers = [
        Header(name, one.channels, one.named, has_signal=one.has_signal)
        for one, name in zip((*rests, *targets), names or repeat("a session"), strict=False)
    ]
    require_one_kind(headers)
    shared = settings.but(channels=settings.channels or common_channels(headers)[0])
    channels = [headers[0].channels[column] for column in columns_of(headers[0], shared)]
    alike = [
        one.on(columns_of(header, shared, channels)) for one, header in zip((*rests, *targets), headers, strict=True)
    ]
    if odd := next((at for at, one in enumerate(alike) if len(one.channels) != len(channels)), None):
        raise NeurobisimError(
            f"{headers[odd].name} has {plural(len(alike[odd].channels), 'channel')}, and {headers[0].name} "
            f"{len(channels)}. Calibrate on the sessions of one headset."
        )
    rests, targets = alike[: len(rests)], alike[len(rests) :]
    taught = {"taught": sorted({one.mark for one in alike})}
    fits = (
        {ACROSS_DAYS: {"axis": learn_line(rests, targets) | taught}}
        if targets
        else {OF_USUAL: learn_usual(rests) | taught}
    )
    first, seconds = rests[0], round(sum(one.seconds for one in rests), 3)
    return Calibration(
        first.channels,
        first.named,
        settings.window,
        settings.band,
        seconds,
        fits,
        settings.rereference,
        first.has_signal,
    )


def have_days_for_a_line(rests: Sequence[Profile], targets: Sequence[Profile]) -> bool:
    if dates_of(rests) and dates_of(targets):
        return all(len(set(day_numbers(own))) >= FEWEST_DAYS_EACH for own in (rests, targets))
    is_long = max(sum(one.seconds for one in own) for own in (rests, targets)) > MAX_BASELINE_S
    return min(len(rests), len(targets)) >= (FEWEST_DAYS_EACH if is_long else _UNDATED_DAYS)


@dataclass
class Gathering:
    """The profiles of recordings that are read one at a time, so that any number fit in memory."""

    settings: Settings
    rests: list[Profile] = field(default_factory=list)
    targets: list[Profile] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    _names: dict[int, str] = field(default_factory=dict)

    def add(self, signal: StateSignal, is_target: bool) -> None:
        if profile := signal.profile(self.settings):
            (self.targets if is_target else self.rests).append(profile)
            self._names[id(profile)] = signal.recording.name
        else:
            self.left_out.append(signal.recording.name)

    @property
    def is_long(self) -> bool:
        """Whether a state lasts longer than one sitting's calibration uses."""
        return max(sum(one.seconds for one in own) for own in (self.rests, self.targets)) > MAX_BASELINE_S

    def calibration(self, has_target: bool) -> Calibration | None:
        """None if they are the blocks of a sitting or two. Raises if they are whole sessions, but too few."""
        rests, targets = self.rests, self.targets
        if rests and (
            targets and have_days_for_a_line(rests, targets) if has_target else not sessions_missing(day_numbers(rests))
        ):
            if not all(dates_of(own) for own in (rests, targets) if own):
                note("Not every recording has a date of its own, so each is taken to be from another day.")
            return calibration_from(rests, targets, self.settings, [self._names[id(one)] for one in rests + targets])
        days = [len(set(day_numbers(own))) for own in (rests, targets)]
        if self.is_long and has_target and targets and max(days) > 1:
            raise NeurobisimError(
                f"the rest is from {plural(days[0], 'day')} and the target from {plural(days[1], 'day')}. To learn how "
                f"days differ takes {FEWEST_DAYS_EACH} or more of each. Add sessions, or give those of one day only."
            )
        if self.is_long and not has_target and len(rests) > 1:
            raise NeurobisimError(
                f"these are {len(rests)} sessions from {plural(days[0], 'day')}. A usual range takes {FEWEST_SESSIONS} "
                f"from {FEWEST_DAYS} days or more, so add {plural(sessions_missing(day_numbers(rests)), 'more day')}. "
                "For a sitting's rest, give only that."
            )
        if not has_target and dates_of(rests) and days[0] > 1:
            note(
                f"These are pooled as one rest, though they are from {days[0]} days. With "
                f"{plural(sessions_missing(day_numbers(rests)), 'more day')}, they would give a usual range."
            )
        return None

"""Channel names: which are EEG, and which mean the same electrode."""

from __future__ import annotations

import re
from collections.abc import Iterable

_NOT_EEG = re.compile(
    r"(?<![a-z])(ecg|ekg|[hvlr]?eog[hvlr]?|emg|aux|acc|accel|accelerometer|gyro|gyroscope|mag|ppg|pleth|pulse|"
    r"resp|gsr|eda|temp|temperature|spo|sao|status|trig|trigger|triggers|sti|stim|markers?|events?|labels?|"
    r"annotations?|battery|counter|index|unnamed|samples?|packet|package|time|timestamps?|photic|analog|digital|"
    r"other|misc|impedance|quality|cq|hsi|delta|theta|alpha|beta|gamma|epoch|trial|subject|id|class|condition)"
    r"(?![a-z])"
)
_ELECTRODE = re.compile(
    r"(fp|af|f|ft|fc|c|t|tp|cp|p|po|o|i|n|a|m|[aft]?f[cfpt]|[ct][cpt]p?|[cpt]?p[po]|oi)(\d{1,2}h?|z)"
)
_NUMBERED = re.compile(r"(eeg|exg|ch|chan|channel|e|electrode|exg channel|eeg channel)?[ _-]*\d+")


def channel_key(name: str) -> str:
    """The form in which names are matched: no case, no ``EEG`` prefix, no ``-Ref`` suffix or padding dots."""
    key = re.sub(r"^(eeg|raw)[ ._:-]+", "", name.strip().casefold())
    return re.sub(r"-(ref|le)$", "", key).rstrip(".")


def is_electrode(name: str) -> bool:
    """Whether a name is a scalp position, or a difference from one."""
    return bool(_ELECTRODE.fullmatch(channel_key(name).split("-")[0]))


def is_numbered(name: str) -> bool:
    return bool(_NUMBERED.fullmatch(channel_key(name)))


def is_other_signal(name: str) -> bool:
    """Whether a name says that its channel is not EEG."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    return bool(_NOT_EEG.search(words) or _NOT_EEG.search(name.casefold()))


def numbered_names(count: int) -> tuple[str, ...]:
    return tuple(f"EXG{index}" for index in range(count))


def distinct_names(names: Iterable[str]) -> tuple[str, ...]:
    """The names, with a number added to any that would match an earlier one."""
    found: dict[str, str] = {}
    for name in names:
        candidate, copy = name, 1
        while channel_key(candidate) in found:
            copy += 1
            candidate = f"{name}-{copy}"
        found[channel_key(candidate)] = candidate
    return tuple(found.values())

"""Channel names: which are EEG, and which mean the same electrode."""

from __future__ import annotations

import re
from collections.abc import Iterable

MUSE_ELECTRODES = ("TP9", "AF7", "AF8", "TP10")

_WORDS = (
    r"ecg|ekg|[hvlr]?eog[hvlr]?|emg|aux|acc|accel|accelerometer|gyro|gyroscope|mag|ppg|pleth|pulse|"
    r"resp|gsr|eda|temp|temperature|spo|sao|status|trig|trigger|triggers|sti|stim|markers?|events?|labels?|"
    r"annotations?|battery|counter|index|unnamed|samples?|packet|package|time|timestamps?|photic|analog|digital|"
    r"other|misc|impedance|quality|cq|hsi|delta|theta|alpha|beta|gamma|epoch|trial|subject|id|class|condition|"
    r"(?:acc|accel|gyro?|mag)[xyz]|gyr|mot|motion|eq|interpolated|sync|rssi|seq|sequence|duration|"
    r"attention|meditation|focus|calm|scores?|probability|poor|strength|pow|power|"
    r"snore|chin|thorax|thor|chest|abdomen|abdo?|airflow|flow|position|legs?|loc|roc|heart|hr|bpm|bvp|"
    r"(?:emg|ecg|ekg|eog)[a-z]+|meg|meggrad|megmag|megplanar|refmag|refgrad|m[lrz][cfopt](?=\d\d)"
)
_ELECTRODE = re.compile(
    r"(fp|af|f|ft|fc|c|t|tp|cp|p|po|o|i|n|a|m|[aft]?f[cfpt]|[ct][cpt]p?|[cpt]?p[po]|oi)(\d{1,2}h?|z)"
)
_PAIR = re.compile(rf"(?![am]z)(?:{_ELECTRODE.pattern}){{1,2}}|cb[12]")
_FILLER = re.compile(r"eeg|raw|value|ref|le|avg?|car|ch|chan|channel|electrode|(?:ch|chan|channel|eeg)?\d+")
_NUMBERED = re.compile(r"(eeg|exg|ch|chan|channel|e|electrode|exg channel|eeg channel)?[ _-]*\d+")


def channel_key(name: str) -> str:
    """The form in which names are matched: no case, no ``EEG`` prefix, no ``-Ref`` suffix or padding dots."""
    key = re.sub(r"^(eeg|raw)[ ._:-]+", "", name.strip().casefold())
    return re.sub(r"-(ref|le)$", "", key).rstrip(".")


def is_electrode(name: str) -> bool:
    """Whether a name is a scalp position, or a difference from one."""
    return bool(_ELECTRODE.fullmatch(channel_key(name).split("-")[0]))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def holds_electrode(name: str) -> bool:
    return any(map(_PAIR.fullmatch, _words(name)))


def names_electrode(name: str) -> bool:
    """As `is_electrode`, but also for such forms as ``C3M2``, ``Ch1-Fp1`` and ``EEG F3:A2``."""
    is_plain = all(_PAIR.fullmatch(word) or _FILLER.fullmatch(word) for word in _words(name))
    return is_electrode(name) or (is_plain and holds_electrode(name))


def is_numbered(name: str) -> bool:
    return bool(_NUMBERED.fullmatch(channel_key(name)))


def is_other_signal(name: str) -> bool:
    """Whether a name says that its channel is not EEG."""
    forms = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold(), name.casefold()
    return any(re.search(rf"(?<![a-z])({_WORDS})(?![a-z])", form) for form in forms)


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

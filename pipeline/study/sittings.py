"""Tell from their paths which files are of one sitting."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

_WORD = re.compile(r"([^\W\d_]+)(?:[-_ ]?(\d+))?|(\d+)")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


_COUNTED = ("run", "trial", "block", "part")
_OF_TIME = re.compile(r"\w*day|ses|sess|session|sitting|visit|week|run|trial|block|part|pre|post|eeg|raw|task|\w")


def words_of(text: str, without: frozenset[str] = frozenset()) -> list[str]:
    """A number stays with the word before it, as in `ses-2`, unless that is left out."""
    found = _WORD.findall(_HUMP.sub(" ", text).casefold())
    return [own for word, number, bare in found if (own := ("" if word in without else word) + number + bare)]


def _letters_of(text: str) -> list[str]:
    return [word for word, _, _ in _WORD.findall(_HUMP.sub(" ", text).casefold()) if word]


@lru_cache(maxsize=1 << 14)
def _marks(path: str, pattern_words: frozenset[str] = frozenset()) -> Counter[str]:
    """Of an absolute path: the words of its name, and each of its folders.

    Each word of the pattern stands for the shortest that begins so: `r` for that of `rita_r`, and not for Rita.
    """
    own = _letters_of(path)
    without = frozenset(
        min((one for one in own if one.startswith(word)), key=len, default="") for word in pattern_words
    )
    folders = (f"{name}/" for name in Path(path).parent.parts if words_of(name, without))
    return Counter([*folders, *words_of(Path(path).stem, without)])


def _lacking(session: str, candidate: str, pattern_words: frozenset[str]) -> Counter[str]:
    """The candidate's marks that the session does not have. `rest-2` fits `task-2`."""
    own, theirs = _marks(session), _marks(candidate, pattern_words)
    numbers = Counter(found[0] for word in (own - theirs).elements() if (found := re.search(r"\d+$", word)))
    return theirs - own - numbers


def of_the_sitting(session: str, candidates: Sequence[str], sessions: Sequence[str], pattern: str) -> str | None:
    """The candidate whose path agrees best with the session's. None if two do, or if it is another session's own."""
    by_path, session = {os.path.abspath(path): path for path in candidates}, os.path.abspath(session)
    if session in by_path:
        return by_path[session]
    words = frozenset(_letters_of(pattern))
    lacking = {path: _lacking(session, path, words) for path in by_path}
    ranks = {path: (own.total(), -(_marks(path, words) - own).total()) for path, own in lacking.items()}
    best = min(ranks, key=ranks.__getitem__)
    if list(ranks.values()).count(ranks[best]) > 1:
        return None
    others = (path for path in map(os.path.abspath, sessions if lacking[best] else ()) if path not in by_path)
    for theirs in (_lacking(path, best, words) for path in others):
        if not theirs or not all(map(str.isdecimal, lacking[best] - theirs)):
            return None
    return by_path[best]


def has_words_of(name: str, pattern: str) -> bool:
    """Whether a word of the name begins with each of the pattern's: `resting` has `rest`, and `forrest` has not."""
    return all(any(own.startswith(word) for own in words_of(name)) for word in words_of(pattern))


def are_repeats(first: str, second: str, pattern: str) -> bool:
    """Whether two files of one folder differ only in a count of what the pattern names, as `rest1` and `rest2` do."""
    counted = "|".join(map(re.escape, [*(word.rstrip("0123456789") for word in words_of(pattern)), *_COUNTED]))

    def uncounted(path: str) -> list[str]:
        return [re.sub(rf"^((?:{counted})[^\W\d]*)\d\d?$", r"\1", word) for word in words_of(Path(path).stem)]

    return Path(first).parent == Path(second).parent and uncounted(first) == uncounted(second)


def task_in_name(path: str, subject: str) -> str:
    """The words of a file's name that say neither whose it is nor when."""
    stem = re.sub(r"(?i)sub-[^\W_]+|ses-[^\W_]+", "", Path(path).stem)
    stem = re.sub(r"(?i)(?<![^\W_])(\d)[-_ ]?back", r" \1back ", stem)
    words = re.findall(r"\dback|[^\W\d_]+", _HUMP.sub(" ", stem).casefold())
    own = set(re.findall(r"[^\W\d_]+", subject.casefold()))
    return " ".join(word for word in words if word not in own and not _OF_TIME.fullmatch(word))

"""Times, counts and lists, as they are written for people."""

from __future__ import annotations

from collections.abc import Iterable


def clock(seconds: float) -> str:
    """As 0:42 or 1:02:03, with hundredths only where they are needed."""
    whole, hundredths = divmod(round(seconds * 100), 100)
    minutes, second = divmod(whole, 60)
    head = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{head}:{second:02}" + (f".{hundredths:02}".rstrip("0") if hundredths else "")


def plural(count: int, word: str, many: str = "") -> str:
    return f"{count:,} {word if count == 1 else many or word + 's'}"


def some(items: Iterable[str], shown: int = 8, joint: str = ", ") -> str:
    """The first few, and how many more there are."""
    found = list(items)
    text = joint.join(found[:shown])
    return f"{text} and {len(found) - shown:,} more" if len(found) > shown else text


def split_outside_brackets(text: str, mark: str) -> list[str]:
    parts, depth = [""], 0
    for letter in text:
        depth += (letter == "(") - (letter == ")")
        if letter == mark and depth <= 0:
            parts.append("")
        else:
            parts[-1] += letter
    return [part.strip() for part in parts]


def is_shown(letter: str) -> bool:
    """Whether it is part of text. Joiners and tags have no shape, but Persian, Indic scripts and emoji need them."""
    return letter.isprintable() or letter in "\u200c\u200d" or "\U000e0020" <= letter <= "\U000e007f"


def printable(text: str) -> str:
    """Text from a file, with nothing in it that a terminal would obey."""
    return "".join(letter if is_shown(letter) else ascii(letter)[1:-1] for letter in text)

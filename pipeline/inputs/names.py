"""A person's name as a key."""

from __future__ import annotations

import re
import unicodedata

from ...models.helpers.errors import NeurobisimError

_MOST_LETTERS, _MOST_BYTES = 60, 200
_IN_NAMES = " .'-_\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"


def person_key(name: object) -> str:
    """In any script. Letter case and the shape of an apostrophe do not matter."""
    given = unicodedata.normalize("NFC", str(name).strip())
    plain = given.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    is_name = re.match(r"\w", plain) and all(one in _IN_NAMES or unicodedata.category(one)[0] in "LMN" for one in plain)
    if not is_name or len(given) > _MOST_LETTERS or len(plain.encode()) > _MOST_BYTES:
        raise NeurobisimError(
            f"--person takes a name of up to {_MOST_LETTERS} letters, digits, spaces and . ' - _; not {name!r}."
        )
    return plain

"""Text that only an allocation's seed opens."""

from __future__ import annotations

import hashlib
import os

_SALT_BYTES, _TEXT_BYTES = 16, 288
"""All sealed texts are of one length, which has room for a file's name."""
_MARK = b"neurobisim:"


def _masked(data: bytes, salt: bytes, seed: int | str) -> bytes:
    """A pad from scrypt, which makes it slow to try seeds, and which a new salt never repeats."""
    pad = hashlib.scrypt(str(seed).encode(), salt=salt, n=1 << 13, r=8, p=1, dklen=_TEXT_BYTES)
    return bytes(one ^ other for one, other in zip(data, pad, strict=False))


def sealed(text: str, seed: int | str) -> str:
    salt = os.urandom(_SALT_BYTES)
    return (salt + _masked((_MARK + text.encode(errors="replace")).ljust(_TEXT_BYTES, b"\0"), salt, seed)).hex()


def opened(seal: str, seed: int | str) -> str | None:
    """None for another seed."""
    try:
        data = bytes.fromhex(seal)
    except ValueError:
        return None
    plain = _masked(data[_SALT_BYTES:], data[:_SALT_BYTES], seed)
    return plain.removeprefix(_MARK).rstrip(b"\0").decode(errors="replace") if plain.startswith(_MARK) else None

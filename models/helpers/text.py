"""Files as text, however they were saved."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from itertools import chain

from .errors import NeurobisimError
from .files import PathLike, byte_blocks, existing_file

MAX_LINE_BYTES = 1 << 20

_PADDING, _PADDED = b"\0\xff\x1a", (b"\0\0\0\0", b"\xff\xff", b"\x1a")
"""An SD card is erased to one of the first two, and DOS ends text with the third."""
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_ENCODINGS = ("ascii", "cp1252", *_UNICODE)


def unknown_binary(name: PathLike) -> NeurobisimError:
    return NeurobisimError(f"{name}: is binary data in no known format. See docs/formats.md for the list.")


def _encoding_of(raw: bytes, name: PathLike) -> str:
    import chardet

    if encoding := chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS)["encoding"]:
        return encoding
    raise unknown_binary(name)


def decode(raw: bytes, name: PathLike) -> str:
    return raw.decode(_encoding_of(raw, name), "replace")


def _utf8_blocks(path: PathLike, size: int) -> Iterator[bytes]:
    """ASCII is UTF-8 already, so a large table of numbers is passed on untouched."""
    blocks = (block.rstrip(_PADDING) if block.endswith(_PADDED) else block for block in byte_blocks(path, size))
    for block in blocks:
        if block.isascii() and b"\0" not in block:
            yield block
            continue
        block += next(blocks, b"")  # or its first letter beyond ASCII might be cut in two
        for text in codecs.iterdecode(chain([block], blocks), _encoding_of(block, path), "replace"):
            yield text.rstrip("\0").encode()


def text_blocks(path: PathLike, size: int = 4 << 20, max_line: int = MAX_LINE_BYTES) -> Iterator[bytes]:
    """A text file as blocks of whole lines in UTF-8, with LF or CRLF ends and no byte-order mark."""
    rest, mac_lines = b"", False
    for number, block in enumerate(_utf8_blocks(path, size)):
        if number == 0:
            mac_lines = b"\n" not in block[: 1 << 16].rstrip() and b"\r" in block
        if mac_lines:
            block = block.replace(b"\r", b"\n")
        end = block.rfind(b"\n") + 1
        if end:
            yield b"".join((rest, memoryview(block)[:end]))
        rest = block[end:] if end else rest + block
        if len(rest) > max_line:
            raise NeurobisimError(f"{path}: has a line over the limit of {max_line >> 20} MiB.")
    if rest:
        yield rest


def first_text(path: PathLike) -> str:
    """The start of a file as text, or nothing if it is not text."""
    try:
        return next(text_blocks(path, 1 << 16), b"").decode()
    except NeurobisimError:
        return ""


def read_text(path: PathLike, limit: int = 1 << 30) -> str:
    """A whole text file of at most ``limit`` bytes, with LF line ends."""
    too_large = NeurobisimError(f"{path}: larger than the limit of {limit >> 20:,} MiB for such a file.")
    if existing_file(path).stat().st_size > limit:
        raise too_large
    raw = bytearray()
    for block in text_blocks(path, max_line=limit):
        raw += block
        if len(raw) > limit:
            raise too_large
    return raw.decode().replace("\r\n", "\n")

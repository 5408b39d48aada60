"""The leaf that every layer may import: the error type, progress, and files in and out as text."""

from __future__ import annotations

import codecs
import importlib
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

VERSION = "0.1.0"

MAX_FILE_BYTES = 32 << 30
MAX_UNPACKED_BYTES = 16 << 30
MAX_PACKING_RATIO = 400
"""Recordings pack about 5 to 20 times, and a fully railed one about 100 times."""
MAX_LINE_BYTES = 1 << 20

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)

PathLike = str | os.PathLike[str]

PROGRESS_LOGGER = logging.getLogger("neurobisim.progress")
progress = PROGRESS_LOGGER.info
"""Say what long work is doing. Silent unless the caller listens to that logger."""


class NeurobisimError(Exception):
    """Input or options that cannot be used. The message names the file, the cause and the remedy."""


def one_of(what: str, value: Any, allowed: Any) -> Any:
    """Return ``value`` if it is in ``allowed``, else raise an error that lists the allowed values."""
    if value not in tuple(allowed):
        raise NeurobisimError(f"unknown {what} {value!r}. Choose from: {', '.join(map(str, allowed))}.")
    return value


def existing_file(path: PathLike) -> Path:
    """Return ``path`` if it is a regular, non-empty file within the size limit."""
    file = Path(path)
    if file.is_dir():
        raise NeurobisimError(f"{file}: is a folder. Name one file, or use `neurobisim group` on the folder.")
    if not file.exists():
        raise NeurobisimError(f"{file}: no such file. Check the path.")
    if not file.is_file():
        raise NeurobisimError(f"{file}: is a pipe or a device. Save its content to a file first.")
    size = file.stat().st_size
    if size == 0:
        raise NeurobisimError(f"{file}: the file is empty. Copy or record it again.")
    if size > MAX_FILE_BYTES:
        raise NeurobisimError(f"{file}: larger than the limit of {MAX_FILE_BYTES >> 30} GiB. Split it.")
    return file


@contextmanager
def _open_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a file for reading, looking through gzip or a zip archive of one file."""
    import gzip
    import zipfile
    import zlib

    file = existing_file(path)
    try:
        with ExitStack() as stack:
            stream: Any = stack.enter_context(file.open("rb"))
            magic = stream.peek(4)[:4]
            if magic[:2] == b"\x1f\x8b":
                stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
            elif magic in (b"PK\x03\x04", b"PK\x05\x06"):
                archive = stack.enter_context(zipfile.ZipFile(stream))
                stream = stack.enter_context(archive.open(_only_member(file, archive.infolist())))
            yield stream
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, NotImplementedError) as error:
        raise NeurobisimError(f"{file}: the archive is cut or damaged ({error}). Copy it again.") from error
    except OSError as error:
        raise NeurobisimError(f"{file}: cannot be read ({error.strerror or error}).") from error


def _only_member(file: Path, members: list[Any]) -> Any:
    if any(member.filename.startswith("xl/") for member in members):
        raise NeurobisimError(f"{file}: is an Excel workbook. Save the sheet as CSV.")
    files = [m for m in members if not m.is_dir() and not Path(m.filename).name.startswith(".")]
    tables = [m for m in files if m.filename.lower().endswith(".csv")]
    files = tables or files
    if len(files) != 1:
        raise NeurobisimError(f"{file}: the zip holds {len(files)} files, not one. Unpack it and name one.")
    if files[0].flag_bits & 1:
        raise NeurobisimError(f"{file}: the zip is encrypted. Unpack it first.")
    _check_unpacked_size(file, files[0].file_size, files[0].compress_size)
    return files[0]


def _check_unpacked_size(file: Path, size: int, packed: int) -> None:
    if size > min(MAX_UNPACKED_BYTES, max(64 << 20, MAX_PACKING_RATIO * packed)):
        raise NeurobisimError(
            f"{file}: unpacks to more than the limits of {MAX_UNPACKED_BYTES >> 30} GiB and "
            f"{MAX_PACKING_RATIO} times its packed size. Unpack it yourself."
        )


def byte_blocks(path: PathLike, size: int = 4 << 20) -> Iterator[bytes]:
    """A file's unpacked content. An archive that unpacks to more than any recording does is refused early."""
    with _open_bytes(path) as stream:
        total, packed = 0, getattr(stream, "fileobj", None)  # a zip states its size, and a gzip does not
        while block := stream.read(size):
            total += len(block)
            if packed:
                _check_unpacked_size(Path(path), total, packed.tell())
            yield block


def _wide_encoding(head: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    if len(head) >= 2 and (head[0] == 0) != (head[1] == 0):
        zeros = head[(head[0] != 0) : 200 : 2]
        if zeros.count(0) > 0.9 * len(zeros):
            return "utf-16-be" if head[0] == 0 else "utf-16-le"
    return None


def text_blocks(path: PathLike, size: int = 4 << 20, max_line: int = MAX_LINE_BYTES) -> Iterator[bytes]:
    """Yield a text file as blocks of whole lines: no byte-order mark, LF or CRLF ends, ASCII as single bytes.

    UTF-16 and UTF-32 become UTF-8. Other bytes pass unchanged, for `decode` to read where they matter.
    """
    decoder, rest, mac_lines = None, b"", False
    for number, block in enumerate(byte_blocks(path, size)):
        if number == 0 and (encoding := _wide_encoding(block)):
            decoder = codecs.getincrementaldecoder(encoding)("replace")
        if decoder:
            block = decoder.decode(block).encode()
        if number == 0:
            block = block.removeprefix(codecs.BOM_UTF8)
            _refuse_binary(Path(path), block[:4096])
            mac_lines = b"\n" not in block[: 1 << 16].rstrip() and b"\r" in block
        if mac_lines:
            block = block.replace(b"\r", b"\n")
        if block.endswith((b"\0", b"\x1a")):  # SD cards pad with NUL; DOS ends text with Ctrl-Z
            block = block.rstrip(b"\0\x1a")
        end = block.rfind(b"\n") + 1
        if end:
            yield b"".join((rest, memoryview(block)[:end]))
        rest = block[end:] if end else rest + block
        if len(rest) > max_line:
            raise NeurobisimError(f"{path}: has a line over the limit of {max_line >> 20} MiB.")
    if rest:
        yield rest


def _refuse_binary(file: Path, head: bytes) -> None:
    body = head.rstrip(b"\0\x1a")
    controls = len(body) - len(body.translate(None, bytes([*range(9), *range(14, 32)])))
    if (head and not body) or controls > len(body) // 50:
        raise NeurobisimError(f"{file}: is binary data in no known format. See docs/formats.md for the list.")


def decode(raw: bytes) -> str:
    """Text from bytes that are UTF-8 or, failing that, Windows-1252."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("cp1252", "replace")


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
    return decode(bytes(raw)).replace("\r\n", "\n")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path whose content replaces ``path`` only if the block succeeds."""
    target = Path(path)
    if target.is_char_device() or target.is_fifo():
        yield target
        return
    final = target.resolve()
    scratch = final.with_name(f".{os.urandom(4).hex()}-{final.name}")
    try:
        yield scratch
        scratch.replace(final)
    except OSError as error:
        raise NeurobisimError(f"{target}: cannot be written ({error.strerror or error}).") from error
    finally:
        if scratch.exists():
            scratch.unlink()


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text, leaving any earlier file whole if that fails."""
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode(errors="replace"))


def lazy_exports(package: str, homes: dict[str, str]) -> Callable[[str], Any]:
    """A module ``__getattr__`` that imports each public name from its home on first use."""

    def lookup(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(importlib.import_module(homes[name], package), name)

    return lookup

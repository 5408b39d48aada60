"""Files as bytes: read through archives and within limits, and replaced only when whole."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any

from .errors import NeurobisimError

MAX_FILE_BYTES = 32 << 30
MAX_UNPACKED_BYTES = 16 << 30
MAX_PACKING_RATIO = 400
"""Recordings pack about 5 to 20 times, and a fully railed one about 100 times."""
_GZIP, _ZIP = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06")

PathLike = str | os.PathLike[str]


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
    file = existing_file(path)
    try:
        with file.open("rb") as stream:
            is_packed = stream.peek(4).startswith((_GZIP, *_ZIP))
            with _unpacked(file, stream) if is_packed else nullcontext(stream) as content:
                yield content
    except OSError as error:
        raise NeurobisimError(f"{file}: cannot be read ({error.strerror or error}).") from error


@contextmanager
def _unpacked(file: Path, stream: Any) -> Iterator[Any]:
    import gzip
    import zipfile
    import zlib

    try:
        if stream.peek(2).startswith(_GZIP):
            with gzip.GzipFile(fileobj=stream) as content:
                yield content
        else:
            with zipfile.ZipFile(stream) as archive, archive.open(_only_member(file, archive.infolist())) as member:
                yield member
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, NotImplementedError) as error:
        raise NeurobisimError(f"{file}: the archive is cut or damaged ({error}). Copy it again.") from error


def _only_member(file: Path, members: list[Any]) -> Any:
    if any(member.filename.startswith("xl/") or member.filename == "content.xml" for member in members):
        raise NeurobisimError(f"{file}: is a spreadsheet of a kind that is not read here. Save the sheet as CSV.")
    files = [m for m in members if not m.is_dir() and not Path(m.filename).name.startswith(".")]
    tables = [m for m in files if m.filename.lower().endswith(".csv")]
    files = tables or files
    if len(files) != 1:
        raise NeurobisimError(f"{file}: the zip holds {len(files)} files, not one. Unpack it and name one.")
    if files[0].flag_bits & 1:
        raise NeurobisimError(f"{file}: the zip is encrypted. Unpack it first.")
    check_unpacked_size(file, files[0].file_size, files[0].compress_size)
    return files[0]


def is_workbook(path: PathLike) -> bool:
    """Whether a file is an .xlsx workbook, by its content. One that unpacks to too much is refused."""
    file = Path(path)
    with suppress(OSError), file.open("rb") if file.is_file() else nullcontext() as stream:
        if not stream or stream.read(2) != b"PK":
            return False
        import zipfile

        with suppress(zipfile.BadZipFile), zipfile.ZipFile(stream) as archive:
            if "xl/workbook.xml" in archive.namelist():
                check_unpacked_size(file, sum(one.file_size for one in archive.infolist()), file.stat().st_size)
                return True
    return False


def check_unpacked_size(file: Path, size: int, packed: int) -> None:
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
                check_unpacked_size(Path(path), total, packed.tell())
            yield block


@contextmanager
def replacing(path: PathLike, sweep: bool = True) -> Iterator[Path]:
    """Yield a scratch path whose content replaces ``path`` only if the block succeeds. It keeps its permissions."""
    target = Path(path)
    if target.is_char_device() or target.is_fifo():
        yield target
        return
    final = target.resolve()
    scratch = scratch_in(final.parent, final.name, sweep)
    try:
        yield scratch
        with suppress(OSError):
            scratch.chmod(final.stat().st_mode)
        scratch.replace(final)
    except OSError as error:
        raise NeurobisimError(f"{target}: cannot be written ({error.strerror or error}).") from error
    finally:
        if scratch.exists():
            scratch.unlink()


def scratch_in(folder: Path, name: str, sweep: bool = True) -> Path:
    """A hidden name that tells which process has it. With ``sweep``, what killed ones left there is removed."""
    import platform
    import zlib

    prefix = f".neurobisim-{zlib.crc32(platform.node().encode()):08x}-"
    for left in folder.glob(f"{prefix}*") if sweep else ():
        from psutil import pid_exists

        with suppress(OSError, ValueError, OverflowError):
            if not pid_exists(int(left.name.removeprefix(prefix).partition("-")[0])):
                remove(left)
    return folder / f"{prefix}{os.getpid()}-{os.urandom(3).hex()}-{name[-40:]}"


def private_folder(folder: Path) -> Path:
    """Make it, for this user alone. One that exists is closed to others, with all that it holds."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if os.name == "posix" and folder.stat().st_mode & 0o077:  # Windows has no such modes, and reports them all set
        for path in (*folder.rglob("*"), folder):
            with suppress(PermissionError, FileNotFoundError):  # it is another user's, or has just gone
                if not path.is_symlink():
                    path.chmod(path.stat().st_mode & 0o700)
    return folder


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text, leaving any earlier file whole if that fails."""
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode(errors="replace"))


def remove(path: Path) -> None:
    """A file, or a folder with all that it holds, if it is there."""
    import shutil

    with suppress(FileNotFoundError):
        (shutil.rmtree if path.is_dir() and not path.is_symlink() else os.unlink)(path)

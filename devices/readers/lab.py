"""The files that MNE opens: EDF, BDF, FIF, BrainVision, EEGLAB and more."""

from __future__ import annotations

import math
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import byte_blocks
from ..carried import rails_in
from ..recording import Recording
from .edf_header import EdfHeader, field_text
from .eeg import Choice
from .fif_tags import is_cut
from .file_types import BRAINVISION, by_content, by_name, main_file
from .options import ReadOptions
from .raw import from_raw
from .triggers import is_trigger

_HEADER_BYTES = 1 << 16


@contextmanager
def _as_mne_expects(file: Path) -> Iterator[Path]:
    """MNE goes by suffix and unpacks little, so a misnamed or packed file is read from a scratch copy."""
    file = main_file(file)
    kind = None if file.is_dir() else by_content(next(byte_blocks(file, 512), b""))
    if kind is None or kind.companions or (suffix := kind.suffixes[0]) == file.suffix:
        yield file
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, f"copy_raw{suffix}")
        with copy.open("wb") as out:
            out.writelines(byte_blocks(file))
        try:
            yield copy
        except NeurobisimError as error:
            raise NeurobisimError(str(error).replace(str(copy), str(file))) from error


def _open_raw(path: Path, header: EdfHeader | None, unread: list[str]) -> Any:
    """MNE would insist that the annotations of EDF are UTF-8, so they are taken as bytes and decoded here."""
    import mne

    if not header:
        return mne.io.read_raw(path)
    reader = mne.io.read_raw_bdf if path.suffix.lower() == ".bdf" else mne.io.read_raw_edf  # read_raw imports them all
    raw = reader(path, encoding="latin1", exclude=unread)
    raw.annotations.rename({text: field_text(text.encode("latin1"), path) for text in set(raw.annotations.description)})
    return raw


def _too_fast(header: EdfHeader, options: ReadOptions) -> dict[str, str]:
    """The other signals to whose rate MNE would raise the EEG, and why they are none."""
    choice = Choice(str(header.file), header.signals, options)
    rate = max((choice.signals[index].sfreq or 0 for index in choice.columns), default=math.inf)
    faster = [signal.name for signal in choice.signals if (signal.sfreq or 0) > rate]
    has_markers = any(is_trigger(name) or name.lower() == "status" for name in faster)
    return {} if has_markers else {name: choice.left_out.get(name, "") for name in faster}


def read(file: Path, options: ReadOptions) -> Recording:
    import mne

    with _as_mne_expects(file) as path, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        suffix, kind = path.suffix.lower(), by_name(path)
        header = EdfHeader.read(path) if suffix in (".edf", ".bdf") else None
        notes = header.check_length(options.allow_truncated) if header else []
        if header and not header.signals:
            raise NeurobisimError(
                f"{file}: holds only annotations, such as sleep stages. Give the file of the signals."
            )
        unread = _too_fast(header, options) if header else {}
        is_cut_fif = suffix == ".fif" and is_cut(path, options.allow_truncated)
        try:
            with mne.utils.use_log_level("error"):
                raw = _open_raw(path, header, list(unread))
                if is_cut_fif:
                    notes.append("The file is truncated.")
                    raw.crop(tmax=raw.times[-1] - raw.buffer_size_sec)
                recording = from_raw(raw, str(file), kind.name if kind else suffix[1:], options, header)
        except (NeurobisimError, MemoryError):
            raise
        except Exception as error:  # MNE's readers raise many types on damaged files
            cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:160]
            raise NeurobisimError(f"{file}: is damaged, truncated or not a {suffix} file ({cause}).") from error
        if (header or kind is BRAINVISION) and not recording.rails:
            recording = replace(recording, rails=rails_in(next(byte_blocks(path, _HEADER_BYTES)).decode("latin1")))
    return replace(recording, notes=(*notes, *recording.notes), left_out=recording.left_out | unread)

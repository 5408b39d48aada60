"""File readers, chosen by content. A new format is one file and one line in `FILE_TYPES` or here."""

from __future__ import annotations

import importlib
import re
from pathlib import Path
from types import ModuleType

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike, byte_blocks, is_workbook
from ..recording import Recording
from .events import events_beside, with_events
from .file_types import MATLAB, MNE, WORKBOOK, by_content, by_name, is_named_for_mne, parts_in
from .options import ReadOptions
from .scale import in_unit

TEXT_FORMATS = ("sd_card", "muse_player", "openbci", "muse", "brainflow_file", "scores", "named_table")
"""Modules with ``matches(table)`` and ``read(table, options)``, tried in order."""
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def read_recording(path: PathLike, options: ReadOptions | None = None) -> Recording:
    """Read a recording of any supported format, which is recognised by its content.

    Parameters
    ----------
    path : path
    options : ReadOptions
        What the file does not state itself.

    Returns
    -------
    Recording

    Examples
    --------
    >>> from neurobisim import data
    >>> from neurobisim.devices import read_recording
    >>> read_recording(data.folder / "cue-obeys.edf").channels
    ('Fp1', 'Fp2')
    """
    options = options or ReadOptions()
    recording = _dispatch(Path(path), options)
    if not recording.n_samples and recording.stored is None:  # a session may be only just begun
        raise NeurobisimError(f"{path}: holds no samples. The recording stopped before any data came.")
    return with_events(recording, options.events or (None if recording.markers else events_beside(Path(path))))


def _dispatch(file: Path, options: ReadOptions) -> Recording:
    def module(name: str) -> ModuleType:
        return importlib.import_module(name, __name__)

    if parts_in(file):
        return module(".gui_folder").read(file, options, _dispatch)
    if is_workbook(file):
        return module(WORKBOOK.reader).read(file, options)
    head = b"" if file.is_dir() and file.suffix == ".mff" else next(byte_blocks(file, 512), b"")
    if kind := by_content(head):
        if kind.name == "eeglab":
            module(".mat_size").check_mat_size(file)
        is_plain_matlab = kind.name == "eeglab" and by_name(file) is not kind
        return module(MATLAB.reader if is_plain_matlab else kind.reader).read(file, options)
    if by_name(file) is MATLAB and b"\0" in head:  # version 4 has no signature
        return module(MATLAB.reader).read(file, options)
    if head.startswith(_OLD_OFFICE):
        raise NeurobisimError(f"{file}: is an old Excel file, or a locked workbook. Save the sheet as .xlsx or CSV.")
    is_text = b"\n" in head and (b"\0" not in head or head[:2] in (b"\xff\xfe", b"\xfe\xff"))
    if is_named_for_mne(file) and not (is_text and re.search(rb"[\d.]+[,;\t] ?-?\d", head)):
        return module(MNE).read(file, options)
    from .table import Table

    table = Table.sniff(file)
    module(".unreadable").refuse_known_forms(table)
    reader = next(reader for reader in (module(f".{name}") for name in TEXT_FORMATS) if reader.matches(table))
    recording = reader.read(table, options)
    return recording if recording.format == "table" else in_unit(recording, options.unit)


__all__ = ["ReadOptions", "read_recording"]

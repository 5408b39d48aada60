"""A recording in a BIDS data set, whose sidecar files have a say."""

from __future__ import annotations

import warnings
from dataclasses import replace
from pathlib import Path

from ...models.helpers.files import PathLike
from ..recording import Recording
from . import read_recording
from .edf_header import EdfHeader
from .events import with_events
from .options import ReadOptions
from .raw import from_raw


def read_bids(path: PathLike, root: PathLike, options: ReadOptions) -> Recording:
    import mne_bids

    alone = read_recording(path, options)  # the plain reader is the one that notices damage
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        where = mne_bids.get_bids_path_from_fname(Path(path), check=False).update(root=root)
        header = EdfHeader.read(Path(path)) if alone.format in ("edf", "bdf") else None
        raw = mne_bids.read_raw_bids(where, verbose="error")
        return with_events(
            replace(from_raw(raw, str(path), "bids", options, header), rails=alone.rails), options.events
        )

"""Add a recording to a BIDS data set, as BrainVision files. The set changes only once all of them are whole."""

from __future__ import annotations

import json
import re
import shutil
import tempfile
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike, scratch_in
from ..carried import AS_FORMULAS, BRAINVISION_TYPE, LOST, rails_text, wrapped
from ..channels import distinct_names
from ..recording import Recording
from .guard import check_outputs

_OF_THE_SET = ("dataset_description.json", "participants.tsv", "participants.json")
_OF_A_RECORDING = ("eeg", "events", "channels")


def write_bids(
    recording: Recording,
    root: PathLike,
    labels: dict[str, str | None],
    durations: Sequence[float],
    reads: Iterable[Any],
    overwrite: bool,
) -> Path:
    """``labels`` has the subject, the task and the session. ``durations`` are the markers'. Returns the header."""
    import mne_bids

    for option, label in labels.items():
        if label is not None and not re.fullmatch(r"[A-Za-z0-9]+", label):
            raise NeurobisimError(f"BIDS allows only letters and digits in --{option}, not {label!r}.")
    root = Path(root)
    where = mne_bids.BIDSPath(**labels, datatype="eeg", root=root)
    if root.exists() and not root.is_dir():
        raise NeurobisimError(f"{root}: is a file. With --subject, give a folder.")
    earlier = [file for part in _OF_A_RECORDING for file in where.directory.glob(f"{where.basename}_{part}.*")]
    if earlier and not overwrite:
        raise NeurobisimError(f"{where.basename}: is already in {root}. Use other labels, or pass --overwrite.")
    shared = [file for name in _OF_THE_SET for file in root.glob(name)] + list(where.directory.parent.glob("*_scans.*"))
    check_outputs({file.name: file for file in earlier}, reads, overwrite)
    try:
        root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=scratch_in(root, "").name, dir=root) as scratch:
            new = Path(scratch, "new")
            for file in shared:
                _placed(file, root, new).write_bytes(file.read_bytes())
            header = _write(recording, where.copy().update(root=new), durations)
            if any(root.glob("README*")):
                (new / "README").unlink(missing_ok=True)
            with tempfile.TemporaryDirectory(prefix="replaced-", dir=root) as old:  # no sweep may take these
                _swap_in(new, root, earlier, Path(old))
    except (OSError, ValueError, RuntimeError) as error:
        raise NeurobisimError(f"{root}: the export failed ({error}). The data set is as it was.") from error
    return root / header.relative_to(new)


def _placed(file: Path, root: Path, other: Path) -> Path:
    """Its place under another root, with the folders made."""
    place = other / file.relative_to(root)
    place.parent.mkdir(parents=True, exist_ok=True)
    return place


def _write(recording: Recording, where: Any, durations: Sequence[float]) -> Path:
    import mne_bids

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        channels = distinct_names(AS_FORMULAS.sub(r"EEG \g<0>", name) for name in recording.channels)
        raw = replace(recording, channels=channels).to_mne(durations)
        raw.annotations.rename({text: wrapped(text, AS_FORMULAS) for text in set(raw.annotations.description)})
        written = mne_bids.write_raw_bids(
            raw, where, format="BrainVision", allow_preload=True, overwrite=True, verbose="error"
        )
    header = Path(written.fpath)
    _name_the_markers(header.with_suffix(".vmrk"), recording)
    if rails := rails_text(recording.rails):
        header.write_text(header.read_text("utf-8").replace("\n", f"\n; {rails}\n", 1), "utf-8")
    sidecar = header.with_suffix(".json")
    facts = json.loads(sidecar.read_text("utf-8")) | {"Manufacturer": "n/a"}  # mne-bids names the format's maker
    facts |= {"ManufacturersModelName": recording.device} if recording.device else {}
    sidecar.write_text(json.dumps(facts, indent=4) + "\n", "utf-8")
    return header


def _name_the_markers(file: Path, recording: Recording) -> None:
    """mne-bids writes only numbers there, and the header may be read without the table that explains them."""
    lines = [line for line in file.read_text("utf-8").splitlines() if not line.startswith("Mk")]
    lines.append("Mk1=New Segment,,1,1,0" + (f",{recording.began:%Y%m%d%H%M%S%f}" if recording.began else ""))
    for number, (start, length, text) in enumerate(recording.annotations(), 2):
        kind, name = "Bad Interval" if text == LOST else BRAINVISION_TYPE, text.replace(",", r"\1")
        position, size = round(start * recording.sfreq) + 1, max(1, round(length * recording.sfreq))
        lines.append(f"Mk{number}={kind},{name},{position},{size},0")
    file.write_text("\n".join(lines) + "\n", "utf-8")


def _swap_in(new: Path, root: Path, earlier: Sequence[Path], old: Path) -> None:
    """Renames within one folder tree, which are undone if one fails."""
    moves = {file: _placed(file, new, root) for file in sorted(new.rglob("*")) if file.is_file()}
    moves = {file: to for file, to in moves.items() if not to.exists() or not _is_same_text(file, to)}
    check_outputs({str(file): file for file in moves.values()}, overwrite=True)
    stale = [file for file in earlier if not (new / file.relative_to(root)).exists()]
    done: list[tuple[Path, Path]] = []
    try:
        for file in (*stale, *filter(Path.exists, moves.values())):
            done.append((file, file.replace(_placed(file, root, old))))
        for file, to in moves.items():
            done.append((file, file.replace(to)))
    except BaseException:
        for source, moved in reversed(done):
            shutil.move(moved, source)
        raise


def _is_same_text(a: Path, b: Path) -> bool:
    return a.suffix != ".eeg" and a.read_bytes() == b.read_bytes()

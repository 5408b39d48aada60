"""`export`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from ...devices.readers import ReadOptions, read_recording
from ...devices.recording import Recording
from ...devices.store.guard import check_outputs
from ...models.budget import Budget, limits_as_errors
from ...models.helpers.errors import NeurobisimError
from ...models.helpers.files import PathLike
from ...models.helpers.phases import END_SUFFIX, phase_ends
from ..cells.export_losses import losses
from ..cells.systems import Source, encode_inputs, save_lts
from ..inputs.channels import Header, columns_of
from ..inputs.cropping import cues_of, positions, repeats, span_in
from ..inputs.loading import load_eeg
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import ExportOptions
from ..inputs.options.presets import EXACT
from ..inputs.options.settings import DEFAULTS
from ..inputs.options.signatures import takes
from ..inputs.unused import about_the_unit, no_effect, unused_by, unused_in_reading
from .encoding import Encoding

_CELL_SUFFIXES = (".trits", ".aut", ".dot")


@takes(ExportOptions)
def export(source: Source, output: PathLike, **options: Unpack[ExportOptions]) -> list[str]:
    """Write a session or a recording in another format.

    Parameters
    ----------
    source : any input of `compare`
    output : path
        A `.fif`, `.edf`, `.bdf`, `.csv`, `.trits`, `.aut` or `.dot` file; or, with ``subject``, a BIDS folder.

    Returns
    -------
    list of str
        Notes of anything that the format could not keep. The export is read back to find them.

    Examples
    --------
    >>> from neurobisim.pipeline import export, simulate
    >>> export(simulate("low:5"), "session.fif")
    []
    """
    from ...devices.store.export import WRITERS, write_recording

    suffix = Path(output).suffix.lower()
    chosen = Options("export", options, ExportOptions, None if suffix == ".trits" else EXACT)
    is_bids, notes = chosen["subject"] is not None, []
    if not is_bids:
        if suffix not in (*WRITERS, *_CELL_SUFFIXES):
            formats = ", ".join((*WRITERS, *_CELL_SUFFIXES))
            raise NeurobisimError(f"{output}: name a file ending in {formats}; or give --subject for a BIDS folder.")
        check_outputs({"export": output}, (source, *chosen.reads), chosen["overwrite"])
        notes = no_effect(chosen, ("session", "task"), "only --subject writes BIDS")
        if suffix in _CELL_SUFFIXES:
            return notes + _export_cells(source, output, chosen)
    whole = load_eeg(source, chosen.reading, with_pauses=chosen["crop"] is None)
    recording = _part(whole, chosen)
    notes += unused_by("export", chosen, ("channels", "crop")) + unused_in_reading(whole, chosen)
    notes += about_the_unit(whole) + repeats(cues_of(whole), crop=chosen["crop"])
    if is_bids:
        readers = _export_bids(recording, source, output, chosen)
    else:
        notes += write_recording(recording, output)
        readers = [lambda: read_recording(output)] if Path(output).is_file() else []
    return notes + losses(replace(recording, stored=whole.stored), readers)


def _export_cells(source: Source, output: PathLike, options: Options) -> list[str]:
    (side,), notes = encode_inputs([source], options, Budget(), ["input"])
    with limits_as_errors():
        if Path(output).suffix.lower() == ".trits":
            Encoding.of(side.session, options).save(output, options["overwrite"])
        else:
            save_lts(side.lts(), output)
    session = side.encoding
    return [*notes, *session.recipe.notes, *session.doubts()] if session else notes


def _export_bids(
    recording: Recording, source: Source, root: PathLike, options: Options
) -> list[Callable[[], Recording]]:
    """Returns the two ways to read it back: with its sidecars, and alone."""
    from ...devices.readers.bids import read_bids
    from ...devices.store.bids import write_bids

    cues, end_s = cues_of(recording), recording.duration
    durations = [
        0.0 if name.casefold().endswith(END_SUFFIX) else max(0.0, min(end or end_s, end_s) - time)
        for (time, name), end in zip(cues, phase_ends(cues), strict=True)
    ]
    labels = {name: options[name] for name in ("subject", "task", "session")}
    header = write_bids(recording, root, labels, durations, (source, *options.reads), options["overwrite"])
    return [lambda: read_bids(header, root, ReadOptions()), lambda: read_recording(header)]


def _part(recording: Recording, options: Options) -> Recording:
    """The span and the channels that were asked for."""
    columns = columns_of(Header.of(recording), DEFAULTS.but(**options.settings))
    return recording.part(*positions(recording, span_in(recording, options["crop"])), columns)

"""What MNE passes over in EDF and BDF files: a cut file, each signal's own unit and rate, and EDF+D's real time."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import edfio
import numpy as np
from numpy.typing import NDArray

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.text import decode
from ..recording import Gaps, no_gaps
from .described import Described

_ANNOTATION = re.compile(rb"([-+]\d{1,12}(?:\.\d*)?)(?:\x15(\d{1,12}(?:\.\d*)?))?\x14([^\0]*)")
_SAMPLES_AT, _SAMPLES_WIDTH = 216, 8
"""For each signal, where the header counts its samples. edfio hides that for annotations."""


@lru_cache(maxsize=256)
def field_text(raw: bytes, file: Path) -> str:
    """A unit or an annotation. Blanks keep one with control bytes, or one like ARROW1, from passing for binary data."""
    return decode(b" " + re.sub(rb"[\0-\x1f]", b" ", raw), file).strip()


@dataclass(frozen=True)
class EdfHeader:
    """``records`` is the number that the header claims, and ``signal_bytes`` has each signal's part of one."""

    file: Path
    edf: edfio.Edf
    records: int
    signal_bytes: list[int]
    of_annotations: list[int]
    date: str

    @classmethod
    def read(cls, file: Path) -> EdfHeader:
        try:
            with file.open("rb") as stream, warnings.catch_warnings(action="ignore"):  # that no record follows
                fixed = stream.read(256).replace(b"\0", b" ")
                count = int(fixed[252:256])
                table = stream.read(256 * max(count, 0)).replace(b"\0", b" ")
                edf = edfio.read_edf(fixed + table, header_encoding="latin1")
            counts = np.frombuffer(table, f"S{_SAMPLES_WIDTH}", count, _SAMPLES_AT * count).astype(int)
            if counts.min() < 0 or len(table) < 256 * count:
                raise ValueError("no signals")
            sizes, records = (counts * (3 if fixed[0] == 0xFF else 2)).tolist(), int(fixed[236:244])
        except (ValueError, ArithmeticError, UnboundLocalError) as error:
            raise NeurobisimError(f"{file}: its header is truncated or damaged. Copy it again.") from error
        labels = np.frombuffer(table, "S16", count)
        of_annotations = [index for index, label in enumerate(labels) if label[1:].strip() == b"DF Annotations"]
        return cls(file, edf, records, sizes, of_annotations, fixed[168:176].decode("latin1"))

    @property
    def size(self) -> int:
        return 256 * (len(self.signal_bytes) + 1)

    @property
    def signals(self) -> list[Described]:
        def unit(signal: edfio.EdfSignal) -> str:
            raw = signal.physical_dimension.strip().encode("latin1")
            return field_text(raw.replace(b"\x83\xca", b"u"), self.file)  # a Japanese micro sign

        own = (signal for signal in self.edf.signals if signal.label != "BDF Annotations")
        return [Described(signal.label.strip(), "", unit(signal), signal.sampling_frequency) for signal in own]

    def check_length(self, allow_truncated: bool) -> list[str]:
        held = (self.file.stat().st_size - self.size) / sum(self.signal_bytes)
        if held < 1:
            raise NeurobisimError(f"{self.file}: is truncated: it has a header but no whole record of samples.")
        if held >= self.records:
            return []
        cause = f"the header says {self.records:,} records but the file holds {held:,.2f}"
        if not allow_truncated:
            raise NeurobisimError(
                f"{self.file}: is truncated or damaged: {cause}. Copy it again, or pass --allow-truncated."
            )
        return [f"The file is truncated: {cause}."]

    def wide_values(self, label: str) -> NDArray[np.int32] | None:
        """The 24 bits of each sample of a BDF file's signal, if it has one of this name."""
        with self.file.open("rb") as stream:
            head = stream.read(self.size)
        labels = [
            name.strip().lower().decode("latin1") for name in np.frombuffer(head, "S16", len(self.signal_bytes), 256)
        ]
        if head[0] != 0xFF or label not in labels:
            return None
        at, width = labels.index(label), sum(self.signal_bytes)
        records = np.memmap(
            self.file, np.uint8, "r", self.size, ((self.file.stat().st_size - self.size) // width, width)
        )
        own = records[:, sum(self.signal_bytes[:at]) :][:, : self.signal_bytes[at]]
        return np.asarray(own.reshape(-1, 3) @ np.array([1, 1 << 8, 1 << 16], np.int32))

    def _lists(self, records: int) -> Iterator[list[tuple[bytes, bytes, bytes]]]:
        """For each record, its onsets, durations and texts. The first onset is that of the record itself."""
        places = [(sum(self.signal_bytes[:index]), self.signal_bytes[index]) for index in self.of_annotations]
        with self.file.open("rb") as stream:
            for record in range(records):
                found = []
                for offset, size in places:
                    stream.seek(self.size + record * sum(self.signal_bytes) + offset)
                    found += _ANNOTATION.findall(stream.read(size))
                if not found:
                    raise NeurobisimError(f"{self.file}: record {record} of this EDF+D file has no onset.")
                yield found

    def pauses(self, sfreq: float, n_samples: int) -> tuple[Gaps, list[dict[str, Any]]]:
        """The gaps of a discontinuous file, and its annotations, whose onsets count the gaps too."""
        per_record = round(self.edf.data_record_duration * sfreq)
        if not (self.edf.reserved[3:5] == "+D" and self.of_annotations and per_record):
            return no_gaps(), []
        records = list(self._lists(n_samples // per_record))
        starts = [float(record[0][0]) for record in records]
        lost = np.round(np.diff(starts) * sfreq).astype(np.int64) - per_record
        annotations = [
            {"onset": float(onset) - starts[0], "duration": float(duration or 0), "description": text, "ch_names": only}
            for record in records
            for onset, duration, texts in record
            for text, *only in (field_text(part, self.file).split("@@") for part in texts.split(b"\x14") if part)
        ]
        return np.stack([(np.flatnonzero(lost > 0) + 1) * per_record, lost[lost > 0]], axis=1), annotations

"""Two implementations over a set of recordings: can one replace the other, and what is gained?"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from ...models.budget import Budget
from ...models.helpers.words import printable
from ..answers.preservation import preservation
from ..inputs.loading import load
from ..inputs.options.chosen import Options
from ..inputs.processing import Processing, cause_of, output_of, raw_for
from .costs import measured

if TYPE_CHECKING:
    import polars as pl

_BY_WEIGHT = {"does-not-refine": 1, "error": 2, "unknown": 3, "refines": 0}
"""The exit code of each outcome. The first that occurs stands for all, as one broken recording answers the question."""
_FIGURES = ("share", "least_margin", "old_seconds", "new_seconds", "speed_up", "old_peak_bytes", "new_peak_bytes")


@dataclass(frozen=True)
class Trial:
    recording: str
    verdict: str
    reason: str
    share: float | None = None
    least_margin: float | None = None
    old_seconds: float | None = None
    new_seconds: float | None = None
    speed_up: float | None = None
    old_peak_bytes: int | None = None
    new_peak_bytes: int | None = None
    details: tuple[str, ...] = ()


def trial(name: str, source: Any, old: Processing, new: Processing, options: Options) -> Trial:
    """Whatever goes wrong is its outcome."""
    stage, outputs, costs = "", [], []
    try:
        found = load(source, options.reading, Budget(), name)
        for role, function in (("old", old), ("new", new)):
            stage = f"The {role} implementation failed: "
            raw, returned, cost = measured(function, partial(raw_for, source, found))
            outputs.append(output_of(returned, raw, found, f"the {role} output", options.reading))
            costs.append(cost)
        stage = ""
        result = preservation(outputs[0], outputs[1], options)
        share, least = (result.damage.get(key) for key in ("share", "least_margin"))
        details = (*result.details(), *(f"  {warning}" for warning in result.warnings))
    except (Exception, SystemExit) as error:
        return Trial(name, "error", stage + cause_of(error))
    times = (costs[0].seconds, costs[1].seconds, costs[0].seconds / max(costs[1].seconds, 1e-9))
    return Trial(
        name, result.verdict, result.reason, share, least, *times, costs[0].peak_bytes, costs[1].peak_bytes, details
    )


@dataclass(frozen=True, repr=False)
class Switch:
    """What `switch` returns. It is true only if the new implementation refines the old on every recording.

    Printing it gives the table.

    Attributes
    ----------
    trials : list
        For each ``recording``: its ``verdict`` (or ``error``) and ``reason``, the ``share`` of broken cells, the
        ``least_margin``, ``old_seconds``, ``new_seconds``, ``speed_up``, ``old_peak_bytes`` and ``new_peak_bytes``.
    """

    trials: list[Trial]

    def __bool__(self) -> bool:
        return self.verdict == "refines"

    def __repr__(self) -> str:
        return "\n".join([f"{self.verdict}: {self.reason}", "", *self.lines()])

    @property
    def verdict(self) -> str:
        return next(word for word in _BY_WEIGHT if any(one.verdict == word for one in self.trials))

    @property
    def exit_code(self) -> int:
        return _BY_WEIGHT[self.verdict]

    def _totals(self, figure: str, join: Any) -> tuple[float, float] | None:
        run = [one for one in self.trials if one.verdict != "error"]
        old, new = ([getattr(one, f"{role}_{figure}") for one in run] for role in ("old", "new"))
        return (join(old), join(new)) if run else None

    @property
    def speed_up(self) -> float | None:
        """The old time over the new, in total over the recordings on which both ran."""
        return times[0] / max(times[1], 1e-9) if (times := self._totals("seconds", sum)) else None

    @property
    def reason(self) -> str:
        kept = sum(one.verdict == "refines" for one in self.trials)
        words = f"The new implementation keeps the focus on {kept} of {len(self.trials)} recordings."
        if self.speed_up and (peaks := self._totals("peak_bytes", max)):
            words += f" It is {self.speed_up:.3g} times as fast, and peaks at {_mb(peaks[1])} against {_mb(peaks[0])}."
        return words

    def lines(self) -> list[str]:
        rows = [["recording", "verdict", "broken", "old time", "new time", "speed-up", "old peak", "new peak"]]
        rows += [[printable(one.recording), one.verdict, *_cells(one)] for one in self.trials]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join((str.ljust if at < 2 else str.rjust)(cell, widths[at]) for at, cell in enumerate(row)).rstrip()
            for row in rows
        ]
        for one in self.trials:
            if one.verdict != "refines" or one.details:
                lines += [
                    "",
                    printable(f"{one.recording}: {one.reason.removeprefix(f'{one.recording}: ')}"),
                    *one.details,
                ]
        return lines

    def table(self) -> pl.DataFrame:
        """A Polars table with a row per recording."""
        import polars as pl

        schema = dict.fromkeys(("recording", "verdict", "reason"), pl.String)
        numbers = {name: pl.Int64 if name.endswith("bytes") else pl.Float64 for name in _FIGURES}
        return pl.DataFrame(list(map(asdict, self.trials)), schema=schema | numbers)

    def to_json(self) -> dict[str, Any]:
        recordings = [asdict(one) | {"details": [line.strip() for line in one.details]} for one in self.trials]
        return {"verdict": self.verdict, "reason": self.reason, "speed_up": self.speed_up, "recordings": recordings}


def _mb(size: float) -> str:
    return f"{size / 1e6:,.1f} MB"


def _cells(one: Trial) -> Iterator[str]:
    yield "" if one.share is None else f"{one.share:.1%}"
    yield from ("" if time is None else f"{1000 * time:,.1f} ms" for time in (one.old_seconds, one.new_seconds))
    yield "" if one.speed_up is None else f"{one.speed_up:.2f}x"
    yield from ("" if size is None else _mb(size) for size in (one.old_peak_bytes, one.new_peak_bytes))

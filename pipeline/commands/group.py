"""`group`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, Unpack, overload

from ...devices.store.guard import check_outputs
from ...models.helpers.errors import one_of
from ...models.helpers.files import PathLike
from ...models.relations.decide import BISIMULATIONS
from ..cells.table import check_table_name
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import GroupOptions
from ..inputs.options.signatures import takes
from ..study.discovery import discover
from ..study.grouping import Grouping
from ..study.members import Member
from ..study.runner import Progress
from ..study.sorting import files_read, sort_sessions
from ..study.tables import BESIDE, file_beside, write_tables
from .dry_run import DryRun, dry_run

Paths = PathLike | Iterable[PathLike]


@overload
def group(inputs: Paths, *, progress: Progress | None = None, **options: Unpack[GroupOptions]) -> Grouping: ...


@overload
def group(
    inputs: Paths, *, protocol: PathLike, progress: Progress | None = None, **options: Unpack[GroupOptions]
) -> DryRun: ...


@takes(GroupOptions)
def group(
    inputs: Paths,
    *,
    protocol: PathLike | None = None,
    progress: Progress | None = None,
    **options: Unpack[GroupOptions],
) -> Grouping | DryRun:
    """Sort many sessions into classes of equal behaviour. A file that cannot be used is listed and stops nothing.

    Parameters
    ----------
    inputs : path or paths
        Files, folders, or a BIDS data set.
    protocol : path
        Sort nothing, and tell what this protocol's feedback would have been on each recording, as a `DryRun`.
    progress : callable
        Called with the number of files done and the number in all.

    Returns
    -------
    Grouping

    Examples
    --------
    >>> from neurobisim.pipeline import export, group, simulate
    >>> for name, course in {"a": "low:5", "b": "high:5", "c": "low:5"}.items():
    ...     _ = export(simulate(course), f"{name}.edf")
    >>> group(".", cache=False).classes
    [['a.edf', 'c.edf'], ['b.edf']]
    """
    chosen = Options("group", options, GroupOptions)
    one_of("equivalence to group by", chosen["equivalence"], BISIMULATIONS)
    csv, report = chosen["csv"], chosen["report"]
    given: list[Any] = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    if protocol:
        return dry_run(given, protocol, options, progress or (lambda done, total: None))
    entries = discover(given, chosen["subject_pattern"])
    check_table_name(table := chosen["table"])
    if csv or report or table:
        tables = {"table of classes": csv, "table": table}
        tables |= {f"table of {kind}": file_beside(table, kind) for kind in BESIDE if table}
        check_outputs({"report": report, **tables}, (*given, *chosen.reads, *files_read(entries, chosen)))
    members = [Member(entry.path, entry.subject) for entry in entries]
    grouping = sort_sessions(entries, members, chosen, progress or (lambda done, total: None))
    if csv:
        grouping.save_csv(csv)
    if table:
        write_tables(members, table)
    if report:
        grouping.save_report(report)
    return grouping

"""`trits`."""

from __future__ import annotations

from dataclasses import replace
from typing import Unpack

from ...devices.store.guard import check_outputs
from ...models.budget import Budget
from ..answers.encoding import Encoding
from ..cells.systems import Source, encode_inputs
from ..cells.table import check_table_name, write_table
from ..inputs.options.chosen import Options
from ..inputs.options.keywords import TritsOptions
from ..inputs.options.signatures import takes
from ..inputs.unused import no_effect


@takes(TritsOptions)
def trits(source: Source, **options: Unpack[TritsOptions]) -> Encoding:
    """Turn a session into cells, with the focus score behind each.

    Parameters
    ----------
    source : any input of `compare` but a system

    Returns
    -------
    Encoding

    Examples
    --------
    >>> from neurobisim.pipeline import simulate, trits
    >>> trits(simulate("low:3,high:2")).trits
    '---++'
    """
    chosen = Options("trits", options, TritsOptions)
    if table := chosen["table"]:
        check_table_name(table)
        check_outputs({"table": table}, (source, *chosen.reads))
    (side,), notes = encode_inputs([source], chosen, Budget(), ["input"])
    session = Encoding.of(side.session, chosen)
    if table:
        write_table(session.table(chosen["unblind"]), table)
    if not (session.recording and session.recording.shown and session.recording.shown.blinded):
        notes += no_effect(chosen, ["unblind"], "it is of no double-blind study")
    return replace(session, notes=(*notes, *session.notes))

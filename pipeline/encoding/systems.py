"""From the inputs of a command to the systems that it works on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...devices.recording import Recording
from ...models.aut import write_aut
from ...models.budget import Budget
from ...models.cells import Cells
from ...models.files import PathLike, write_text
from ...models.labels import changed_as_at_first
from ...models.lts import LTS
from ...models.terms import Process
from ..config.options import Options
from ..config.values import SignalLike
from ..inputs.loading import Input, colours_of, load_all
from .encoded import Encoding
from .offline import encode
from .recipe import EncodingPlan, plan_all

Source = PathLike | SignalLike | Recording | Encoding | LTS | Process
"""An input: a path (recording, saved session, `.trits`, `.aut`), a Raw, Epochs, an array, or one of our own types."""


@dataclass(frozen=True, eq=False)
class EncodedInput:
    """An input with its plan, and its cells unless it is already a system."""

    input: Input
    plan: EncodingPlan
    encoding: Encoding | None
    colours: Cells | None = None
    rename: dict[str, str] = field(default_factory=dict)
    hide: tuple[str, ...] = ()
    system: LTS | None = None
    """In place of the model's."""

    @classmethod
    def make(cls, found: Input, plan: EncodingPlan, budget: Budget, **labels: Any) -> EncodedInput:
        return cls(found, plan, None if isinstance(found.content, LTS) else encode(found, plan, budget), **labels)

    def lts(self, model: str | None = None) -> LTS:
        content = self.system or self.input.content
        lts = content if isinstance(content, LTS) else self.session.lts(model)
        if self.input.is_first:
            lts = lts.with_labels([changed_as_at_first(name, self.rename, self.hide) for name in lts.labels])
        else:
            lts = lts.relabelled(self.rename, self.hide)
        return lts if self.colours is None else lts.coloured(self.colours)

    @property
    def session(self) -> Encoding:
        """The cells. Raises if the input is a system."""
        return self.encoding or encode(self.input, self.plan, Budget())


def save_lts(lts: LTS, path: PathLike) -> None:
    """As Graphviz source for a `.dot` name, and as `.aut` for any other."""
    if Path(path).suffix.lower() == ".dot":
        write_text(path, lts.to_dot())
    else:
        write_aut(lts, path)


def encode_inputs(
    values: Sequence[Source | Input], options: Options, budget: Budget, names: Sequence[str] = "AB"
) -> tuple[list[EncodedInput], list[str]]:
    """Read and encode one or two inputs under common settings. Also returns notes of what was done."""
    inputs = load_all(values, names[: len(values)], options.reading, budget)
    plans, notes = plan_all(inputs, options, budget)
    sides = []
    for index, (found, plan) in enumerate(zip(inputs, plans, strict=True)):
        given = options.for_side("colours", index)
        colours = None if given is None else colours_of(given)
        sides.append(EncodedInput.make(found, plan, budget, colours=colours, rename=options.rename, hide=options.hide))
    return sides, notes

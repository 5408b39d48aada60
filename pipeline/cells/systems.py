"""From the inputs of a command to the systems that it works on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from ...devices.recording import Recording
from ...models.aut import write_aut
from ...models.budget import Budget
from ...models.cells import Cells
from ...models.helpers.files import PathLike, write_text
from ...models.lts import LTS
from ...models.sessions.model import Model
from ...models.sessions.track import Track
from ...models.terms import Process
from ..inputs.blinding import BLINDED, disclosed
from ..inputs.loading import Input, colours_of, load_all
from ..inputs.options.chosen import Options
from ..inputs.options.values import SignalLike
from .encoded import Encoded
from .offline import encode
from .recipe import Recipe, agree_on, recipe_for

Source = PathLike | SignalLike | Recording | Track | LTS | Process
"""An input: a path (recording, saved session, `.trits`, `.aut`), a Raw, Epochs, an array, or one of our own types."""


@dataclass(frozen=True, eq=False)
class EncodedInput:
    """An input with its recipe, and its cells unless it is already a system."""

    input: Input
    recipe: Recipe
    encoding: Encoded | None
    colours: Cells | None = None
    rename: dict[str, str] = field(default_factory=dict)
    hide: tuple[str, ...] = ()
    system: LTS | None = None
    """In place of the model's."""

    @classmethod
    def make(cls, found: Input, recipe: Recipe, budget: Budget, **labels: Any) -> EncodedInput:
        return cls(found, recipe, None if isinstance(found.content, LTS) else encode(found, recipe, budget), **labels)

    def disclosed(self, unblind: bool) -> EncodedInput:
        """A session with a sealed arm shows its focus only to whoever asks, and has the allocation."""
        if not (self.encoding and (eeg := self.input.eeg) and eeg.shown and eeg.shown.sealed):
            return self
        return (
            replace(self, encoding=self.encoding.hidden())
            if disclosed(eeg.shown, eeg.name, unblind).arm == BLINDED
            else self
        )

    def lts(self, model: Model | None = None) -> LTS:
        content = self.system or self.input.content
        lts = content if isinstance(content, LTS) else self.session.lts(model)
        lts = lts.relabelled(self.rename, self.hide)
        return lts if self.colours is None else lts.coloured(self.colours)

    @property
    def session(self) -> Encoded:
        """The cells. Raises if the input is a system."""
        return self.encoding or encode(self.input, self.recipe, Budget())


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
    agreement, resolvers = agree_on(inputs, options, budget)
    recipes = [
        recipe_for(found, agreement, resolvers[side], options.for_side("crop", side))
        for side, found in enumerate(inputs)
    ]

    def side(index: int) -> EncodedInput:
        given, labels = options.for_side("colours", index), {"rename": options.rename, "hide": options.hide}
        colours = None if given is None else colours_of(given)
        made = EncodedInput.make(inputs[index], recipes[index], budget, colours=colours, **labels)
        return made.disclosed(options.given.get("unblind", False))

    calls = [partial(side, index) for index in range(len(inputs))]
    is_parallel = len(inputs) > 1 and all(found.eeg for found in inputs)
    return budget.run(*calls) if is_parallel else [call() for call in calls], agreement.notes

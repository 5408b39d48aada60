"""What `compare` and `refines` return."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...devices.store.guard import check_outputs
from ...models.budget import Budget
from ...models.helpers.files import PathLike
from ...models.relations.decide import Decision
from ..cells.systems import EncodedInput
from ..inputs.options.chosen import Options
from .comparison import Comparison
from .encoding import Encoding
from .report.markup import card, strip_html

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result(Comparison):
    """What `compare` and `refines` return. It is true only if the relation holds.

    For `refines`, the first of every pair is the implementation.

    Attributes
    ----------
    verdict : str
        Such as ``bisimilar``, ``not-bisimilar`` or ``unknown``.
    holds : bool or None
        None for ``unknown``.
    reason : str
        Why, in a sentence.
    parts : list of dict
        Under the model `parts`: each ``part``, with ``a``, ``b`` and their ``difference``. See docs/sessions.md.
    smallest_margin : float or None
        The least ``margin`` that holds the whole interval of each difference, in thresholds.
    why : str
        Which band and channels carry a difference. ``bands`` has a row for each.
    sessions : tuple of Encoded
        The cells of each input that has some.
    notes, warnings : list of str
        What was assumed, and what may mislead.
    """

    def __init__(
        self, decision: Decision, sides: list[EncodedInput], notes: list[str], options: Options, budget: Budget
    ) -> None:
        super().__init__(decision, sides, notes, options, budget)
        self.sessions: tuple[Encoding, ...] = tuple(
            Encoding.of(side.encoding, options) for side in sides if side.encoding
        )

    def _repr_html_(self) -> str:
        where = self.reason if self.holds is False and self.reason not in self.answer() else ""
        sides = zip(self.session_roles, self.sessions, self.differences.sides, strict=True)
        strips = [(f"{role} is {one.name}", strip_html(one, shading.cells)) for role, one, shading in sides]
        return card(f"{self.verdict}: {self.answer()}", [where, *self.warnings], strips * self.model.has_focus)

    def figures(self) -> dict[str, Figure]:
        """The report's Matplotlib figures, by name."""
        from .report.figures import figures

        return figures(self)

    def save_report(self, path: PathLike) -> None:
        """Write a self-contained HTML report."""
        from .report.page import write_report

        check_outputs({"report": path}, (*self.names, *self._options.reads))
        write_report(self, path)

    def save_witness(self, path: PathLike) -> None:
        """Save the proof, for `verify`."""
        from .witness.file import write_witness

        check_outputs({"witness": path}, (*self.names, *self._options.reads))
        write_witness(path, self._decision, self._words() | self._proofs(), self._sides)

    def _proofs(self) -> dict[str, Any]:
        return {"evidence": self._decision.evidence()}

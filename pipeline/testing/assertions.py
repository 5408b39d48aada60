"""Assertions whose failures show the divergence. Nothing heavy is imported until one is used."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from ..inputs.options.presets import EXACT, GUARDING

if TYPE_CHECKING:
    from ...models.helpers.files import PathLike
    from ...models.rules.given import RulesLike
    from ...models.sessions.track import Track
    from ..answers.preservation import Preservation
    from ..answers.result import Result
    from ..cells.systems import Source
    from ..inputs.options.keywords import CompareOptions, GoldenOptions, PreservesOptions, RefinesOptions
    from ..inputs.processing import Processing

UPDATE_FLAG = "--update-trits"


def _warn(text: str) -> None:
    """It reaches pytest's summary, and fails no test even where warnings are errors."""
    try:
        warnings.warn(text, stacklevel=3)
    except UserWarning:
        with warnings.catch_warnings():
            warnings.simplefilter("always")
            warnings.warn(text, stacklevel=3)


def assert_preserves(before: Source, after: Source | Processing, **options: Unpack[PreservesOptions]) -> Preservation:
    """Fail unless `preserves` finds that a processing change keeps the focus. `unknown` fails too.

    Parameters
    ----------
    before, after, **options
        Those of `preserves`.

    Returns
    -------
    Preservation

    Examples
    --------
    >>> from neurobisim.pipeline import simulate
    >>> from neurobisim.pipeline.testing import assert_preserves
    >>> assert_preserves(simulate("low:15,high:15"), lambda raw: raw.notch_filter(50, verbose=False)).verdict
    'refines'
    """
    __tracebackhide__ = True
    from ..commands.preserves import preserves

    result = preserves(before, after, **options)
    if not result:
        raise AssertionError(str(result))
    for text in result.warnings:
        _warn(text)
    return result


def assert_bisimilar(a: Source, b: Source, **options: Unpack[CompareOptions]) -> Result:
    """Fail unless `compare` finds the inputs related. `unknown` fails too.

    It compares cell by cell, with or without a baseline, unless a preset or a model is named.

    Parameters
    ----------
    a, b, **options
        Those of `compare`.

    Returns
    -------
    Result

    Examples
    --------
    >>> from neurobisim.pipeline import simulate
    >>> from neurobisim.pipeline.testing import assert_bisimilar
    >>> assert_bisimilar(simulate("low:5", seed=1), simulate("low:5", seed=2)).verdict
    'bisimilar'
    """
    __tracebackhide__ = True
    from ..answers.asking import answer
    from ..answers.words.lines import evidence_lines
    from ..inputs.options.chosen import Options
    from ..inputs.options.keywords import CompareOptions

    chosen = Options("assert_bisimilar", options, CompareOptions, EXACT)
    result = answer((a, b), chosen["equivalence"], chosen)
    if not result:
        raise AssertionError("\n".join([f"{result.verdict}: {result.reason}", *evidence_lines(result)]))
    if result.sessions and (filled := result.sessions[0].filled_by()):
        _warn(
            f"This guard can hardly fail: {result.sessions[0].name} is {filled}, so even noise may match it. "
            "For a processing change use assert_preserves, or golden_trits with margin=0.05."
        )
    return result


def assert_refines(*, spec: Source | RulesLike, impl: Source, **options: Unpack[RefinesOptions]) -> Result:
    """Fail unless `refines` finds that a session keeps its rules, or stays within a spec. `unknown` fails too.

    Parameters
    ----------
    spec, impl, **options
        Those of `refines`.

    Returns
    -------
    Result

    Examples
    --------
    >>> from neurobisim.pipeline import simulate
    >>> from neurobisim.pipeline.testing import assert_refines
    >>> assert_refines(spec=[{"after": "go", "reach": "+", "within": 3}], impl=simulate("low:5,go=high:5")).verdict
    'refines'
    """
    __tracebackhide__ = True
    from ..answers.words.lines import evidence_lines
    from ..commands.refines import refines

    result = refines(spec=spec, impl=impl, **options)
    if not result:
        lines = [str(result)] if result.rules else [f"{result.verdict}: {result.reason}", *evidence_lines(result)]
        raise AssertionError("\n".join(lines))
    for text in result.warnings:
        _warn(text)
    return result


@dataclass(frozen=True)
class Golden:
    """Compares sessions with `.trits` files in ``folder``. With ``update`` it writes them."""

    folder: Path
    default_name: str
    update: bool = False

    def __call__(
        self,
        source: Source,
        name: str | None = None,
        protocol: PathLike | None = None,
        **options: Unpack[GoldenOptions],
    ) -> None:
        """A is the golden file and B the session. The options are those of `trits`.

        With a ``margin`` the file keeps the session's focus and scale, and `preserves` judges.
        The dry run of a ``protocol`` is held to a file of its own, and so is the feedback of a saved session.
        """
        __tracebackhide__ = True
        from ...models.budget import Undecided

        path = self.folder / f"{(name or self.default_name).removesuffix('.trits')}.trits"
        given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
        feedback, of_feedback = _feedback_of(source, protocol, given), path.with_suffix(".feedback.trits")
        if feedback and (protocol or self.update or of_feedback.exists()):
            self._hold_feedback(of_feedback, feedback)
        if protocol:
            return
        if self.update:
            try:
                (_write_original if "margin" in given else _write_cells)(path, source, given)
            except Undecided as reason:
                raise AssertionError(f"unknown: {reason} It is not written to {path}.") from None
        elif not path.exists():
            raise AssertionError(f"{path} does not exist. Run pytest {UPDATE_FLAG} to write it, then commit it.")
        try:
            if _has_margin(path) != ("margin" in given):
                raise AssertionError(f"{path} was written {'without' if 'margin' in given else 'with'} a margin.")
            (_hold_within_margin if "margin" in given else _hold_exactly)(path, source, given)
        except AssertionError as failure:
            raise AssertionError(f"{failure}\nIf the change is meant, run pytest {UPDATE_FLAG}.") from None

    def _hold_feedback(self, path: Path, feedback: Track) -> None:
        __tracebackhide__ = True
        from ..inputs.trits_file import read_track, write_track

        if self.update:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_track(
                path, feedback, "A cell for each update of feedback, which is + if it was rewarded.", overwrite=True
            )
        elif not path.exists():
            raise AssertionError(f"{path} does not exist. Run pytest {UPDATE_FLAG} to write it, then commit it.")
        if (golden := read_track(path)[0]).trits != feedback.trits:
            was, now = (f"{one.trits.count('+') / len(one.cells):.0%}" for one in (golden, feedback))
            first = next(at for at, (a, b) in enumerate(zip_longest(golden.trits, feedback.trits)) if a != b)
            raise AssertionError(
                f"The feedback leaves {path} {golden.clock_at(first)} into the training. "
                f"It rewards {now} of the time, where that has {was}.\n"
                f"If the change is meant, run pytest {UPDATE_FLAG}."
            )


def _feedback_of(source: Source, protocol: PathLike | None, options: dict[str, Any]) -> Track | None:
    """Of a dry run, or of a saved session whose threshold moved, which its cells do not show."""
    from ...devices.readers import ReadOptions
    from ...devices.store.reader import read_feedback
    from ...devices.store.schema import SUFFIX
    from ..inputs.loading import is_path, load_eeg
    from ..live.dry_run import as_cells, rehearsal_options, rehearse

    if protocol:
        chosen = rehearsal_options(protocol, options)
        found = rehearse(load_eeg(source, chosen.reading), chosen)
        return as_cells(found.updates, found.sfreq)
    if not (is_path(source) and Path(str(source)).suffix == SUFFIX):
        return None
    saved = load_eeg(source, ReadOptions())
    is_told = saved.shown and saved.shown.reward_rate and not saved.shown.blinded
    updates = read_feedback(Path(saved.name)) if is_told else None
    return as_cells(updates, saved.sfreq) if updates and updates.is_on.any() else None


def _write_cells(path: Path, source: Source, options: dict[str, Any]) -> None:
    from ..answers.encoding import Encoding
    from ..cells.systems import encode_inputs
    from ..inputs.options.chosen import Options
    from ..inputs.options.keywords import GoldenOptions

    chosen = Options("golden_trits", options, GoldenOptions, GUARDING)
    session = Encoding.of(encode_inputs([source], chosen, chosen.budget())[0][0].session, chosen)
    session.lts()
    path.parent.mkdir(parents=True, exist_ok=True)
    session.save(path)


def _write_original(path: Path, source: Source, options: dict[str, Any]) -> None:
    from ...models.budget import Budget
    from ..cells.original import original_for
    from ..inputs.loading import load
    from ..inputs.options.chosen import Options
    from ..inputs.options.keywords import GoldenOptions

    chosen, budget = Options("golden_trits", options, GoldenOptions, GUARDING), Budget()
    found = load(source, chosen.reading, budget)
    original = original_for([found], chosen, budget)[0]
    path.parent.mkdir(parents=True, exist_ok=True)
    original.save(path)


def _has_margin(path: Path) -> bool:
    from ...devices.readers import ReadOptions
    from ...models.budget import Budget
    from ..inputs.loading import load

    return bool(load(path, ReadOptions(), Budget()).original)


def _hold_exactly(path: Path, source: Source, options: dict[str, Any]) -> None:
    __tracebackhide__ = True
    from ...models.sessions.track import Caveats
    from ..commands.trits import trits

    sided: dict[str, Any] = {f"{k}_b" if k == "crop" else k: v for k, v in options.items()}
    sided.setdefault("screen", GUARDING["screen"])
    golden = trits(path)  # its caveats are about other sittings, and this is the same one
    kept = Caveats(stuck=golden.caveats.stuck)
    assert_bisimilar(replace(golden, caveats=kept) if vars(golden.caveats) != vars(kept) else path, source, **sided)


def _hold_within_margin(path: Path, source: Source, options: dict[str, Any]) -> None:
    __tracebackhide__ = True
    assert_preserves(path, source, **options)

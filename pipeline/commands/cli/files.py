"""Commands on one file: `reduce`, `trits`, `inspect`, `calibrate`, `simulate` and `export`."""

from pathlib import Path
from typing import Any

from .... import pipeline
from ....devices.readers.eeg import by_reason
from ....devices.simulator import Simulator
from ....devices.store.guard import check_outputs
from ....models.budget import Undecided
from ....models.helpers.errors import NeurobisimError
from ....models.helpers.words import clock, printable, some
from ...answers.comparison import EXIT_CODES
from ...answers.words.lines import strip_lines, usual_lines
from ...cells.systems import save_lts
from ...focus.spectra import FAULT_WORDS
from ...inputs.options.chosen import Options
from ...inputs.options.declarations import OverwriteOption
from ...inputs.options.keywords import ExportOptions, InspectOptions, ReduceOptions, SessionOptions, TritsOptions
from ...inputs.options.option import Stage
from ..reduce import reduction
from .output import answer_with, headline, paint, showing_progress, tell
from .shared import INPUT, argument, command, flag, output_flag

_FILE = argument("file", INPUT)
_NOT_OF_WINDOWS = (Stage.MODEL, "scale", "smooth", "block")


def _check_output(output: Path | None, file: str, options: dict[str, Any], keywords: type, kind: str) -> None:
    check_outputs(
        {kind: output, "table": options.get("table")}, (file, *Options("the command", options, keywords).reads)
    )


@command(_FILE, output_flag("Write the quotient as .aut, or as .dot."), takes=ReduceOptions)
def reduce(file: str, output: Path | None, as_json: bool, **options: Any) -> int:
    _check_output(output, file, options, ReduceOptions, "system")
    try:
        with showing_progress():
            small, settings, notes = reduction(file, options)
            if output:
                save_lts(small, output)
    except Undecided as reason:
        answer_with({"verdict": "unknown", "reason": str(reason)}, as_json, headline("unknown", None, str(reason)))
        return EXIT_CODES[None]
    tell(notes)
    sizes = f"{small.n_states:,} states and {small.n_transitions:,} transitions ({settings['equivalence']})"
    facts = {"states": small.n_states, "transitions": small.n_transitions, "settings": settings}
    answer_with(facts, as_json, sizes + (f", written to {output}" if output else ""))
    return 0


@command(_FILE, output_flag("Also save them as a .trits file."), takes=TritsOptions)
def trits(file: str, output: Path | None, as_json: bool, **options: Any) -> None:
    _check_output(output, file, options, TritsOptions, ".trits file")
    with showing_progress():
        session = pipeline.trits(file, **options)
    tell(session.notes, session.warnings())
    if not len(session.cells):
        raise NeurobisimError(f"{file}: {session.why_empty}")
    if output:
        session.save(output)
    if session.model.has_focus:
        lines = [] if as_json else strip_lines(session, paint)
    else:
        lines = usual_lines([("", row) for row in session.parts]) if session.parts else []
        lines.insert(0, printable(f"{file} was {session.model.course(session)}."))
    answer_with(session.to_json(), as_json, *lines)


def _inspection_lines(facts: dict[str, Any]) -> list[str]:
    rows = [("format", facts["format"])]
    if facts["format"] == "aut":
        rows += [
            ("size", f"{facts['states']:,} states, {facts['transitions']:,} transitions"),
            ("labels", some(facts["labels"]) or "none"),
        ]
    if facts["sfreq"]:
        rows += [
            (
                "signal",
                f"{len(facts['channels'])} channels at {facts['sfreq']:g} Hz, "
                f"{facts['n_samples']:,} samples, {clock(facts['seconds'])}",
            ),
            ("gaps", some([f"{gap['seconds']:.3g} s at {clock(gap['start'])}" for gap in facts["gaps"]]) or "none"),
            ("markers", some([f"{name} ({count:,})" for name, count in facts["marker_counts"].items()]) or "none"),
        ]
        left_out = {one["name"]: one["reason"] for one in facts["left_out"]}
        rows += [("not EEG", text) for text in by_reason(left_out) or ["none"]]
    rows += [(key, facts[key]) for key in ("device", "started") if facts.get(key)]
    rows += [(key, value) for key in ("person", "arm") if (value := (facts.get("shown") or {}).get(key))]
    if "windows" in facts:
        without = f", but without {some(facts['failed'])}" if facts.get("failed") else ""
        rows.append(("usable", f"{facts['usable']:.0%} of {facts['windows']:,} windows{without}"))
    rows += [("note", note) for note in facts["notes"]]
    lines = [facts["name"], *(f"  {key:<8} {value}" for key, value in rows)]
    width = max(map(len, facts.get("quality", {})), default=0)
    for name, shares in facts.get("quality", {}).items():
        own = {word: shares[fault.name.lower()] for fault, word in FAULT_WORDS.items()}
        faults = ", ".join(f"{word} {share:.0%}" for word, share in own.items() if share >= 0.005)
        bar = "#" * round(10 * shares["usable"])
        lines.append(f"  {name:<{max(width, 8)}} {bar:.<10} {shares['usable']:4.0%} usable  {faults}".rstrip())
    return list(map(printable, lines))


@command(
    _FILE,
    takes=InspectOptions,
    without=(*_NOT_OF_WINDOWS, "metric", "inhibit", Stage.SETUP, "baseline", "target", "band"),
)
def inspect(file: str, as_json: bool, **options: Any) -> None:
    with showing_progress():
        facts = pipeline.inspect(file, **options)
    answer_with(facts, as_json, *_inspection_lines(facts))


@command(
    argument(
        "files", "A rest of 30 s or more, or whole sessions of many days, or their folder.", nargs=-1, required=True
    ),
    output_flag("Where to save the calibration (JSON).", required=True),
    takes=SessionOptions,
    without=(*_NOT_OF_WINDOWS, "baseline", "unblind"),
    gathering="--target",
)
def calibrate(files: tuple[str, ...], output: Path, as_json: bool, **options: Any) -> None:
    """Every file that follows --target is of the target, so both states can be given with wildcards."""
    for file in files:
        _check_output(output, file, options, SessionOptions, "calibration")
    with showing_progress():
        calibration = pipeline.calibrate(list(files), **options)
    calibration.save(output)
    found = calibration.separation
    lines = f"Saved {output}: {calibration}".splitlines()
    facts = {"output": str(output), **calibration.to_json(), "separation": found and found.to_json()}
    answer_with(facts, as_json, *map(printable, lines))


@command(
    output_flag("A .fif, .edf, .bdf, .csv, .trits or .aut file.", required=True),
    flag(
        "--course",
        "Phases as LEVEL:SECONDS or CUE=LEVEL:SECONDS; low, neutral, high or a focus. LEVEL+5uV@12-15 adds to a band.",
        default=Simulator.course,
    ),
    flag("--seed", "The same seed gives the same signal.", default=Simulator.seed),
    flag("--n-channels", "1 to 16.", default=Simulator.n_channels),
    flag("--sfreq", "The rate in Hz.", default=Simulator.sfreq),
    flag("--blinks", "Blinks a minute.", default=Simulator.blinks),
    flag("--mains", "Mains hum at this frequency, such as 50 or 60.", default=Simulator.mains),
    flag("--dropouts", "Dropouts a minute.", default=Simulator.dropouts),
    flag("--drift", "Slow drift of alpha; 1 is as in real sessions.", default=Simulator.drift),
    flag("--wander", "Its wandering from minute to minute; 1 is as in real sessions.", default=Simulator.wander),
    flag("--day", "From 1 on: a date, and that day's fit of the headset, as real days differ.", default=Simulator.day),
    takes=OverwriteOption,
)
def simulate(output: Path, as_json: bool, overwrite: bool = False, **script: Any) -> None:
    simulator = Simulator(**script)
    with showing_progress():
        recording = simulator.recording()
        notes = pipeline.export(recording, output, overwrite=overwrite)
    tell(notes)
    facts = {"output": str(output), "seconds": recording.duration, "settings": vars(simulator)}
    answer_with(facts, as_json, f"Wrote {output}: {clock(recording.duration)} on {simulator.n_channels} channels.")


@command(
    _FILE,
    output_flag("A .fif, .edf, .bdf, .csv, .trits, .aut or .dot file; or a BIDS folder.", required=True),
    takes=ExportOptions,
)
def export(file: str, output: Path, as_json: bool, **options: Any) -> None:
    with showing_progress():
        notes = pipeline.export(file, output, **options)
    tell(notes)
    answer_with({"output": str(output), "notes": notes}, as_json, f"Wrote {output}.")

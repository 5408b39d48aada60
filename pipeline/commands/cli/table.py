"""The table of commands. `--help` is written from it alone, and only the command that is run is imported."""

from typing import NamedTuple


class Entry(NamedTuple):
    """``module`` has the function of the command's name. Its docstring, if any, follows the ``summary`` in its help."""

    module: str
    summary: str


COMMANDS = {
    "app": Entry("people", "Train with a headset, keep your sessions, and see how today compares, in your browser."),
    "demo": Entry("deciding", "Show all three verdicts, without hardware or files."),
    "compare": Entry("deciding", "Decide whether A and B behave the same."),
    "refines": Entry("deciding", "Decide whether an implementation stays within a specification."),
    "preserves": Entry("guarding", "Decide whether a processing change keeps a recording's focus, within a margin."),
    "switch": Entry(
        "guarding",
        "Tell whether NEW processing can replace OLD on some recordings, and what time and memory that saves.",
    ),
    "verify": Entry("deciding", "Check a witness against its inputs, independently of the refinement."),
    "game": Entry("playing", "Play the bisimulation game between Attacker (-1), Defender (+1) and Arbiter (0)."),
    "reduce": Entry("files", "Find the smallest system that behaves like FILE."),
    "trits": Entry("files", "Show a session's cells: + focused, 0 neutral, - unfocused, . no signal, ! contradiction."),
    "inspect": Entry("files", "Tell what a file holds, what was assumed, and how good each channel is."),
    "calibrate": Entry(
        "files", "Save a person's rest for use as --baseline or, with --target, both states for use as --target."
    ),
    "simulate": Entry("files", "Make an EEG-like recording that follows a scripted course of focus."),
    "export": Entry("files", "Write a session or a recording in another format."),
    "devices": Entry("headsets", "List the boards, what each needs, and the serial ports present."),
    "record": Entry("headsets", "Record a session safely. Ctrl-C or q ends it; any other key sets a marker."),
    "live": Entry(
        "headsets", "Record with feedback centred on your own baseline, and compare with a reference as it happens."
    ),
    "history": Entry("people", "List a person's sessions, and say how the latest compares."),
    "group": Entry("studies", "Sort many sessions into classes of equal behaviour."),
    "check": Entry(
        "studies", "Block if a tracked system, .trits file or recording behaves differently than at a git revision."
    ),
}

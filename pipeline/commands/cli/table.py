"""The table of commands. `--help` is written from it alone, and only the command that is run is imported."""

from typing import NamedTuple


class CommandRow(NamedTuple):
    """``module`` has the function of the command's name. Its docstring, if any, follows the ``summary`` in its help."""

    module: str
    summary: str


COMMANDS = {
    "app": CommandRow(
        "people", "Train with a headset, keep your sessions, and see how today compares, in your browser."
    ),
    "demo": CommandRow("deciding", "Show all three verdicts, without hardware or files."),
    "compare": CommandRow("deciding", "Decide whether A and B behave the same."),
    "refines": CommandRow("deciding", "Decide whether an implementation stays within a specification."),
    "preserves": CommandRow(
        "guarding", "Decide whether a processing change keeps a recording's focus, within a margin."
    ),
    "switch": CommandRow(
        "guarding",
        "Tell whether NEW processing can replace OLD on some recordings, and what time and memory that saves.",
    ),
    "verify": CommandRow("deciding", "Check a witness against its inputs, independently of the refinement."),
    "game": CommandRow("playing", "Play the bisimulation game between Attacker (-1), Defender (+1) and Arbiter (0)."),
    "reduce": CommandRow("files", "Find the smallest system that behaves like FILE."),
    "trits": CommandRow(
        "files", "Show a session's cells: + focused, 0 neutral, - unfocused, . no signal, ! contradiction."
    ),
    "inspect": CommandRow("files", "Tell what a file holds, what was assumed, and how good each channel is."),
    "calibrate": CommandRow(
        "files", "Learn a person's rest or their usual, for --baseline; or with --target, both states, for --target."
    ),
    "simulate": CommandRow("files", "Make an EEG-like recording that follows a scripted course of focus."),
    "export": CommandRow("files", "Write a session or a recording in another format."),
    "devices": CommandRow("headsets", "List the boards, what each needs, and the serial ports present."),
    "record": CommandRow("headsets", "Record a session safely. Ctrl-C or q ends it; any other key sets a marker."),
    "live": CommandRow(
        "headsets", "Record with feedback centred on your own baseline, and compare with a reference as it happens."
    ),
    "history": CommandRow("people", "Add to a person's sessions, list them, and say how the latest compares."),
    "group": CommandRow("studies", "Sort many sessions into classes of equal behaviour."),
    "check": CommandRow(
        "studies", "Block if a tracked system, .trits file or recording behaves differently than at a git revision."
    ),
}

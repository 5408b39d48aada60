"""Every option, declared once: its type, stage, help, default and range.

From these follow the keywords that editors and mypy see, `help()`, the flags, the keys of TOML files, the
checks, what sessions and witnesses store, and docs/options.md. None always means that it is not given.
"""

from collections.abc import Mapping
from math import inf
from typing import Annotated, TypedDict

from numpy.typing import ArrayLike

from ....models.budget import DEFAULT_MAX_STATES
from ....models.helpers.files import PathLike
from ....models.refine.strong import ENGINES
from ....models.relations import EQUIVALENCES, PREORDERS
from ....models.rules.given import RulesLike
from ....models.sessions import MODELS
from ...focus.decoders.registry import FORMS
from ...focus.settings import BRAIN, UNSCREENED
from .option import Option, Stage
from .presets import PRESETS
from .spans import parse_span
from .values import (
    BaselineLike,
    Names,
    SpanLike,
    band_edges,
    channel_names,
    inhibit_names,
    label_map,
    metric_names,
    names_in,
)

COMMAND, SETUP, CONNECTION, READING, INPUT, CELLS, MODEL, DECIDING = Stage
_HOUR, _DAY = 3600, 86_400


class SetupOptions(TypedDict, total=False):
    preset: Annotated[
        str | None,
        Option(SETUP, "state: part by part, as for inputs that have a rest. exact: cell by cell.", choices=PRESETS),
    ]
    config: Annotated[PathLike | None, Option(SETUP, "A TOML file of options.")]


class SettingOptions(TypedDict, total=False):
    """The settings: what all inputs of a command share. Sessions store those of CELLS, and witnesses all."""

    metric: Annotated[
        Names | None,
        Option(
            CELLS,
            "How focus is measured; a rest or a target brings a better default. Give two to merge them, and add "
            ":down to a band to train it down.",
            ("beta-alpha",),
            choices=FORMS,
            parse=metric_names,
            repeats=True,
        ),
    ]
    scale: Annotated[
        str | None,
        Option(
            CELLS,
            "The metric's own formula, or a z-score against the baseline.",
            "auto",
            choices=("auto", "fixed", "personal"),
        ),
    ]
    window: Annotated[float | None, Option(CELLS, "Seconds per window.", 1.0, (0.25, 60))]
    hop: Annotated[
        float | None, Option(CELLS, "Seconds from one window to the next, if not the window.", None, (0.02, _HOUR))
    ]
    band: Annotated[
        str | tuple[float, float] | list[float] | None,
        Option(CELLS, "The band of the covariance metrics, as LOW-HIGH in hertz.", (4.0, 30.0), parse=band_edges),
    ]
    max_ptp: Annotated[
        float | None, Option(CELLS, "Reject a channel above this many uV peak to peak.", 200.0, (1, inf))
    ]
    channels: Annotated[
        Names | list[int] | tuple[int, ...] | None,
        Option(CELLS, "Names, numbers from 1, or all; otherwise those that the inputs share.", parse=channel_names),
    ]
    rereference: Annotated[
        Names | None,
        Option(CELLS, "Subtract the mean of these channels, or of all with `average`.", parse=channel_names),
    ]
    inhibit: Annotated[
        Names | None,
        Option(
            CELLS,
            "Withhold + while this band is above rest, or reject muscle. none turns off the default for muscle.",
            (),
            parse=inhibit_names,
            repeats=True,
        ),
    ]
    screen: Annotated[
        str | None,
        Option(
            CELLS,
            "Take tones and spikes out, and reject what is no brain's signal. none is for test signals.",
            BRAIN,
            choices=(BRAIN, UNSCREENED),
        ),
    ]
    smooth: Annotated[float | None, Option(CELLS, "A running median over this many past seconds.", 0.0, (0, 600))]
    block: Annotated[float | None, Option(CELLS, "One cell per this many seconds.", 0.0, (0, _DAY))]
    model: Annotated[
        str | None,
        Option(
            MODEL,
            "What of the cells is compared; parts for sessions that each have a rest.",
            "sequence",
            choices=MODELS,
        ),
    ]
    dwell: Annotated[
        float | None, Option(MODEL, "changes: seconds that a level needs in order to count.", 0.0, (0, _DAY))
    ]
    context: Annotated[int | None, Option(MODEL, "dynamics: levels of history per state.", 1, (1, 8))]
    min_count: Annotated[
        int | None,
        Option(MODEL, "Times that a move of dynamics (2) or an answer of response (1) must be seen.", None, (1, 10**9)),
    ]
    response_time: Annotated[
        float | None, Option(MODEL, "response: seconds looked at before and after a cue.", 5.0, (0.02, _HOUR))
    ]
    min_usable: Annotated[
        float | None, Option(MODEL, "The verdict is unknown below this share of cells with a value.", 0.5, (0, 1))
    ]


class BaselineOption(TypedDict, total=False):
    baseline: Annotated[
        BaselineLike | None,
        Option(
            INPUT,
            "A resting recording, a saved calibration, or a span or phase of the session itself. Repeat it to pool.",
            pools=True,
        ),
    ]
    target: Annotated[
        BaselineLike | None,
        Option(
            INPUT,
            "The state to train toward: a recording, a span or phase, or a calibration. Repeat it to pool.",
            pools=True,
        ),
    ]


class StudyBaselineOption(TypedDict, total=False):
    baseline: Annotated[
        BaselineLike | Mapping[str, BaselineLike] | None,
        Option(
            INPUT,
            "For each person their own: a pattern of names such as '*rest*', or a path with {subject}.",
            pools=True,
        ),
    ]
    target: Annotated[
        BaselineLike | Mapping[str, BaselineLike] | None,
        Option(INPUT, "The state that each person trains toward, found as the baseline is.", pools=True),
    ]


class CropOption(TypedDict, total=False):
    crop: Annotated[
        SpanLike | None,
        Option(
            INPUT,
            "Use only M:SS-M:SS; START:END in seconds or markers; or the phase that one marker starts.",
            parse=parse_span,
        ),
    ]


class EachSideOptions(TypedDict, total=False):
    baseline_a: Annotated[BaselineLike | None, Option(INPUT, "A's own baseline.", pools=True)]
    baseline_b: Annotated[BaselineLike | None, Option(INPUT, "B's own baseline.", pools=True)]
    crop_a: Annotated[SpanLike | None, Option(INPUT, "A's own span.", parse=parse_span)]
    crop_b: Annotated[SpanLike | None, Option(INPUT, "B's own span.", parse=parse_span)]
    colours_a: Annotated[
        PathLike | ArrayLike | None, Option(DECIDING, "A .trits file with a trit for each state of A.")
    ]
    colours_b: Annotated[
        PathLike | ArrayLike | None, Option(DECIDING, "A .trits file with a trit for each state of B.")
    ]


class ReadingOptions(TypedDict, total=False):
    """With `BoardOption`, the fields of `ReadOptions`."""

    sfreq: Annotated[float | None, Option(READING, "The rate in Hz, in place of what a file or stream states.")]
    unit: Annotated[
        str | None, Option(READING, "uV, mV, V or the size of a count (0.195uV), in place of what is stated.")
    ]
    stream: Annotated[
        str | int | None,
        Option(
            READING,
            "The XDF or LSL stream by name or source id, a workbook's sheet, or a MATLAB variable.",
        ),
    ]
    events: Annotated[
        PathLike | None, Option(READING, "A table of times and names, such as BIDS events.tsv, to give the markers.")
    ]
    allow_truncated: Annotated[
        bool | None, Option(READING, "Read what remains of a cut EDF, BDF, FIF or XDF file.", False)
    ]


class BoardOption(TypedDict, total=False):
    board: Annotated[str | int | None, Option(READING, "The board that wrote a BrainFlow file.")]


class LabelOptions(TypedDict, total=False):
    hide: Annotated[Names | None, Option(DECIDING, "Labels to turn into tau.", (), parse=names_in, repeats=True)]
    rename: Annotated[
        Names | Mapping[str, str] | None,
        Option(DECIDING, "OLD=NEW, applied to the labels of every input.", parse=label_map, repeats=True),
    ]


class TimeoutOption(TypedDict, total=False):
    timeout: Annotated[float | None, Option(DECIDING, "Give unknown after this many seconds.", None, (0, inf))]


class MaxStatesOption(TypedDict, total=False):
    max_states: Annotated[
        int | None, Option(DECIDING, "Give unknown when a construction passes this size.", DEFAULT_MAX_STATES, (1, inf))
    ]


class EngineOption(TypedDict, total=False):
    engine: Annotated[str | None, Option(DECIDING, "How the refinement runs.", "auto", choices=ENGINES)]


class EquivalenceOption(TypedDict, total=False):
    equivalence: Annotated[
        str | None,
        Option(DECIDING, "The relation; reduce and group take the first three.", "strong", choices=EQUIVALENCES),
    ]


class PreorderOption(TypedDict, total=False):
    preorder: Annotated[str | None, Option(DECIDING, "What staying within the spec means.", "trace", choices=PREORDERS)]


class MarginOption(TypedDict, total=False):
    margin: Annotated[
        float | None,
        Option(
            DECIDING, "A focus this near a threshold allows both levels. `check` has one only if given.", 0.05, (0, 1)
        ),
    ]


class ClosenessOption(TypedDict, total=False):
    margin: Annotated[
        float | None,
        Option(
            MODEL,
            "parts: for the same, the whole 95% interval of each difference must lie within this many thresholds.",
            None,
            (0.01, 1000),
        ),
    ]


class WitnessOption(TypedDict, total=False):
    witness: Annotated[PathLike | None, Option(COMMAND, "Save the proof here, for `verify`.")]


class ReportOption(TypedDict, total=False):
    report: Annotated[PathLike | None, Option(COMMAND, "Write a self-contained HTML report here.")]


class TableOption(TypedDict, total=False):
    table: Annotated[PathLike | None, Option(COMMAND, "Write a row per window here, as .csv or .parquet.")]


class UnblindOption(TypedDict, total=False):
    unblind: Annotated[
        bool | None,
        Option(COMMAND, "Show the focus and the arms of a double-blind study. It needs the allocation file.", False),
    ]


class OverwriteOption(TypedDict, total=False):
    overwrite: Annotated[bool | None, Option(COMMAND, "Replace the output if it exists.", False)]


class ColoursOption(TypedDict, total=False):
    colours: Annotated[PathLike | ArrayLike | None, Option(COMMAND, "A .trits file with a trit for each state.")]


class PlayingOptions(TypedDict, total=False):
    rounds: Annotated[int | None, Option(COMMAND, "Stop after this many rounds.", None, (0, inf))]
    log: Annotated[PathLike | None, Option(COMMAND, "Save the game here.")]
    replay_log: Annotated[
        PathLike | None, Option(COMMAND, "Check this saved game in place of playing.", flag_name="replay")
    ]


class BidsOptions(TypedDict, total=False):
    subject: Annotated[str | None, Option(COMMAND, "Write BIDS, under this subject label.")]
    session: Annotated[str | None, Option(COMMAND, "The BIDS session label.")]
    task: Annotated[str | None, Option(COMMAND, "The BIDS task label.", "focus")]


class StudyOptions(TypedDict, total=False):
    subject_pattern: Annotated[str | None, Option(INPUT, "A regular expression whose group is the subject in a path.")]
    csv: Annotated[PathLike | None, Option(COMMAND, "Write a row per session here.")]
    jobs: Annotated[int | None, Option(COMMAND, "Processes to encode with, if not one a core.", None, (1, inf))]
    scheduler: Annotated[str | None, Option(COMMAND, "Encode on the Dask cluster at this address.")]
    cache: Annotated[
        PathLike | bool | None,
        Option(COMMAND, "The cache folder, if not the user's own. In Python, False for none.", True),
    ]


class RulesOption(TypedDict, total=False):
    rules: Annotated[RulesLike | None, Option(COMMAND, "Rules that a session must keep: a TOML file, or a protocol.")]


class RevisionOptions(TypedDict, total=False):
    rev: Annotated[str | None, Option(COMMAND, "The git revision to compare with.", "HEAD")]
    staged: Annotated[bool | None, Option(COMMAND, "Check what is staged, not the work tree.", False)]


class RecordingOptions(TypedDict, total=False):
    seconds: Annotated[
        float | None, Option(COMMAND, "Stop after this long, the baseline included.", None, (0.001, inf))
    ]
    baseline_seconds: Annotated[
        float | None,
        Option(COMMAND, "Begin with a baseline this long (30 or more), or 0 for none. Only live takes one unasked."),
    ]
    protocol: Annotated[PathLike | None, Option(COMMAND, "A TOML file of timed phases.")]


class FeedbackOptions(TypedDict, total=False):
    reward_rate: Annotated[
        float | None,
        Option(COMMAND, "Move the threshold of reward so that this share is rewarded.", None, (0.05, 0.95)),
    ]
    sham: Annotated[
        PathLike | None,
        Option(COMMAND, "Show this session's feedback; or an allocation file, which chooses the arm for --person."),
    ]
    osc: Annotated[str | int | None, Option(COMMAND, "Send feedback, cells, phases and markers by OSC to HOST:PORT.")]
    outlets: Annotated[
        str | None,
        Option(
            COMMAND,
            "With --network, open LSL outlets for feedback, cells and markers, or for the EEG too.",
            choices=("feedback", "eeg"),
        ),
    ]
    person: Annotated[
        str | None,
        Option(COMMAND, "Who wears the headset. Their target, history, threshold of reward and arm go by this name."),
    ]
    reference_baseline: Annotated[BaselineLike | None, Option(COMMAND, "The reference's baseline, if it stores none.")]
    reference_crop: Annotated[
        SpanLike | None, Option(COMMAND, "Use only this span of the reference.", parse=parse_span)
    ]
    feedback_hz: Annotated[float | None, Option(COMMAND, "Feedback updates a second.", 5.0, (0.001, 50))]


class NetworkOption(TypedDict, total=False):
    network: Annotated[bool | None, Option(CONNECTION, "Let LSL reach beyond this machine.", False)]


class ConnectionOptions(NetworkOption, total=False):
    """The fields of `Connection`."""

    serial_port: Annotated[str | None, Option(CONNECTION, "The dongle's port, such as /dev/ttyUSB0 or COM3.")]
    mac_address: Annotated[str | None, Option(CONNECTION, "Picks one of several Bluetooth devices.")]
    serial_number: Annotated[str | None, Option(CONNECTION, "Picks one of several Bluetooth devices.")]
    ip_address: Annotated[str | None, Option(CONNECTION, "A WiFi board's address.")]
    ip_port: Annotated[
        int | None, Option(CONNECTION, "The local port that a WiFi board streams to, if not 6789.", None, (0, 65_535))
    ]
    file: Annotated[PathLike | None, Option(CONNECTION, "replay and playback: the recording to play.")]
    master_board: Annotated[
        str | int | None, Option(CONNECTION, "replay and playback: the board that wrote a BrainFlow file.")
    ]
    speed: Annotated[
        float | None, Option(CONNECTION, "simulator and replay: times real time; 0 is flat out.", 1.0, (0, inf))
    ]
    course: Annotated[str | None, Option(CONNECTION, "simulator: phases, such as low:30,high:30.")]
    seed: Annotated[int | None, Option(CONNECTION, "simulator: the noise seed.", 0, (0, inf))]

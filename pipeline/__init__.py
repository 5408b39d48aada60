"""The Python API. Everything that the command line does is one of these calls."""

from typing import TYPE_CHECKING

from ..models.base import VERSION, NeurobisimError, lazy_exports

if TYPE_CHECKING:
    from ..devices.simulator import simulate
    from .comparison import compare, refines
    from .encoding import Encoding
    from .focus.calibration import Calibration
    from .gate import check
    from .inspection import inspect
    from .live.session import LiveSession
    from .operations import calibrate, export, game, reduce, trits
    from .result import Result
    from .study.grouping import Grouping, group
    from .witness import verify

__version__ = VERSION
__all__ = [
    "Calibration",
    "Encoding",
    "Grouping",
    "LiveSession",
    "NeurobisimError",
    "Result",
    "calibrate",
    "check",
    "compare",
    "export",
    "game",
    "group",
    "inspect",
    "reduce",
    "refines",
    "simulate",
    "trits",
    "verify",
]
__getattr__ = lazy_exports(
    __name__,
    {
        "Calibration": ".focus.calibration",
        "Encoding": ".encoding",
        "LiveSession": ".live.session",
        "Result": ".result",
        "check": ".gate",
        "inspect": ".inspection",
        "simulate": "..devices.simulator",
        "verify": ".witness",
        **dict.fromkeys(("compare", "refines"), ".comparison"),
        **dict.fromkeys(("group", "Grouping"), ".study.grouping"),
        **dict.fromkeys(("calibrate", "export", "game", "reduce", "trits"), ".operations"),
    },
)

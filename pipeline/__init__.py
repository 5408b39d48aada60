"""The Python API. Everything that the command line does is one of these calls, with the same option names."""

from typing import TYPE_CHECKING

from ..models.exports import lazy_exports
from ..models.version import VERSION

if TYPE_CHECKING:
    from ..devices.recording import Recording
    from ..devices.simulator import simulate
    from ..models.errors import NeurobisimError
    from ..models.game import Game
    from ..models.lts import LTS
    from .answers.preservation import Preservation
    from .api.calibrate import calibrate
    from .api.check import Checked, check
    from .api.compare import compare
    from .api.export import export
    from .api.game import game
    from .api.group import group
    from .api.inspect import inspect
    from .api.preserves import preserves
    from .api.reduce import reduce
    from .api.refines import refines
    from .api.switch import switch
    from .api.trits import trits
    from .api.verify import Verification, verify
    from .encoding.encoded import Encoding
    from .events.view import Subscription
    from .focus.calibration import Calibration
    from .focus.decoders.separation import Separation
    from .focus.spectra import Spectra
    from .live.session import LiveSession
    from .results.comparison import Result
    from .study.grouping import Grouping
    from .study.switching import Switch

__version__ = VERSION
__all__ = [
    "LTS",
    "Calibration",
    "Checked",
    "Encoding",
    "Game",
    "Grouping",
    "LiveSession",
    "NeurobisimError",
    "Preservation",
    "Recording",
    "Result",
    "Separation",
    "Spectra",
    "Subscription",
    "Switch",
    "Verification",
    "calibrate",
    "check",
    "compare",
    "export",
    "game",
    "group",
    "inspect",
    "preserves",
    "reduce",
    "refines",
    "simulate",
    "switch",
    "trits",
    "verify",
]

if not TYPE_CHECKING:  # so that a type checker still notices a misspelt name
    __getattr__, __dir__ = lazy_exports(
        __name__,
        {
            "..devices.recording": ("Recording",),
            "..devices.simulator": ("simulate",),
            "..models.errors": ("NeurobisimError",),
            "..models.game": ("Game",),
            "..models.lts": ("LTS",),
            ".api.calibrate": ("calibrate",),
            ".api.compare": ("compare",),
            ".api.export": ("export",),
            ".api.game": ("game",),
            ".api.group": ("group",),
            ".api.inspect": ("inspect",),
            ".api.preserves": ("preserves",),
            ".api.switch": ("switch",),
            ".answers.preservation": ("Preservation",),
            ".study.switching": ("Switch",),
            ".api.reduce": ("reduce",),
            ".api.refines": ("refines",),
            ".api.trits": ("trits",),
            ".api.check": ("Checked", "check"),
            ".api.verify": ("Verification", "verify"),
            ".encoding.encoded": ("Encoding",),
            ".focus.calibration": ("Calibration",),
            ".focus.decoders.separation": ("Separation",),
            ".focus.spectra": ("Spectra",),
            ".live.session": ("LiveSession",),
            ".events.view": ("Subscription",),
            ".results.comparison": ("Result",),
            ".study.grouping": ("Grouping",),
        },
    )

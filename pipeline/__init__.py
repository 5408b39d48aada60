"""The Python API. Everything that the command line does is one of these calls, with the same option names."""

import lazy_loader

from ..models.helpers.version import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

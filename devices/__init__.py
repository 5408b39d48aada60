"""Where samples come from: files, boards and the simulator. Each yields a `Recording`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

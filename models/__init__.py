"""The mathematics: cells, transition systems, and terms to write small ones. No EEG."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

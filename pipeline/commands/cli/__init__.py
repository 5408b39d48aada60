"""The command line. It parses options and prints results; the work is in `neurobisim.pipeline`."""

from .entry import main

__all__ = ["main"]

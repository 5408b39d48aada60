"""Small examples that ship with the package. The recordings are the simulator's; README.md lists them all."""

from pathlib import Path

__all__ = ["folder"]

folder = Path(__file__).parent

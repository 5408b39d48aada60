"""Aldebaran `.aut` files."""

from .reader import read_aut
from .writer import write_aut

__all__ = ["read_aut", "write_aut"]

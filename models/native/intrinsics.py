"""What is one instruction in machine code. Kernels call these as they call helpers."""

from .kernel import I32, I64, U8


def prefetch(array: I32 | I64 | U8, index: int) -> None:
    """Ask for an element that will be needed soon, and do not wait. Any index is safe."""


def eight_bytes(text: U8, at: int) -> int:
    """As one signed number, with the first in its lowest byte. All eight must be there."""
    return int.from_bytes(text[at : at + 8], "little", signed=True)


def trailing_zeros(value: int) -> int:
    """64 for 0."""
    return (value & -value).bit_length() - 1 if value else 64

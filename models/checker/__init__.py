"""The independent checker of evidence. It imports nothing from refinement, relations or proofs."""

from .evidence import check_evidence
from .system import Rejected

__all__ = ["Rejected", "check_evidence"]

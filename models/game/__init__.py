"""The bisimulation game, with roles that carry the trits of GF(3)."""

from .arbiter import Move, Round
from .play import Chooser, Game, play, replay

__all__ = ["Chooser", "Game", "Move", "Round", "play", "replay"]

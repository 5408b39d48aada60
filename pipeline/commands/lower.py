"""The names of `models` and `devices` that `neurobisim.pipeline` offers too."""

from ...devices.recording import Recording
from ...devices.simulator import simulate
from ...models.game import Game
from ...models.helpers.errors import NeurobisimError
from ...models.lts import LTS

__all__ = ["LTS", "Game", "NeurobisimError", "Recording", "simulate"]

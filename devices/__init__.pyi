from .boards.emulator import EmulatedCyton as EmulatedCyton
from .readers import ReadOptions as ReadOptions
from .readers import read_recording as read_recording
from .recording import Marker as Marker
from .recording import Recording as Recording
from .simulator import simulate as simulate

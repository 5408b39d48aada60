"""Stands for your own code: a filter that must take out drift and mains, and leave focus as it was."""

import numpy as np
from scipy import signal


def clean(samples: np.ndarray, sfreq: float, high_hz: float = 40.0) -> np.ndarray:
    """Band-pass a (samples, channels) array from 1 Hz to ``high_hz``."""
    return signal.sosfiltfilt(signal.butter(6, (1.0, high_hz), "bandpass", fs=sfreq, output="sos"), samples, axis=0)

"""Other ways to tell a person's state."""

from __future__ import annotations

import mne
import numpy as np
from brainflow import BrainFlowClassifiers, BrainFlowMetrics, BrainFlowModelParams, DataFilter, MLModel
from pyriemann.classification import MDM
from pyriemann.estimation import Covariances
from pyriemann.tangentspace import TangentSpace
from scipy.signal import butter, sosfilt
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from neurobisim.models.cells import quantize
from neurobisim.pipeline import Recording

Clips = dict[str, mne.io.BaseRaw]
_MOST_UV = 200
_SCORED_S, _VOTES = 8, 9


def _covariances(raw: mne.io.BaseRaw) -> np.ndarray:
    """Of 1 s windows at 4-30 Hz, less those that swing too far if that leaves five."""
    clean = (
        raw.copy().apply_function(lambda signal: np.nan_to_num(signal), verbose="error").filter(4, 30, verbose="error")
    )
    windows = mne.make_fixed_length_epochs(clean, 1.0, reject_by_annotation=False, verbose="error").get_data(
        units="uV", verbose="error"
    )
    swing = np.ptp(windows, axis=2)
    calm = (swing.max(axis=1) < _MOST_UV) & (swing.min(axis=1) > 0)
    return Covariances("oas").transform(windows[calm] if calm.sum() >= 5 else windows)


def mdm(clips: Clips) -> bool:
    """pyRiemann's minimum distance to mean, fitted on rest and the target. A clip's windows vote."""
    rest, target, a, b = (_covariances(clips[name]) for name in ("rest", "target", "a", "b"))
    model = MDM().fit(np.concatenate([rest, target]), np.repeat([0, 1], [len(rest), len(target)]))
    return bool((model.predict(a).mean() > 0.5) == (model.predict(b).mean() > 0.5))


def mindfulness(clips: Clips) -> bool:
    """BrainFlow's score on 8 s windows. A clip's median becomes a trit."""
    MLModel.disable_ml_logger()
    model = MLModel(BrainFlowModelParams(BrainFlowMetrics.MINDFULNESS, BrainFlowClassifiers.DEFAULT_CLASSIFIER))
    model.prepare()
    medians = []
    for raw in (clips["a"], clips["b"]):
        data, rate = np.nan_to_num(raw.get_data("eeg", units="uV")), round(raw.info["sfreq"])
        windows = (
            data[:, at : at + _SCORED_S * rate].copy()
            for at in range(0, data.shape[1] - _SCORED_S * rate + 1, _SCORED_S * rate)
        )
        powers = (DataFilter.get_avg_band_powers(one, list(range(len(data))), rate, True)[0] for one in windows)
        medians.append(np.nanmedian([model.predict(bands)[0] for bands in powers]))
    model.release()
    first, second = quantize(np.array(medians))
    return bool(first == second)


def tangent_votes(rest: Recording, target: Recording, session: Recording) -> np.ndarray:
    """pyRiemann's tangent space and logistic regression, on a causal 4-30 Hz filter. The last nine seconds vote."""

    def seconds(one: Recording) -> np.ndarray:
        size, band = round(one.sfreq), butter(4, (4, 30), "band", fs=one.sfreq, output="sos")
        signal = sosfilt(band, np.nan_to_num(one.samples), axis=0)
        return signal[: len(signal) // size * size].reshape(-1, size, len(one.channels)).swapaxes(1, 2)

    low, high, later = map(seconds, (rest, target, session))
    model = make_pipeline(Covariances("oas"), TangentSpace(), LogisticRegression(max_iter=500))
    said = model.fit(np.concatenate([low, high]), np.repeat([0, 1], [len(low), len(high)])).predict(later)
    return np.array([said[max(0, at + 1 - _VOTES) : at + 1].mean() > 0.5 for at in range(len(said))])

"""What lies behind each part: its spectrum beside that of rest, and the change of each band over the scalp."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from ....devices.channels import channel_key
from ...cells.signal import TOLD_BANDS
from ...focus.days.profile import DAY_BANDS
from ..why import DECIBELS, PartSpectrum
from .markup import INK
from .sheet import Sheet, fitted

MOST_PARTS = 6
_FEWEST_PLACES, _LEAST_REACH_DB = 4, 1.0
_LINES = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
ByName = Mapping[str, Sequence[PartSpectrum]]
"""By the name of a session, or of a group."""


def spectra_figure(spectra: ByName, sheet: Sheet) -> Figure:
    """A panel for each, with a line for each part."""
    columns = min(len(spectra), sheet.columns)
    rows = -(-len(spectra) // columns)
    figure = sheet.figure(2.7 * rows)
    panels = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    for axes, (name, parts) in zip(panels, spectra.items(), strict=False):
        for band in ("alpha", "beta"):
            axes.axvspan(*TOLD_BANDS[band], color=INK, alpha=0.06, linewidth=0)
        if len(parts[0].rest_power) == len(parts[0].freqs):
            axes.semilogy(parts[0].freqs[1:], parts[0].rest_power[1:], "--", color=INK, linewidth=1, label="rest")
        for part, colour in zip(parts, _LINES, strict=False):
            peak = f", alpha peak {part.alpha_peak:.1f} Hz" if part.alpha_peak else ""
            axes.semilogy(part.freqs[1:], part.power[1:], color=colour, label=fitted(part.part, 1.1) + peak)
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.minorticks_off()
        axes.set(xlabel="frequency (Hz)", xlim=(0, None), title=fitted(name, 3, 10))
        axes.legend(loc="upper right")
    for axes in panels[len(spectra) :]:
        axes.set_axis_off()
    panels[0].set_ylabel("power (\N{MICRO SIGN}V\N{SUPERSCRIPT TWO}/Hz)")
    return figure


@cache
def _montage() -> Any:
    import mne

    is_renamed = "colin27_1005" in mne.channels.get_builtin_montages()
    return mne.channels.make_standard_montage("colin27_1005" if is_renamed else "standard_1005")


@cache
def _placed(keys: tuple[str, ...]) -> Any:
    """MNE's info for these electrodes."""
    import mne

    return mne.create_info(list(keys), 1.0, "eeg").set_montage(_montage(), match_case=False, verbose="error")


def _known_places(part: PartSpectrum) -> dict[str, int]:
    """The rows of the channels that have a place of their own on the head, and a change in each band."""
    if not part.named or np.isfinite(part.changes).any(axis=1).sum() < _FEWEST_PLACES:
        return {}
    places = {name.casefold(): tuple(at) for name, at in _montage().get_positions()["ch_pos"].items()}
    changes = part.changes[:, list(map(DAY_BANDS.index, TOLD_BANDS))]
    keys = [
        key if np.isfinite(own).all() else "" for key, own in zip(map(channel_key, part.channels), changes, strict=True)
    ]
    found = dict({places[key]: (key, at) for at, key in enumerate(keys) if key in places}.values())
    return found if len(found) >= _FEWEST_PLACES else {}


def scalp_figure(spectra: ByName) -> Figure | None:
    """A row of maps for each part whose electrodes have known places. It suits a page of any width."""
    each = [(name, part, _known_places(part)) for name, parts in spectra.items() for part in parts[:MOST_PARTS]]
    if not (each := [one for one in each if one[2]][:MOST_PARTS]):
        return None
    from mne.viz import plot_topomap

    bands = list(map(DAY_BANDS.index, TOLD_BANDS))
    changes = [DECIBELS * part.changes[np.ix_(list(places.values()), bands)] for _, part, places in each]
    reach = max(_LEAST_REACH_DB, *(np.abs(own).max() for own in changes))
    figure = Figure(figsize=(4.4, 0.9 + 1.25 * len(each)), layout="constrained")
    grid = figure.subplots(len(each), len(bands), squeeze=False)
    for panels, (name, part, places), own in zip(grid, each, changes, strict=True):
        for axes, values in zip(panels, own.T, strict=True):
            style = {"cmap": "RdBu_r", "vlim": (-reach, reach), "contours": 0, "res": 32}
            image, _ = plot_topomap(values, _placed(tuple(places)), axes=axes, show=False, **style)
        panels[0].set_ylabel("\n".join(fitted(text, 1.1) for text in (name, part.part) if text))
    for axes, band in zip(grid[0], TOLD_BANDS, strict=True):
        axes.set_title(band, loc="center")
    figure.colorbar(image, ax=grid, location="bottom", label="change from rest (dB)", aspect=35)
    return figure

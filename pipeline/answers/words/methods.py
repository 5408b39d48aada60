"""Sentences for a methods section, from what a session stores and what was really computed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from ....devices.recording import Recording
from ....devices.stored import FeedbackRecord
from ....models.helpers.words import some
from ...cells.encoded import Encoded
from ...focus import inhibits
from ...focus.bands import Band
from ...focus.decoders.artifacts import MUSCLE
from ...focus.settings import AVERAGE, BRAIN
from ...focus.spectra import FLAT_UV, MAX_LOST_SAMPLES
from ...inputs.options.settings import stored_settings

HEADINGS = {
    "processing": "Processing and artifacts (CRED-nf 3d)",
    "feature": "Feature (CRED-nf 4a)",
    "feedback": "Feedback and reward (CRED-nf 4b to 4d)",
    "protocol": "Protocol",
    "control": "Control and blinding (CRED-nf 2a and 2b)",
    "raters": "Blinding of raters and analysts (CRED-nf 2c)",
}


def methods_of(session: Encoded, is_unblinded: bool, own_scale: str = "") -> dict[str, str]:
    """A paragraph for each of `HEADINGS` that applies. None tells a double-blind session's arm."""
    if not (session.signal and session.recording):
        return {}
    found = {"processing": _processing(session), "feature": _feature(session, own_scale)}
    shown = session.recording.shown
    if shown:
        found |= {
            "feedback": _feedback(session, session.recording, shown),
            "protocol": _protocol(session.recording, shown),
            "control": _control(shown),
        }
    found["raters"] = _raters(shown, is_unblinded)
    return {key: text for key, sentences in found.items() if (text := " ".join(sentences))}


def _processing(session: Encoded) -> Iterator[str]:
    settings, calibration = session.recipe.settings, session.recipe.calibration
    hop_s = session.signal.hop_s if session.signal else settings.hop_s
    yield f"The channels were {', '.join(session.signal.channels if session.signal else ())},"
    against = (
        "the average of the sound EEG channels"
        if settings.rereference == AVERAGE
        else "the mean of " + " and ".join(settings.rereference or ())
    )
    yield f"re-referenced to {against}." if settings.rereference else "with the reference as recorded."
    if session.recording and not session.recording.has_signal:
        yield "A channel was rejected where the app rated its fit as bad, or repeated its last band powers."
        return
    yield (
        f"The signal was cut into windows of {settings.window:g} s, one every {hop_s:g} s, counted in "
        "samples. Lost samples kept their place in time, and a window that lacked more than "
        f"{MAX_LOST_SAMPLES} had no focus. "
        f"A channel was rejected in a window if it was railed, held NaN, was flat (under {FLAT_UV} \u00b5V, or "
        f"constant for a quarter of the window), or exceeded {settings.max_ptp:g} \u00b5V peak to peak after drift and "
        "mains were fitted and removed."
    )
    if MUSCLE in settings.inhibit and calibration and inhibits.PREFIX + MUSCLE in calibration.fits:
        (low, high), in_all, in_one = inhibits.MUSCLE_BAND, inhibits.MUSCLE_IN_ALL, inhibits.MUSCLE_IN_ONE
        yield (
            f"A window was rejected as muscle if its power at {low:g} to {high:g} Hz lay above the baseline's by "
            f"{in_all[0]:g} standard deviations and a factor of {in_all[1]:g} over all channels, or by "
            f"{in_one[0]:g} and {in_one[1]:g} in any one."
        )
    if settings.screen == BRAIN:
        yield (
            "Sines that held their phase for 3 to 16 s were fitted and subtracted, and spikes were replaced by the "
            "signal beside them. A window was rejected if its channels shared nothing and had no rhythm, if they held "
            "one signal, or if spikes filled it. Other artifacts were rejected, not corrected."
        )
    else:
        yield "Artifacts were rejected, not corrected."
    yield "No window depended on later samples."


def _feature(session: Encoded, own_scale: str) -> Iterator[str]:
    settings, calibration, metrics = session.recipe.settings, session.recipe.calibration, session.decoders()
    if session.recording and session.recording.has_signal:
        yield "Each channel was linearly detrended and Hann-tapered, and its spectrum was taken with MNE."
    else:
        yield "The powers were the recording app's own, in five bands. Each stood for all narrower bands within it."
    for name, metric in zip(settings.metric, metrics, strict=True):
        definition = metric.definition()
        yield f"Metric {name}: " + (re.sub(r"\brest\b", "baseline", definition) if own_scale else definition)
    if not session.model.has_focus:
        return
    yield from (text for metric in metrics for text in metric.remarks())
    if any(metric.uses_band for metric in metrics):
        yield f"Covariances span {settings.band[0]:g} to {settings.band[1]:g} Hz."
    if own_scale:
        yield f"The baseline of both signals was {own_scale}."
    elif not session.spans_days:
        yield f"The baseline lasted {calibration.seconds:g} s." if calibration else "There was no baseline."
    for low, high in (Band.parse(name).at(0) for name in settings.inhibit if name != MUSCLE):
        yield (
            f"Focus was held at 0.5 or less while power at {low:g} to {high:g} Hz lay over {inhibits.BAND_LIMIT:g} "
            "standard deviations above the baseline's."
        )
    if settings.smooth:
        yield f"Focus was smoothed by a running median over {settings.smooth:g} s."
    if settings.block:
        yield f"Each cell is the median of {settings.block:g} s."
    yield "Focus above 0.66 is +1, below 0.33 is \u22121, and otherwise 0."


def _feedback(session: Encoded, recording: Recording, shown: FeedbackRecord) -> Iterator[str]:
    live = stored_settings(recording.stored.settings if recording.stored else {}, recording.name)
    how = "followed focus smoothly" if shown.glides else "took one of three levels"
    yield (
        f"Feedback came from the metric {' and '.join(live.metric)}, on the latest {live.window:g} s, "
        f"{shown.feedback_hz:g} times a second. The brightness of the display {how}; the page can add a tone, "
        "whose use is not recorded."
    )
    if shown.sent_by:
        yield f"It was also sent to other programs by {' and '.join(shown.sent_by)}."
    if rate := shown.reward_rate:
        yield f"The threshold of reward moved toward rewarding {rate:.0%} of the updates that were not withheld."
    else:
        yield "Focus above 0.66 was rewarded."
    if shown.inhibit:
        yield f"Reward was withheld for {' and '.join(shown.inhibit)}."
    if any(
        getattr(live, name) != getattr(session.recipe.settings, name) for name in ("metric", "window", "rereference")
    ):
        yield "The analysis here uses other settings than the feedback did."


def _protocol(recording: Recording, shown: FeedbackRecord) -> Iterator[str]:
    phases = shown.phases
    if not shown.protocol:
        yield "There was no protocol file."
        return
    ends = [*(phase.position for phase in phases[1:]), recording.length]
    kinds = Counter(
        f"{phase.name} ({(end - phase.position) / recording.sfreq:.0f} s, "
        f"{'with' if phase.feedback else 'no'} feedback)"
        for phase, end in zip(phases, ends, strict=True)
    )
    listed = [f"{kind} {count} times" if count > 1 else kind for kind, count in kinds.items()]
    yield f"The phases were {some(listed)}."


def _control(shown: FeedbackRecord) -> Iterator[str]:
    sham = "another session's feedback, interrupted by the wearer's own artifacts"
    if shown.blinded:
        yield (
            f"Participants were allocated from a seed, in shuffled blocks of four, to their own feedback or to {sham}. "
            "No display or stream stated the arm, and all of them followed the feedback that was shown."
        )
    elif shown.arm:
        yield f"This was a sham, chosen by the experimenter: the display showed {sham}."
    else:
        yield "The feedback was the wearer's own, with no blinding."


def _raters(shown: FeedbackRecord | None, is_unblinded: bool) -> Iterator[str]:
    yield "Nobody rated the EEG outcome or chose artifacts: a program did both, without regard to any group."
    if not shown:
        yield "The recording does not say whether its analysts were blinded."
    elif not shown.blinded:
        yield "Nothing hid the condition from the analysts."
    elif is_unblinded:
        yield "This analysis was made unblinded: its author could see each arm."
    else:
        yield "This analysis was made blind: no arm was shown to its author."
    yield "Outcomes measured elsewhere need their own statement."


def gathered(each: list[dict[str, str]]) -> dict[str, list[tuple[str, int]]]:
    """By heading, each distinct paragraph and the number of sessions that it is true of."""
    counts = {heading: Counter(own[key] for own in each if key in own) for key, heading in HEADINGS.items()}
    return {heading: found.most_common() for heading, found in counts.items() if found}

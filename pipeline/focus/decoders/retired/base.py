"""What the retired decoders share."""

from abc import abstractmethod

from .....models.helpers.errors import NeurobisimError
from ...settings import Settings
from ...spectra import Floats, Spectra
from ..decoder import Decoded, FeatureDecoder, Fit
from ..latch import Latch, nudged_focus, prompt_focus


def no_longer_learned(name: str) -> NeurobisimError:
    return NeurobisimError(
        f"the metric {name} is retired: it only scores the sessions and calibrations that were stored with it, under "
        "their own settings. Leave out --metric, or give that calibration."
    )


class RetiredDecoder(FeatureDecoder):
    needs_baseline = screens_itself = True

    @classmethod
    def learn_zero(cls, baseline: Spectra, settings: Settings) -> Fit:
        raise no_longer_learned(cls.__name__.lower())


class LatchedDecoder(RetiredDecoder):
    """It weighs each window as evidence, and leaves the level to a `Latch`."""

    glides = True

    def __init__(self, settings: Settings, fit: Fit | None) -> None:
        super().__init__(settings, fit)
        self._latch = Latch(settings.hop_s)

    @abstractmethod
    def evidence(self, features: Floats) -> Floats:
        """Rows for `Latch.feed`. Further columns are for `doubt`."""

    @abstractmethod
    def position(self, features: Floats) -> Floats:
        """Where each window lies by itself: 0 at rest, 1 at the threshold of `+` and -1 at that of `-`."""

    def decode(self, spectra: Spectra) -> Decoded:
        features, first = self._advance(spectra)
        evidence = self.evidence(features)[-len(first) :]
        return Decoded(self._latch.feed(evidence), first, evidence)

    def glance(self, spectra: Spectra) -> Floats:
        return prompt_focus(self.position(self.features(spectra)))

    def nudged(self, evidence: Floats) -> list[Floats]:
        return nudged_focus(evidence, self.settings.hop_s)

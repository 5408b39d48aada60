from dataclasses import replace

import pytest
from my_filter import clean

COURSE = "low:10,high:10,low:10"


def filtered(recording, **options):
    return replace(recording, samples=clean(recording.samples, recording.sfreq, **options))


def test_a_noisy_session_behaves_like_a_clean_one_after_filtering(eeg_simulator, assert_bisimilar):
    assert_bisimilar(eeg_simulator(COURSE, seed=1), filtered(eeg_simulator(COURSE, seed=1, mains=50)))


def test_the_output_is_what_it_was(eeg_simulator, golden_trits):
    golden_trits(filtered(eeg_simulator(COURSE, seed=2, mains=60, blinks=10)))


def test_a_filter_that_eats_the_beta_band_is_caught(eeg_simulator, assert_bisimilar):
    session = eeg_simulator(COURSE)
    with pytest.raises(AssertionError, match="At 0:10 A was focused"):
        assert_bisimilar(session, filtered(session, high_hz=14))

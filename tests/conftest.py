from pathlib import Path

import numpy as np
import pytest

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture
def rng():
    return np.random.default_rng(2026)


@pytest.fixture(scope="session")
def shared():
    """Other people's data with known answers, read in place."""
    if not (SHARED / "recordings").is_dir():
        pytest.skip("../shared is absent")
    return SHARED

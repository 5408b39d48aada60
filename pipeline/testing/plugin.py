"""The pytest plugin. pytest imports it on every run, so it imports the rest only inside fixtures."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import pytest

from . import assertions

if TYPE_CHECKING:
    from ...devices.boards.emulator import EmulatedCyton
    from ...devices.recording import Recording


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("neurobisim")
    group.addoption(assertions.UPDATE_FLAG, action="store_true", help="write the golden .trits files anew")


@pytest.fixture
def eeg_simulator() -> Callable[..., Recording]:
    """`simulate`: call it with a course such as "low:20,high:20", and a seed."""
    from ...devices.simulator import simulate

    return simulate


@pytest.fixture
def synthetic_board() -> Callable[..., Recording]:
    """Call it with seconds, to record that long from BrainFlow's synthetic board."""
    from ..live.capture import capture

    return lambda seconds=3.0: capture("synthetic", seconds)


@pytest.fixture
def emulated_cyton() -> Iterator[EmulatedCyton]:
    """A Cyton dongle on a pseudo-terminal. Give its `port` to BrainFlow as the serial port."""
    if sys.platform == "win32":
        pytest.skip("the emulated Cyton needs a pseudo-terminal, which Windows lacks")
    from ...devices.boards.emulator import EmulatedCyton

    with EmulatedCyton() as dongle:
        yield dongle


@pytest.fixture
def assert_bisimilar() -> Callable[..., Any]:
    """Fails with the divergence unless two inputs behave the same."""
    return assertions.assert_bisimilar


@pytest.fixture
def assert_preserves() -> Callable[..., Any]:
    """Fails with what broke unless a processing change keeps the focus within a margin."""
    return assertions.assert_preserves


@pytest.fixture
def assert_refines() -> Callable[..., Any]:
    """Fails with the rule and the moment that broke it, unless a session keeps its rules or stays within a spec."""
    return assertions.assert_refines


@pytest.fixture
def golden_trits(request: pytest.FixtureRequest) -> assertions.Golden:
    """Call it with a session, to compare that with golden/<module>/<test>.trits beside the test."""
    name = re.sub(r"[^\w.-]", lambda match: f"%{ord(match[0]):02X}", request.node.nodeid.split("::", 1)[1])
    folder = request.path.parent / "golden" / request.path.stem
    return assertions.Golden(folder, name, request.config.getoption(assertions.UPDATE_FLAG))

"""Lab Streaming Layer, kept to this machine unless the network is asked for."""

from __future__ import annotations

from typing import Any

from ...models.helpers.errors import NeurobisimError
from ...models.helpers.progress import note

OUR_PREFIX = "neurobisim-"
"""How the names of our own outlets begin."""
THIS_MACHINE = """
[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
MachineAddresses = {127.0.0.1}
[lab]
KnownPeers = {127.0.0.1}
[log]
level = -3
"""
_reaches_network: bool | None = None


def pylsl(network: bool) -> Any:
    """The module. liblsl reads its configuration once in a process, so the first call decides for all."""
    global _reaches_network
    try:
        import pylsl as module
    except (ImportError, RuntimeError, OSError) as error:
        raise NeurobisimError(f"LSL cannot be loaded ({error}). Install liblsl, or reinstall pylsl.") from error
    if _reaches_network is None:
        _reaches_network = network
        if not network:
            module.set_config_content(THIS_MACHINE)
    if _reaches_network and not network:
        raise NeurobisimError("LSL has started in this process with --network. Start a new process to go without.")
    if network and not _reaches_network:
        note("LSL has started in this process without --network, so it looks and is found on this machine only.")
    return module

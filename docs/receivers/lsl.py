"""Show the feedback that `neurobisim live --outlets feedback --network` sends. Run: python lsl.py"""

import pylsl

# Look on this machine only. Leave this call out to search the network.
pylsl.set_config_content("""
[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
MachineAddresses = {127.0.0.1}
[lab]
KnownPeers = {127.0.0.1}
""")

inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", "neurobisim-feedback")[0])
while True:
    (value,), _ = inlet.pull_sample()
    print(f"{value:.2f}", "#" * round(40 * value), flush=True)

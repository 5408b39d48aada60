"""Live sources: BrainFlow boards, replays, and an emulated Cyton dongle."""

"""From a rest and a target to a calibration, from samples to cells, and from cells to a system."""

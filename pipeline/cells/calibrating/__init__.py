"""From whatever was given as a person's rest and target to their calibration."""

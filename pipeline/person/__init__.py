"""What goes by a person's name: their kept calibrations, their history, and whether they learn."""

"""What a running session tells its viewers and other programs."""

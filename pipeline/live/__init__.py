"""Live sessions: acquisition, feedback, and comparison with a reference as windows arrive."""

"""Metrics that only score what was stored with them. They are never learned, listed or offered."""

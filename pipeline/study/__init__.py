"""Whole studies: find the sessions, encode them in parallel with a cache, and group them."""

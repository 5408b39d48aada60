"""Telling a brain's signal from what is not one, before any metric sees a window.

EEG is like noise in frequency and in time, and its channels share a part of it, but not all. So a steady tone or a
spike is an intruder, which is taken out. Channels that share nothing, or everything, hold no brain.
"""

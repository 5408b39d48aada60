"""Version 4 of the session file. docs/stored-formats.md describes it."""

APPLICATION_ID = 0x4E425331
VERSION = 4
SUFFIX = ".nbs"

TABLES = {
    "meta": "(key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "chunks": "(first INTEGER PRIMARY KEY, samples BLOB NOT NULL, stamps BLOB NOT NULL, counts BLOB NOT NULL)",
    "gaps": "(sample INTEGER PRIMARY KEY, lost INTEGER NOT NULL)",
    "markers": "(position INTEGER NOT NULL, name TEXT NOT NULL)",
    "cells": "(number INTEGER PRIMARY KEY, focus REAL, cell TEXT NOT NULL)",
    "phases": "(position INTEGER NOT NULL, name TEXT NOT NULL, cue TEXT NOT NULL, feedback INTEGER NOT NULL)",
    "feedback": "(position INTEGER NOT NULL, is_on INTEGER NOT NULL, value REAL, threshold REAL, withheld TEXT)",
}
SAMPLE_TYPE, STAMP_TYPE, COUNT_TYPE = "<f4", "<f8", "<i8"

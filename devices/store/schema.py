"""Version 1 of the session file. docs/stored-formats.md describes it."""

APPLICATION_ID = 0x4E425331
VERSION = 1
SUFFIX = ".nbs"

TABLES = {
    "meta": "(key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "chunks": "(first INTEGER PRIMARY KEY, samples BLOB NOT NULL, stamps BLOB NOT NULL, counts BLOB NOT NULL)",
    "gaps": "(sample INTEGER PRIMARY KEY, lost INTEGER NOT NULL)",
    "markers": "(position INTEGER NOT NULL, name TEXT NOT NULL)",
    "cells": "(number INTEGER PRIMARY KEY, focus REAL, cell TEXT NOT NULL)",
}
SAMPLE_TYPE, STAMP_TYPE, COUNT_TYPE = "<f4", "<f8", "<i8"

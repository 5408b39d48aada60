"""The session store, one SQLite file per session, and exports to other formats."""

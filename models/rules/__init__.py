"""Rules that a session must keep. Each is a specification, and the session is a word that it must allow."""

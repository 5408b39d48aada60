"""An answer as sentences, as lines for a terminal, and as a methods text."""

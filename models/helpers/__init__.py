"""Files, text, errors and words, for every layer. They are no mathematics, and import nothing else of ours."""

"""The verdict with its figures, its words, its witness and its report."""

"""The `parts` model: a few cells, each with much evidence."""

"""The `usual` model: a few features of each part, below, within or above a person's usual."""

"""A person's sessions over time, and the answers that they give."""

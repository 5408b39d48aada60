"""The local site. `pages` has people and their histories, and `session` the page of a live session."""

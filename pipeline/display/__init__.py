"""What a person sees of a live session: the terminal and the page."""

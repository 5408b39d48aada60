"""`neurobisim app`: a local site with people, their histories, and a live session at a time."""

"""The page of a live session, with the style and words that all pages share."""

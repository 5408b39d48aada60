"""Keep a stream's link alive, and store what it brings."""

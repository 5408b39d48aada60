"""The app's own pages: people, a history, and starting a session."""

"""How a person varies from day to day, learned from a small profile of each session."""

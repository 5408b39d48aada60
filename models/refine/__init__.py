"""Partition refinement: strong, branching and weak bisimilarity on one system."""

"""Evidence that two states differ: formulas, the attacker's strategy, and explanations."""

"""Everything that thrice stores, and git."""

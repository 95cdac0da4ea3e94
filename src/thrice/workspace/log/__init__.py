"""The event log: its files, its lines and its index."""

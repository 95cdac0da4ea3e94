"""The stories that tie the parts together."""

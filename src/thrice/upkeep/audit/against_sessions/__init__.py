"""Checks of documents against what agents did in the logged sessions."""

"""Checks that need only the documents themselves."""

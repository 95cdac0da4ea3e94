"""Coding preferences, with confidence."""

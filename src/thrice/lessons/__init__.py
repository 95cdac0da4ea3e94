"""Learnings and solutions that follow the user across projects."""

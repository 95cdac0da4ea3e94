"""Checks whether the skills and instructions in a repository are still true."""

"""Reads events as steps and turns: what was said, what was done, and whether it worked."""

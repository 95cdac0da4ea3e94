"""Finds secrets and personal text, and removes them before anything is stored."""

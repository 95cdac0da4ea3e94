"""Screens, prompts and reports that several commands share."""

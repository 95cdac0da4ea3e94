"""Checks of what documents name against what the repository has, and had."""

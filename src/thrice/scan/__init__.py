"""A scan: read new history, mine it, rank what repeats, and write the drafts. Start at run.py."""

"""Where an approved rule is written, and how each agent gets it."""

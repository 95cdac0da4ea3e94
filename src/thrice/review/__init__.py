"""One queue and one transaction for every kind of draft. No prompts."""

"""What `validate` and `verify` check, and what a draft must pass before a commit."""

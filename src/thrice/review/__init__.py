"""One queue and one transaction for skill, rule and update drafts. Nothing here prompts or prints.

`list` and `validate` import drafts, defers, kept, checks, steps and validation, so those stay light.
"""

"""Names, parameters and templates: findings in, candidates and drafts out."""

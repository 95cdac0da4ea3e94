"""The digest: a whole history, redacted and cut to fit, in entries that a model can cite."""

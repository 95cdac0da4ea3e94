"""Reads what the person typed, in any language: sentences, terms, and the phrases that recur."""

"""Reads what an English sentence says for or against a technology."""

"""Approve, reject, retire and undo, and the transaction that carries each out."""

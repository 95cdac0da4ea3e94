"""Looks after approved skills: status, usage and drift."""

"""Sets thrice up: install, doctor and demo."""
